//! Finds what the inputs hold, from their openings or from all their records.

use parking_lot::Mutex;

use super::event::{Event, OnEvent};
use super::job::run;
use super::plan::{Plan, Product};
use super::probe::Stage;
use super::scored::Total;
use super::sink::{Sink, Wants};
use crate::batch::Schema;
use crate::data_set::Input;
use crate::dispatch::stored_types;
use crate::error::Error;
use crate::fault::Notice;
use crate::format::Format;
use crate::input::{Depth, MOST_JSON_FIELDS, Preview, ReadSettings, Survey};
use crate::ordered::{Order, Start, Threads};
use crate::wording::excerpt;

/// What the inputs so far have shown. One with no records counts only while no other has any.
#[derive(Clone, Default)]
pub(super) struct Findings {
    pub with_records: Survey,
    empty: Survey,
}

impl Findings {
    pub fn add(&mut self, preview: Preview) {
        if !preview.is_empty {
            self.with_records.add_input(preview.survey);
        } else if self.empty.fields.is_empty() {
            self.empty = Survey::default();
            self.empty.add_input(preview.survey);
        }
    }

    pub fn has_records(&self) -> bool {
        self.with_records.inputs > 0
    }

    pub fn survey(&self) -> &Survey {
        if self.has_records() { &self.with_records } else { &self.empty }
    }

    /// Looks at the first text that has records. If types are wanted, or if Parquet comes before
    /// that text, it also looks at every footer.
    /// It returns `false` if some input could not be read.
    pub fn add_openings(
        &mut self,
        inputs: &mut [Input],
        settings: &ReadSettings,
        depth: Depth,
        on_event: OnEvent,
    ) -> bool {
        let settings = &self.with_stored_types(inputs, settings, depth);
        let mut are_readable = true;
        for input in inputs {
            let Survey { has_text, ref parts, .. } = self.with_records;
            if has_text && parts.is_empty() && depth < Depth::Types {
                break;
            }
            if has_text && !input.is_parquet(settings) {
                self.with_records.inputs += 1;
                continue;
            }
            let Some(preview) = preview(input, settings, depth, on_event) else {
                are_readable = false;
                input.close();
                // Waiting for a later pipe would only put off the error.
                if input.start() == Start::Early { continue } else { break }
            };
            if preview.is_empty || preview.format == Some(Format::Parquet) {
                input.close();
            }
            self.add(preview);
        }
        are_readable
    }

    /// Reads every record of the `inputs`. A bad input counts as far as it could be read.
    pub fn add_surveys(
        &mut self,
        mut inputs: Vec<Input>,
        settings: &ReadSettings,
        depth: Depth,
        threads: &Threads,
    ) {
        let settings = &self.with_stored_types(&mut inputs, settings, depth);
        let mut plan = Plan::new(settings.clone(), Schema::open());
        plan.settings.rules.skip_bad = true;
        plan.product = Product::Survey(depth);
        plan.stop_after(Stage::Parse);
        let findings = &Mutex::new(self);
        run(threads, inputs.into_iter(), Order::Whole, Total::default(), &|_, input| {
            let mut preview = input.preview(settings, depth, &mut || {})?;
            // A footer tells all that the rows could.
            let is_parquet = preview.format == Some(Format::Parquet);
            Some(Sink::new(plan.clone(), move |_, scored| {
                preview.survey.join(std::mem::take(&mut scored.survey));
                if is_parquet
                    || scored.ends_input()
                    || preview.survey.json_fields > MOST_JSON_FIELDS
                {
                    findings.lock().add(std::mem::take(&mut preview));
                    return Wants::NextInput;
                }
                Wants::MoreBatches
            }))
        });
    }

    /// The `settings`, with the types of all the Parquet inputs, which text must be tried against.
    fn with_stored_types(
        &self,
        inputs: &mut [Input],
        settings: &ReadSettings,
        depth: Depth,
    ) -> ReadSettings {
        let mut footers = self.clone();
        if depth == Depth::Types {
            for input in inputs.iter_mut().filter(|input| input.is_parquet(settings)) {
                if let Some(preview) = input.preview(settings, Depth::Format, &mut || {}) {
                    footers.add(preview);
                }
                input.close();
            }
        }
        ReadSettings { stored_types: stored_types(footers.survey()), ..settings.clone() }
    }
}

/// Tells the user if a pipe keeps the preview waiting.
fn preview(
    input: &mut Input,
    settings: &ReadSettings,
    depth: Depth,
    on_event: OnEvent,
) -> Option<Preview> {
    let note = Notice::Awaited.remark(input.name(), None);
    input.preview(settings, depth, &mut || on_event(Event::Note(&note)))
}

/// Refuses one of these normalised `names` if the header or footer of every input lacks it.
pub(super) fn require_columns(
    mut names: Vec<&String>,
    inputs: &mut [Input],
    settings: &ReadSettings,
    on_event: OnEvent,
) -> Result<(), Error> {
    let mut columns = None;
    for (number, input) in inputs.iter_mut().enumerate() {
        // A later pipe may not be written to until the earlier inputs have been read.
        if names.is_empty() || number > 0 && input.start() != Start::Early {
            return Ok(());
        }
        let preview = preview(input, settings, Depth::Format, on_event);
        input.close();
        let Some(preview) = preview else { return Ok(()) };
        names.retain(|name| !preview.survey.fields.contains_key(*name));
        if preview.survey.inputs > 0 {
            columns.get_or_insert(preview.columns);
        }
    }
    let Some((name, columns)) = names.first().zip(columns) else { return Ok(()) };
    let reason = match columns.is_empty() {
        true => "there is no header; supply one with --columns".into(),
        false => format!("no input has it: the columns are {columns}"),
    };
    Err(Error::input(format!("--keep names `{}`, but {reason}", excerpt(name))))
}
