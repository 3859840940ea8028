//! The boards that a solver is tried on, from the easiest to read to the largest.

use std::ops::ControlFlow;

use clap::ValueEnum;
use ellys_bounce::{Error, Input, Pattern, ReadOptions, Shape, Workload, read_sets};

const EXAMPLES: &[u8] = include_bytes!("../../../../../data/examples.csv");
/// The tiny boards have this many lengths, and this many values, from the lowest up.
const TINY_RANGE: u32 = 4;

pub(super) struct Boards {
    seed: u64,
    pub limits: Shape,
    first: Vec<Vec<u32>>,
    random: u64,
    /// They have the largest length and values.
    last: [Vec<u32>; 3],
}

impl Boards {
    /// `count` boards within `limits`, or more if the largest alone are more.
    pub fn new(count: u64, seed: u64, limits: Shape) -> Result<Self, Error> {
        Workload::new(seed, limits.clone())?;
        let longest = *limits.length.end();
        let highest = *limits.values.end();
        let largest = |pattern| {
            let mut shape = limits.clone();
            shape.length = longest..=longest;
            shape.pattern = pattern;
            Workload::new(seed, shape).map(|workload| workload.set(0))
        };
        let last =
            [largest(Pattern::Uniform)?, vec![highest; longest as usize], largest(Pattern::Worst)?];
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

    /// The patterns take turns, and so do small, middling and large values. The longest length
    /// doubles at even steps.
    fn random_board(&self, index: u64) -> Vec<u32> {
        let patterns = Pattern::value_variants();
        let round = index / patterns.len() as u64;
        let pattern = index as usize % patterns.len();
        let mut shape = self.limits.clone();
        let Shape { length, values, .. } = &self.limits;
        let lengths = length.end() - length.start();
        let left = self.random - 1 - index;
        let halvings =
            u128::from(lengths.max(4).ilog2() - 1) * u128::from(left) / u128::from(self.random);
        shape.length = *length.start()..=length.start() + (lengths >> halvings);
        let spread = [u32::MAX, 9, 999][(round % 3) as usize].min(values.end() - values.start());
        shape.values = *values.start()..=values.start() + spread;
        let uniform = shape.clone();
        shape.pattern = patterns[pattern];
        // Some patterns need values of both parities.
        let workload =
            Workload::new(self.seed, shape).or_else(|_| Workload::new(self.seed, uniform));
        workload.expect("a part of valid limits is valid").set(index + 1)
    }
}

fn examples() -> Result<Vec<Vec<u32>>, Error> {
    let mut boards = Vec::new();
    read_sets(
        Input::reader("examples", EXAMPLES),
        &ReadOptions::default(),
        |_| {},
        |set| {
            boards.extend(set.map(|set| set.tiles().to_vec()));
            ControlFlow::Continue(())
        },
    )?;
    Ok(boards)
}
