//! A board laid along a line: each tile is as wide as its number, rounded up to even.

use crate::kernel::{Edges, Kernel, LINE_SLACK};

/// The line's length and its odd tiles. Coordinates stay below 2³² × 10⁹, which is under 2⁶².
#[derive(Clone, Debug, Default)]
pub(super) struct Line {
    // Both buffers only grow; the first `odd_count` entries are in use.
    centres: Vec<u64>,
    positions: Vec<u32>,
    odd_count: usize,
    length: u64,
    kernel: Kernel,
}

impl Line {
    #[inline(always)]
    pub fn lay_out(&mut self, tiles: &[u32]) {
        let room = tiles.len() + LINE_SLACK;
        if self.centres.len() < room {
            self.centres.resize(room, 0);
            self.positions.resize(room, 0);
        }
        (self.odd_count, self.length) = self.kernel.lay_out::<false>(
            tiles,
            &mut self.centres,
            &mut self.positions,
            Edges::default(),
        );
    }

    pub fn length(&self) -> u64 {
        self.length
    }

    /// The coordinate of each odd tile's centre.
    pub fn centres(&self) -> &[u64] {
        &self.centres[..self.odd_count]
    }

    /// Each odd tile's position on the board.
    pub fn positions(&self) -> &[u32] {
        &self.positions[..self.odd_count]
    }
}

#[cfg(test)]
impl Line {
    /// A line as long as any board's, from a few oversized tiles.
    pub fn of_large_tiles(tiles: &[u64]) -> Self {
        let mut line = Self::default();
        for (position, tile) in (0..).zip(tiles) {
            if tile % 2 == 1 {
                line.centres.push(line.length + tile.div_ceil(2));
                line.positions.push(position);
                line.odd_count += 1;
            }
            line.length += tile.next_multiple_of(2);
        }
        line
    }
}
