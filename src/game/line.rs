//! A board laid along a line: each tile is as wide as its number, rounded up to even.

/// The line's length and its odd tiles. Coordinates stay below 2³² × 10⁹, so they fit 64 bits.
#[derive(Clone, Debug, Default)]
pub(super) struct Line {
    // Both buffers only grow; the first `odd_count` entries are in use.
    centres: Vec<u64>,
    positions: Vec<u32>,
    odd_count: usize,
    length: u64,
}

impl Line {
    #[inline]
    pub fn lay_out(&mut self, tiles: &[u32]) {
        if self.centres.len() < tiles.len() {
            self.centres.resize(tiles.len(), 0);
            self.positions.resize(tiles.len(), 0);
        }
        let centres = &mut self.centres[..tiles.len()];
        let positions = &mut self.positions[..tiles.len()];
        let (mut odd_count, mut edge) = (0, 0);
        for (position, &tile) in tiles.iter().enumerate() {
            // Every tile is written and the next one overwrites an even one: parity is
            // unpredictable, so a branch would cost more.
            let half = half_width(tile);
            centres[odd_count] = edge + half;
            positions[odd_count] = position as u32;
            odd_count += tile as usize % 2;
            edge += 2 * half;
        }
        (self.odd_count, self.length) = (odd_count, edge);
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

pub(super) fn half_width(tile: u32) -> u64 {
    (u64::from(tile) + 1) >> 1
}
