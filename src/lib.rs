//! Scores boards of TopCoder's EllysBounceGame.

mod game;
#[cfg(test)]
mod random;

pub use game::{
    BoardError, CONTEST_TILES, Direction, MAX_TILE, Play, Solver, Turn, Turns, play, solve, turns,
};
