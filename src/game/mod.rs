//! The rules and the solver. No I/O. `docs/game.md` derives the formulas.

mod board;
mod legs;
mod line;
mod rules;
mod short;
mod solver;

pub use board::{BoardError, CONTEST_TILES, Direction, MAX_TILE, Play};
pub use legs::{Leg, legs, scores_facing};
pub use rules::{Turn, Turns, play, turns};
pub(crate) use short::are_short;
pub use solver::{Solver, solve, solve_all};

#[cfg(test)]
pub(crate) mod tests;
