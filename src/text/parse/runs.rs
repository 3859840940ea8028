//! Reads a run of short records that all have the shape of the one before them. Each step goes over
//! many records: indexing their numbers, matching them, and adding them to the batch. A record that
//! any rule might object to ends the run, and is left to the paths that read one record.

use std::ops::Range;

use super::builder::RecordBuilder;
use super::shape::{Filling, Hole, Holes, Shape};
use crate::batch::{Field, Record};
use crate::kernel::{Kernel, NumberIndex};
use crate::text::syntax::lines::count_line_ends;

/// No longer record is part of a run, so none has more tiles than the contest allows.
const LONGEST_RECORD: usize = 2 << 10;
/// The index takes more text as the run grows, so that little is wasted when a run ends early.
const STRETCH: Range<usize> = LONGEST_RECORD..16 << 10;
/// The records that are matched before they are added.
const GROUP: usize = 128;
/// A shorter run costs more than it saves.
const GOOD_RUN: u64 = 8;

/// A fast path, as it stands just after it has read a record.
pub(super) trait Outline {
    /// Whether ids are JSON, and not text.
    const HAS_JSON_IDS: bool;

    /// Lists the holes of that `record`. Whatever fills them, the fast path must read the result in
    /// the same way. `None` if it might not.
    fn holes(&self, text: &[u8], record: Range<usize>, holes: &mut Holes) -> Option<()>;

    /// Where its id stands.
    fn id(&self) -> Option<Range<usize>>;

    /// Whether the record at `start` could be something else, although it has the shape.
    fn is_unclear(&self, _text: &[u8], _start: usize, _first_tile: u32, _: &RecordBuilder) -> bool {
        false
    }
}

/// It serves one block.
#[derive(Default)]
pub(super) struct RunReader {
    holes: Holes,
    shape: Shape,
    separator: u8,
    /// The bytes on each side of the id's hole that belong to it, if there is an id.
    id_margin: Option<usize>,
    /// The line ends in the gap before a record, and inside it.
    lines: [u64; 2],
    index: NumberIndex,
    group: Vec<Filling>,
    /// The wait for the next try, in records. It grows while runs are short.
    wait: u64,
    next_try: u64,
}

impl RunReader {
    /// Whether to look for a run after the record that has just been accepted.
    #[inline(always)]
    pub fn is_due(&self, builder: &RecordBuilder) -> bool {
        builder.batch.count() >= self.next_try && builder.batch.has_short_sets()
    }

    /// Accepts the records after `record` that have its shape, and are followed as it is by the gap
    /// up to `next`. Returns where the last accepted record ends.
    #[inline(never)]
    pub fn read<P: Outline>(
        &mut self,
        kernel: Kernel,
        path: &P,
        text: &[u8],
        record: Range<usize>,
        next: usize,
        builder: &mut RecordBuilder,
    ) -> usize {
        let before = builder.batch.count();
        let gap = next - record.end;
        let mut at = next;
        let mut goes_on = builder.rules.wants_only_ids_and_tiles()
            && self.learn(path, text, record, next).is_some();
        while goes_on && !builder.is_full() && builder.batch.has_short_sets() {
            if !self.index.covers(text, at, LONGEST_RECORD, self.separator) {
                self.index.build(
                    kernel,
                    text,
                    at,
                    (at - next).clamp(STRETCH.start, STRETCH.end),
                    self.separator,
                );
            }
            let count = kernel.with_features(
                #[inline(always)]
                || self.match_group(path, &text[..self.index.end()], &mut at, builder),
            );
            kernel.with_features(
                #[inline(always)]
                || self.add_group(count, text, P::HAS_JSON_IDS, builder),
            );
            // A record that the stretch cuts short gets another chance.
            goes_on =
                count == GROUP || !self.index.covers(text, at, LONGEST_RECORD, self.separator);
        }
        let count = builder.batch.count();
        self.wait = if count - before < GOOD_RUN { 3 * self.wait + 1 } else { 0 };
        self.next_try = count + self.wait;
        at - gap
    }

