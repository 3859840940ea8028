//! Uses every documented name with its type, so that a break fails to compile.

use std::fmt::Debug;
use std::hash::Hash;
use std::io;
use std::num::NonZeroUsize;
use std::ops::{ControlFlow, RangeInclusive};

use ellys_bounce::{
    Amount, BadSet, Code, Input, Leg, Set, UnknownName, WriteOptions, Written, kernel_name, legs,
    parse_board, read_sets, score_each, scores_facing,
};
use ellys_bounce::{
    BoardError, CONTEST_TILES, Compression, DEFAULT_MAX_RECORD_SIZE, Direction, Error, Event,
    Format, MAX_TILE, Pattern, Play, ReadOptions, Remark, ScoreOptions, Scoring, Shape, Solver,
    Summary, Turn, Turns, Workload, play, score_stream, solve, turns,
};

#[test]
fn the_types_of_boards_and_streams_have_their_traits() {
    fn plain<T: Clone + Debug + Send + Sync + Unpin>() {}
    fn setting<T: Copy + Debug + Default + Eq>() {}
    fn value<T: Copy + Debug + Eq + Hash>() {}
    fn error<T: std::error::Error + Send + Sync + 'static>() {}
    fn compared<T: Clone + Debug + PartialEq + Default>() {}
    fn sent<T: Send>() {}
    _ = [plain::<Solver>, plain::<Turns>, plain::<Workload>, plain::<Remark>, plain::<Event>];
    _ = [plain::<ReadOptions>, plain::<ScoreOptions>, plain::<Turn>, sent::<Scoring>];
    _ = [setting::<Format>, setting::<Compression>, setting::<Pattern>];
    _ = [value::<Direction>, value::<Play>, error::<Error>, error::<BoardError>];
    _ = [compared::<Summary>, compared::<Shape>];
    assert_eq!((MAX_TILE, CONTEST_TILES), (1_000_000_000u32, 2000usize));
    assert_eq!(DEFAULT_MAX_RECORD_SIZE, 64usize << 20);
}

#[cfg(feature = "cli")]
#[test]
fn the_enums_are_flag_values() {
    use clap::ValueEnum;
    assert_eq!(Format::from_str("ndjson", false), Ok(Format::Jsonl));
    assert_eq!(Direction::value_variants(), [Direction::Left, Direction::Right]);
    let patterns = [Pattern::Uniform, Pattern::LogUniform, Pattern::Alternating];
    assert_eq!(Pattern::value_variants()[..3], patterns);
    assert_eq!(Pattern::value_variants()[3..5], [Pattern::HeavyEnd, Pattern::Worst]);
}

#[test]
fn a_board_is_played() -> Result<(), BoardError> {
    let tiles = [42, 13, 17, 17];
    let right = Direction::Right;
    assert_eq!(solve(&tiles)?, Play { score: 139u128, start: 2usize, direction: right });
    assert_eq!(Solver::new().solve(&tiles), Solver::default().solve(&tiles));
    assert_eq!((play(&tiles, 2, right)?, right.reversed().as_str()), (139u128, "left"));
    let mut game: Turns = turns(&tiles, 2, right)?;
    let Some(Turn { position, points, score, .. }) = game.next() else { panic!() };
    assert_eq!((position, points, score), (2usize, 17u32, 17u128));
    assert_eq!(solve(&[0]), Err(BoardError::TileOutOfRange { position: 0, value: 0 }));
    assert_eq!(play(&[1], 1, right), Err(BoardError::StartOutOfRange { start: 1, length: 1 }));
    assert_ne!(solve(&[]).unwrap_err(), BoardError::TooLong);
    assert_eq!(solve(&[]), Err(BoardError::Empty));
    Ok(())
}

