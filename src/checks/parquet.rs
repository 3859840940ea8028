//! Parquet gives what JSONL gives, and damage to it is never worse than bad input.

use std::io::{Seek, Write};
use std::sync::Arc;

use arrow_array::types::Int64Type;
use arrow_array::{ArrayRef, Int64Array, ListArray, RecordBatch};
use parquet::arrow::ArrowWriter;
use parquet::file::properties::WriterProperties;

use super::{Flags, Run};
use crate::game::tests::random_board;
use crate::random::Random;
use crate::{Error, Input, ScoreOptions, Scoring};

fn input(bytes: &[u8]) -> Input<'static> {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(bytes).and_then(|()| file.rewind()).unwrap();
    Input::open_file("input", file)
}

/// The same records as Parquet and as JSONL. Some are padded, and some are bad.
fn both_formats(random: &mut Random) -> (Vec<u8>, String) {
    let (mut ids, mut sets, mut jsonl) = (Vec::new(), Vec::new(), String::new());
    for id in 0..random.between(1, 40) {
        let mut tiles: Vec<_> =
            random_board(random, 12).into_iter().map(|tile| Some(i64::from(tile))).collect();
        for _ in 0..random.pick(&[0, 0, 0, 0, 1, 2]) {
            let at = tiles.len() - random.pick(&[0, 0, 1]);
            tiles
                .insert(at, random.pick(&[None, Some(0), Some(2), Some(-3), Some((1 << 32) + 42)]));
        }
        tiles.truncate(if random.chance(0.03) { 0 } else { usize::MAX });
        let tiles = random.chance(0.97).then_some(tiles);
        let id = random.chance(0.9).then_some(i64::from(id) - 3);
        jsonl += &format!("{}\n", serde_json::json!({"id": id, "tiles": tiles}));
        ids.push(id);
        sets.push(tiles);
    }
    let columns: [(_, ArrayRef); 2] = [
        ("id", Arc::new(Int64Array::from(ids))),
        ("tiles", Arc::new(ListArray::from_iter_primitive::<Int64Type, _, _>(sets))),
    ];
    let rows = RecordBatch::try_from_iter(columns).unwrap();
    let properties = WriterProperties::builder()
        .set_max_row_group_row_count(Some(random.pick(&[1, 7, 100])))
        .set_dictionary_enabled(random.chance(0.5));
    let mut writer =
        ArrowWriter::try_new(Vec::new(), rows.schema(), Some(properties.build())).unwrap();
    writer.write(&rows).unwrap();
    (writer.into_inner().unwrap(), jsonl)
}

#[test]
fn the_same_sets_give_the_same_results_as_parquet_and_as_jsonl() {
    let mut random = Random::new(9, 0);
    for _ in 0..300 {
        let (parquet, jsonl) = both_formats(&mut random);
        let flags = Flags::choose(|chance| random.chance(chance));
        let Flags { rejects, source, jsonl: to_jsonl, pad, .. } = flags;
        let flags = Flags {
            rejects,
            source,
            jsonl: to_jsonl,
            pad,
            keep_all: flags.keep_all && to_jsonl,
            ..Flags::default()
        };
        let typed = Run::of(vec![input(&parquet)], flags, 3, |_| {});
        let text = Run::new(jsonl.as_bytes(), flags, 1, |_| {});
        assert_eq!((typed.results, typed.summary), (text.results, text.summary), "{jsonl}");
    }
}

#[test]
fn damaged_bytes_never_panic() {
    let (mut random, mut refused) = (Random::new(10, 0), 0);
    for _ in 0..2000 {
        let (mut bytes, _) = both_formats(&mut random);
        for _ in 0..random.between(1, 3) {
            let at = random.below(bytes.len() as u64) as usize;
            bytes[at] = random.below(256) as u8;
        }
        // Tiles that are also kept go through another decoder.
        let (keep_all, threads) = (random.chance(0.5), 2.try_into().ok());
        let options = ScoreOptions { keep_all, threads, ..ScoreOptions::default() };
        let outcome =
            Scoring::new(std::io::sink(), &options).unwrap().score_all([input(&bytes)], |_| {});
        assert!(matches!(outcome, Ok(()) | Err(Error::Input(_))), "{outcome:?}");
        refused += usize::from(outcome.is_err_and(|error| error.to_string().contains("damaged")));
    }
    assert!(refused > 100, "only {refused} files were seen to be damaged");
}
