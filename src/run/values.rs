//! Sets and results as values, for a program that wants no text.

use std::ops::ControlFlow;

use super::emitter::OnBatch;
use super::event::Event;
use super::options::ScoreOptions;
use super::probe::Stage;
use super::scoring::{Scoring, stop_after};
use super::summary::Summary;
use crate::batch::{BadSet, NumberedBatch, Set};
use crate::data_set::Input;
use crate::error::{Error, Remark};
use crate::game::Play;
use crate::input::{ReadOptions, ReadSettings};
use crate::text::parse::read_list;

/// Scores one input, and hands each set and its best play to `on_result`, in order, until that
/// breaks. It runs on our threads. For several inputs, for warnings, or for a callback that can
/// fail or uses rayon, see [`try_score_each`](crate::try_score_each).
///
/// ```
/// use std::ops::ControlFlow;
/// use ellys_bounce::{Input, ScoreOptions, score_each};
///
/// let sets = "id,tiles,team\na,2 4,red\nb,1337,blue\nc,5,red\n";
/// let mut options = ScoreOptions::default();
/// options.keep = vec!["team".into()];
///
/// let mut first_big = None;
/// let summary = score_each(Input::reader("sets", sets.as_bytes()), &options, |set, play| {
///     if play.score < 1000 {
///         return ControlFlow::Continue(());
///     }
///     let team = set.kept().next().flatten().unwrap_or_default();
///     first_big = Some(format!("{} of {team}, line {}: {:?}", set.id(), set.line(), set.tiles()));
///     ControlFlow::Break(())
/// })?;
/// assert_eq!(first_big.as_deref(), Some("b of blue, line 3: [1337]"));
/// assert_eq!(summary.scored, 2);
/// # Ok::<(), ellys_bounce::Error>(())
/// ```
///
/// # Errors
///
/// It fails on options that do not go together, on bad input, and if reading fails.
pub fn score_each(
    input: Input,
    options: &ScoreOptions,
    mut on_result: impl FnMut(Set, Play) -> ControlFlow<()> + Send,
) -> Result<Summary, Error> {
    let on_batch: OnBatch = Box::new(|batch, file, before, plays| {
        let mut rows = NumberedBatch { batch, file, before }.sets().zip(plays).zip(1..);
        rows.try_for_each(|((set, &play), taken)| on_result(set, play).map_break(|()| taken))
    });
    let mut scoring = Scoring::without_file(options, Some(on_batch))?;
    scoring.score_all([input], |_| {})?;
    Ok(scoring.summary().clone())
}

/// Hands each record of an input to `on_record`, good or bad, in order and without scoring it,
/// until that breaks.
///
/// ```
/// use std::ops::ControlFlow;
/// use ellys_bounce::{Code, Input, ReadOptions, read_sets};
///
/// let mut seen = Vec::new();
/// let input = Input::reader("sets", &b"[1, 2]\n[0]\n"[..]);
/// read_sets(input, &ReadOptions::default(), |_| {}, |record| {
///     seen.push(record.map(|set| set.tiles().to_vec()).map_err(|bad| bad.remark.code));
///     ControlFlow::Continue(())
/// })?;
/// assert_eq!(seen, [Ok(vec![1, 2]), Err(Some(Code::OutOfRange))]);
/// # Ok::<(), ellys_bounce::Error>(())
/// ```
///
/// # Errors
///
/// It fails on options that do not go together, and on a fault after which nothing can be read.
pub fn read_sets(
    input: Input,
    options: &ReadOptions,
    on_event: impl FnMut(Event) + Send,
    mut on_record: impl FnMut(Result<Set, BadSet>) -> ControlFlow<()> + Send,
) -> Result<(), Error> {
    let options = ScoreOptions { read: options.clone(), skip_bad: true, ..ScoreOptions::default() };
    let on_batch: OnBatch = Box::new(|batch, file, before, _| {
        let mut records = NumberedBatch { batch, file, before }.records();
        records.try_for_each(&mut on_record).map_break(|()| 0)
    });
    let mut scoring = Scoring::without_file(&options, Some(on_batch))?;
    stop_after(&mut scoring, Stage::Parse);
    scoring.run(vec![input], on_event)
}

/// Reads one list of tiles, in any spelling that a file may use.
///
/// ```
/// use ellys_bounce::{ReadOptions, parse_board};
///
/// assert_eq!(parse_board("[42.0, 1.3e1, NA]", &ReadOptions::default())?, [42, 13]);
/// # Ok::<(), ellys_bounce::Error>(())
/// ```
///
/// # Errors
///
/// It fails if the list would make a bad record, or if the options do not go together.
pub fn parse_board(list: &str, options: &ReadOptions) -> Result<Vec<u32>, Error> {
    read_list(list.as_bytes(), &ReadSettings::new(options)?.rules).map_err(|fault| {
        Error::Input(Remark { code: fault.code(), ..Remark::new("", None, fault) })
    })
}
