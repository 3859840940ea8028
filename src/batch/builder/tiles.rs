//! The tiles of the record that is being read.

use super::RecordBuilder;
use crate::batch::records::Batch;
use crate::fault::Fault;
use crate::game::CONTEST_TILES;
use crate::syntax::list::{SetReader, after_opener};
use crate::syntax::number::trimmed;
use crate::syntax::tile::unpadded_length;

impl RecordBuilder<'_> {
    #[inline(always)]
    pub fn set_reader(&mut self) -> SetReader<'_> {
        let rows = self.batch.rows();
        let Batch { tiles, transcript, .. } = &mut *self.batch;
        if let Some(transcript) = transcript {
            transcript.keep_rows(rows);
        }
        let notice = &mut self.draft.notice;
        SetReader::new(&self.rules.tiles, &mut tiles.items, notice, transcript.as_mut())
    }

    pub fn read_list(&mut self, list: &[u8]) -> Result<(), Fault> {
        if after_opener(trimmed(list)).is_some() {
            self.note_list();
        }
        self.set_reader().list(list)
    }

    /// Notes that the set stands in brackets, or is a Parquet list.
    #[inline(always)]
    pub fn note_list(&mut self) {
        let row = self.batch.rows();
        self.batch.first_list.get_or_insert(row);
    }

    #[inline]
    pub fn tiles(&self) -> &[u32] {
        &self.batch.tiles.items[self.draft.first_tile..]
    }

    /// Drops the padding that a kernel took for tiles. It returns `false` if a tile follows some.
    #[inline(always)]
    pub fn drop_padding_tiles(&mut self) -> bool {
        let Some(padding) = self.rules.tiles.padding.tile else { return true };
        let Some(length) = unpadded_length(self.tiles(), padding) else { return false };
        self.batch.tiles.items.truncate(self.draft.first_tile + length);
        true
    }

    /// Puts the tile at each index of `order` in turn. It gives up on a short set, and on one with
    /// a notice, since the first notice would be about another tile.
    pub fn reorder_tiles(&mut self, order: impl ExactSizeIterator<Item = usize>) -> Option<()> {
        let length = order.len();
        if self.tiles().len() != length || self.draft.notice.is_some() {
            return None;
        }
        let tiles = &mut self.batch.tiles.items;
        let first = self.draft.first_tile;
        tiles.extend_from_within(first..);
        let (ordered, read) = tiles[first..].split_at_mut(length);
        ordered.iter_mut().zip(order).for_each(|(tile, index)| *tile = read[index]);
        tiles.truncate(first + length);
        Some(())
    }

    #[inline]
    pub fn check_length(&self) -> Result<(), Fault> {
        match self.tiles().len() {
            0 => Err(Fault::NoTiles),
            length if self.rules.strict && length > CONTEST_TILES => {
                Err(Fault::TooManyTiles(length))
            }
            _ => Ok(()),
        }
    }

    pub fn discard_tiles(&mut self) {
        self.batch.tiles.items.truncate(self.draft.first_tile);
    }

    /// Holds a record that is not text to the size limit.
    #[inline(always)]
    pub fn check_size(&self, bytes: usize) -> Result<(), Fault> {
        let limit = self.rules.max_record_size;
        if bytes > limit { Err(Fault::TooLong { limit, hint: String::new() }) } else { Ok(()) }
    }
}
