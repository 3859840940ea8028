//! The rows of one leaf that will make its next page.

use bytes::Bytes;
use parquet::basic::Type;
use parquet::schema::types::ColumnDescriptor;

use super::plain::PlainValues;
use super::runs::{width_of, write_packed, write_runs};

/// Enough for the levels of most pages of long values.
const ROOM_FOR_LEVELS: usize = 512;

/// Each value has an *entry*, and so has each null and each empty list. A kind of level that is
/// always 0 for the leaf is not written, so its list here may be empty.
pub(in crate::parquet::write) struct OpenPage {
    /// For each entry, the depth of the list that it continues. A new row has 0.
    pub repetitions: Vec<u16>,
    /// For each entry, how many of the lists and nullable fields on the leaf's path are filled.
    pub definitions: Vec<u16>,
    pub values: PlainValues,
}

impl OpenPage {
    pub(super) fn new(leaf: &ColumnDescriptor) -> Self {
        let values = PlainValues::with_room(leaf, ROOM_FOR_LEVELS, 0);
        Self { repetitions: Vec::new(), definitions: Vec::new(), values }
    }

    /// An empty page with room for a little more than this one holds.
    pub(super) fn next(&self, leaf: &ColumnDescriptor) -> Self {
        let more = |count: usize| count + count / 8;
        Self {
            repetitions: Vec::with_capacity(more(self.repetitions.len())),
            definitions: Vec::with_capacity(more(self.definitions.len())),
            values: PlainValues::with_room(leaf, ROOM_FOR_LEVELS, more(self.values.bytes().len())),
        }
    }

    pub(super) fn entries(&self) -> usize {
        self.definitions.len().max(self.values.count())
    }

    /// About the bytes that it holds.
    pub(super) fn size(&self) -> usize {
        self.values.bytes().len() + self.entries() * size_of::<u16>()
    }

    /// The levels, with which a page starts. Each kind stands after its length.
    pub(super) fn levels(&self, leaf: &ColumnDescriptor) -> Vec<u8> {
        let mut out = Vec::new();
        let kinds =
            [(&self.repetitions, leaf.max_rep_level()), (&self.definitions, leaf.max_def_level())];
        for (levels, highest) in kinds.into_iter().filter(|&(_, highest)| highest > 0) {
            let mut runs = Vec::new();
            write_runs(levels, width_of(highest as usize), &mut runs);
            out.extend_from_slice(&(runs.len() as u32).to_le_bytes());
            out.extend_from_slice(&runs);
        }
        out
    }

    /// The levels, and then the values in the plain encoding.
    pub(super) fn into_plain(self, leaf: &ColumnDescriptor) -> Bytes {
        let mut body = self.levels(leaf);
        if leaf.physical_type() == Type::BOOLEAN {
            write_packed(self.values.bytes(), 1, &mut body);
            return body.into();
        }
        self.values.into_bytes_after(&body)
    }
}
