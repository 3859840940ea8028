//! Reads a streak of short records that all have the form of the one before them. Each step goes
//! over many records: indexing their numbers, matching them, and adding them to the batch. A record
//! that any rule might object to ends the streak, and is left to the paths that read one record.

use std::ops::Range;

use super::captures::Captures;
use super::form::{Outline, RecordForm};
use crate::batch::{RecordBuilder, Rules};
use crate::kernel::NumberIndex;
use crate::syntax::lines::count_line_ends;
use crate::syntax::tile::unpadded_length;

/// No longer record is part of a streak, so none has more tiles than the contest allows.
const LONGEST_RECORD: usize = 2 << 10;
/// The index takes more text as the streak grows, so that little is wasted if it ends early.
const STRETCH: Range<usize> = LONGEST_RECORD..16 << 10;
/// The records that are matched before they are added.
const GROUP: usize = 128;
/// A shorter streak costs more than it saves, because each try indexes text that it never reaches.
const GOOD_STREAK: u64 = 32;

/// A fast path, as it stands just after it has read a record.
pub(super) trait Outlining {
    /// The outline of that `record`. Whatever fills its holes, the fast path must read the result
    /// in the same way. `None` if it might not.
    fn outline(&self, text: &[u8], record: Range<usize>, rules: &Rules) -> Option<Outline>;

    /// Whether the record at `start` could be something else, although it has the form.
    fn is_unclear(&self, _text: &[u8], _start: usize, _tiles: &[u32], _: &RecordBuilder) -> bool {
        false
    }
}

/// Reads the streaks of one block.
#[derive(Default)]
pub(super) struct StreakReader {
    form: RecordForm,
    captures: Captures,
    separator: u8,
    /// The line ends in the gap before a record, and inside it.
    lines: [u64; 2],
    index: NumberIndex,
    /// For each record of a group, its tiles in the index, and where each of its steps starts.
    lists: Vec<Range<usize>>,
    starts: Vec<usize>,
    /// The wait for the next try, in records. It grows while streaks are short.
    wait: u64,
    next_try: u64,
}

impl StreakReader {
    /// Whether to look for a streak after the record that has just been accepted.
    #[inline(always)]
    pub fn is_due(&self, builder: &RecordBuilder) -> bool {
        builder.batch.count() >= self.next_try && builder.batch.has_short_sets()
    }

    /// Accepts the records after `record` that have its form, and are followed as it is by the gap
    /// up to `next`. Returns where the last accepted record ends.
    #[inline(never)]
    pub fn read(
        &mut self,
        path: &impl Outlining,
        text: &[u8],
        record: Range<usize>,
        next: usize,
        builder: &mut RecordBuilder,
    ) -> usize {
        let kernel = builder.rules.kernel;
        let before = builder.batch.count();
        let gap = next - record.end;
        let mut at = next;
        let mut goes_on = self.learn(path, text, record, next, builder).is_some();
        while goes_on && !builder.is_full() && builder.batch.has_short_sets() {
            if !self.index.covers(text, at, LONGEST_RECORD, self.separator) {
                let length = (at - next).clamp(STRETCH.start, STRETCH.end);
                kernel.index(&mut self.index, text, at, length, self.separator);
            }
            let count = kernel.with_features(
                #[inline(always)]
                || self.match_group(path, &text[..self.index.end()], &mut at, builder),
            );
            kernel.with_features(
                #[inline(always)]
                || self.add_group(count, text, builder),
            );
            // A record that the stretch cuts short gets another chance.
            goes_on =
                count == GROUP || !self.index.covers(text, at, LONGEST_RECORD, self.separator);
        }
        let count = builder.batch.count();
        self.wait = if count - before < GOOD_STREAK { 3 * self.wait + 1 } else { 0 };
        self.next_try = count + self.wait;
        at - gap
    }

    fn learn(
        &mut self,
        path: &impl Outlining,
        text: &[u8],
        record: Range<usize>,
        next: usize,
        builder: &RecordBuilder,
    ) -> Option<()> {
        if next - record.start > LONGEST_RECORD || builder.is_full() {
            return None;
        }
        let outline = path.outline(text, record.clone(), builder.rules)?;
        for (span, hole) in &outline.holes {
            // The lines of a streak are counted from its first record.
            if count_line_ends(&text[span.clone()]) != 0 {
                return None;
            }
            self.separator = hole.separator().unwrap_or(self.separator);
        }
        self.lines = [record.end..next, record.clone()].map(|part| count_line_ends(&text[part]));
        self.form.learn(text, record.start..next, &outline.holes);
        self.form.list_ends.expect(&outline.list_style, LONGEST_RECORD);
        if self.index.allows_points != outline.list_style.allows_points {
            self.index.allows_points = outline.list_style.allows_points;
            self.index.clear();
        }
        self.lists.resize(GROUP, 0..0);
        self.starts.resize(GROUP * self.form.steps(), 0);
        self.captures.learn(text, &outline, &self.form, builder)
    }

    /// Fills the group with the records from `next`, which it moves on, and returns their count.
    #[inline(always)]
    fn match_group(
        &mut self,
        path: &impl Outlining,
        text: &[u8],
        next: &mut usize,
        builder: &RecordBuilder,
    ) -> usize {
        let longest = LONGEST_RECORD.min(builder.rules.max_record_size);
        let steps = self.form.steps();
        let mut at = *next;
        let mut matched = 0;
        let slots = self.lists.iter_mut().zip(self.starts.chunks_exact_mut(steps));
        for (list, starts) in slots.take(builder.room_in_records(0)) {
            let Some((mut tiles, end)) = self.form.fill(text, at, &self.index, starts) else {
                break;
            };
            // The index takes padding for tiles if it looks like those.
            if let Some(padding) = builder.rules.tiles.padding.tile {
                let Some(length @ 1..) = unpadded_length(self.index.values(tiles.clone()), padding)
                else {
                    break;
                };
                tiles.end = tiles.start + length;
            }
            if end - at > longest
                || path.is_unclear(text, at, self.index.values(tiles.clone()), builder)
            {
                break;
            }
            *list = tiles;
            at = end;
            matched += 1;
        }
        let group = self.starts[..matched * steps].chunks_exact(steps);
        let count = self.captures.count_plain(text, *next..at, group, builder);
        *next = if count < matched { self.starts[count * steps] } else { at };
        count
    }

    #[inline(always)]
    fn add_group(&mut self, count: usize, text: &[u8], builder: &mut RecordBuilder) {
        let steps = self.form.steps();
        let group = self.starts[..count * steps].chunks_exact(steps);
        self.captures.add(text, group, builder.batch.rows(), builder);

        let lists = &self.lists[..count];
        self.index.copy(lists.iter().cloned(), &mut builder.batch.tiles.items);
        builder.accept_many(lists.iter().map(Range::len), self.lines);
    }
}
