//! Seeded random sets, and how they are written.

mod exhaustive;
mod patterns;
mod sets;
mod write;

pub use patterns::Pattern;
pub use sets::{Shape, Workload};
pub use write::{Amount, WriteOptions, Written};

#[cfg(test)]
mod tests;
