//! The solver in tiles per second, beside the slower ways of finding the same scores.

mod common;

use common::boards;
use criterion::{BenchmarkId, Criterion, Throughput};
use ellys_bounce::{Direction, Pattern, Solver, play};

/// O(n³): every play, turn by turn.
fn by_the_rules(tiles: &[u32]) -> u128 {
    let scores =
        |start| [Direction::Left, Direction::Right].map(|way| play(tiles, start, way).unwrap());
    (0..tiles.len()).flat_map(scores).max().unwrap()
}

/// O(n²), and a fair one: every play, but a step for each bounce, not for each tile. Prefix sums
/// give a leg's points, and a list of the odd tiles gives its end, with no branch on parity.
fn quadratic(tiles: &[u32]) -> u128 {
    let mirror: Vec<u32> = tiles.iter().rev().copied().collect();
    best_facing_right(tiles).max(best_facing_right(&mirror)).into()
}

fn best_facing_right(tiles: &[u32]) -> u64 {
    let mut edges = vec![0];
    for (position, tile) in tiles.iter().enumerate() {
        edges.push(edges[position] + u64::from(tile.next_multiple_of(2)));
    }
    let odd: Vec<usize> = (0..tiles.len()).filter(|&position| tiles[position] % 2 == 1).collect();
    let score = |start: usize| {
        let (behind, ahead) = odd.split_at(odd.partition_point(|&position| position < start));
        let mut behind = behind.iter().rev();
        let mut from = start;
        let mut score = 0;
        for &right in ahead {
            score += edges[right + 1] - edges[from] - 1;
            let Some(&left) = behind.next() else { return score + edges[right] };
            score += edges[right] - edges[left] - 1;
            from = left + 1;
        }
        score + edges[tiles.len()] - edges[from]
    };
    (0..tiles.len()).map(score).max().unwrap()
}

fn measure(
    criterion: &mut Criterion,
    group: &str,
    id: BenchmarkId,
    boards: &[Vec<u32>],
    mut score: impl FnMut(&[u32]) -> u128,
) {
    assert_eq!(score(&boards[0]), ellys_bounce::solve(&boards[0]).unwrap().score);
    let mut group = criterion.benchmark_group(group);
    group.sample_size(10).throughput(Throughput::Elements((boards.len() * boards[0].len()) as u64));
    group.bench_function(id, |bencher| {
        bencher.iter(|| boards.iter().map(|tiles| score(tiles)).max())
    });
}

fn main() {
    let criterion = &mut Criterion::default().configure_from_args();
    let mut solver = Solver::new();
    let mut linear = |tiles: &[u32]| solver.solve(tiles).unwrap().score;
    for length in [20, 2000, 1_000_000] {
        let boards = boards(Pattern::Uniform, length, 100_000);
        let id = |name| BenchmarkId::new(name, length);
        measure(criterion, "solver", id("linear"), &boards, &mut linear);
        if length <= 2000 {
            measure(criterion, "solver", id("quadratic"), &boards, quadratic);
            measure(
                criterion,
                "solver",
                id("rules"),
                &boards[..2000 / length as usize],
                by_the_rules,
            );
        }
    }
    for pattern in [
        Pattern::Uniform,
        Pattern::LogUniform,
        Pattern::Alternating,
        Pattern::HeavyEnd,
        Pattern::Worst,
    ] {
        let id = BenchmarkId::new(format!("{pattern:?}"), 2000);
        measure(criterion, "pattern", id, &boards(pattern, 2000, 100_000), &mut linear);
    }
    criterion.final_summary();
}
