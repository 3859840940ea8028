//! Each parser of tile lists, in bytes per second.

mod common;

use criterion::{BenchmarkId, Criterion, Throughput};
use ellys_bounce::Pattern;
use ellys_bounce::support::tile_parsers;

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let mut group = criterion.benchmark_group("parser");
    for (style, pattern, separator) in
        [("compact", Pattern::Uniform, ","), ("export", Pattern::LogUniform, ", ")]
    {
        let board = common::boards(pattern, 50_000, 1).remove(0);
        let list = board.iter().map(u32::to_string).collect::<Vec<_>>().join(separator);
        group.throughput(Throughput::Bytes(list.len() as u64));
        for (name, parse) in tile_parsers() {
            let mut tiles = Vec::new();
            parse(&list, &mut tiles);
            assert_eq!(tiles, board);
            group.bench_function(BenchmarkId::new(name, style), |bencher| {
                bencher.iter(|| parse(&list, std::hint::black_box(&mut tiles)));
            });
        }
    }
    group.finish();
    criterion.final_summary();
}
