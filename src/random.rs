//! Seeded random numbers. A seed is a promise, so nothing here may change what it returns.

use rand_xoshiro::rand_core::{Rng, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};

/// Only `next_u64` comes from a dependency: ways of sampling a range change between releases.
pub(crate) struct Random(Xoshiro256PlusPlus);

impl Random {
    /// One of a seed's independent streams.
    pub fn new(seed: u64, stream: u64) -> Self {
        let scramble = |word| SplitMix64::seed_from_u64(word).next_u64();
        let mut words = SplitMix64::seed_from_u64(scramble(scramble(seed) ^ stream));
        let mut state = [0; 32];
        for bytes in state.as_chunks_mut().0 {
            *bytes = words.next_u64().to_le_bytes();
        }
        Self(Xoshiro256PlusPlus::from_seed(state))
    }

    /// An unbiased number below `bound`, by Lemire's multiply-and-reject method.
    #[inline]
    pub fn below(&mut self, bound: u64) -> u64 {
        loop {
            let product = u128::from(self.0.next_u64()) * u128::from(bound);
            let fraction = product as u64;
            if fraction >= bound || fraction >= bound.wrapping_neg() % bound {
                return (product >> 64) as u64;
            }
        }
    }

    /// An unbiased number from `low` to `high`, both included.
    #[inline]
    pub fn between(&mut self, low: u32, high: u32) -> u32 {
        low + self.below(u64::from(high - low) + 1) as u32
    }

    /// True with the given probability. The arithmetic is exact, so every platform agrees.
    #[inline]
    pub fn chance(&mut self, probability: f64) -> bool {
        ((self.0.next_u64() >> 11) as f64) < probability * (1u64 << 53) as f64
    }

    #[cfg(test)]
    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u64) as usize]
    }
}
