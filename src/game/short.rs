//! Solves short boards many at a time. They are laid along one line, and each one's best play then
//! follows from a few lookups, with no loop and no branch. The names follow `docs/game.md`.

use std::hint::select_unpredictable as select;
use std::ops::Range;

use super::board::{Direction, Play};
use crate::kernel::{Edges, Kernel, LINE_SLACK};

/// The most tiles on the line, so that its tables stay in the fastest cache.
const TILES: usize = 511;
/// The most on one board, whose starts then fit in seven bits.
pub(super) const LONGEST: usize = 128;
/// Lookups reach this far before a board's first odd tile. What they find there is never used.
const LEAD_IN: usize = 2;
/// The part of a table that one board may look at, and the whole.
const REACH: usize = LEAD_IN + LONGEST + LINE_SLACK;
const SLOTS: usize = TILES + REACH;

/// Whether `boards` boards with `tiles` tiles in all are better handled many at a time.
#[inline]
pub(crate) fn are_short(boards: usize, tiles: usize) -> bool {
    tiles <= 32 * boards
}

/// A line with the tiles of several boards on it.
#[derive(Clone, Debug)]
pub(super) struct SharedLine {
    /// The tiles that are on it.
    tiles: Range<usize>,
    /// For each tile, its left edge, and the count of odd tiles before it.
    edges: [u64; SLOTS],
    odd_before: [u16; SLOTS],
    /// For each odd tile, its position, its centre, and the sum of the centres up to its own.
    positions: [u32; SLOTS],
    centres: [u64; SLOTS],
    sums: [u64; SLOTS],
    kernel: Kernel,
}

impl Default for SharedLine {
    fn default() -> Self {
        Self {
            tiles: 0..0,
            edges: [0; _],
            odd_before: [0; _],
            positions: [0; _],
            centres: [0; _],
            sums: [0; _],
            kernel: Kernel::chosen(),
        }
    }
}

impl SharedLine {
    /// Takes the tiles off, since the next boards belong to other tiles.
    pub fn clear(&mut self) {
        self.tiles = 0..0;
    }

    /// Sets `play` to the better of the two plays nearest the middle of a valid `board` of `tiles`,
    /// and says whether that is sure to be the best. Boards must come in order.
    #[inline(always)]
    pub fn try_middle(&mut self, tiles: &[u32], board: Range<usize>, play: &mut Play) -> bool {
        if board.len() > LONGEST {
            return false;
        }
        if board.end > self.tiles.end {
            self.tiles = board.start..tiles.len().min(board.start + TILES);
            self.lay_out(&tiles[self.tiles.clone()]);
        }
        // The masks and bounds change nothing, but they spare each lookup its check.
        let [first, past] = [board.start, board.end].map(|tile| (tile - self.tiles.start) & TILES);
        let edge = |tile: usize| self.edges[tile & TILES] as i64;
        let origin = edge(first);
        let before = usize::from(self.odd_before[first]) & TILES;
        let length = edge(past) - origin;
        let count = (usize::from(self.odd_before[past]) - before).min(LONGEST);
        // From here on, odd tiles count from 1, and coordinates count from the board's start.
        let slot = |odd: usize| before + odd.wrapping_add(LEAD_IN - 1);
        let sum = |odd: usize| self.sums[slot(odd)] as i64;
        let centre = |odd: usize| self.centres[slot(odd)] as i64 - origin;
        let position = |odd: usize| self.positions[slot(odd)] as usize;
        let half = count / 2;
        let rest = count.div_ceil(2);
        let bounces = count as i64;
        let has_middle = count % 2 == 1;

        // One play faces right after the lower half of the odd tiles,
        // and one faces left before the upper half.
        let after = select(half == 0, first, position(half) + 1);
        let ahead = select(half == 0, past, position(rest + 1));
        let turn = select(has_middle, 2 * centre(rest), length);
        let right = turn - (edge(after) - origin) - bounces;
        let left = length - turn + (edge(ahead) - origin) - bounces;
        let rank = |lead: i64, start: usize| lead << 8 | ((LONGEST - 1 - start) as i64) << 1;
        let best = (rank(right, after - first) | 1).max(rank(left, ahead - 1 - first));

        // These are the ceilings of the next play outwards, towards each end.
        let low = 4 * centre(half) - 2 * centre(count)
            + select(has_middle, turn - 2 * centre(count.wrapping_sub(1)) + 1, 0);
        let high = 2 * length - 4 * centre(rest + 1)
            + 2 * centre(1)
            + select(has_middle, 2 * centre(2) - turn + 1, 0);

        let spread = (sum(count) - sum(rest)) - (sum(half) - sum(0));
        play.score = ((2 * spread + (best >> 8)) as u64).into();
        play.start = LONGEST - 1 - (best as usize >> 1) % LONGEST;
        play.direction = select(best & 1 == 1, Direction::Right, Direction::Left);
        (half == 0) | (low.max(high) - bounces + 1 < best >> 8)
    }

    #[inline(never)]
    fn lay_out(&mut self, tiles: &[u32]) {
        let centres = &mut self.centres[LEAD_IN..];
        let positions = &mut self.positions[LEAD_IN..];
        let edges = Edges { left: &mut self.edges, odd_before: &mut self.odd_before };
        let (odd_count, _) = self.kernel.lay_out::<true>(tiles, centres, positions, edges);
        let mut total = 0;
        for (sum, centre) in self.sums[LEAD_IN..].iter_mut().zip(&centres[..odd_count]) {
            total += centre;
            *sum = total;
        }
    }
}
