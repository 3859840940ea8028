//! Solvers that people plausibly write, and that our boards must catch.

use ellys_bounce::{Direction, Pattern, Shape, Workload, scores_facing};

use super::boards::{Boards, OwnBoards};

/// A board, with the right score of each play. A wrong solver chooses badly among those.
struct Game {
    tiles: Vec<u32>,
    left: Vec<u128>,
    right: Vec<u128>,
    /// The odd tiles before each position, and lastly in all.
    odd_before: Vec<usize>,
}

impl Game {
    fn new(tiles: Vec<u32>) -> Self {
        let [left, right] = [Direction::Left, Direction::Right]
            .map(|direction| scores_facing(direction, &tiles).unwrap());
        let mut odd_before = vec![0];
        for (position, tile) in tiles.iter().enumerate() {
            odd_before.push(odd_before[position] + *tile as usize % 2);
        }
        Self { tiles, left, right, odd_before }
    }

    fn score_from(&self, start: usize) -> u128 {
        self.left[start].max(self.right[start])
    }

    fn best_among(&self, is_tried: impl Fn(usize) -> bool) -> u128 {
        let starts = (0..self.tiles.len()).filter(|&start| is_tried(start));
        starts.map(|start| self.score_from(start)).max().unwrap_or(0)
    }

    fn best(&self) -> u128 {
        self.best_among(|_| true)
    }

    /// Whether a `start` is within so many odd tiles of the `middle`, or tiles of an `end`.
    fn is_near(&self, start: usize, middle: usize, end: usize) -> bool {
        self.odd_before[start].abs_diff(self.odd_before[self.tiles.len()] / 2) <= middle
            || start.min(self.tiles.len() - 1 - start) <= end
    }

    fn near_heaviest(&self) -> u128 {
        let heaviest = (0..self.tiles.len()).max_by_key(|&position| self.tiles[position]).unwrap();
        self.best_among(|start| {
            self.is_near(start, 3, 0)
                || self.odd_before[start].abs_diff(self.odd_before[heaviest]) <= 3
        })
    }

    fn ternary_search(&self) -> u128 {
        let (mut low, mut high) = (0, self.tiles.len() - 1);
        while high - low > 20 {
            let third = (high - low) / 3;
            if self.score_from(low + third) < self.score_from(high - third) {
                low += third;
            } else {
                high -= third;
            }
        }
        self.best_among(|start| (low..=high).contains(&start))
    }
}

type Solver = fn(&Game) -> u128;

const WRONG_SOLVERS: [(&str, Solver); 11] = [
    ("the middle and the ends", |game| game.best_among(|start| game.is_near(start, 3, 0))),
    ("30 starts round those", |game| game.best_among(|start| game.is_near(start, 30, 30))),
    ("hundreds of starts round those", |game| {
        game.best_among(|start| game.is_near(start, 300, 100))
    }),
    ("those and the heaviest tile", Game::near_heaviest),
    ("one peak", Game::ternary_search),
    ("only to the right", |game| *game.right.iter().max().unwrap()),
    ("only to the left", |game| *game.left.iter().max().unwrap()),
    ("only odd starts", |game| game.best_among(|start| game.tiles[start] % 2 == 1)),
    ("only even starts", |game| game.best_among(|start| game.tiles[start] % 2 == 0)),
    ("every other start", |game| game.best_among(|start| start % 2 == 0)),
    ("32-bit sums", |game| (game.best() as u32).into()),
];

#[track_caller]
fn assert_all_are_caught(boards: impl Iterator<Item = Vec<u32>>, seed: u64) {
    let mut uncaught = WRONG_SOLVERS.to_vec();
    for game in boards.map(Game::new) {
        uncaught.retain(|(_, solver)| solver(&game) == game.best());
    }
    let names: Vec<_> = uncaught.iter().map(|(name, _)| name).collect();
    assert!(names.is_empty(), "under the seed {seed}, these pass: {names:?}");
}

#[test]
fn the_boards_of_test_catch_each() {
    for seed in 0..10 {
        let boards = OwnBoards::new(1000, seed, Shape::default()).unwrap();
        assert_all_are_caught((0..boards.count()).map(|index| boards.get(index)), seed);
    }
}

#[test]
fn the_manuals_tests_for_a_judge_catch_each() {
    for seed in 0..10 {
        let set = |id| {
            let mut shape = Shape::default();
            shape.pattern = if id <= 40 { Pattern::Mixed } else { Pattern::Spiky };
            Workload::new(seed, shape).unwrap().set(id)
        };
        assert_all_are_caught((1..=80).map(set), seed);
    }
}
