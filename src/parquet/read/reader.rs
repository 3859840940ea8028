//! Reads a Parquet file's row groups side by side, each a few rows at a time.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Instant;

use arrow_array::Int64Array;
use arrow_schema::{DataType, Field, FieldRef};

use super::decoder::{Decoder, Leaves};
use super::layout::{ParquetLayout, Path};
use super::rows::{DecodedRows, RowRules, check_opening, fill};
use crate::batch::{BadRecord, Binding, Cell, Schema, Slot};
use crate::error::Error;
use crate::fault::{Doubt, Fault};
use crate::files::StoredFile;
use crate::format::Format;
use crate::input::reader::{OpenInput, Opened, ReadContext, Reader};
use crate::input::{Depth, Label, Preview, ReadSettings, Survey};
use crate::ordered::{Follower, Start};
use crate::parquet::columns::{ParquetRows, ParquetTypes, StoredColumn};
use crate::parquet::declared::ForeignType;
use crate::parquet::file::ParquetFile;
use crate::parquet::footer::{Footer, RangeIndex};
use crate::text::layout::OtherCells;
use crate::wording::{excerpt, some_of};

/// A file whose footer has been read.
struct OpenFile {
    label: Label,
    footer: Arc<Footer>,
    /// A pandas index that is only a range counts as one more root, after those that are stored.
    layout: ParquetLayout,
    leaves: Leaves,
    binding: Binding,
}

/// A file whose footer has yet to be read.
pub(crate) struct UnreadFile {
    pub label: Label,
    pub stored: StoredFile,
}

impl<'a> Reader<'a> for UnreadFile {
    /// Reads the footer, and passes on the first row group.
    fn read(self: Box<Self>, context: &mut ReadContext<'_, 'a>) -> Result<(), Error> {
        let Self { label, stored } = *self;
        let settings = context.settings;
        let status = &mut *context.status;
        status.label = label.clone();
        let footer = Footer::read(ParquetFile::new(&label.name, stored))?;
        if footer.rows() == 0 {
            status.stats.is_last = true;
            status.stats.raw_bytes = footer.file.stored.length;
        }
        if footer.is_blank() {
            return Ok(());
        }
        let file = Arc::new(OpenFile::new(label, footer, settings, context.schema)?);
        if !context.schema.takes_columns {
            file.check_spellable()?;
        }
        status.opened = Some(Opened {
            description: file.layout.to_string(),
            is_compressed: true,
            other_cells: OtherCells::Settled,
            may_have_expected: file.layout.expected.is_some(),
            notice: None,
        });
        if let Some(group) = GroupReader::first_from(&file, 0) {
            context.scheduler.add(Follower::Rest(Start::Early), group);
        }
        Ok(())
    }
}

impl OpenInput<'_> for UnreadFile {
    fn has_footer(&self) -> bool {
        true
    }

    fn preview(
        &mut self,
        settings: &ReadSettings,
        _: Depth,
        _: &mut dyn FnMut(),
    ) -> Result<Preview, Error> {
        let label = &self.label;
        let footer = Footer::read(ParquetFile::new(&label.name, self.stored.clone()))?;
        let preview = Preview {
            format: Some(Format::Parquet),
            is_empty: footer.rows() <= settings.skip_lines,
            ..Preview::default()
        };
        if footer.is_blank() {
            return Ok(preview);
        }
        let file = OpenFile::new(label.clone(), footer, settings, &Arc::new(Schema::open()))?;
        let OpenFile { footer, layout, binding, .. } = &file;
        let tiles = &settings.rules.wanted.tiles.text;
        let type_of = |path: &Path| {
            footer.file.decode(|| {
                footer.column_type(path.field(), file.declared(path), file.whole_root(path))
            })
        };
        let kept = || binding.own_headings().iter().zip(&layout.kept);
        let used = layout.id.iter().chain(&layout.expected).chain(kept().map(|(_, path)| path));
        let used: HashSet<_> = used.filter_map(|path| file.whole_root(path)).collect();
        let types = ParquetTypes {
            id: layout.id.as_ref().map(type_of).transpose()?,
            kept: kept()
                .map(|(heading, path)| Ok((heading.key(tiles).to_owned(), type_of(path)?)))
                .collect::<Result<_, Error>>()?,
            metadata: footer.key_values(),
            has_arrow_schema: footer.has_arrow_schema,
            keeps_every_column: used.len() == footer.decoded.len(),
        };
        let mut survey =
            Survey::of_input(binding, tiles, Some((label.name.to_string(), Arc::new(types))));
        survey.add_constants(binding, &label.name, settings);
        let names: Vec<_> = footer.decoded.iter().map(|field| field.name().clone()).collect();
        Ok(Preview { survey, columns: some_of(&names), ..preview })
    }
}

