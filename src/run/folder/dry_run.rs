//! How each input would be read, for a dry run.

use std::ops::ControlFlow;
use std::sync::{Arc, OnceLock};

use super::targets::Target;
use crate::batch::Schema;
use crate::input::ReadSettings;
use crate::ordered::{Order, Threads};
use crate::run::job::run;
use crate::run::plan::Plan;
use crate::run::probe::Stage;
use crate::run::scored::{ScoredBatch, Total};
use crate::run::sink::Sink;

/// A few words for each target, from its opening.
pub(super) fn layouts(
    targets: &[Target],
    settings: &ReadSettings,
    threads: &Threads,
) -> Vec<String> {
    let mut plan = Plan::new(settings.clone(), Schema::open());
    plan.stop_after(Stage::Read);
    let found = vec![OnceLock::new(); targets.len()];
    run(
        threads,
        targets.iter().map(Target::input),
        Order::PerInput,
        Total::default(),
        &|number, _| Some(Arc::new(FirstBatch { plan: &plan, layout: &found[number] })),
    );
    found.into_iter().map(|layout| layout.into_inner().unwrap_or_default()).collect()
}

struct FirstBatch<'a> {
    plan: &'a Plan,
    layout: &'a OnceLock<String>,
}

impl Sink for FirstBatch<'_> {
    fn plan(&self) -> &Plan {
        self.plan
    }

    fn wants_more(&self) -> bool {
        self.layout.get().is_none()
    }

    fn take(&self, ScoredBatch { status, .. }: &mut ScoredBatch) -> ControlFlow<()> {
        self.layout.get_or_init(|| match (&status.opened, &status.stats.failure) {
            (_, Some(error)) => format!("refused: {error}"),
            (Some(opened), None) => opened.description.clone(),
            (None, None) => "empty".into(),
        });
        ControlFlow::Continue(())
    }
}
