//! How each input would be read, for a dry run.

use parking_lot::Mutex;

use super::targets::Target;
use crate::batch::Schema;
use crate::input::ReadSettings;
use crate::input::reader::InputStatus;
use crate::ordered::{Order, Threads};
use crate::run::job::run;
use crate::run::plan::Plan;
use crate::run::probe::Stage;
use crate::run::scored::Total;
use crate::run::sink::{Sink, Wants};

/// A few words for each target, from its opening.
pub(super) fn layouts(
    targets: &[Target],
    settings: &ReadSettings,
    threads: &Threads,
) -> Vec<String> {
    let mut plan = Plan::new(settings.clone(), Schema::open());
    plan.stop_after(Stage::Read);
    let layouts = Mutex::new(vec![String::new(); targets.len()]);
    let describe = |number: usize, status: &InputStatus| {
        layouts.lock()[number] = match (&status.opened, &status.stats.failure) {
            (_, Some(error)) => format!("refused: {}", error.with_cause()),
            (Some(opened), None) => opened.description.clone(),
            (None, None) => "empty".into(),
        };
        Wants::NextInput
    };
    let inputs = targets.iter().map(Target::input);
    run(threads, inputs, Order::PerInput, Total::default(), &|number, _| {
        Some(Sink::new(plan.clone(), move |_, scored| describe(number, &scored.status)))
    });
    layouts.into_inner()
}
