//! The rules, played turn by turn.

use super::board::{BoardError, Direction, validate_start};

/// One step of a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Turn {
    /// The tile that the hero stands on.
    pub position: usize,
    /// The number that the tile held. The hero turned round if it is odd.
    pub points: u32,
    /// The way the hero leaves the tile.
    pub direction: Direction,
    /// The score so far, this turn included.
    pub score: u128,
}

/// The turns of one game, made by [`turns`].
#[derive(Clone, Debug)]
pub struct Turns {
    tiles: Vec<u32>,
    position: usize,
    direction: Direction,
    score: u128,
}

impl Iterator for Turns {
    type Item = Turn;

    fn next(&mut self) -> Option<Turn> {
        let position = self.position;
        let tile = self.tiles.get_mut(position)?;
        let points = *tile;
        self.score += u128::from(points);
        if points % 2 == 1 {
            *tile += 1;
            self.direction = self.direction.reversed();
        }
        self.position = match self.direction {
            // Stepping left of tile 0 wraps to a position past the other end.
            Direction::Left => position.wrapping_sub(1),
            Direction::Right => position + 1,
        };
        Some(Turn { position, points, direction: self.direction, score: self.score })
    }
}

/// Plays one game by the rules, and yields each turn.
///
/// ```
/// use ellys_bounce::{Direction, turns};
///
/// let game = turns(&[42, 13, 17, 17], 2, Direction::Right)?;
/// let running: Vec<u128> = game.map(|turn| turn.score).collect();
/// assert_eq!(running, [17, 30, 48, 65, 83, 97, 139]);
/// # Ok::<(), ellys_bounce::BoardError>(())
/// ```
///
/// # Errors
///
/// It fails if the board is one that [`solve`](crate::solve) refuses, or has no tile at `start`.
pub fn turns(tiles: &[u32], start: usize, direction: Direction) -> Result<Turns, BoardError> {
    validate_start(tiles, start)?;
    Ok(Turns { tiles: tiles.to_vec(), position: start, direction, score: 0 })
}

/// Plays one game by the rules, and returns its score. A game on n tiles takes up to n²/2 turns.
///
/// ```
/// use ellys_bounce::{Direction, play};
///
/// assert_eq!(play(&[42, 13, 17, 17], 0, Direction::Right), Ok(97));
/// ```
///
/// # Errors
///
/// It fails if the board is one that [`solve`](crate::solve) refuses, or has no tile at `start`.
pub fn play(tiles: &[u32], start: usize, direction: Direction) -> Result<u128, BoardError> {
    Ok(turns(tiles, start, direction)?.last().map_or(0, |turn| turn.score))
}
