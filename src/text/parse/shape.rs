//! The shape of a record: its fixed text, and the holes in which records differ. A record that has
//! the shape of a good one is read by a few comparisons.

use std::ops::Range;

use crate::kernel::{NumberIndex, Template};
use crate::text::syntax::json::scalar_end;
use crate::text::syntax::words::plain_text_end;

/// What may stand in a hole. None holds a line end.
#[derive(Clone, Copy)]
pub(super) enum Hole {
    /// Text with no quote, backslash or control character, up to this byte. It may be empty.
    Text(u8),
    /// The same up to a space, where a run of spaces is one delimiter, so it may not be empty.
    Word,
    /// A JSON number, `true`, `false` or `null`.
    Scalar,
    /// Plain numbers: this many, or else any number.
    Tiles { separator: u8, count: Option<usize> },
}

/// The holes of one record, in order, each with its place.
pub(super) type Holes = Vec<(Range<usize>, Hole)>;

/// Some fixed text, and the hole that follows it, if one does.
struct Step {
    fixed: Template,
    hole: Option<Hole>,
    is_id: bool,
}

#[derive(Default)]
pub(super) struct Shape {
    steps: Vec<Step>,
}

/// What a record of some shape holds.
#[derive(Clone, Default)]
pub(super) struct Filling {
    /// The place of the id in the text.
    pub id: Range<usize>,
    /// The tiles, among the numbers of the index.
    pub numbers: Range<usize>,
}

impl Shape {
    /// Takes the shape of the `record` of `text` that has these `holes`. The one at `id` is the id.
    pub fn learn(&mut self, text: &[u8], record: Range<usize>, holes: &Holes, id: Option<usize>) {
        self.steps.clear();
        let mut start = record.start;
        let holes = holes.iter().map(|(span, hole)| (span.clone(), Some(*hole)));
        for (index, (span, hole)) in holes.chain([(record.end..record.end, None)]).enumerate() {
            let mut parts = text[start..span.start]
                .chunks(Template::LONGEST)
                .map(|part| Template::of(&[part]).expect("it is cut to fit"));
            let fixed = parts.next_back().unwrap_or_default();
            self.steps.extend(parts.map(|fixed| Step { fixed, hole: None, is_id: false }));
            self.steps.push(Step { fixed, hole, is_id: id == Some(index) });
            start = span.end;
        }
    }

    /// What the record at `at` holds and where it ends, if it has this shape.
    #[inline(always)]
    pub fn fill(
        &self,
        text: &[u8],
        mut at: usize,
        index: &NumberIndex,
    ) -> Option<(Filling, usize)> {
        let mut filling = Filling::default();
        for step in &self.steps {
            let start = step.fixed.end(text, at)?;
            at = match step.hole {
                None => start,
                Some(Hole::Tiles { count, .. }) => {
                    let (numbers, end) = index.list(text, start, count.unwrap_or(usize::MAX))?;
                    if count.is_some_and(|count| count != numbers.len()) {
                        return None;
                    }
                    filling.numbers = numbers;
                    end
                }
                Some(Hole::Text(ender)) => plain_text_end(text, start, ender),
                Some(Hole::Word) => {
                    Some(plain_text_end(text, start, b' ')).filter(|&end| end > start)?
                }
                Some(Hole::Scalar) => scalar_end(text, start)?,
            };
            if step.is_id {
                filling.id = start..at;
            }
        }
        Some((filling, at))
    }
}