impl OpenFile {
    fn new(
        label: Label,
        mut footer: Footer,
        settings: &ReadSettings,
        schema: &Arc<Schema>,
    ) -> Result<Self, Error> {
        footer.range_index.take_if(|index| {
            index.name.is_none() && !settings.keeps_unnamed_index
                || footer.decoded.find(index.column_name()).is_some()
        });
        let field =
            |index: &RangeIndex| Field::new(index.column_name(), DataType::Int64, true).into();
        let index = footer.range_index.as_ref().map(field);
        let fields = footer.decoded.iter().cloned().chain(index).collect();
        let layout = ParquetLayout::of(&fields, &label.rules(&settings.rules).wanted)
            .map_err(|refusal| Error::input_in(&label.name, refusal))?;
        let binding =
            label.bind(schema, &settings.rules.wanted, &layout.headings, Cell::Missing)?;
        Ok(Self {
            label,
            leaves: Leaves::of(&footer, &layout),
            footer: Arc::new(footer),
            layout,
            binding,
        })
    }

    /// The field at `path` as its writer declared it. One inside an unknown type is as unknown.
    fn declared<'p>(&'p self, path: &'p Path) -> &'p FieldRef {
        let Some(root) = self.footer.declared.get(path.root) else { return path.field() };
        let member = |outer: &'p FieldRef, inner: &FieldRef| match outer.data_type() {
            DataType::Struct(members)
                if ForeignType::all_in(outer).iter().all(ForeignType::can_be_written) =>
            {
                members.find(inner.name()).map_or(outer, |(_, member)| member)
            }
            _ => outer,
        };
        path.fields[1..].iter().fold(root, member)
    }

    /// Refuses a field whose stored values would mean nothing as text.
    fn check_spellable(&self) -> Result<(), Error> {
        let id = self.layout.id.iter().map(|path| (path, "name another column with --id"));
        let kept = self.layout.kept.iter().map(|path| (path, "leave it out with --keep"));
        for (path, advice) in id.chain(kept) {
            if let Some(foreign) = ForeignType::all_in(self.declared(path)).first() {
                let or_parquet = if foreign.can_be_written() { ", or write Parquet" } else { "" };
                let message = format!(
                    "the column `{}` has {}, which cannot be written as text; {advice}{or_parquet}",
                    excerpt(path.dotted()),
                    foreign.type_name()
                );
                return Err(Error::input_in(&self.label.name, message));
            }
        }
        Ok(())
    }

    fn whole_root(&self, path: &Path) -> Option<usize> {
        (path.fields.len() == 1 && path.root < self.footer.decoded.len()).then_some(path.root)
    }

    /// The columns of some decoded rows, for an output that takes them as they are.
    fn stored_rows(&self, rows: &DecodedRows, group: usize, first_row: usize) -> ParquetRows {
        let stored = |path: &Path| {
            let values = rows.column(path).ok()?;
            Some(StoredColumn { field: path.field().clone(), root: self.whole_root(path), values })
        };
        let mut kept = vec![None; self.binding.schema.columns.len()];
        for (path, slot) in self.layout.kept.iter().zip(&self.binding.slots) {
            if let Slot::Column(column) = *slot {
                kept[column] = stored(path);
            }
        }
        let id = self.layout.id.as_ref().and_then(stored);
        ParquetRows { footer: Arc::clone(&self.footer), group, first_row, id, kept }
    }

    /// The share of the file's bytes that the rows before `row` stand for.
    fn bytes_before(&self, row: u64) -> u64 {
        let length = u128::from(self.footer.file.stored.length);
        (length * u128::from(row) / u128::from(self.footer.rows())) as u64
    }

    /// Fills the batch from some `rows` that start at `first_row` of a `group`, and passes on any
    /// that do not fit.
    fn parse(
        self: Arc<Self>,
        rows: DecodedRows,
        group: usize,
        first_row: usize,
        context: &mut ReadContext,
    ) -> Result<(), Error> {
        let ReadSettings { rules, skip_lines, .. } = context.settings;
        let file = &self.footer.file;
        let rules = RowRules {
            layout: &self.layout,
            rules: &self.label.rules(rules),
            binding: &self.binding,
            are_last: context.status.stats.is_last,
        };
        if rows.count > 0 && self.footer.starts[group] + first_row as u64 == *skip_lines {
            let checked = file.decode(|| Ok::<_, Error>(check_opening(&rows, &rules)))?;
            let refusal =
                |(row, doubt): (u64, Doubt)| doubt.refusal(&file.name, Some(skip_lines + row + 1));
            context.status.has_single_tiles = checked.map_err(refusal)?.has_single_tiles;
        }
        let taken = file.decode(|| fill(context.batch, &rows, &rules))?;
        if context.schema.takes_columns {
            context.batch.stored = Some(Box::new(self.stored_rows(&rows, group, first_row)));
        }
        if let Some(taken) = taken {
            context.leave_to(Follower::Overflow, move |context| {
                self.parse(rows.skip(taken), group, first_row + taken, context)
            });
        }
        Ok(())
    }
}

