//! Takes the fields of a run's records from where they stood in the record before the run.

use std::ops::Range;

use super::form::{Anchor, RecordForm};
use crate::batch::{Batch, Cell, Draft, Expected, Member, RecordBuilder, Target, plain_expected};

/// What a field's bytes are taken for.
#[derive(Clone, Copy, PartialEq)]
enum Reading {
    Json,
    /// It `is_bare` if it is a CSV cell without quotes, which is blank when it is empty.
    Text {
        is_bare: bool,
        is_plain: bool,
    },
    /// The parsed tiles stand for it, so it needs no bytes.
    Tiles,
}

/// One field of every record of a form.
#[derive(Clone, Copy)]
struct Capture {
    target: Target,
    reading: Reading,
    anchors: [Anchor; 2],
}

impl Capture {
    #[inline(always)]
    fn span(&self, starts: &[usize]) -> Range<usize> {
        self.anchors[0].within(starts)..self.anchors[1].within(starts)
    }

    /// Its cell in a record whose bytes have been copied `shift` places further on.
    #[inline(always)]
    fn cell(&self, starts: &[usize], shift: usize) -> Cell {
        let span = self.span(starts);
        let start = span.start.wrapping_add(shift);
        let end = span.end.wrapping_add(shift);
        match self.reading {
            Reading::Json => Cell::Json(start, end),
            Reading::Text { is_bare: true, .. } if start == end => Cell::Blank,
            Reading::Text { is_plain: true, .. } => Cell::Plain(start, end),
            Reading::Text { .. } => Cell::Text(start, end),
            Reading::Tiles => Cell::Tiles,
        }
    }
}

#[derive(Default)]
pub(super) struct Captures {
    id: Option<Capture>,
    expected: Option<Capture>,
    kept: Vec<Capture>,
    /// The members that end each record, and are not its own.
    constants: Vec<Member>,
    /// The part of a record that holds all the bytes of its fields, and is copied in one go.
    copied: Option<[Anchor; 2]>,
    /// For each record of a group, its expected score, and how far its bytes have been moved.
    scores: Vec<Expected>,
    shifts: Vec<usize>,
}

impl Captures {
    /// Finds the fields of the last accepted record in its `form`. It fails if one was rewritten.
    pub fn learn(&mut self, text: &[u8], form: &RecordForm, builder: &RecordBuilder) -> Option<()> {
        self.id = None;
        self.expected = None;
        self.kept.clear();
        self.copied = None;
        for draft in builder.accepted() {
            let capture = capture(&draft, text, form)?;
            match capture.target {
                Target::Id => self.id = Some(capture),
                Target::Expected => self.expected = Some(capture),
                Target::Kept(_) | Target::Member(_) => self.kept.push(capture),
            }
            if capture.target != Target::Expected && capture.reading != Reading::Tiles {
                let [start, end] = capture.anchors;
                let [first, last] = self.copied.unwrap_or(capture.anchors);
                self.copied = Some([first.min(start), last.max(end)]);
            }
        }
        let members = builder.batch.members(builder.batch.rows() - 1);
        self.constants.clear();
        self.constants.extend(members.iter().filter(|member| member.is_constant));
        Some(())
    }