fn options() -> ScoreOptions {
    let mut read = ReadOptions::default();
    read.format = Some(Format::Csv);
    read.delimiter = Some(b',');
    read.skip_lines = 0u64;
    read.columns = Some(["id", "tiles", "expected"].map(String::from).to_vec());
    [read.tiles, read.id, read.expected, read.pad, read.encoding] = [const { None::<String> }; 5];
    read.max_record_size = Some(99usize);
    let mut options = ScoreOptions::default();
    options.read = read;
    options.format = Format::Tsv;
    options.compression = Compression::None;
    options.threads = NonZeroUsize::new(1);
    options.keep = Vec::<String>::new();
    [options.check, options.source, options.strict] = [true; 3];
    [options.require_ids, options.skip_bad, options.verbatim] = [true; 3];
    options
}

#[test]
fn a_stream_is_scored() -> Result<(), Error> {
    let input = &b"a,7,7\nb,x,1\n"[..];
    let mut seen = Vec::new();
    let mut scoring: Scoring<'_> = Scoring::new(io::sink(), &options())?;
    scoring.write_rejects(io::sink(), Compression::Gzip);
    scoring.write_rejects(io::sink(), Compression::Zstd);
    scoring.score("in", input, |event: Event<'_>| match event {
        Event::Skipped(Remark { file, line, id, message, .. }) => {
            seen.push((
                String::clone(file),
                *line,
                Option::<String>::clone(id),
                message.is_empty(),
            ));
        }
        Event::Opened(remark) | Event::Note(remark) | Event::Warning(remark) => {
            drop(remark.to_string())
        }
        Event::Progress(summary) => assert!(summary.read() <= 2u64),
        _ => {}
    })?;
    scoring.finish()?;
    assert_eq!(seen, [("in".into(), Some(2u64), Some("b".into()), false)]);

    let summary: Summary = score_stream(input, io::sink(), &options())?;
    assert_eq!(&summary, scoring.summary());
    let Summary {
        scored, rejected, checked, mismatched, tiles, bytes, empty_rows, guarded, ..
    } = summary;
    let counts: [u64; 8] =
        [scored, rejected, checked, mismatched, tiles, bytes, empty_rows, guarded];
    assert_eq!(counts, [1, 1, 1, 0, 1, 12, 0, 0]);
    assert_eq!([summary.min_score, summary.max_score], [Some(7u128); 2]);
    assert_eq!((summary.mean_score(), summary.max_id()), (Some(7f64), Some(String::from("a"))));
    Ok(())
}

#[test]
fn errors_are_made_and_matched() {
    let cause = || io::Error::other("cause");
    let read = Error::Read { file: String::new(), cause: cause() };
    for error in
        [read, Error::Write(cause()), Error::WriteRejects(cause()), Error::Threads(cause())]
    {
        assert_eq!(std::error::Error::source(&error).unwrap().to_string(), "cause");
        assert_eq!(error.with_cause(), format!("{error}: cause"));
        assert!(!error.to_string().contains("cause"));
    }
    assert_eq!(Error::Usage(String::from("flag")).to_string(), "flag");
    let bad = score_stream(&b"[0]"[..], io::sink(), &ScoreOptions::default());
    assert!(matches!(bad, Err(Error::Input(Remark { line: Some(1), .. }))));
}

#[test]
fn a_workload_is_made() -> Result<(), Error> {
    let length: RangeInclusive<u32> = 2..=2;
    let mut shape = Shape::default();
    shape.length = length;
    shape.values = 7u32..=7;
    shape.odd_ratio = Some(1f64);
    shape.pattern = Pattern::Uniform;
    assert_eq!(Workload::new(0u64, shape)?.set(1u64), vec![7u32, 7]);
    Ok(())
}

#[test]
fn the_types_of_sets_and_workloads_have_their_traits() {
    fn plain<T: Copy + Debug + Eq + Send + Sync>() {}
    fn named<T: std::fmt::Display + std::str::FromStr<Err = UnknownName>>() {}
    fn serialised<T: serde::Serialize>() {}
    fn sorted<T: Ord + Hash + std::fmt::Display>() {}
    fn compared<T: Clone + Debug + Eq + Send + Sync>() {}
    fn error<T: std::error::Error>() {}
    fn shown<T: Debug + Send>() {}
    _ = [plain::<Amount>, plain::<Written>, plain::<Leg>, plain::<Code>, sorted::<Code>];
    _ = [named::<Format>, named::<Compression>, named::<Pattern>, named::<Direction>];
    _ = [serialised::<Play>, serialised::<Direction>, serialised::<Summary>, serialised::<Code>];
    _ = [compared::<BadSet>, compared::<UnknownName>, error::<UnknownName>];
    _ = [shown::<Input>, shown::<Set>, shown::<WriteOptions>];
}

