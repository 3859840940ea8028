//! Parquet gives what JSONL gives, its kept columns come back as they were, and damage
//! to it is never worse than bad input.

use std::io::{Seek, Write};
use std::sync::Arc;

use arrow_array::types::{Int32Type, Int64Type};
use arrow_array::{
    Array, ArrayRef, BooleanArray, Decimal128Array, DictionaryArray, FixedSizeBinaryArray,
    Float64Array, Int64Array, ListArray, RecordBatch, StringArray, StructArray,
    TimestampMicrosecondArray,
};
use arrow_buffer::OffsetBuffer;
use arrow_schema::extension::Json;
use arrow_schema::{DataType, Field, Schema};
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use parquet::file::properties::WriterProperties;

use super::{Flags, Observed};
use crate::game::tests::random_board;
use crate::random::Random;
use crate::{Error, Format, Input, ScoreOptions, Scoring};

fn input(bytes: &[u8]) -> Input<'static> {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(bytes).and_then(|()| file.rewind()).unwrap();
    Input::open_file("input", file)
}

/// Random records, as Parquet and as JSONL. Some are padded, and some are bad.
fn both_formats(random: &mut Random) -> (Vec<u8>, String) {
    let mut ids = Vec::new();
    let mut sets = Vec::new();
    let mut jsonl = String::new();
    let longest = random.pick(&[12, 12, 40]);
    for id in 0..random.between(1, 40) {
        let mut tiles: Vec<_> =
            random_board(random, longest).into_iter().map(|tile| Some(i64::from(tile))).collect();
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
    (written(&RecordBatch::try_from_iter(columns).unwrap(), random), jsonl)
}

fn written(rows: &RecordBatch, random: &mut Random) -> Vec<u8> {
    let properties = WriterProperties::builder()
        .set_max_row_group_row_count(Some(random.pick(&[1, 7, 100])))
        .set_write_batch_size(3)
        .set_data_page_row_count_limit(random.pick(&[3, 1000]))
        .set_dictionary_enabled(random.chance(0.5));
    written_with(rows, properties.build())
}

/// A file with one row group, whose pages are not compressed.
fn written_whole(rows: &RecordBatch) -> Vec<u8> {
    written_with(rows, WriterProperties::default())
}

fn written_with(rows: &RecordBatch, properties: WriterProperties) -> Vec<u8> {
    let mut writer = ArrowWriter::try_new(Vec::new(), rows.schema(), Some(properties)).unwrap();
    writer.write(rows).unwrap();
    writer.into_inner().unwrap()
}

/// A column of any type, nested up to `depth`, with nulls at every level.
fn random_column(random: &mut Random, rows: usize, depth: u32) -> ArrayRef {
    let numbers: Vec<_> =
        (0..rows).map(|_| random.chance(0.8).then(|| random.below(9) as i64)).collect();
    let values = numbers.iter().copied();
    let nulls = Some(numbers.iter().map(Option::is_some).collect());
    let word = |number: Option<i64>| number.map(|number| &"some words"[number as usize..]);
    let field =
        |name, column: &ArrayRef| Arc::new(Field::new(name, column.data_type().clone(), true));
    match random.between(0, if depth == 0 { 7 } else { 13 }) {
        0 => Arc::new(Int64Array::from_iter(values)),
        1 => Arc::new(Float64Array::from_iter(values.map(|number| Some(1.0 / number? as f64)))),
        2 => Arc::new(BooleanArray::from_iter(values.map(|number| Some(number? > 4)))),
        3 => Arc::new(StringArray::from_iter(values.map(word))),
        4 => Arc::new(DictionaryArray::<Int32Type>::from_iter(values.map(word))),
        5 => Arc::new(Decimal128Array::from_iter(
            values.map(|number| Some(i128::from(number?) << 99)),
        )),
        6 => Arc::new(TimestampMicrosecondArray::from_iter(values).with_timezone("Europe/Sofia")),
        7 => Arc::new(
            FixedSizeBinaryArray::try_from_sparse_iter_with_size(
                values.map(|number| number.map(i64::to_be_bytes)),
                8,
            )
            .unwrap(),
        ),
        8..=10 => {
            let offsets =
                OffsetBuffer::from_lengths(values.map(|number| number.unwrap_or(0) as usize / 2));
            let items = random_column(random, offsets[rows] as usize, depth - 1);
            Arc::new(ListArray::new(field("item", &items), offsets, items, nulls))
        }
        _ => {
            let members = [(); 2].map(|()| random_column(random, rows, depth - 1));
            Arc::new(StructArray::new(
                vec![field("a", &members[0]), field("b", &members[1])].into(),
                members.into(),
                nulls,
            ))
        }
    }
}

#[test]
fn kept_columns_of_any_type_come_back_equal_without_the_bad_rows() {
    let mut random = Random::new(14, 0);
    for _ in 0..300 {
        let count = random.between(1, 40) as usize;
        let bad_chance = random.pick(&[0.0, 0.1, 0.6]);
        let is_good: Vec<_> =
            (0..count).map(|row| row == count / 2 || !random.chance(bad_chance)).collect();
        let tiles = ListArray::from_iter_primitive::<Int64Type, _, _>(
            is_good.iter().map(|&is_good| Some([Some(is_good.into())])),
        );
        let kept = ["x", "y"].map(|name| (name, random_column(&mut random, count, 3), true));
        let rows = RecordBatch::try_from_iter_with_nullable(
            [("tiles", Arc::new(tiles) as ArrayRef, true)].into_iter().chain(kept),
        )
        .unwrap();
        let file = written(&rows, &mut random);
        // A part without those columns makes the others nullable, and must not change them.
        let other_part =
            random.chance(0.3).then(|| written(&rows.project(&[0]).unwrap(), &mut random));
        let [one, several] = [1, 3].map(|threads: usize| {
            let format = Format::Parquet;
            let threads = threads.try_into().ok();
            let mut output = Vec::new();
            let options = ScoreOptions {
                format,
                threads,
                keep_all: true,
                skip_bad: true,
                ..ScoreOptions::default()
            };
            let inputs = [&file].into_iter().chain(&other_part).map(|bytes| input(bytes));
            Scoring::new(&mut output, &options).unwrap().score_all(inputs, |_| {}).unwrap();
            output
        });
        assert!(one == several, "the bytes depend on the threads");
        let wanted = arrow_select::filter::filter_record_batch(&rows, &is_good.into()).unwrap();
        let mut reader = ParquetRecordBatchReaderBuilder::try_new(bytes::Bytes::from(one))
            .unwrap()
            .build()
            .unwrap();
        let output = reader.next().unwrap().unwrap().slice(0, wanted.num_rows());
        for name in ["tiles", "x", "y"] {
            assert_eq!(output[name].data_type(), wanted[name].data_type());
            let shown = |column: &ArrayRef| {
                let options = arrow_cast::display::FormatOptions::new().with_null("null");
                let formatter =
                    arrow_cast::display::ArrayFormatter::try_new(column, &options).unwrap();
                (0..column.len()).map(|row| formatter.value(row).to_string()).collect::<Vec<_>>()
            };
            assert_eq!(shown(&output[name]), shown(&wanted[name]));
        }
    }
}

/// Good sets with an id and some fields, among which a few values are bad or earn a notice.
fn rows_with_awkward_fields(random: &mut Random) -> RecordBatch {
    let count = random.pick(&[2, 9, 40, 700]);
    // Each column has its own chance, or the bad values of one would hide those of another.
    let chances = [0.0, 0.0, 0.003, 0.1];
    let long = "long ".repeat(300);
    let mut strings = |usual, awkward: &[Option<&str>]| -> ArrayRef {
        let chance = random.pick(&chances);
        let string = |_| if random.chance(chance) { random.pick(awkward) } else { Some(usual) };
        Arc::new((0..count).map(string).collect::<StringArray>())
    };
    let ids = strings("q-1", &[None, Some(""), Some("a\0"), Some("é\""), Some("Total")]);
    let notes = strings("a, b", &[None, Some(""), Some("=1"), Some(&long)]);
    let json = strings("[1]", &[Some(r#""\ud800""#), Some("[NaN,\n\"NaN\"]"), Some("{")]);
    let chance = random.pick(&chances);
    let times = (0..count).map(|_| if random.chance(chance) { i64::MAX - 7 } else { 0 });
    let times = Arc::new(TimestampMicrosecondArray::from_iter_values(times));
    let sets = (0..count).map(|row| Some([Some(1 + row as i64)]));
    let columns = [
        ("id", if random.chance(0.6) { ids } else { random_column(random, count, 0) }),
        ("tiles", Arc::new(ListArray::from_iter_primitive::<Int64Type, _, _>(sets))),
        ("note", notes),
        ("extra", random_column(random, count, 2)),
        ("time", times),
        ("json", json),
    ];
    let field = |(name, column): &(&str, ArrayRef)| {
        let field = Field::new(*name, column.data_type().clone(), true);
        if *name == "json" { field.with_extension_type(Json::default()) } else { field }
    };
    let schema = Schema::new(columns.iter().map(field).collect::<Vec<_>>());
    RecordBatch::try_new(schema.into(), columns.map(|(_, column)| column).into()).unwrap()
}

#[test]
fn a_column_at_a_time_gives_what_a_row_at_a_time_gives() {
    let mut random = Random::new(46, 3);
    for round in 0..400 {
        let file = written(&rows_with_awkward_fields(&mut random), &mut random);
        let flags = Flags::choose(|chance| random.chance(chance));
        let flags = Flags { check: false, names_columns: false, single_line: false, ..flags };
        let flags = Flags { keep_all: flags.keep.is_none() && random.chance(0.8), ..flags };
        let (batch_size, require_ids) = (random.pick(&[2000, 1 << 20]), random.chance(0.2));
        let [by_rows, by_columns] = [false, true].map(|tries_fast_path| {
            Observed::of(vec![input(&file)], flags, 1, |scoring| {
                let rules = &mut scoring.settings().rules;
                rules.tries_fast_path = tries_fast_path;
                rules.batch_size = batch_size;
                rules.require_ids = require_ids;
            })
        });
        assert_eq!(by_columns, by_rows, "{round}: {flags:?}");
    }
}

#[test]
fn invalid_text_in_a_column_of_json_makes_its_row_bad() {
    // Arrow takes only sound text, so each file is changed after it has been written.
    let json = Field::new("json", DataType::Utf8, false).with_extension_type(Json::default());
    let values = StringArray::from(vec!["first", "second", "third", "last"]);
    let sets = ListArray::from_iter_primitive::<Int64Type, _, _>(vec![Some([Some(7)]); 4]);
    let schema = Schema::new(vec![Field::new("tiles", sets.data_type().clone(), false), json]);
    let rows = RecordBatch::try_new(schema.into(), vec![Arc::new(sets), Arc::new(values)]).unwrap();
    // In the last case, the two values would be sound if they were joined.
    let cases: [([&[u8]; 2], _); 2] =
        [([b"sec\xFFnd", b"third"], 3), ([b"secon\xC3", b"\xA9hird"], 2)];
    for (changed, good) in cases {
        let mut file = written_whole(&rows);
        for (old, new) in ["second", "third"].into_iter().zip(changed) {
            let at = memchr::memmem::find(&file, old.as_bytes()).unwrap();
            file[at..at + old.len()].copy_from_slice(new);
        }
        let flags = Flags { keep_all: true, rejects: true, ..Flags::default() };
        assert_eq!(Observed::of(vec![input(&file)], flags, 1, |_| {}).summary.scored, good);
    }
}

#[test]
fn rows_with_text_are_read_many_at_a_time() {
    let sets = ListArray::from_iter_primitive::<Int64Type, _, _>(vec![Some([Some(7)]); 1000]);
    let words: ArrayRef = Arc::new(StringArray::from(vec!["some words"; 1000]));
    let columns = [("id", words.clone()), ("tiles", Arc::new(sets)), ("note", words)];
    let file = written_whole(&RecordBatch::try_from_iter(columns).unwrap());
    for format in [Format::Csv, Format::Jsonl, Format::Parquet] {
        let options = ScoreOptions { format, keep_all: true, ..ScoreOptions::default() };
        let mut scoring = Scoring::new(std::io::sink(), &options).unwrap();
        scoring.score_all([input(&file)], |_| {}).unwrap();
        assert!(crate::support::probe(&scoring).bulk_records > 900, "{format:?}");
    }
}

#[test]
fn a_finished_parquet_file_takes_no_more_rows() {
    let options = ScoreOptions { format: Format::Parquet, ..ScoreOptions::default() };
    let mut scoring = Scoring::new(std::io::sink(), &options).unwrap();
    scoring.score_all([Input::reader("first", &b"[7]"[..])], |_| {}).unwrap();
    assert!(matches!(scoring.score("second", &b"[7]"[..], |_| {}), Err(Error::Usage(_))));
    assert!(scoring.finish().is_ok());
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
        let typed = Observed::of(vec![input(&parquet)], flags, 3, |_| {});
        let text = Observed::new(jsonl.as_bytes(), flags, 1, |_| {});
        assert_eq!((typed.results, typed.summary), (text.results, text.summary), "{jsonl}");
    }
}

#[test]
fn damaged_bytes_never_panic() {
    let mut random = Random::new(10, 0);
    let mut refused = 0;
    for _ in 0..2000 {
        let (mut bytes, _) = both_formats(&mut random);
        for _ in 0..random.between(1, 3) {
            let at = random.below(bytes.len() as u64) as usize;
            bytes[at] = random.below(256) as u8;
        }
        let format = random.pick(&[Format::Csv, Format::Parquet]);
        let keep_all = random.chance(0.5);
        let threads = 2.try_into().ok();
        let options =
            ScoreOptions { keep_all, threads, format, skip_bad: true, ..ScoreOptions::default() };
        let outcome =
            Scoring::new(std::io::sink(), &options).unwrap().score_all([input(&bytes)], |_| {});
        assert!(matches!(outcome, Ok(()) | Err(Error::Input(_))), "{outcome:?}");
        refused += usize::from(outcome.is_err_and(|error| error.to_string().contains("damaged")));
    }
    assert!(refused > 100, "only {refused} files were seen to be damaged");
}
