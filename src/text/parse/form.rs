//! The form of a record: its fixed text, and the holes in which records differ. A record that has
//! the form of a good one is read by a few comparisons.

use std::ops::Range;

use memchr::memrchr_iter;

use super::list_style::{ListEnds, ListStyle};
use crate::kernel::{NumberIndex, Template};
use crate::syntax::json::scalar_end;
use crate::syntax::lines::line_end;
use crate::syntax::words::plain_text_end;

/// What may stand in a hole. None holds a line end.
#[derive(Clone, Copy)]
pub(super) enum Hole {
    /// Text with no quote, backslash or control character, up to this byte. It may be empty.
    Text(u8),
    /// Such text up to a space. Several spaces are one delimiter, so it may not be empty.
    Word,
    /// A JSON number, `true`, `false` or `null`.
    Scalar,
    /// A list in the record's style, of at most so many items, or of just so many.
    Tiles { separator: u8, most: usize, is_exact: bool },
    /// Plain numbers in all of a line's cells but the last few, of which the last is not blank.
    TilesBeforeCells { separator: u8, cells_after: usize },
}

impl Hole {
    /// What stands between its tiles, if it holds tiles.
    pub fn separator(self) -> Option<u8> {
        match self {
            Self::Tiles { separator, .. } | Self::TilesBeforeCells { separator, .. } => {
                Some(separator)
            }
            _ => None,
        }
    }
}

/// The holes of one record, in order, each with its place.
pub(super) type Holes = Vec<(Range<usize>, Hole)>;

/// Where a parser has found the parts of one record.
pub(super) struct Outline {
    pub holes: Holes,
    pub id: Option<Range<usize>>,
    pub expected: Option<Range<usize>>,
    /// The number and the place of each kept field.
    pub kept: Vec<(usize, KeptPlace)>,
    pub list_style: ListStyle,
    /// Spaces round a field are no part of it.
    pub trims: bool,
}

pub(super) enum KeptPlace {
    Span(Range<usize>),
    /// The cell of the tile at this position.
    Tile(usize),
}

/// Some fixed text, and the hole that follows it, if one does.
struct Step {
    fixed: Template,
    hole: Option<Hole>,
    /// Where it started in the record that the form was learnt from.
    start: usize,
}

/// A place in any record of a form: so many bytes into the fixed text of a step.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Anchor {
    step: usize,
    offset: usize,
}

impl Anchor {
    /// The anchor's place in a record whose steps have these `starts`.
    #[inline(always)]
    pub fn within(self, starts: &[usize]) -> usize {
        starts[self.step] + self.offset
    }
}

#[derive(Default)]
pub(super) struct RecordForm {
    steps: Vec<Step>,
    pub list_ends: ListEnds,
}

impl RecordForm {
    /// Takes the form of the `record` of `text` that has these `holes`.
    pub fn learn(&mut self, text: &[u8], record: Range<usize>, holes: &Holes) {
        self.steps.clear();
        let mut start = record.start;
        let holes = holes.iter().map(|(span, hole)| (span.clone(), Some(*hole)));
        for (span, hole) in holes.chain([(record.end..record.end, None)]) {
            loop {
                let end = span.start.min(start + Template::LONGEST);
                let fixed = Template::of(&[&text[start..end]]).expect("it is cut to fit");
                if end == span.start {
                    self.steps.push(Step { fixed, hole, start });
                    break;
                }
                self.steps.push(Step { fixed, hole: None, start });
                start = end;
            }
            start = span.end;
        }
    }

    pub fn steps(&self) -> usize {
        self.steps.len()
    }

    /// What stands for a `span` of the learnt record in any other. `None` if it cuts a hole.
    pub fn anchors(&self, span: Range<usize>) -> Option<[Anchor; 2]> {
        let anchor = |step: usize, at: usize| {
            let offset = at.checked_sub(self.steps[step].start)?;
            (offset <= self.steps[step].fixed.bytes().len()).then_some(Anchor { step, offset })
        };
        // An empty hole at either end belongs to the span.
        let start = (0..self.steps()).find_map(|step| anchor(step, span.start))?;
        let end = (0..self.steps()).rev().find_map(|step| anchor(step, span.end))?;
        Some([start, end])
    }

    /// Whether no record has a quote, a backslash or a control character between two anchors.
    pub fn is_plain_between(&self, [start, end]: [Anchor; 2]) -> bool {
        let is_plain = |text: &[u8]| plain_text_end(text, 0, b'"') == text.len();
        (start.step..=end.step).all(|number| {
            let Step { fixed, hole, .. } = &self.steps[number];
            let from = if number == start.step { start.offset } else { 0 };
            match hole {
                _ if number == end.step => is_plain(&fixed.bytes()[from..end.offset]),
                Some(hole) if !is_plain(hole.separator().as_slice()) => false,
                _ => is_plain(&fixed.bytes()[from..]),
            }
        })
    }

    /// If the record at `at` has this form, notes where its steps start. It returns the tiles,
    /// among the numbers of the index, and where the record ends.
    #[inline(always)]
    pub fn fill(
        &self,
        text: &[u8],
        mut at: usize,
        index: &NumberIndex,
        starts: &mut [usize],
    ) -> Option<(Range<usize>, usize)> {
        let mut tiles = 0..0;
        for (step, step_start) in self.steps.iter().zip(starts) {
            *step_start = at;
            let start = step.fixed.end(text, at)?;
            at = match step.hole {
                None => start,
                Some(Hole::Tiles { most, is_exact, .. }) => {
                    let numbers_end;
                    (tiles, numbers_end) = index.list(text, start, most)?;
                    let lacking = most - tiles.len();
                    let (end, padding) = self.list_ends.after(text, start..numbers_end, lacking)?;
                    if is_exact && padding < lacking {
                        return None;
                    }
                    end
                }
                Some(Hole::TilesBeforeCells { separator, cells_after }) => {
                    let line = &text[start..line_end(text, start)];
                    line.last().filter(|&&last| last.is_ascii_graphic() && last != separator)?;
                    let limit = start + memrchr_iter(separator, line).nth(cells_after - 1)?;
                    let mut end;
                    (tiles, end) = index.list(text, start, usize::MAX)?;
                    while end > limit {
                        (tiles, end) = index.list(text, start, tiles.len() - 1)?;
                    }
                    end
                }
                Some(Hole::Text(ender)) => plain_text_end(text, start, ender),
                Some(Hole::Word) => {
                    Some(plain_text_end(text, start, b' ')).filter(|&end| end > start)?
                }
                Some(Hole::Scalar) => scalar_end(text, start)?,
            };
        }
        Some((tiles, at))
    }
}
