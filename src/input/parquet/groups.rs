//! Reads a file's row groups side by side, each a few rows at a time.

use std::sync::Arc;
use std::time::Instant;

use arrow_array::RecordBatch;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions};
use parquet::errors::ParquetError;

use super::decoder::{Decoder, Leaves};
use super::file::ParquetFile;
use super::panics::contained;
use crate::error::{Error, Remark};
use crate::input::label::Label;
use crate::input::reader::{Opened, ReadContext, Reader};
use crate::layout::ParquetLayout;
use crate::ordered::Start;
use crate::parse::parquet::{fill, types};
use crate::source::StoredFile;

struct Table {
    label: Label,
    file: ParquetFile,
    metadata: ArrowReaderMetadata,
    layout: ParquetLayout,
    leaves: Leaves,
    /// The rows before each group, and lastly all rows.
    starts: Vec<u64>,
}

/// Reads the index at the file's end, and passes on the first row group.
pub(in crate::input) fn open(
    label: Label,
    stored: StoredFile,
    context: &mut ReadContext,
) -> Result<(), Error> {
    let (file, settings) = (ParquetFile(stored), context.settings);
    context.status.label = label.clone();
    keep_freed_memory();
    let loaded = contained(|| {
        let metadata = ArrowReaderMetadata::load(&file, ArrowReaderOptions::new())?;
        row_starts(&metadata).map(|starts| (metadata, starts))
    });
    let (metadata, starts) = loaded.map_err(|reason| file.error(&label.name, &reason))?;
    let layout =
        ParquetLayout::of(metadata.schema().fields(), &label.wanted(&settings.rules.wanted))
            .map_err(|refusal| Error::Input(Remark::new(&label.name, None, refusal)))?;
    context.status.opened = Some(Opened {
        description: layout.to_string(),
        may_have_expected: layout.expected.is_some(),
        doubts: Vec::new(),
        headings: Some(Arc::clone(&layout.headings)),
        types: contained(|| Ok::<_, String>(types(&layout)))
            .map_err(|reason| file.error(&label.name, &reason))?,
    });
    let table = Arc::new(Table {
        leaves: Leaves::of(&metadata, &layout),
        label,
        file,
        metadata,
        layout,
        starts,
    });
    match Group::first_from(&table, 0) {
        Some(group) => context.scheduler.pass_on(group, Start::Early),
        None => {
            (context.status.stats.is_last, context.status.stats.raw_bytes) =
                (true, table.file.0.length)
        }
    }
    Ok(())
}

fn row_starts(metadata: &ArrowReaderMetadata) -> Result<Vec<u64>, ParquetError> {
    let mut starts = vec![0u64];
    for group in metadata.metadata().row_groups() {
        starts.push(starts[starts.len() - 1].saturating_add(group.num_rows().try_into()?));
    }
    let agrees = starts.last() == Some(&metadata.metadata().file_metadata().num_rows().try_into()?);
    agrees
        .then_some(starts)
        .ok_or_else(|| ParquetError::General("its counts of rows disagree".into()))
}

/// Arrow frees a megabyte or two for every page. glibc gives such memory back to the system, and
/// pays to map it again, until it has once seen a larger block freed.
fn keep_freed_memory() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(16 << 20)));
}

impl Table {
    fn rows(&self) -> u64 {
        self.starts[self.starts.len() - 1]
    }

    /// The share of the file's bytes that the rows before `row` stand for.
    fn bytes_before(&self, row: u64) -> u64 {
        (u128::from(self.file.0.length) * u128::from(row) / u128::from(self.rows())) as u64
    }
}

/// The rest of one row group.
struct Group {
    table: Arc<Table>,
    index: usize,
    /// Counted from 0 in the file.
    next_row: u64,
    decoder: Option<Decoder>,
}

impl Group {
    /// The first group from `index` on that has rows.
    fn first_from(table: &Arc<Table>, index: usize) -> Option<Box<Self>> {
        let index = (index..table.starts.len() - 1)
            .find(|&index| table.starts[index] < table.starts[index + 1])?;
        Some(Box::new(Self {
            table: Arc::clone(table),
            index,
            next_row: table.starts[index],
            decoder: None,
        }))
    }

    fn rows_left(&self) -> u64 {
        self.table.starts[self.index + 1] - self.next_row
    }

    fn decode(&mut self) -> Result<RecordBatch, ParquetError> {
        let left = self.rows_left();
        let Table { file, metadata, leaves, .. } = &*self.table;
        let decoder = match &mut self.decoder {
            Some(decoder) => decoder,
            None => self.decoder.insert(Decoder::new(file, metadata, leaves, self.index)?),
        };
        let rows = decoder.next()?;
        let count = rows.as_ref().map_or(0, |rows| rows.num_rows() as u64);
        let is_right = count < left || count == left && decoder.next()?.is_none();
        self.next_row += count.min(left);
        rows.filter(|_| is_right)
            .ok_or_else(|| ParquetError::General("a row group has the wrong number of rows".into()))
    }
}

impl<'a> Reader<'a> for Group {
    fn read(mut self: Box<Self>, context: &mut ReadContext<'_, 'a>) -> Result<(), Error> {
        let (table, first, settings) = (Arc::clone(&self.table), self.next_row, context.settings);
        let damaged = |reason: String| table.file.error(&table.label.name, &reason);
        context.status.label = table.label.clone();
        if self.decoder.is_none()
            && let Some(next) = Self::first_from(&table, self.index + 1)
        {
            context.scheduler.add_section(next);
        }
        let started = Instant::now();
        let rows = contained(|| self.decode()).map_err(damaged)?;
        let cut = &mut context.status.stats;
        // Only one thread at a time decodes a group, but the groups go side by side.
        cut.time = started.elapsed() / u32::try_from(table.starts.len() - 1).unwrap_or(u32::MAX);
        cut.raw_bytes = table.bytes_before(self.next_row) - table.bytes_before(first);
        cut.has_changed = table.file.0.has_changed();
        cut.is_last = self.next_row == table.rows();
        if self.rows_left() > 0 {
            context.scheduler.pass_on(self, Start::Early);
        }
        let skipped = settings.skip_lines.saturating_sub(first).min(rows.num_rows() as u64);
        context.batch.lines = skipped;
        let rows = rows.slice(skipped as usize, rows.num_rows() - skipped as usize);
        if settings.parses {
            contained(|| {
                fill(context.batch, &rows, &table.layout, &settings.rules, settings.output)
            })
            .map_err(damaged)?;
        }
        Ok(())
    }
}
