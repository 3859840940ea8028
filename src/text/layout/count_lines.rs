//! Finds the lines of a judge's file that count the tiles of a set, or the sets of the file.

use super::opening::{OPENING_ROWS, Opening};
use crate::fault::Doubt;
use crate::syntax::counted::parse_count;
use crate::syntax::lines::{count_line_ends, lines};
use crate::syntax::list::is_separator;

/// One filled line.
struct Line {
    words: u64,
    /// The line's value, if it is one whole number.
    count: Option<u64>,
    end: usize,
}

/// The first lines of an opening.
pub(super) struct CountLines<'o> {
    opening: &'o Opening<'o>,
    start: usize,
    lines: Vec<Line>,
    /// No other line follows them in the input.
    are_all: bool,
}

impl<'o> CountLines<'o> {
    /// The lines from `start` on, unless the first is no count.
    pub fn of(opening: &'o Opening, start: usize) -> Option<Self> {
        let text = &opening.text[start..];
        let mut filled =
            lines(text).filter(|line| !text[line.clone()].trim_ascii().is_empty()).peekable();
        parse_count(text[filled.peek()?.clone()].trim_ascii())?;
        let outline = |line: std::ops::Range<usize>| {
            let words =
                text[line.clone()].split(|&byte| byte.is_ascii_whitespace() || is_separator(byte));
            Line {
                words: words.filter(|word| !word.is_empty()).count() as u64,
                count: parse_count(text[line.clone()].trim_ascii()),
                end: line.end,
            }
        };
        let lines: Vec<_> = filled.take(OPENING_ROWS).map(outline).collect();
        Some(Self {
            opening,
            start,
            are_all: opening.is_whole && lines.len() < OPENING_ROWS,
            lines,
        })
    }

    /// A doubt if each set comes after a line with its count.
    pub fn doubt_about_tiles(&self) -> Option<Doubt> {
        self.counted_sets(&self.lines).map(|_| Doubt::CountLines)
    }

    /// A doubt if that holds below a first line that counts those sets.
    pub fn doubt_about_sets(&self) -> Option<Doubt> {
        let (first, rest) = self.lines.split_first()?;
        let sets = self.counted_sets(rest)?;
        let is_count = if self.are_all { first.count? == sets } else { first.count? >= sets };
        let lines_above =
            self.opening.skipped + count_line_ends(&self.opening.text[..self.start + first.end]);
        is_count.then_some(Doubt::CountOfSets(lines_above + 1))
    }

    /// How many sets the `lines` hold, if each fills whole lines below its count, and there is one.
    fn counted_sets(&self, mut lines: &[Line]) -> Option<u64> {
        // A set of no tiles is bad, so it is no evidence either way.
        if lines.iter().all(|line| line.count == Some(0)) {
            return None;
        }
        let mut sets = 0;
        while let [first, rest @ ..] = lines {
            let mut lacking = first.count?;
            lines = rest;
            while let (1.., [line, later @ ..]) = (lacking, lines) {
                lacking = lacking.checked_sub(line.words)?;
                lines = later;
            }
            if lacking > 0 {
                // The opening may end in the line of a set, or just before it.
                let is_cut = !self.are_all && rest.len() <= 1;
                return (is_cut && (sets > 0 || rest.len() == 1)).then_some(sets + 1);
            }
            sets += 1;
        }
        (sets > 0).then_some(sets)
    }
}
