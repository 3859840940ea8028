//! Makes a failing board smaller for as long as it fails in the same way.

use std::collections::HashSet;
use std::ops::Range;

use ellys_bounce::Shape;
use rayon::prelude::*;

use super::solver::{Failure, FailureKind};
use crate::console::exit::Exit;

/// What all tries may cost. It is counted, not timed, so that a seed always gives the same board.
/// A try costs 1, and 1 more for every 50 tiles.
const EFFORT: usize = 4000;
const TILES_PER_UNIT: usize = 50;
/// What a try costs if the solver may use all of its time, or print all that it can.
const SLOW_TRY: usize = EFFORT / 25;

/// A change that makes a board smaller.
enum Edit {
    Remove(Range<usize>),
    /// Lowers these tiles to the lowest value of their parity, or halfway there.
    Flatten(Range<usize>),
    Halve(Range<usize>),
    Subtract {
        position: usize,
        amount: u32,
    },
}

impl Edit {
    /// The edits of a board of this length. Those that gain most for one try come first.
    fn all(length: usize) -> impl Iterator<Item = Self> {
        let sizes =
            std::iter::successors(Some(length.div_ceil(2)), |&size| (size > 1).then_some(size / 2));
        let chunks = move |size: usize| {
            (0..length).step_by(size).map(move |start| start..length.min(start + size))
        };
        let removals = move |size| chunks(size).map(Self::Remove);
        let lowerings = move |position: usize| {
            let amounts =
                (0..30).rev().map(move |power| Self::Subtract { position, amount: 1 << power });
            [Self::Flatten(position..position + 1)].into_iter().chain(amounts)
        };
        (sizes.clone().take(3).flat_map(removals))
            .chain([Self::Flatten(0..length), Self::Halve(0..length)])
            .chain(sizes.skip(3).flat_map(removals))
            .chain((0..length).flat_map(lowerings))
    }

    /// The new board, if it differs and is within `limits`.
    fn apply(self, board: &[u32], limits: &Shape) -> Option<Vec<u32>> {
        let mut tiles = board.to_vec();
        let low = *limits.values.start();
        match self {
            Self::Remove(range) => drop(tiles.drain(range)),
            Self::Flatten(range) => {
                tiles[range].iter_mut().for_each(|tile| *tile = low + (*tile - low) % 2)
            }
            Self::Halve(range) => {
                tiles[range].iter_mut().for_each(|tile| *tile -= (*tile - low) / 4 * 2)
            }
            Self::Subtract { position, amount } => {
                tiles[position] = tiles[position].checked_sub(amount).filter(|&tile| tile >= low)?
            }
        }
        (tiles != board && limits.length.contains(&(tiles.len() as u32))).then_some(tiles)
    }
}

/// `try_board` is called on the current rayon pool, whose size does not change the result.
pub(super) fn shrink(
    mut failure: Failure,
    limits: &Shape,
    try_board: impl Fn(&[u32]) -> Result<Option<Failure>, Exit> + Sync,
) -> Result<Failure, Exit> {
    let is_slow = |kind| matches!(kind, FailureKind::Timeout | FailureKind::EndlessOutput);
    let mut effort = 0;
    let mut tried = HashSet::new();
    let mut next_edit = 0;
    let mut has_shrunk = false;
    loop {
        let edits = Edit::all(failure.tiles.len()).enumerate().skip(next_edit);
        let boards =
            edits.filter_map(|(index, edit)| Some((index, edit.apply(&failure.tiles, limits)?)));
        let boards: Vec<_> = boards
            .filter(|(_, tiles)| !tried.contains(tiles))
            .take(rayon::current_num_threads())
            .collect();
        if boards.is_empty() {
            if !std::mem::take(&mut has_shrunk) {
                return Ok(failure);
            }
            next_edit = 0;
        }
        // They are tried side by side, but taken in order, and only up to the first that fails.
        let outcomes: Vec<_> = boards.par_iter().map(|(_, tiles)| try_board(tiles)).collect();
        for ((index, tiles), outcome) in boards.into_iter().zip(outcomes) {
            let outcome = outcome?;
            let cost = 1 + tiles.len() / TILES_PER_UNIT;
            let was_slow =
                is_slow(failure.kind) || outcome.as_ref().is_some_and(|other| is_slow(other.kind));
            if tried.insert(tiles) {
                effort += if was_slow { cost.max(SLOW_TRY) } else { cost };
            }
            next_edit = index + 1;
            let smaller = outcome.filter(|other| other.kind == failure.kind);
            let is_smaller = smaller.is_some();
            if let Some(smaller) = smaller {
                // The same edit may well work again.
                failure = smaller;
                next_edit = index;
                has_shrunk = true;
            }
            if effort >= EFFORT {
                return Ok(failure);
            }
            if is_smaller {
                break;
            }
        }
    }
}
