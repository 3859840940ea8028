//! Lets threads read one plain file side by side.
//!
//! Each thread claims the next stretch of the file, and reads it at once. The threads then take
//! turns only to learn where their first record starts, and to find where their last one ends.

use std::io::Read;
use std::ops::Range;
use std::sync::Arc;

use parking_lot::{Condvar, Mutex};

use super::block::Block;
use super::blocks::{Blocks, ReadStats, Reserve};
use crate::files::StoredFile;

/// Hands out an input's blocks in order.
pub(crate) struct Claims<'a> {
    shared: Arc<SharedBlocks<'a>>,
    issued: u64,
    /// A plain file, at its first byte that is not claimed.
    unclaimed: Option<StoredFile>,
    block_size: usize,
}

struct SharedBlocks<'a> {
    /// The blocks, and the number of the claim whose turn it is.
    state: Mutex<(Blocks<'a>, u64)>,
    turn_passed: Condvar,
}

/// The right to one block.
pub(crate) struct Claim<'a> {
    shared: Arc<SharedBlocks<'a>>,
    number: u64,
    stretch: Option<(StoredFile, usize)>,
}

impl<'a> Claims<'a> {
    pub fn new(blocks: Blocks<'a>) -> Self {
        let unclaimed = blocks.source.plain_file().cloned();
        let block_size = blocks.limits.block_size;
        let shared = SharedBlocks { state: Mutex::new((blocks, 0)), turn_passed: Condvar::new() };
        Self { shared: Arc::new(shared), issued: 0, unclaimed, block_size }
    }

    pub fn next(&mut self) -> Claim<'a> {
        let size = self.block_size;
        let file = self.unclaimed.as_mut().filter(|file| file.at + (size as u64) < file.length);
        let stretch =
            file.map(|file| (std::mem::replace(file, file.from(file.at + size as u64)), size));
        self.issued += 1;
        Claim { shared: Arc::clone(&self.shared), number: self.issued - 1, stretch }
    }
}

impl Claim<'_> {
    /// Whether more of the input follows, so that the next claim need not wait for this one.
    pub fn is_in_mid_file(&self) -> bool {
        self.stretch.is_some()
    }

    pub fn read(mut self, block: &mut Block, reserve: Reserve) -> ReadStats {
        block.clear();
        // If this read fails, the stretch is read again in turn, which reports that in its place.
        let read_ahead = self.stretch.take().and_then(|(mut file, size)| -> Option<Range<u64>> {
            let start = file.at;
            let place = block.place_for_stretch(start, size);
            file.read_exact(block.room(place.clone())).ok()?;
            block.filled = place;
            Some(start..file.at)
        });
        let mut state = self.shared.state.lock();
        self.shared.turn_passed.wait_while(&mut state, |(_, turn)| *turn < self.number);
        match read_ahead {
            Some(stretch) => state.0.adopt(block, stretch, reserve),
            None => state.0.next(block, reserve),
        }
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        let (_, turn) = &mut *self.shared.state.lock();
        *turn = (*turn).max(self.number + 1);
        self.shared.turn_passed.notify_all();
    }
}
