use super::*;
use crate::random::Random;

/// Every play, by the rules.
pub(crate) fn all_plays(tiles: &[u32]) -> Vec<Play> {
    let starts = (0..tiles.len()).flat_map(|at| [(at, Direction::Right), (at, Direction::Left)]);
    starts
        .map(|(start, direction)| Play {
            score: play(tiles, start, direction).unwrap(),
            start,
            direction,
        })
        .collect()
}

/// The first play with the highest score: [`all_plays`] lists them in the order that breaks ties.
pub(crate) fn best_by_rules(tiles: &[u32]) -> Play {
    let plays = all_plays(tiles).into_iter();
    plays.reduce(|best, play| if play.score > best.score { play } else { best }).unwrap()
}

/// Every board of `length` tiles over `values`.
pub(crate) fn every_board(values: &[u32], length: u32) -> impl Iterator<Item = Vec<u32>> {
    let base = values.len();
    (0..base.pow(length))
        .map(move |code| (0..length).map(|place| values[code / base.pow(place) % base]).collect())
}

/// Tiles of mixed sizes, with any share of odd ones.
pub(crate) fn random_board(random: &mut Random, longest: u32) -> Vec<u32> {
    let digits = random.between(0, 9);
    let odd_in_four = random.between(0, 4);
    (0..random.between(1, longest))
        .map(|_| {
            let top = 10u32.pow(random.between(digits / 2, digits));
            let even = 2 * random.between(1, top.div_ceil(2));
            even - u32::from(random.between(1, 4) <= odd_in_four)
        })
        .collect()
}

#[track_caller]
fn assert_solved(solver: &mut Solver, tiles: &[u32]) {
    assert_eq!(solver.solve(tiles), Ok(best_by_rules(tiles)), "{tiles:?}");
}

#[test]
fn solver_follows_the_rules_on_every_small_board() {
    let mut solver = Solver::new();
    for length in 1..=7 {
        every_board(&[1, 2, 3, 4, 50], length).for_each(|tiles| assert_solved(&mut solver, &tiles));
    }
    for length in 8..=13 {
        every_board(&[1, 2], length).for_each(|tiles| assert_solved(&mut solver, &tiles));
    }
}

#[test]
fn solver_follows_the_rules_on_random_boards_with_and_without_heavy_ends() {
    let mut solver = Solver::new();
    let mut random = Random::new(1, 0);
    for _ in 0..2000 {
        let mut tiles = random_board(&mut random, 60);
        assert_solved(&mut solver, &tiles);
        for _ in 0..2 {
            let near_end = (random.between(0, 3) as usize).min(tiles.len() - 1);
            tiles[near_end] = random.between(MAX_TILE / 2, MAX_TILE);
            tiles.reverse();
            assert_solved(&mut solver, &tiles);
        }
    }
}

/// One tile grows a unit at a time, so each far play's ceiling passes from below the best score,
/// through equality, to above it.
#[test]
fn the_search_stops_exactly_on_the_edge_of_its_bound() {
    let mut solver = Solver::new();
    let mut random = Random::new(2, 0);
    let mut ties_with_an_end = 0;
    for _ in 0..60 {
        let mut tiles: Vec<u32> =
            (0..random.between(5, 12)).map(|_| random.between(1, 3)).collect();
        let growing = random.between(0, 2) as usize;
        for weight in 1..200 {
            tiles[growing] = weight;
            assert_solved(&mut solver, &tiles);
            assert_solved(&mut solver, &tiles.iter().rev().copied().collect::<Vec<_>>());
            // The play from tile 0 scores exactly its ceiling.
            let best = best_by_rules(&tiles);
            let plays = all_plays(&tiles);
            let tied = plays.iter().any(|play| play.start > 1 && play.score == best.score);
            ties_with_an_end += usize::from(best.start == 0 && tied);
        }
    }
    assert!(ties_with_an_end >= 10, "only {ties_with_an_end} boards sat on the edge");
}

#[test]
fn long_boards_stay_exact_past_64_bits() {
    assert_eq!(solve(&vec![999_999_999; 1_000_000]).unwrap().score, 500000499999999000000);
    // The lengths straddle the switch to 128-bit sums, and the first score past 2⁶⁴.
    for length in [192_076, 192_077, 192_078, 192_079, 271_638, 271_639] {
        let turns = (length * (length + 1) / 2) as u128;
        let score = turns * 1_000_000_000 - length as u128;
        assert_eq!(solve(&vec![999_999_999; length]).unwrap().score, score);
    }
}

/// The longest board would not fit in memory, so one huge even tile stands for a run of them.
#[test]
fn the_walks_fit_64_bits_on_the_longest_line() {
    let by_rules = |mut tiles: Vec<u64>, mut at: usize, mut step: isize| {
        let mut score = 0;
        while let Some(tile) = tiles.get_mut(at) {
            score += u128::from(*tile);
            if *tile % 2 == 1 {
                *tile += 1;
                step = -step;
            }
            at = at.wrapping_add_signed(step);
        }
        score
    };
    for tiles in (1..=9).flat_map(|length| every_board(&[1, 2], length)) {
        for huge in (0..tiles.len()).filter(|&at| tiles[at] == 2) {
            let mut large: Vec<u64> = tiles.iter().map(|&tile| tile.into()).collect();
            large[huge] = u64::from(u32::MAX) * u64::from(MAX_TILE);
            let plays = (0..tiles.len()).flat_map(|start| [(start, 1), (start, -1)]);
            let best = plays.map(|(start, step)| by_rules(large.clone(), start, step)).max();
            let line = line::Line::of_large_tiles(&large);
            assert_eq!(Some(solver::best_play(&line, &tiles).score), best, "{large:?}");
        }
    }
}

#[track_caller]
fn assert_solved_together(boards: &[Vec<u32>]) {
    for (board, play) in boards.iter().zip(solve_all(boards)) {
        assert_eq!(play, solve(board), "{board:?}");
    }
}

#[test]
fn small_boards_get_the_same_plays_together_as_alone() {
    let short = (1..=7).flat_map(|length| every_board(&[1, 2, 3, 4, 50], length));
    let longer = (8..=14).flat_map(|length| every_board(&[1, 2], length));
    assert_solved_together(&short.chain(longer).collect::<Vec<_>>());
}

#[test]
fn random_boards_get_the_same_plays_together_as_alone() {
    let mut random = Random::new(9, 0);
    for longest in [3, 20, 60] {
        let mut boards: Vec<_> = (0..20_000).map(|_| random_board(&mut random, longest)).collect();
        // Among them are bad boards, the longest short ones, and a score past 64 bits.
        for length in [0, 127, 128, 129, 600, 300_000] {
            boards.insert(random.below(20_000) as usize, vec![999_999_999; length]);
        }
        boards.insert(7, vec![3, 0]);
        assert_solved_together(&boards);
    }
}

#[test]
fn a_bad_board_is_an_error() {
    assert_eq!(solve(&[]), Err(BoardError::Empty));
    for value in [0, MAX_TILE + 1, u32::MAX] {
        let error = BoardError::TileOutOfRange { position: 1, value };
        assert_eq!(solve(&[1, value]), Err(error));
        assert_eq!(play(&[1, value], 0, Direction::Left), Err(error));
    }
    let error = BoardError::StartOutOfRange { start: 1, length: 1 };
    assert_eq!(play(&[1], 1, Direction::Left), Err(error));
}
