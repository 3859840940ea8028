//! One play as straight legs between bounces, and the score of every play, each in linear time.

use super::board::{BoardError, Direction, validate, validate_start};
use super::line::Line;

/// A walk in one direction, over the tiles `from` to `to`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Leg {
    /// The position of the first tile that the hero steps on.
    pub from: usize,
    /// The position of the last.
    pub to: usize,
    /// The way the hero walks.
    pub direction: Direction,
    /// The leg ends on an odd tile, rather than by walking off the board.
    pub bounces: bool,
    /// The sum of its tiles.
    pub points: u64,
    /// The score so far, this leg included.
    pub score: u128,
}

/// Each tile's left edge on the line, and then the line's length.
fn edges(tiles: &[u32]) -> Vec<u64> {
    let right_edges = tiles.iter().scan(0, |edge, &tile| {
        *edge += u64::from(tile.next_multiple_of(2));
        Some(*edge)
    });
    std::iter::once(0).chain(right_edges).collect()
}

/// One play as the straight walks between its bounces. There is always at least one.
///
/// ```
/// use ellys_bounce::{Direction, legs};
///
/// let legs = legs(&[42, 13, 17, 17], 2, Direction::Right)?;
/// assert_eq!(legs.iter().map(|leg| leg.points).collect::<Vec<_>>(), [17, 13, 35, 74]);
/// # Ok::<(), ellys_bounce::BoardError>(())
/// ```
///
/// # Errors
///
/// It fails if the board is one that [`solve`](crate::solve) refuses, or has no tile at `start`.
pub fn legs(tiles: &[u32], start: usize, mut direction: Direction) -> Result<Vec<Leg>, BoardError> {
    validate_start(tiles, start)?;
    let edges = edges(tiles);
    let is_odd = |position: &usize| tiles[*position] % 2 == 1;
    // The starting tile lies ahead of the hero.
    let split = start.saturating_add(usize::from(direction == Direction::Left));
    let mut odd_left = (0..split).rev().filter(is_odd);
    let mut odd_right = (split..tiles.len()).filter(is_odd);
    let mut legs = Vec::new();
    let mut from = start;
    let mut score = 0;
    while from < tiles.len() {
        let (bounce, end) = match direction {
            Direction::Left => (odd_left.next(), 0),
            Direction::Right => (odd_right.next(), tiles.len() - 1),
        };
        let to = bounce.unwrap_or(end);
        let bounces = bounce.is_some();
        let points = edges[from.max(to) + 1] - edges[from.min(to)] - u64::from(bounces);
        score += u128::from(points);
        legs.push(Leg { from, to, direction, bounces, points, score });
        direction = if bounces { direction.reversed() } else { direction };
        from = if direction == Direction::Left { to.wrapping_sub(1) } else { to + 1 };
    }
    Ok(legs)
}

/// The score from each starting tile, facing `direction`.
///
/// ```
/// use ellys_bounce::{Direction, scores_facing};
///
/// assert_eq!(scores_facing(Direction::Left, &[2, 4, 8])?, [2, 6, 14]);
/// # Ok::<(), ellys_bounce::BoardError>(())
/// ```
///
/// # Errors
///
/// It fails if the board is empty, is too long, or has a tile that is out of range.
pub fn scores_facing(direction: Direction, tiles: &[u32]) -> Result<Vec<u128>, BoardError> {
    validate(tiles)?;
    if direction == Direction::Right {
        return Ok(scores_facing_right(tiles));
    }
    let mirror: Vec<u32> = tiles.iter().rev().copied().collect();
    Ok(scores_facing_right(&mirror).into_iter().rev().collect())
}

fn scores_facing_right(tiles: &[u32]) -> Vec<u128> {
    let mut line = Line::default();
    line.lay_out(tiles);
    let mut sums = vec![0];
    line.centres().iter().for_each(|&centre| sums.push(sums[sums.len() - 1] + u128::from(centre)));
    let odd_count = line.centres().len();
    let length = u128::from(line.length());
    let score = |(start, &edge): (usize, &u64)| {
        let behind = line.positions().partition_point(|&position| (position as usize) < start);
        let ahead = odd_count - behind;
        let (bounces_behind, bounces_ahead, exit) =
            if ahead > behind { (behind, behind + 1, 0) } else { (ahead, ahead, length) };
        let far = sums[behind + bounces_ahead] - sums[behind];
        let near = sums[behind] - sums[behind - bounces_behind];
        2 * (far - near) + exit - u128::from(edge) - (bounces_behind + bounces_ahead) as u128
    };
    edges(tiles)[..tiles.len()].iter().enumerate().map(score).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::tests::{all_plays, random_board};
    use crate::game::{solve, turns};
    use crate::random::Random;

    #[test]
    fn legs_add_up_to_the_solvers_score() {
        let mut random = Random::new(7, 0);
        for _ in 0..500 {
            let tiles = random_board(&mut random, 2000);
            let best = solve(&tiles).unwrap();
            let points =
                legs(&tiles, best.start, best.direction).unwrap().into_iter().map(|leg| leg.points);
            assert_eq!(points.map(u128::from).sum::<u128>(), best.score);
        }
    }

    #[test]
    fn every_play_follows_the_rules() {
        let mut random = Random::new(8, 0);
        for _ in 0..500 {
            let tiles = random_board(&mut random, 20);
            for play in all_plays(&tiles) {
                assert_eq!(scores_facing(play.direction, &tiles).unwrap()[play.start], play.score);
                let mut turns = turns(&tiles, play.start, play.direction).unwrap();
                for leg in legs(&tiles, play.start, play.direction).unwrap() {
                    let last = turns.nth(leg.from.abs_diff(leg.to)).unwrap();
                    let bounces = last.points % 2 == 1;
                    assert_eq!(
                        (last.position, last.score, bounces),
                        (leg.to, leg.score, leg.bounces)
                    );
                }
                assert_eq!(turns.next(), None);
            }
        }
    }
}
