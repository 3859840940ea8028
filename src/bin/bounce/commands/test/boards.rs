//! The boards that a solver is tried on, from the easiest to read to the largest.

use std::ops::ControlFlow;

use ellys_bounce::support::{longest, varied};
use ellys_bounce::{Error, Input, Pattern, ScoreOptions, Shape, Workload, score_each};

const EXAMPLES: &[u8] = include_bytes!("../../../../../data/examples.csv");
/// The tiny boards have this many lengths, and this many values, from the lowest up.
const TINY_RANGE: u32 = 4;

pub(super) struct Boards {
    seed: u64,
    pub limits: Shape,
    first: Vec<Vec<u32>>,
    random: u64,
    /// The boards with the largest length and values.
    last: [Vec<u32>; 3],
}

impl Boards {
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

    pub fn count(&self) -> u64 {
        (self.first.len() + self.last.len()) as u64 + self.random
    }

    pub fn get(&self, index: u64) -> Vec<u32> {
        match index.checked_sub(self.first.len() as u64) {
            None => self.first[index as usize].clone(),
            Some(index) if index < self.random => self.random_board(index),
            Some(index) => self.last[(index - self.random) as usize].clone(),
        }
    }

    fn random_board(&self, index: u64) -> Vec<u32> {
        let workload = Workload::new(self.seed, varied(&self.limits, index, self.random));
        workload.expect("a part of valid limits is valid").set(index + 1)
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
