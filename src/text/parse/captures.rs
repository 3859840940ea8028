//! Takes the fields of a streak's records from where they stood in the record before the streak.

use std::ops::Range;

use super::form::{Anchor, KeptPlace, Outline, RecordForm};
use crate::batch::{Batch, Cell, Member, RecordBuilder, Slot, is_plain_id, plain_expected};
use crate::syntax::number::trimmed;

/// What a field's bytes are taken for.
#[derive(Clone, Copy, PartialEq)]
enum CellKind {
    Json,
    /// Text `is_bare` if it is a CSV cell without quotes, which is blank when it is empty.
    Text {
        is_bare: bool,
        is_plain: bool,
    },
    /// The parsed tiles stand for it, or one of them does, so it needs no bytes.
    Parsed(Cell),
}

/// One field of every record of a form.
#[derive(Clone, Copy)]
struct Capture {
    kind: CellKind,
    anchors: [Anchor; 2],
}

impl Capture {
    /// The field that has this `span` in the record of a `form`, and was stored as this `cell`.
    fn new(span: Range<usize>, cell: Cell, text: &[u8], form: &RecordForm) -> Option<Self> {
        if cell == Cell::Tiles {
            return Some(Self::parsed(cell));
        }
        let is_bare = !text[..span.start].ends_with(b"\"");
        let anchors = form.anchors(span)?;
        let kind = match cell {
            Cell::Json(..) => CellKind::Json,
            _ => CellKind::Text { is_bare, is_plain: form.is_plain_between(anchors) },
        };
        Some(Self { kind, anchors })
    }

    fn parsed(cell: Cell) -> Self {
        Self { kind: CellKind::Parsed(cell), anchors: Default::default() }
    }

    #[inline(always)]
    fn span(&self, starts: &[usize]) -> Range<usize> {
        self.anchors[0].within(starts)..self.anchors[1].within(starts)
    }

    /// The field's cell in a record whose bytes have been copied `shift` places further on.
    #[inline(always)]
    fn cell(&self, starts: &[usize], shift: usize) -> Cell {
        let span = self.span(starts);
        let start = span.start.wrapping_add(shift);
        let end = span.end.wrapping_add(shift);
        match self.kind {
            CellKind::Json => Cell::Json(start, end),
            CellKind::Text { is_bare: true, .. } if start == end => Cell::Blank,
            CellKind::Text { is_plain: true, .. } => Cell::Plain(start, end),
            CellKind::Text { .. } => Cell::Text(start, end),
            CellKind::Parsed(cell) => cell,
        }
    }
}

#[derive(Default)]
pub(super) struct Captures {
    id: Option<Capture>,
    expected: Option<Capture>,
    /// Each with the number of its field.
    kept: Vec<(usize, Capture)>,
    /// The members that end each record, and are not its own.
    constants: Vec<Member>,
    /// The part of a record that holds all the bytes of its fields, and is copied in one go.
    copied: Option<[Anchor; 2]>,
    trims: bool,
    /// For each record of a group, its expected score, and how far its bytes have been moved.
    scores: Vec<Cell>,
    shifts: Vec<usize>,
}

impl Captures {
    /// Finds the fields of the last accepted record in its `form`. It fails if one was rewritten.
    pub fn learn(
        &mut self,
        text: &[u8],
        outline: &Outline,
        form: &RecordForm,
        builder: &RecordBuilder,
    ) -> Option<()> {
        let batch = &*builder.batch;
        let row = batch.rows() - 1;
        let capture = |span: &Range<usize>, cell| {
            let is_as_found =
                cell == Cell::Tiles || batch.value(cell, row).bytes() == &text[span.clone()];
            if is_as_found { Capture::new(span.clone(), cell, text, form) } else { None }
        };
        // A missing id does not show what the others are.
        let own_id = Some(batch.ids.get(row)).filter(|&id| id != batch.ids.fallback);
        self.id = match &outline.id {
            Some(span) => Some(capture(span, own_id?)?),
            None => None,
        };
        self.expected = match &outline.expected {
            Some(span) => Some(Capture::new(span.clone(), Cell::Blank, text, form)?),
            None => None,
        };
        let mut members = batch.members(row).iter();
        self.kept.clear();
        for (field, place) in &outline.kept {
            let cell = match builder.slots[*field] {
                Slot::Column(column) => batch.kept[column].get(row),
                _ => members.next()?.cell,
            };
            let kept = match place {
                KeptPlace::Span(span) => capture(span, cell)?,
                &KeptPlace::Tile(position) => Capture::parsed(Cell::Tile(position)),
            };
            self.kept.push((*field, kept));
        }
        self.trims = outline.trims;
        self.constants = members.copied().collect();
        let anchors = || self.with_bytes().flat_map(|capture| capture.anchors);
        self.copied = anchors().min().zip(anchors().max()).map(Into::into);
        Some(())
    }

    /// The fields whose bytes are stored.
    fn with_bytes(&self) -> impl Iterator<Item = &Capture> {
        let kept = self.kept.iter().map(|(_, capture)| capture);
        self.id.iter().chain(kept).filter(|capture| !matches!(capture.kind, CellKind::Parsed(_)))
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
            count = group.clone().take_while(|starts| is_plain_id(&text[id.span(starts)])).count();
        }
        if self.copied.is_some() && !text[stretch].is_ascii() {
            let is_valid = |starts: &&[usize]| {
                self.with_bytes().all(|capture| builder.is_valid_text(&text[capture.span(starts)]))
            };
            count = group.clone().take(count).take_while(is_valid).count();
        }
        if self.trims {
            for capture in self.with_bytes() {
                let cells = group.clone().take(count).map(|starts| &text[capture.span(starts)]);
                count = cells.take_while(|cell| trimmed(cell).len() == cell.len()).count();
            }
        }
        if let Some(expected) = self.expected {
            let fallback = builder.batch.expected.fallback;
            let score = |starts| match plain_expected(text, expected.span(starts)) {
                Some(Cell::Missing) => Some(fallback),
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
        for &(field, capture) in &self.kept {
            let Slot::Column(column) = builder.slots[field] else { continue };
            match capture.kind {
                CellKind::Parsed(cell) if cell == batch.kept[column].fallback => {}
                _ => batch.kept[column].set_all(first, cells(capture)),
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
            for &(heading, capture) in &self.kept {
                let cell = capture.cell(starts, shift);
                batch.members.items.push(Member { heading, cell, is_constant: false });
            }
            batch.members.items.extend(self.constants.iter().copied());
            batch.members.close();
        }
    }
}

/// Appends `parts` of `text`, and notes how far each has moved. Short ones are each copied with
/// what follows them, and those that make up most of the text are copied together, for speed.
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
        match text[part.start..].first_chunk::<COPIED>() {
            Some(bytes) if part.len() <= COPIED => slots[at..][..COPIED].copy_from_slice(bytes),
            _ => slots[at..][..part.len()].copy_from_slice(&text[part.clone()]),
        }
        *shift = at.wrapping_sub(part.start);
        at += part.len();
    }
    out.truncate(at);
}
