//! The boards that a solver is tried on, from the easiest to read to the largest.

use std::ops::ControlFlow;

use ellys_bounce::support::{for_solver, longest};
use ellys_bounce::{Error, Input, Pattern, ScoreOptions, Shape, Workload, score_each};

const EXAMPLES: &[u8] = include_bytes!("../../../../../data/examples.csv");
/// The tiny boards have this many lengths, and this many values, from the lowest up.
const TINY_RANGE: u32 = 4;

/// Some boards, and what a failing one may be shrunk to.
pub(super) trait Boards: Sync {
    fn count(&self) -> u64;

    fn get(&self, index: u64) -> Vec<u32>;

    /// What a note calls the board at `index`.
    fn name(&self, index: u64) -> String;

    fn limits(&self) -> Shape;
}

pub(super) struct OwnBoards {
    seed: u64,
    limits: Shape,
    first: Vec<Vec<u32>>,
    random: u64,
    /// The boards with the largest length and values.
    last: [Vec<u32>; 3],
}

impl OwnBoards {
    /// `count` boards within `limits`, or more if the largest alone are more.
    pub fn new(count: u64, seed: u64, limits: Shape) -> Result<Self, Error> {
        Workload::new(seed, limits.clone())?;
        let largest = |pattern| {
            Workload::new(seed, longest(&limits, pattern)).map(|workload| workload.set(0))
        };
        let highest = vec![*limits.values.end(); *limits.length.end() as usize];
        let last = [largest(Pattern::Uniform)?, highest, largest(Pattern::Worst)?];
        let others = count.saturating_sub(last.len() as u64);

        let mut first = examples()?;
        first.retain(|tiles| {
            limits.length.contains(&(tiles.len() as u32))
                && tiles.iter().all(|tile| limits.values.contains(tile))
        });
        let [length, values] = [&limits.length, &limits.values]
            .map(|range| *range.start()..=(*range.end()).min(range.start() + TINY_RANGE - 1));
        // A high lowest length leaves too many such boards to list, and none of them tiny.
        if let Ok(tiny) = Workload::exhaustive(length, values) {
            let most = tiny.count().unwrap_or(0).min(others / 3).min(1000);
            first.extend((1..=most).map(|id| tiny.set(id)));
        }
        first.truncate(others.try_into().unwrap_or(usize::MAX));
        Ok(Self { seed, limits, random: others - first.len() as u64, first, last })
    }

    fn random_board(&self, index: u64) -> Vec<u32> {
        let workload = Workload::new(self.seed, for_solver(&self.limits, index, self.random));
        workload.expect("a part of valid limits is valid").set(index + 1)
    }
}

impl Boards for OwnBoards {
    fn count(&self) -> u64 {
        (self.first.len() + self.last.len()) as u64 + self.random
    }

    fn get(&self, index: u64) -> Vec<u32> {
        match index.checked_sub(self.first.len() as u64) {
            None => self.first[index as usize].clone(),
            Some(index) if index < self.random => self.random_board(index),
            Some(index) => self.last[(index - self.random) as usize].clone(),
        }
    }

    fn name(&self, index: u64) -> String {
        format!("board {}", index + 1)
    }

    fn limits(&self) -> Shape {
        self.limits.clone()
    }
}

fn examples() -> Result<Vec<Vec<u32>>, Error> {
    let mut boards = Vec::new();
    score_each(Input::reader("examples", EXAMPLES), &ScoreOptions::default(), |set, _| {
        boards.push(set.tiles().to_vec());
        ControlFlow::Continue(())
    })?;
    Ok(boards)
}