    /// How many records at the start of a `group` have fields that no rule could object to.
    /// Each record is given as the starts of its steps, and all stand in `stretch` of `text`.
    #[inline(always)]
    pub fn count_plain<'g>(
        &mut self,
        text: &[u8],
        stretch: Range<usize>,
        group: impl ExactSizeIterator<Item = &'g [usize]> + Clone,
        builder: &RecordBuilder,
    ) -> usize {
        let mut count = group.len();
        if let Some(id) = self.id {
            for (record, starts) in group.clone().enumerate() {
                if matches!(&text[id.span(starts)], b"" | b"null" | b"\"\"") {
                    count = record;
                    break;
                }
            }
        }
        if self.copied.is_some() && !text[stretch].is_ascii() {
            let captures = || {
                self.id.iter().chain(&self.kept).filter(|capture| capture.reading != Reading::Tiles)
            };
            let is_valid = |starts: &&[usize]| {
                captures().all(|capture| builder.is_valid_text(&text[capture.span(starts)]))
            };
            count = group.clone().take(count).take_while(is_valid).count();
        }
        if let Some(expected) = self.expected {
            let fallback = builder.batch.expected.fallback;
            let score = |starts| match plain_expected(text, expected.span(starts)) {
                Some(Expected::Missing) => Some(fallback),
                score => score,
            };
            self.scores.clear();
            self.scores.extend(group.take(count).map_while(score));
            count = self.scores.len();
        }
        count
    }

    /// Gives the fields of a `group` of plain records to the batch, as its rows from `first` on.
    #[inline(always)]
    pub fn add<'g>(
        &mut self,
        text: &[u8],
        group: impl ExactSizeIterator<Item = &'g [usize]> + Clone,
        first: usize,
        builder: &mut RecordBuilder,
    ) {
        let batch = &mut *builder.batch;
        self.shifts.clear();
        self.shifts.resize(group.len(), 0);
        if let Some([start, end]) = self.copied {
            let parts = group.clone().map(|starts| start.within(starts)..end.within(starts));
            copy_parts(text, parts, &mut batch.text, &mut self.shifts);
        }
        let records = group.zip(self.shifts.iter().copied());
        let cells = |capture: Capture| {
            records.clone().map(move |(starts, shift)| capture.cell(starts, shift))
        };
        if let Some(id) = self.id {
            batch.ids.set_all(first, cells(id));
        }
        if self.expected.is_some() {
            batch.expected.set_all(first, self.scores.iter().copied());
        }
        if builder.binding.schema.is_open {
            return self.add_members(records, batch);
        }
        for &capture in &self.kept {
            if let Target::Kept(column) = capture.target {
                batch.kept[column].set_all(first, cells(capture));
            }
        }
    }

    #[inline(always)]
    fn add_members<'g>(
        &self,
        records: impl Iterator<Item = (&'g [usize], usize)>,
        batch: &mut Batch,
    ) {
        for (starts, shift) in records {
            for capture in &self.kept {
                if let Target::Member(heading) = capture.target {
                    let cell = capture.cell(starts, shift);
                    batch.members.items.push(Member { heading, cell, is_constant: false });
                }
            }
            batch.members.items.extend(self.constants.iter().copied());
            batch.members.close();
        }
    }
}

fn capture(draft: &Draft, text: &[u8], form: &RecordForm) -> Option<Capture> {
    let target = draft.target;
    if draft.cell == Cell::Tiles {
        return Some(Capture { target, reading: Reading::Tiles, anchors: Default::default() });
    }
    let start = draft.source.start.checked_sub(text.as_ptr().addr())?;
    let anchors = form.anchors(start..start + draft.source.len())?;
    let reading = match draft.cell {
        // A missing id does not show what the others are.
        Cell::Missing if target == Target::Id => return None,
        Cell::Json(..) => Reading::Json,
        _ => Reading::Text {
            is_bare: !text[..start].ends_with(b"\""),
            is_plain: form.is_plain_between(anchors),
        },
    };
    Some(Capture { target, reading, anchors })
}

/// Appends `parts` of `text`, and notes how far each has moved. Short ones are each copied with what
/// follows them, and those that make up most of the text are copied together, which is quicker.
#[inline(always)]
fn copy_parts(
    text: &[u8],
    parts: impl Iterator<Item = Range<usize>> + Clone,
    out: &mut Vec<u8>,
    shifts: &mut [usize],
) {
    const COPIED: usize = 48;
    let mut at = out.len();
    let size = parts.clone().map(|part| part.len()).sum::<usize>();
    let all = parts.clone().reduce(|first, last| first.start..last.end).unwrap_or_default();
    if all.len() <= 2 * size {
        shifts.fill(at.wrapping_sub(all.start));
        return out.extend_from_slice(&text[all]);
    }
    out.resize(at + size + COPIED, 0);
    let slots = &mut out[..];
    for (part, shift) in parts.zip(shifts) {
        match text[part.start..].first_chunk::<COPIED>().filter(|_| part.len() <= COPIED) {
            Some(bytes) => slots[at..][..COPIED].copy_from_slice(bytes),
            None => slots[at..][..part.len()].copy_from_slice(&text[part.clone()]),
        }
        *shift = at.wrapping_sub(part.start);
        at += part.len();
    }
    out.truncate(at);
}
