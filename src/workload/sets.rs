//! Seeded random sets. A seed is a promise: what a set holds must never change.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::patterns::Pattern;
use super::shape::Shape;
use super::{exhaustive, hard, unique};
use crate::error::Error;
use crate::random::Random;

/// An endless, numbered supply of random sets: those that `bounce generate` writes.
///
/// A set depends only on the seed, the shape and its id, on any platform and in any release.
///
/// ```
/// use ellys_bounce::{Shape, Workload};
///
/// let mut shape = Shape::default();
/// shape.length = 5..=5;
/// let workload = Workload::new(7, shape)?;
/// assert_eq!(workload.set(1).len(), 5);
/// assert_ne!(workload.set(1), workload.set(2));
/// # Ok::<(), ellys_bounce::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Workload {
    seed: u64,
    pub(super) shape: Shape,
    order: SetOrder,
}

impl Workload {
    /// The random sets of this `seed` and `shape`.
    ///
    /// # Errors
    ///
    /// It refuses a shape that cannot be met, or whose sets could be too long to read by default.
    pub fn new(seed: u64, shape: Shape) -> Result<Self, Error> {
        match shape.contradiction() {
            None => Ok(Self { seed, shape, order: SetOrder::Random }),
            Some(message) => Err(Error::Usage(message)),
        }
    }

    /// Every set of these lengths and values, shortest first and then in order, from the id 1.
    /// After the last they start again.
    ///
    /// ```
    /// let all = ellys_bounce::Workload::exhaustive(1..=2, 7..=8)?;
    /// assert_eq!((all.count(), all.set(1), all.set(4)), (Some(6), vec![7], vec![7, 8]));
    /// # Ok::<(), ellys_bounce::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// It refuses ranges that [`Self::new`] would refuse, and more than 100 million sets.
    pub fn exhaustive(
        length: RangeInclusive<u32>,
        values: RangeInclusive<u32>,
    ) -> Result<Self, Error> {
        let workload = Self::new(0, Shape { length, values, ..Shape::default() })?;
        Ok(Self { order: SetOrder::Exhaustive(exhaustive::count(&workload.shape)?), ..workload })
    }

    /// The first `count` different sets of a random workload, with the ids from 1. After the last
    /// they start again.
    ///
    /// ```
    /// use ellys_bounce::{Shape, Workload};
    ///
    /// let mut shape = Shape::default();
    /// shape.length = 1..=1;
    /// shape.values = 7..=8;
    /// let both = Workload::unique(0, shape.clone(), 2)?;
    /// assert_ne!(both.set(1), both.set(2));
    /// assert!(Workload::unique(0, shape, 3).is_err());
    /// # Ok::<(), ellys_bounce::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// It fails if there are too few different sets, and refuses more than 100 million.
    pub fn unique(seed: u64, shape: Shape, count: u64) -> Result<Self, Error> {
        let all = Self::new(seed, shape)?;
        let ids = unique::first_ids(&all.shape, count, |id, tiles| all.append_random(id, tiles))?;
        Ok(Self { order: SetOrder::Chosen(Arc::new(ids)), ..all })
    }

    /// Puts the sets of [`unique`](Self::unique) in a random order, so that any two stretches of
    /// them are alike. Otherwise the first would have most of the short sets. It changes no other
    /// workload.
    #[must_use]
    pub fn shuffled(mut self) -> Self {
        if let SetOrder::Chosen(ids) = &mut self.order {
            let ids = Arc::make_mut(ids);
            let mut random = Random::new(self.seed, 0);
            for last in (1..ids.len()).rev() {
                ids.swap(last, random.below(last as u64 + 1) as usize);
            }
        }
        self
    }

    /// How many different sets an exhaustive or a unique workload has. Any other has no count.
    #[must_use]
    pub fn count(&self) -> Option<u64> {
        match &self.order {
            SetOrder::Random => None,
            SetOrder::Exhaustive(count) => Some(*count),
            SetOrder::Chosen(ids) => Some(ids.len() as u64),
        }
    }

    /// The tiles of the set with this id.
    #[must_use]
    pub fn set(&self, id: u64) -> Vec<u32> {
        let mut tiles = Vec::new();
        self.append(id, &mut tiles);
        tiles
    }

    pub(super) fn append(&self, id: u64, tiles: &mut Vec<u32>) {
        let index = |count: u64| (id % count + count - 1) % count;
        match &self.order {
            SetOrder::Random => self.append_random(id, tiles),
            &SetOrder::Exhaustive(count) => exhaustive::append(&self.shape, index(count), tiles),
            SetOrder::Chosen(ids) => {
                let chosen = ids.get(index(ids.len().max(1) as u64) as usize);
                self.append_random(chosen.copied().unwrap_or(id), tiles)
            }
        }
    }

    #[inline]
    fn append_random(&self, id: u64, tiles: &mut Vec<u32>) {
        let random = &mut Random::new(self.seed, id);
        match self.shape.pattern {
            Pattern::Mixed => hard::mixed(&self.shape, id, random).append(random, tiles),
            _ => self.shape.append(random, tiles),
        }
    }
}

#[derive(Clone, Debug)]
enum SetOrder {
    Random,
    /// All the sets of the shape, of which there are this many.
    Exhaustive(u64),
    /// The random sets that have these ids.
    Chosen(Arc<Vec<u64>>),
}
