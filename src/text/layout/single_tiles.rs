//! Watches rows of one tile for the sign that they are parts of longer sets.

use std::collections::HashSet;

use crate::batch::Batch;
use crate::fault::Doubt;

/// A melted table repeats its first id, and a sorted one the id before, so few need be kept.
const MOST_REMEMBERED: usize = 1 << 16;

#[derive(Default)]
pub(crate) struct SingleTiles {
    /// The first ids. No id is an empty one.
    first_ids: HashSet<Vec<u8>>,
    last_id: Vec<u8>,
    /// A list or a longer set has shown that each row is a set.
    is_settled: bool,
}

impl SingleTiles {
    /// Fails at the line of the first row whose id, or whose lack of one, is a repeat.
    pub fn see(&mut self, batch: &Batch) -> Result<(), (u64, Doubt)> {
        for row in 0..batch.rows() {
            self.is_settled |= batch.tiles.place(row).len() > 1 || batch.first_list == Some(row);
            if self.is_settled {
                break;
            }
            let id = batch.id(row).text().unwrap_or_default();
            if self.first_ids.contains(&*id) || !self.first_ids.is_empty() && self.last_id == *id {
                return Err((batch.row_lines[row], Doubt::SingleTiles));
            }
            if self.first_ids.len() < MOST_REMEMBERED {
                self.first_ids.insert(id.to_vec());
            }
            (*id).clone_into(&mut self.last_id);
        }
        Ok(())
    }
}
