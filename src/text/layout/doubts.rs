//! Checks the first records of an input in any format, from a trial reading of them.

use memchr::{memchr_iter, memchr2};

use super::guess::Layout;
use super::single_tiles::SingleTiles;
use crate::batch::{Batch, Heading};
use crate::fault::Doubt;
use crate::syntax::framing::Framing;
use crate::syntax::lines::{lines, skip_while};
use crate::syntax::list::after_opener;
use crate::syntax::names::{Name, Wanted};
use crate::syntax::number::{Decimal, is_number};
use crate::syntax::paths::shell_word;
use crate::syntax::quotes::segments;
use crate::syntax::tile::to_tile;
use crate::syntax::transcript::Transcript;
use crate::wording::excerpt;

/// A title such as `Boards, 2024` reads as a record too.
const YEARS: std::ops::Range<u32> = 1900..2100;

/// A quick look at some rows for a number or a quote that is worth a trial reading.
pub(crate) fn may_raise_doubt(rows: &[u8], layout: &Layout) -> bool {
    let is_suspect = |point: usize| {
        let end = skip_while(rows, point + 1, |byte| byte.is_ascii_digit());
        let decimals = end - point - 1;
        if matches!(rows.get(end), Some(b'e' | b'E')) { decimals < 8 } else { decimals == 3 }
    };
    let has_quoted_lines = || {
        let Framing::CsvRows { delimiter } = layout.framing() else { return false };
        segments(rows, 0, delimiter).any(|segment| {
            let quoted = &rows[segment.quoted];
            after_opener(quoted.get(1..).unwrap_or_default()).is_none()
                && memchr2(b'\n', b'\r', quoted).is_some()
        })
    };
    memchr_iter(b'.', rows).any(is_suspect) || has_quoted_lines()
}

/// Whether these tiles could have been one number, perhaps with thousands separators.
pub(crate) fn may_be_one_number(tiles: &[u32]) -> bool {
    tiles.len() == 1 || tiles.len() <= 4 && tiles.iter().all(|&tile| tile < 1000)
}

/// Refuses `titles` that have given good `records`. The header stands below `lines_above` lines.
pub(crate) fn check_titles(
    titles: &[u8],
    records: &Batch,
    lines_above: u64,
) -> Result<(), (u64, Doubt)> {
    let lines: Vec<_> = lines(titles).map(|line| &titles[line]).collect();
    for (row, &line) in records.row_lines.iter().enumerate() {
        let text = lines.get(line as usize).copied().unwrap_or_default();
        let is_comment = text.trim_ascii_start().starts_with(b"# ") || text.starts_with(b"\"# ");
        let is_year = matches!(records.tiles.get(row), [tile] if YEARS.contains(tile));
        if !is_comment && !is_year {
            let doubt = Doubt::RecordAsTitle { text: excerpt(text), lines: lines_above };
            return Err((line, doubt));
        }
    }
    Ok(())
}

/// Checks how the numbers are written, and says whether all are like `42.000`.
pub(crate) fn check_numbers(transcript: &Transcript, records: &Batch) -> Result<bool, Doubt> {
    let tiles: Vec<_> = transcript.tiles.iter().filter_map(SpeltTile::of).collect();
    check_rounding(&tiles)?;
    check_groups(transcript, records)?;
    let pointed = tiles.iter().find(|tile| tile.number.may_be_thousands());
    let has_plain = tiles.iter().any(|tile| tile.number.decimals() == 0);
    match pointed {
        Some(tile) if has_plain => Err(Doubt::DecimalPoint(excerpt(tile.text))),
        _ => Ok(!has_plain && tiles.iter().any(|tile| tile.number.decimals() == 3)),
    }
}

struct SpeltTile<'t> {
    text: &'t [u8],
    number: Decimal<'t>,
    digits: u32,
}

impl<'t> SpeltTile<'t> {
    fn of(text: &'t [u8]) -> Option<Self> {
        let number = Decimal::parse(text)?;
        Some(Self { text, number, digits: to_tile(&number).ok()?.ilog10() + 1 })
    }
}

