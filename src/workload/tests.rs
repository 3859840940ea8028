use super::hard::PATTERNS;
use super::*;
use std::ops::RangeInclusive;

use crate::game::tests::{best_by_rules, every_board};
use crate::game::{MAX_TILE, solve};

fn shape(pattern: Pattern, length: RangeInclusive<u32>, values: RangeInclusive<u32>) -> Shape {
    Shape { length, values, odd_ratio: None, pattern }
}

fn sets(shape: Shape, count: u64) -> Vec<Vec<u32>> {
    let workload = Workload::new(9, shape).unwrap();
    (1..=count).map(|id| workload.set(id)).collect()
}

/// Each value's share of many tiles is within five standard deviations of its share of `weight`.
#[track_caller]
fn assert_distribution(shape: Shape, weight: impl Fn(u32) -> f64) {
    let values = shape.values.clone();
    let tiles = sets(shape, 100).concat();
    let total: f64 = values.clone().map(&weight).sum();
    for value in values {
        let due = tiles.len() as f64 * weight(value) / total;
        let seen = tiles.iter().filter(|&&tile| tile == value).count() as f64;
        assert!((seen - due).abs() <= 5.0 * due.sqrt(), "{value}: {seen} for {due}");
    }
}

#[test]
fn every_pattern_stays_within_its_ranges_and_reaches_their_ends() {
    for pattern in PATTERNS.into_iter().chain([Pattern::Spiky]) {
        for values in [1..=2, 2..=3, 5..=9, 10..=1000, MAX_TILE - 1..=MAX_TILE, 1..=MAX_TILE] {
            let sets = sets(shape(pattern, 1..=6, values.clone()), 300);
            let lengths = || sets.iter().map(Vec::len);
            assert_eq!((lengths().min(), lengths().max()), (Some(1), Some(6)));
            assert!(
                sets.concat().iter().all(|tile| values.contains(tile)),
                "{pattern:?} {values:?}"
            );
        }
    }
}

#[test]
fn values_are_unbiased_at_any_odd_ratio() {
    let uniform = shape(Pattern::Uniform, 1000..=1000, 3..=9);
    assert_distribution(uniform.clone(), |_| 1.0);
    for ratio in [0.0, 0.1, 0.5, 1.0] {
        let weight = |value| if value % 2 == 1 { ratio / 4.0 } else { (1.0 - ratio) / 3.0 };
        assert_distribution(Shape { odd_ratio: Some(ratio), ..uniform.clone() }, weight);
    }
}

#[test]
fn log_uniform_values_are_as_likely_as_they_are_small() {
    for values in [1..=40, 3..=24, 100..=103] {
        let shape = shape(Pattern::LogUniform, 1000..=1000, values);
        assert_distribution(shape.clone(), |value| 1.0 / f64::from(value));
        let odd_only = |value| f64::from(value % 2) / f64::from(value);
        assert_distribution(Shape { odd_ratio: Some(1.0), ..shape }, odd_only);
    }
}

#[test]
fn alternating_tiles_alternate() {
    let tiles = &sets(shape(Pattern::Alternating, 99..=99, 1..=100), 1)[0];
    assert!(tiles.windows(2).all(|two| two[0] % 2 != two[1] % 2));
}

#[test]
fn heavy_end_starts_far_from_the_middle() {
    for values in [1..=MAX_TILE, 1..=100, 500..=510] {
        for tiles in sets(shape(Pattern::HeavyEnd, 20..=2000, values), 50) {
            let start = solve(&tiles).unwrap().start;
            assert!(
                start.abs_diff(tiles.len() / 2) > tiles.len() / 3,
                "{start} of {}",
                tiles.len()
            );
        }
    }
}

#[test]
fn spiky_starts_anywhere() {
    let mut tenths = [0; 10];
    for tiles in sets(shape(Pattern::Spiky, 500..=2000, 1..=MAX_TILE), 1000) {
        tenths[10 * solve(&tiles).unwrap().start / tiles.len()] += 1;
    }
    assert!(tenths.iter().all(|count| (15..250).contains(count)), "{tenths:?}");
}

#[test]
fn no_board_beats_the_worst_pattern() {
    for values in [1..=2, 1..=3, 1..=4, 4..=4, 7..=10] {
        for length in 1..=6 {
            let boards =
                every_board(&values.clone().collect::<Vec<_>>(), length).collect::<Vec<_>>();
            let highest = boards.iter().map(|tiles| solve(tiles).unwrap().score).max();
            let worst = &sets(shape(Pattern::Worst, length..=length, values.clone()), 1)[0];
            assert_eq!(Some(best_by_rules(worst).score), highest, "{worst:?}");
        }
    }
}

#[test]
fn ordered_patterns_are_in_order() {
    let of = |pattern| sets(shape(pattern, 1..=30, 1..=1000), 50);
    assert!(of(Pattern::Increasing).iter().all(|tiles| tiles.is_sorted()));
    assert!(of(Pattern::Decreasing).iter().all(|tiles| tiles.iter().rev().is_sorted()));
    assert!(of(Pattern::Equal).iter().all(|tiles| tiles.iter().all(|&tile| tile == tiles[0])));
}

#[test]
fn sets_of_every_pattern_get_the_same_plays_together_as_alone() {
    for pattern in PATTERNS.into_iter().chain([Pattern::Spiky]) {
        for values in [1..=3, 1..=1000, 1..=crate::MAX_TILE] {
            let boards = sets(shape(pattern, 1..=40, values), 1000);
            assert!(boards.iter().map(|tiles| crate::solve(tiles)).eq(crate::solve_all(&boards)));
        }
    }
}
