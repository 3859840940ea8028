//! Uses every item that release 0.1.0 exports, with its type, so that a break fails to compile.

use std::fmt::Debug;
use std::hash::Hash;
use std::io;
use std::num::NonZeroUsize;
use std::ops::RangeInclusive;

use ellys_bounce::{
    BoardError, CONTEST_TILES, Compression, DEFAULT_MAX_RECORD_SIZE, Direction, Error, Event,
    Format, MAX_TILE, Pattern, Play, ReadOptions, Remark, ScoreOptions, Scoring, Shape, Solver,
    Summary, Turn, Turns, Workload, play, score_stream, solve, turns,
};

#[test]
fn the_types_keep_their_traits() {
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
fn the_enums_are_still_flag_values() {
    use clap::ValueEnum;
    assert_eq!(Format::from_str("ndjson", false), Ok(Format::Jsonl));
    assert_eq!(Direction::value_variants(), [Direction::Left, Direction::Right]);
    let patterns = [Pattern::Uniform, Pattern::LogUniform, Pattern::Alternating];
    assert_eq!(Pattern::value_variants()[..3], patterns);
    assert_eq!(Pattern::value_variants()[3..5], [Pattern::HeavyEnd, Pattern::Worst]);
}

#[test]
fn a_board_is_played_as_before() -> Result<(), BoardError> {
    let (tiles, right) = ([42, 13, 17, 17], Direction::Right);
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
    (read.format, read.delimiter, read.skip_lines) = (Some(Format::Csv), Some(b','), 0u64);
    read.columns = Some(["id", "tiles", "expected"].map(String::from).to_vec());
    [read.tiles, read.id, read.expected, read.pad, read.encoding] = [const { None::<String> }; 5];
    read.max_record_size = Some(99usize);
    let mut options = ScoreOptions::default();
    (options.read, options.format, options.compression) = (read, Format::Tsv, Compression::None);
    (options.threads, options.keep) = (NonZeroUsize::new(1), Vec::<String>::new());
    [options.check, options.source, options.strict] = [true; 3];
    [options.require_ids, options.skip_bad, options.verbatim] = [true; 3];
    options
}

#[test]
fn a_stream_is_scored_as_before() -> Result<(), Error> {
    let (input, mut seen) = (&b"a,7,7\nb,x,1\n"[..], Vec::new());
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
fn errors_are_made_and_matched_as_before() {
    let cause = || io::Error::other("cause");
    let read = Error::Read { file: String::new(), cause: cause() };
    for error in
        [read, Error::Write(cause()), Error::WriteRejects(cause()), Error::Threads(cause())]
    {
        assert!(error.to_string().ends_with("cause"));
    }
    assert_eq!(Error::Usage(String::from("flag")).to_string(), "flag");
    let bad = score_stream(&b"[0]"[..], io::sink(), &ScoreOptions::default());
    assert!(matches!(bad, Err(Error::Input(Remark { line: Some(1), .. }))));
}

#[test]
fn a_workload_is_made_as_before() -> Result<(), Error> {
    let (mut shape, length): (_, RangeInclusive<u32>) = (Shape::default(), 2..=2);
    (shape.length, shape.values) = (length, 7u32..=7);
    (shape.odd_ratio, shape.pattern) = (Some(1f64), Pattern::Uniform);
    assert_eq!(Workload::new(0u64, shape)?.set(1u64), vec![7u32, 7]);
    Ok(())
}