/// A writer that rounds does so to every large tile, so one in full speaks for the others.
fn check_rounding(tiles: &[SpeltTile]) -> Result<(), Doubt> {
    let shortened = || tiles.iter().filter(|tile| tile.number.may_be_rounded());
    let Some(largest) = shortened().max_by_key(|tile| tile.digits) else { return Ok(()) };
    let is_as_large_in_full =
        |tile: &SpeltTile| !tile.number.lacks_digits() && tile.digits >= largest.digits;
    if shortened().count() > 1 && !tiles.iter().any(is_as_large_in_full) {
        return Err(Doubt::Rounded(excerpt(largest.text)));
    }
    Ok(())
}

fn check_groups(transcript: &Transcript, records: &Batch) -> Result<(), Doubt> {
    let groups: Option<Vec<_>> = transcript.lists.iter().map(digit_groups).collect();
    let are_all_lists = transcript.lists.len() >= records.rows();
    let Some(groups) = groups else { return Ok(()) };
    if !are_all_lists || records.rows() < 2 {
        return Ok(());
    }
    // Lists such as `120,337` are just what sets of three-digit tiles look like.
    match groups.iter().position(|groups| groups.len() > 1 && groups[0].len() < 3) {
        Some(place) => Err(Doubt::GroupedLists(excerpt(&transcript.lists[place]))),
        None => Ok(()),
    }
}

/// The groups of `text`, if it is how a tile is written with thousands separators.
fn digit_groups(text: &[u8]) -> Option<Vec<&[u8]>> {
    if text.len() > "1,000,000,000".len() {
        return None;
    }
    let groups: Vec<_> = text.split(|&byte| byte == b',' || byte == b' ').collect();
    let is_grouped = groups.iter().all(|group| group.iter().all(u8::is_ascii_digit))
        && groups[0].len() <= 3
        && groups[1..].iter().all(|group| group.len() == 3);
    is_grouped.then_some(groups)
}

/// Says whether all the rows hold one bare tile. It refuses them if their ids do not differ, or if
/// `stray_number` names a field in which each has a number. `tiles` is the name of that one tile.
pub(crate) fn check_single_tiles(
    records: &Batch,
    tiles: &Name,
    stray_number: impl FnOnce() -> Option<String>,
) -> Result<bool, (u64, Doubt)> {
    if records.first_list.is_some() || records.tiles.total() != records.rows() {
        return Ok(false);
    }
    let checked = SingleTiles::default().see(records).map(|()| true);
    let has_repeated_ids = checked.is_err() && !records.ids.is_empty();
    if tiles.chosen || records.rows() < 2 || has_repeated_ids {
        return checked;
    }
    let Some(field) = stray_number() else { return checked };
    let flag = match checked {
        Ok(_) => format!("--tiles {}", shell_word(&tiles.text)),
        Err(_) => "--as-is".into(),
    };
    Err((records.row_lines[0], Doubt::NumberBesideTile { field: excerpt(field), flag }))
}

/// Whether a number under this `heading` could be a tile, and is no id or result.
pub(crate) fn may_be_stray_tile(heading: &Heading, wanted: &Wanted) -> bool {
    let ours = ["id", "score", "start", "direction", "expected", "match", "file", "line"];
    let named = [&wanted.tiles, &wanted.id, &wanted.expected];
    !heading.is_taken(&ours.map(String::from)) && named.iter().all(|name| name.text != heading.name)
}

/// The name of a field that may hold a tile, if each of these `records` has a number in one.
pub(crate) fn stray_number(records: &Batch, wanted: &Wanted) -> Option<String> {
    let mut first = None;
    for row in 0..records.rows() {
        let member = records.members(row).iter().find(|member| {
            records.value(member.cell, row).text().is_some_and(|text| is_number(&text))
                && may_be_stray_tile(&records.headings[member.heading], wanted)
        })?;
        first.get_or_insert(member.heading);
    }
    Some(records.headings[first?].spelt.clone())
}
