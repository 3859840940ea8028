//! The whole pipeline from memory, in bytes per second.

mod common;

use std::num::NonZeroUsize;

use criterion::{BenchmarkId, Criterion, Throughput};
use ellys_bounce::{Pattern, ScoreOptions, score_stream};

fn data_set(length: u32, is_json: bool) -> String {
    let boards = common::boards(Pattern::Uniform, length, 3_000_000);
    let records = boards.iter().enumerate().map(|(id, tiles)| {
        let list = tiles.iter().map(u32::to_string).collect::<Vec<_>>().join(",");
        if is_json {
            format!("{{\"id\":{id},\"tiles\":[{list}]}}\n")
        } else {
            format!("{id},\"{list}\"\n")
        }
    });
    (!is_json).then(|| "id,tiles\n".to_owned()).into_iter().chain(records).collect()
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let mut group = criterion.benchmark_group("pipeline");
    for (name, length) in
        [("long.csv", 2000), ("long.jsonl", 2000), ("short.csv", 10), ("short.jsonl", 10)]
    {
        let input = data_set(length, name.ends_with("jsonl"));
        group.sample_size(20).throughput(Throughput::Bytes(input.len() as u64));
        for (label, threads) in [("one-thread", Some(NonZeroUsize::MIN)), ("all-cores", None)] {
            let mut options = ScoreOptions::default();
            options.threads = threads;
            group.bench_function(BenchmarkId::new(name, label), |bencher| {
                bencher.iter(|| score_stream(input.as_bytes(), std::io::sink(), &options).unwrap());
            });
        }
    }
    group.finish();
    criterion.final_summary();
}
