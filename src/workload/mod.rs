//! Seeded random sets, and how they are written.

mod exhaustive;
pub(crate) mod hard;
mod patterns;
mod sets;
mod shape;
mod unique;
mod write;

pub use patterns::Pattern;
pub use sets::Workload;
pub use shape::Shape;
pub use write::{Amount, WriteOptions, Written};

#[cfg(test)]
mod tests;
