//! The bounds that every kernel keeps to.

/// The largest number that a kernel reads as a tile.
pub(crate) const LARGEST_TILE: u32 = 1_000_000_000;

/// Slots that laying out a line may write past one for each tile.
pub(crate) const LINE_SLACK: usize = 4;