    fn learn(
        &mut self,
        path: &impl Outline,
        text: &[u8],
        record: Range<usize>,
        next: usize,
    ) -> Option<()> {
        if next - record.start > LONGEST_RECORD {
            return None;
        }
        self.holes.clear();
        path.holes(text, record.clone(), &mut self.holes)?;
        let mut id_hole = None;
        let id = path.id();
        self.id_margin = None;
        for (index, (span, hole)) in self.holes.iter().enumerate() {
            // The lines of a run are counted from its first record.
            if count_line_ends(&text[span.clone()]) != 0 {
                return None;
            }
            let margin = usize::from(id.as_ref() != Some(span));
            match *hole {
                Hole::Tiles { separator, .. } => self.separator = separator,
                // A JSON string's quotes are part of the id.
                Hole::Scalar if margin == 1 => {}
                _ if id == Some(span.start.wrapping_sub(margin)..span.end + margin) => {
                    id_hole = Some(index);
                    self.id_margin = Some(margin);
                }
                _ => {}
            }
        }
        if id.is_some() != id_hole.is_some() {
            return None;
        }
        self.lines = [record.end..next, record.clone()].map(|part| count_line_ends(&text[part]));
        self.shape.learn(text, record.start..next, &self.holes, id_hole);
        self.group.resize(GROUP, Filling::default());
        Some(())
    }

    /// Fills the group with the records from `next`, which it moves on, and returns their count.
    #[inline(always)]
    fn match_group(
        &mut self,
        path: &impl Outline,
        text: &[u8],
        next: &mut usize,
        builder: &RecordBuilder,
    ) -> usize {
        let longest = LONGEST_RECORD.min(builder.rules.max_record_size);
        let has_id = self.id_margin.is_some();
        let mut at = *next;
        let mut count = 0;
        for slot in &mut self.group {
            let Some((filling, end)) = self.shape.fill(text, at, &self.index) else { break };
            if end - at > longest
                || has_id && !builder.is_plain_id(&text[filling.id.clone()])
                || path.is_unclear(text, at, self.index.value(filling.numbers.start), builder)
            {
                break;
            }
            slot.id = filling.id;
            slot.numbers = filling.numbers;
            at = end;
            count = count + 1;
        }
        *next = at;
        count
    }

    #[inline(always)]
    fn add_group(&self, count: usize, text: &[u8], is_json: bool, builder: &mut RecordBuilder) {
        let group = &self.group[..count];
        let batch = &mut *builder.batch;
        let margin = self.id_margin.unwrap_or(0);
        let id_of = |filling: &Filling| filling.id.start - margin..filling.id.end + margin;
        let mut ordinal = batch.count();
        let mut line = batch.lines;
        let mut tile = batch.tiles.len();
        let mut byte = batch.text.len();
        let [gap_lines, own_lines] = self.lines;
        let has_id = self.id_margin.is_some();
        self.index.copy(group.iter().map(|filling| filling.numbers.clone()), &mut batch.tiles);
        copy_parts(text, group.iter().map(id_of), &mut batch.text);
        batch.records.extend(group.iter().map(move |filling| {
            let tiles = tile..tile + filling.numbers.len();
            let id_end = byte + id_of(filling).len();
            let id = match (has_id, is_json) {
                (false, _) => Field::Missing,
                (_, true) => Field::Json(byte, id_end),
                (_, false) => Field::Text(byte, id_end),
            };
            let record = Record {
                ordinal,
                line: line + gap_lines,
                tiles: tiles.clone(),
                id,
                ..Record::default()
            };
            ordinal = ordinal + 1;
            line = line + gap_lines + own_lines;
            tile = tiles.end;
            byte = id_end;
            record
        }));
        batch.lines += count as u64 * (gap_lines + own_lines);
        builder.note_added(count);
    }
}

/// Appends `parts` of `text`. A short one is copied with what follows it, which is quicker.
#[inline(always)]
fn copy_parts(text: &[u8], parts: impl Iterator<Item = Range<usize>> + Clone, out: &mut Vec<u8>) {
    const COPIED: usize = 48;
    let mut at = out.len();
    let size = parts.clone().map(|part| part.len()).sum::<usize>();
    out.resize(at + size + COPIED, 0);
    let slots = &mut out[..];
    for part in parts {
        match text[part.start..].first_chunk::<COPIED>().filter(|_| part.len() <= COPIED) {
            Some(bytes) => slots[at..][..COPIED].copy_from_slice(bytes),
            None => slots[at..][..part.len()].copy_from_slice(&text[part.clone()]),
        }
        at += part.len();
    }
    out.truncate(at);
}
