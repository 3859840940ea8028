//! A scoring run as a loop on the caller's thread.

use std::ops::ControlFlow;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use super::emitter::OnBatch;
use super::event::{Event, HeldEvent};
use super::options::ScoreOptions;
use super::scoring::Scoring;
use super::summary::Summary;
use crate::batch::{Batch, NumberedBatch, Position, Set};
use crate::data_set::Input;
use crate::error::Error;
use crate::game::Play;

/// Scores the inputs, and hands each set and its best play to `on_result`, in order. The first
/// error ends the run, whether it is ours or comes from `on_result`.
///
/// Both closures run on the calling thread, so they need not be `Send`, and they may use rayon.
///
/// ```
/// use std::io::Write;
/// use ellys_bounce::{Input, ScoreOptions, try_score_each};
///
/// let inputs = [Input::file("data/examples.csv")];
/// let mut report = Vec::new();
/// let summary = try_score_each(inputs, &ScoreOptions::default(), |_event| {}, |set, play| {
///     writeln!(report, "{} scores {}", set.id(), play.score)?;
///     Ok::<_, Box<dyn std::error::Error>>(())
/// })?;
/// assert_eq!(summary.scored, 5);
/// assert!(report.starts_with(b"example-0 scores 139\n"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// It fails on options that do not go together, on bad input, and if reading fails. It also returns
/// the first error of `on_result`.
pub fn try_score_each<'i, E: From<Error>>(
    inputs: impl IntoIterator<Item = Input<'i>>,
    options: &ScoreOptions,
    mut on_event: impl FnMut(Event),
    mut on_result: impl FnMut(Set, Play) -> Result<(), E>,
) -> Result<Summary, E> {
    let inputs: Vec<_> = inputs.into_iter().collect();
    std::thread::scope(|scope| {
        // The channels are dropped before the run is joined, which is what stops it early.
        let (sender, messages) = sync_channel(0);
        let (returner, returned) = sync_channel(1);
        let run = std::thread::Builder::new()
            .spawn_scoped(scope, move || run(inputs, options, &sender, returned));
        let run = run.map_err(Error::Threads)?;
        for message in messages {
            match message {
                Message::Event(event) => on_event(event.get()),
                Message::Results { batch, plays, file, before } => {
                    let sets = NumberedBatch { batch: &batch, file: &file, before }.sets();
                    sets.zip(plays).try_for_each(|(set, play)| on_result(set, play))?;
                    _ = returner.send(batch);
                }
            }
        }
        Ok(run.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?)
    })
}

/// What the run sends to the calling thread.
enum Message {
    Event(HeldEvent),
    /// The batch is lent, and the run waits to get it back.
    Results {
        batch: Box<Batch>,
        plays: Vec<Play>,
        file: String,
        before: Position,
    },
}

fn run(
    inputs: Vec<Input>,
    options: &ScoreOptions,
    caller: &SyncSender<Message>,
    returned: Receiver<Box<Batch>>,
) -> Result<Summary, Error> {
    let on_batch: OnBatch = Box::new(move |batch, file, before, plays| {
        let (lent, plays) = (Box::new(std::mem::take(batch)), plays.to_vec());
        _ = caller.send(Message::Results { batch: lent, plays, file: file.to_owned(), before });
        let Ok(lent) = returned.recv() else { return ControlFlow::Break(0) };
        *batch = *lent;
        ControlFlow::Continue(())
    });
    let mut scoring = Scoring::without_file(options, Some(on_batch))?;
    scoring.score_all(inputs, |event| _ = caller.send(Message::Event(HeldEvent::new(event))))?;
    Ok(scoring.summary().clone())
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use super::*;

    #[test]
    fn the_closures_run_on_this_thread_and_their_first_error_ends_the_run() {
        let thread = Rc::new(std::thread::current().id());
        let sets = "[2,4]\n".repeat(100_000);
        let mut seen = 0;
        let on_event = |_: Event| assert_eq!(std::thread::current().id(), *thread);
        let outcome = try_score_each(
            [Input::reader("in", sets.as_bytes())],
            &ScoreOptions::default(),
            on_event,
            |set, play| {
                seen += 1;
                assert_eq!((std::thread::current().id(), set.number()), (*thread, seen));
                if seen < 50_000 {
                    return Ok(());
                }
                assert_eq!(crate::solve_all(&[set.tiles()]), [Ok(play)]);
                Err(Error::Usage("enough".into()))
            },
        );
        assert_eq!((outcome.unwrap_err().to_string(), seen), ("enough".into(), 50_000));
    }

    #[test]
    fn a_bad_record_is_an_error_after_the_results_before_it() {
        let inputs = [Input::reader("in", &b"[7]\n[0]\n[7]"[..])];
        let mut seen = Vec::new();
        let outcome = try_score_each(
            inputs,
            &ScoreOptions::default(),
            |_| {},
            |_, play| {
                seen.push(play.score);
                Ok(())
            },
        );
        assert!(matches!(outcome, Err(Error::Input(_))) && seen == [7]);
    }
}
