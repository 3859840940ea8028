//! What is the same for every batch of a run. The output's columns are settled before any work.

use super::options::ScoreOptions;
use super::{Event, Stage};
use crate::batch::{Field, Notice};
use crate::error::Error;
use crate::format::{Compression, Format};
use crate::input::{Input, Preview, Settings};
use crate::output::{CarriedColumns, Encoder, FileOptions, InputTypes, ResultColumns, Table};
use crate::text::layout::OPENING_ROWS;

/// What a cell takes in a batch and in the results, even if it is empty.
const CELL_SIZE: usize = 32;

pub(super) struct Plan {
    pub settings: Settings,
    /// The columns that the options give. `carried` adds to them.
    pub columns: ResultColumns,
    pub carried: Option<CarriedColumns>,
    pub file: FileOptions,
    /// `None` until the columns are settled, and if the output takes the records themselves.
    pub encoder: Option<Box<dyn Encoder<ResultColumns>>>,
    pub rejects: Option<Compression>,
    pub last_stage: Stage,
    /// The inputs that decide the columns, and their number with those that add nothing.
    previews: Vec<Preview>,
    previewed: usize,
    has_text: bool,
    /// Some input takes its ids from its label.
    has_label_ids: bool,
}

impl Plan {
    pub fn new(options: &ScoreOptions) -> Result<Self, Error> {
        Ok(Self {
            columns: options.columns()?,
            settings: options.settings()?,
            carried: None,
            file: options.file(),
            encoder: None,
            rejects: None,
            last_stage: Stage::Write,
            previews: Vec::new(),
            previewed: 0,
            has_text: false,
            has_label_ids: false,
        })
    }

    /// Whether every field goes to a table, whose columns are fixed.
    fn carries_all(&self) -> bool {
        self.settings.rules.wanted.keep_all && self.file.format != Format::Jsonl
    }

    fn loses_rows(&self) -> bool {
        self.settings.rules.skip_bad || self.settings.skip_lines > 0
    }

    /// Looks at the first input that has records and, for Parquet, at every footer. It returns
    /// `false` if the columns depend on the inputs, and these are all empty.
    pub fn preview(&mut self, inputs: &mut [Input], on_event: &mut dyn FnMut(Event)) -> bool {
        let has_types = self.file.format == Format::Parquet;
        if !has_types && !self.carries_all() {
            return true;
        }
        self.settings.keeps_unnamed_index =
            has_types && self.carries_all() && inputs.len() == 1 && self.loses_rows();
        let enough_lines = if self.carries_all() || self.file.is_typed { OPENING_ROWS } else { 1 };
        for input in inputs {
            let has_first = self.previewed > 0;
            if has_first && !has_types {
                break;
            }
            if has_first && !input.is_parquet(&self.settings) {
                self.has_text = true;
                continue;
            }
            let note = Notice::Awaited.remark(input.name(), None);
            // The run will end at an input that cannot be opened, so no later one matters.
            let Some(preview) =
                input.preview(&self.settings, enough_lines, &mut || on_event(Event::Note(&note)))
            else {
                return true;
            };
            self.add(preview);
        }
        self.previewed > 0
    }

    /// An input with no records gives the columns only while no other has any.
    fn add(&mut self, preview: Preview) {
        if preview.is_empty {
            if self.previewed == 0 && self.previews.iter().all(|other| other.headings.is_empty()) {
                self.previews = vec![preview];
            }
            return;
        }
        if self.previewed == 0 {
            self.previews.clear();
        }
        self.previewed += 1;
        self.has_label_ids |= preview.label.value(&self.settings.rules.wanted.id.text).is_some();
        self.has_text |= preview.types.is_none();
        if !self
            .previews
            .last()
            .is_some_and(|earlier| preview.adds_nothing_to(earlier, &self.settings.rules.wanted))
        {
            self.previews.push(preview);
        }
    }

    /// Decides the columns and their types from the previews.
    pub fn settle(&mut self) -> Result<&dyn Encoder<ResultColumns>, Error> {
        let mut columns = self.columns.clone();
        if self.carries_all()
            && let [first, later @ ..] = &self.previews[..]
        {
            let wanted = &self.settings.rules.wanted;
            let carried = CarriedColumns::new(
                first.all_headings(wanted),
                later.iter().flat_map(|preview| preview.all_headings(wanted)),
                &columns.names(),
            );
            columns.kept.clone_from(&carried.names);
            self.carried = Some(carried);
        }
        let names = if self.file.format == Format::Jsonl { columns.names() } else { Vec::new() };
        self.settings.columns_size =
            CELL_SIZE * columns.list().len() + names.iter().map(String::len).sum::<usize>();
        let types = self.input_types(columns.kept.len());
        let encoder = self.file.encoder(columns, &types)?;
        self.settings.copied_types = encoder.copied_types();
        Ok(&**self.encoder.insert(encoder))
    }

    /// What the previews show, with their fields in the order of the `width` kept columns.
    fn input_types(&mut self, width: usize) -> InputTypes {
        let mut inputs = InputTypes {
            has_text: self.has_text,
            has_label_ids: self.has_label_ids,
            is_single: self.previewed == 1 && !self.has_text,
            loses_rows: self.loses_rows(),
            tiles_name: self.settings.rules.wanted.tiles.text.clone(),
            keeps_all: self.carries_all(),
            ..InputTypes::default()
        };
        for Preview { label, headings, mut sample, types, .. } in std::mem::take(&mut self.previews)
        {
            let places = self.carried.as_ref().map(|carried| carried.places(&headings));
            if let Some(mut types) = types {
                places.iter().for_each(|places| types.arrange(places, width));
                inputs.parquet.push((label.name.to_string(), types));
                continue;
            }
            // A fault in the label is reported when the input is read.
            _ = label.supply(&mut sample, &self.settings.rules.wanted);
            self.carried.iter().for_each(|carried| carried.arrange(&mut sample));
            let mut has_field = vec![false; width];
            for (column, field) in
                sample.kept.chunks(width.max(1)).flat_map(|row| row.iter().enumerate())
            {
                has_field[column] |= !matches!(field, Field::Missing);
            }
            inputs.first_text = Some((sample, has_field));
        }
        inputs
    }
}