#[test]
fn the_codes_keep_their_names() {
    use Code::*;
    let codes = [
        NotANumber,
        Fraction,
        OutOfRange,
        TruncatedList,
        Gap,
        NoTiles,
        MixedSeparators,
        TooManyTiles,
        NoId,
        BadExpected,
        InvalidText,
        BrokenQuotes,
        WrongCells,
        OtherHeader,
        TooLong,
        InvalidJson,
        NotARecord,
        NoTilesKey,
        NestedTiles,
        RepeatedKey,
        Total,
        WrongCount,
    ];
    let names = "not_a_number fraction out_of_range truncated_list gap no_tiles mixed_separators \
        too_many_tiles no_id bad_expected invalid_text broken_quotes wrong_cells other_header too_long \
        invalid_json not_a_record no_tiles_key nested_tiles repeated_key total wrong_count";
    assert_eq!(codes.map(Code::as_str).join(" "), names);
}

#[test]
fn a_board_is_parsed_and_explained() -> Result<(), Box<dyn std::error::Error>> {
    let tiles: Vec<u32> = parse_board("[2, 3]", &ReadOptions::default())?;
    let right = Direction::Right;
    let Leg { from, to, direction, bounces, points, score, .. } = legs(&tiles, 0usize, right)?[0];
    assert_eq!(
        (from, to, direction, bounces, points, score),
        (0usize, 1usize, right, true, 5u64, 5u128)
    );
    assert_eq!(scores_facing(right, &tiles)?, [7u128, 5]);
    assert_eq!(turns(&tiles, 0, right)?.next().map(|turn| turn.direction), Some(right));
    let kernel: &'static str = kernel_name()?;
    let packed: Vec<u8> = Compression::None.compress(b"7")?;
    assert!(!kernel.is_empty() && packed == b"7");
    assert_eq!("parquet".parse(), Ok(Format::Parquet));
    Ok(())
}

#[test]
fn sets_come_as_values() -> Result<(), Box<dyn std::error::Error>> {
    let mut options = ScoreOptions::default();
    options.read.single_line = true;
    options.read.escape = Some(b'"');
    options.read.records = None::<String>;
    options.keep_all = true;
    options.decimal_scores = false;
    options.check = true;
    let input = || {
        Input::reader("in", &b"id,tiles,expected\na,7,8\nb,0,1\n"[..]).with_field("k", Some("v"))
    };
    let summary: Summary = score_each(input(), &options, |set: Set<'_>, _: Play| {
        assert_eq!(
            (&*set.id(), set.number(), set.tiles(), set.file(), set.line()),
            ("a", 1u64, &[7u32][..], "in", 2u64)
        );
        assert_eq!((set.expected().as_deref(), set.kept().count()), (Some("8"), 1));
        assert_eq!(set.fields().last(), Some(("k", Some("v".into()))));
        ControlFlow::Break(())
    })?;
    assert_eq!((summary.files, summary.reasons.get(&Code::Gap)), (1u64, None::<&u64>));

    let mut bad = None;
    read_sets(
        input(),
        &options.read,
        |_: Event<'_>| {},
        |record: Result<Set<'_>, BadSet>| {
            bad = record
                .err()
                .map(|BadSet { number, remark, .. }| (number, remark.code, remark.topic().len()));
            ControlFlow::Continue(())
        },
    )?;
    assert_eq!(bad, Some((2u64, Some(Code::OutOfRange), 0)));

    let path = "data/examples.csv";
    let mut mismatches = 0;
    let inputs = [
        Input::file(path),
        Input::pipe(path),
        Input::open_file("open", std::fs::File::open(path)?),
        input(),
    ];
    assert_eq!(Input::stdin().name(), "<stdin>");
    options.skip_bad = true;
    options.format = Format::Jsonl;
    let mut scoring = Scoring::new(io::sink(), &options)?;
    scoring
        .score_all(inputs, |event| mismatches += u32::from(matches!(event, Event::Mismatch(_))))?;
    assert_eq!((scoring.summary().scored, mismatches), (16, 1));
    Ok(())
}