/// The rest of one row group.
struct GroupReader {
    file: Arc<OpenFile>,
    index: usize,
    decoder: Option<Decoder>,
}

impl GroupReader {
    /// The first group from `index` on that has rows.
    fn first_from(file: &Arc<OpenFile>, index: usize) -> Option<Box<Self>> {
        let index = file.footer.filled_group_from(index)?;
        Some(Box::new(Self { file: Arc::clone(file), index, decoder: None }))
    }
}

impl<'a> Reader<'a> for GroupReader {
    fn read(mut self: Box<Self>, context: &mut ReadContext<'_, 'a>) -> Result<(), Error> {
        let file = Arc::clone(&self.file);
        let group = self.index;
        let settings = context.settings;
        let footer = &file.footer;
        let limit = settings.rules.max_record_size;
        context.status.label = file.label.clone();
        if self.decoder.is_none()
            && let Some(next) = Self::first_from(&file, group + 1)
        {
            context.scheduler.add(Follower::Section, next);
        }
        let started = Instant::now();
        let first_row = self.decoder.as_ref().map_or(0, |decoder| decoder.next_row);
        let first = footer.starts[group] + first_row as u64;
        let most_tiles =
            if first < settings.skip_lines { usize::MAX } else { limit / size_of::<u32>() };
        let rows = footer.file.decode(|| {
            let decoder = match self.decoder.take() {
                Some(decoder) => decoder,
                None => Decoder::new(footer, &file.leaves, group)?,
            };
            self.decoder.insert(decoder).next(most_tiles as u64)
        })?;
        let Some(mut rows) = rows else {
            file.binding.prepare(context.batch);
            context.batch.bad.push(BadRecord {
                rows_before: 0,
                line: 0,
                id: Cell::Missing,
                text: Cell::Blank,
                fault: Fault::TooLong { limit, hint: String::new() },
                ends_run: true,
            });
            return Ok(());
        };
        let end = first + rows.count as u64;
        let stats = &mut context.status.stats;
        // Only one thread at a time decodes a group, but the groups go side by side.
        stats.time = started.elapsed() / u32::try_from(footer.starts.len() - 1).unwrap_or(u32::MAX);
        stats.raw_bytes = file.bytes_before(end) - file.bytes_before(first);
        stats.is_last = end == footer.rows();
        if end < footer.starts[group + 1] {
            // The group's pages are in this thread's cache, so it goes on unless others need work.
            let is_wanted = context.scheduler.is_short_of_tasks();
            let start = if is_wanted { Start::Early } else { Start::OnThisThread };
            context.scheduler.add(Follower::Rest(start), self);
        } else {
            footer.file.stored.check_unchanged(&file.label.name)?;
        }
        if let Some(index) = &footer.range_index {
            let values = (first..end)
                .map(|row| index.start.wrapping_add(index.step.wrapping_mul(row as i64)));
            rows.roots.insert(footer.decoded.len(), Arc::new(Int64Array::from_iter_values(values)));
        }
        let skipped = settings.skip_lines.saturating_sub(first).min(rows.count as u64) as usize;
        context.batch.lines = skipped as u64;
        if !settings.parses {
            return Ok(());
        }
        file.parse(rows.skip(skipped), group, first_row + skipped, context)
    }
}
