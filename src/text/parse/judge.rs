//! A judge's file: each set is a count, and then that many tiles.

use std::ops::Range;

use super::form::{Hole, KeptPlace, Outline};
use super::list::{ListContext, ListReader, Within};
use super::list_style::ListStyle;
use super::rows::Records;
use super::streaks::{Outlining, StreakReader};
use crate::batch::{RecordBuilder, Rules, Value};
use crate::fault::{Doubt, Fault};
use crate::kernel::Blanks;
use crate::syntax::counted::{next_word, parse_count};
use crate::syntax::lines::{count_line_ends, skip_while};
use crate::syntax::number::bare_number;
use crate::syntax::words::digits_end;
use crate::text::source::Ending;
use crate::wording::excerpt;

/// Returns where the sets start that did not fit in the batch, if any.
pub(super) fn parse_sets(records: Records, builder: &mut RecordBuilder) -> Option<usize> {
    let Records { text, answers, .. } = records;
    let [mut on_one_line, mut wrapped] = [Blanks::Spaces, Blanks::All].map(|blanks| {
        ListReader::new(ListContext {
            within: Within::BareCell,
            separator: b' ',
            blanks,
            enders: [0; 2],
        })
    });
    let mut streaks = StreakReader::default();
    let number = |builder: &RecordBuilder| builder.batch.count() as usize;
    let mut at = 0;
    while let Some(count) = next_word(text, at) {
        if builder.is_full() {
            return Some(at);
        }
        let start = count.start;
        builder.batch.lines += count_line_ends(&text[at..start]);
        let on_line = read_fast(&mut on_one_line, text, count.clone(), builder);
        let fast = on_line.or_else(|| read_fast(&mut wrapped, text, count.clone(), builder));
        // Tiles that stand on one line have no line ends to count.
        let first_tile = on_line.and_then(|_| next_word(text, count.end));
        let tiles;
        (at, tiles) = fast.map_or_else(|| read_general(text, count, builder), |end| (end, Ok(())));
        let answer = answers.and_then(|answers| answers.get(number(builder)));
        let outcome =
            builder.check_size(at - start).and(tiles).and_then(|()| store_fields(answer, builder));
        let is_good = outcome.is_ok();
        match outcome {
            Ok(()) if fast.is_some() => builder.accept(),
            Ok(()) => {
                builder.batch.note_slow(0);
                builder.accept();
            }
            Err(fault) => builder.reject(&text[start..at], fault).continue_value()?,
        }
        builder.batch.lines +=
            count_line_ends(&text[start..first_tile.map_or(at, |tile| tile.start)]);
        // Each set of a streak would get the first one's answer.
        if is_good
            && on_line.is_some()
            && answers.is_none()
            && streaks.is_due(builder)
            && let Some(next) = next_word(text, at)
        {
            let path = LastSet {
                list: &on_one_line,
                keeps_tiles: !builder.binding.own_headings().is_empty(),
            };
            at = streaks.read(&path, text, start..at, next.start, builder);
        }
    }
    let has_spare_answers = answers.is_some_and(|answers| answers.len() > number(builder));
    match records.ending {
        // Only white space can be so long with no word that ends a set.
        Ending::Overlong => {
            _ = builder.check_size(text.len()).map_err(|fault| builder.reject(b"", fault))
        }
        Ending::EndOfInput if has_spare_answers => {
            _ = builder.reject(b"", Doubt::SpareAnswers.into())
        }
        _ => builder.batch.lines += count_line_ends(&text[at..]),
    }
    None
}

/// A set that the fast path has just read.
struct LastSet<'a> {
    list: &'a ListReader,
    keeps_tiles: bool,
}

impl Outlining for LastSet<'_> {
    fn outline(&self, text: &[u8], set: Range<usize>, _: &Rules) -> Option<Outline> {
        let (tiles, _) = self.list.hole(text)?;
        let hole = Hole::Tiles { separator: b' ', most: usize::MAX, is_exact: false };
        let count = (next_word(text, set.start)?, Hole::Word);
        let holes = vec![count, (tiles.clone(), hole)];
        let kept = if self.keeps_tiles { vec![(0, KeptPlace::Span(tiles))] } else { Vec::new() };
        let list_style = ListStyle::default();
        Some(Outline { holes, id: None, expected: None, kept, list_style, trims: false })
    }

    #[inline(always)]
    fn is_unclear(&self, text: &[u8], start: usize, tiles: &[u32], _: &RecordBuilder) -> bool {
        let end = digits_end(text, start);
        !text[end].is_ascii_whitespace()
            || bare_number(&text[start..end]) != Some(tiles.len() as u64)
    }
}

/// Reads the tiles after the word at `count`, and returns where they end. `None` leaves them to
/// another path.
#[inline(always)]
fn read_fast(
    list: &mut ListReader,
    text: &[u8],
    count: Range<usize>,
    builder: &mut RecordBuilder,
) -> Option<usize> {
    builder.discard();
    let start = skip_while(text, count.end, |byte| byte.is_ascii_whitespace());
    let wanted = parse_count(&text[count])?.try_into().ok()?;
    if wanted == 0 || !builder.rules.tries_fast_path {
        return None;
    }
    let end = list.read(text, start, wanted, builder)?;
    let end = text[..end].trim_ascii_end().len();
    let is_whole = text.get(end).is_none_or(u8::is_ascii_whitespace);
    (is_whole && builder.tiles().len() == wanted).then_some(end)
}

/// Reads the tiles after the word at `count` by the general path, and returns where they end.
fn read_general(
    text: &[u8],
    count: Range<usize>,
    builder: &mut RecordBuilder,
) -> (usize, Result<(), Fault>) {
    builder.discard();
    let mut end = count.end;
    let Some(count) = parse_count(&text[count.clone()]) else {
        return (end, Err(Fault::NotACount(excerpt(&text[count]))));
    };
    let mut set = builder.set_reader();
    for found in 0..count {
        let Some(word) = next_word(text, end) else {
            return (text.len(), Err(Fault::CutShort { count, found }));
        };
        end = word.end;
        set.item(&text[word]);
    }
    (end, set.finish())
}

/// A set has only its tiles, and perhaps an answer.
fn store_fields(answer: Option<&[u8]>, builder: &mut RecordBuilder) -> Result<(), Fault> {
    let wanted = &builder.rules.wanted;
    builder.check_length()?;
    let kept = builder.binding.own_headings().iter().map(|heading| match answer {
        _ if heading.name == wanted.tiles.text => Value::Tiles(&[]),
        Some(answer) if heading.name == wanted.expected.text => Value::Text(answer),
        _ => Value::Missing,
    });
    let expected = if wanted.check { answer } else { None };
    builder.read_fields(Value::Missing, expected, kept.enumerate().map(Ok))
}