#[test]
fn a_workload_is_written() -> Result<(), Error> {
    let mut options = WriteOptions::default();
    options.amount = Amount::Bytes(1u64);
    options.first = 1u64;
    options.threads = NonZeroUsize::new(1);
    [options.with_expected, options.wide, options.decimal_scores] = [true; 3];
    options.format = Format::Csv;
    options.compression = Compression::None;
    let written: Written =
        Workload::new(0, Shape::default())?.write(io::sink(), &options, |_: Written| {})?;
    assert!(Amount::Sets(written.sets) == Amount::Sets(1u64) && written.bytes > 1u64);
    Ok(())
}

#[test]
fn a_folder_is_kept_up_to_date() -> Result<(), Box<dyn std::error::Error>> {
    use ellys_bounce::{FileState, FolderOptions, FolderSummary, Stale, score_folder};

    let scored = tempfile::tempdir()?;
    let mut options = FolderOptions::default();
    options.format = Some(Format::Csv);
    options.update = true;
    options.stale = Some(Stale::Delete);
    let summary: FolderSummary = score_folder(&["data/examples.csv"], &scored, &options, |_| {})?;
    assert!(summary.is_success && summary.total.scored == summary.scored.scored);
    options.dry_run = true;
    let planned = score_folder(&["data/examples.csv"], &scored, &options, |_| {})?.planned;
    assert_eq!(planned[0].state, FileState::UpToDate);
    Ok(())
}

#[test]
fn a_file_run_replaces_files_only_after_scoring() -> Result<(), Box<dyn std::error::Error>> {
    use ellys_bounce::{FileOptions, FileRun, MaxBad, score_file};

    let folder = tempfile::tempdir()?;
    let [sets, results, rejects] =
        ["sets.jsonl", "results.csv", "rejects.jsonl"].map(|name| folder.path().join(name));
    std::fs::write(&sets, "[7]\n[0]\n")?;
    std::fs::write(&results, "earlier")?;
    std::fs::write(&rejects, "earlier")?;
    let are_earlier =
        || [&results, &rejects].map(|path| std::fs::read(path).unwrap() == b"earlier");
    let mut options = FileOptions::default();
    options.rejects = Some(rejects.clone());

    FileRun::start(&[&sets], &results, &options, |_| {})?.commit()?;
    assert_eq!(are_earlier(), [true, true]);

    options.max_bad = Some(MaxBad::Records(0));
    assert!(matches!(score_file(&[&sets], &results, &options, |_| {}), Err(Error::Input(_))));
    assert_eq!(are_earlier(), [true, false]);

    options.max_bad = None;
    assert_eq!(score_file(&[&sets], &results, &options, |_| {})?.scored.rejected, 1);
    assert_eq!(are_earlier(), [false, false]);
    Ok(())
}

#[test]
fn a_format_that_would_do_nothing_is_refused_and_a_folders_error_has_a_source() {
    use ellys_bounce::{FileOptions, FolderOptions, score_file, score_folder};
    let folder = tempfile::tempdir().unwrap();
    let mut options = FileOptions::default();
    options.score.format = Format::Jsonl;
    let score =
        |name| score_file(&["data/examples.csv"], folder.path().join(name), &options, |_| {});
    assert!(matches!(score("out.csv"), Err(Error::Usage(_))));
    assert!(score("out.jsonl").is_ok());

    let mut options = FolderOptions::default();
    options.score.compression = Compression::Gzip;
    let error = score_folder(&["data"], &folder, &options, |_| {}).unwrap_err();
    let source = std::error::Error::source(&error).unwrap().to_string();
    assert!(source.contains("score.compression") && !error.to_string().contains(&source));
}
