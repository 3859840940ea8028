//! Checks the first records of an input in any format, from a trial reading of them.

use memchr::{memchr_iter, memchr2};

use super::guess::Layout;
use super::single_tiles::SingleTiles;
use crate::batch::Batch;
use crate::fault::Doubt;
use crate::syntax::framing::Framing;
use crate::syntax::lines::{lines, skip_while};
use crate::syntax::list::after_opener;
use crate::syntax::number::Decimal;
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
    let Some(groups) = groups.filter(|_| are_all_lists && records.rows() > 1) else {
        return Ok(());
    };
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

/// Says whether all the rows hold one bare tile, and refuses them if their ids do not differ.
pub(crate) fn check_single_tiles(records: &Batch) -> Result<bool, (u64, Doubt)> {
    let are_single = records.first_list.is_none() && records.tiles.total() == records.rows();
    if are_single {
        SingleTiles::default().see(records)?;
    }
    Ok(are_single)
}
