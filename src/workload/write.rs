//! Streams a workload's sets through the ordered map.

use std::io::Write;
use std::num::NonZeroUsize;
use std::ops::{ControlFlow, Range};

use super::sets::Workload;
use crate::batch::{Batch, Position, Schema};
use crate::dispatch::Columns;
use crate::error::Error;
use crate::format::{Compression, Format};
use crate::game::{Play, Solver};
use crate::input::{DEFAULT_MAX_RECORD_SIZE, Survey};
use crate::ordered::{Follower, Job, Scheduler, Start, Threads, Worked};
use crate::output::{Content, Encoded, Encoder, OutputSettings, Rows, Table};
use crate::text::layout::MOST_COLUMNS;
use crate::wording::grouped;

/// About how many bytes of sets one batch holds.
const BATCH_SIZE: usize = 256 << 10;

/// A batch of a wide table has at least this many, because each column has a cost for each batch.
const FEWEST_WIDE_SETS: usize = 64;
/// Each column of Parquet takes memory of its own, however few sets there are.
const WIDEST_PARQUET: usize = 10_000;
const LONGEST_PARQUET: usize = DEFAULT_MAX_RECORD_SIZE / size_of::<u32>();

/// How much of a workload to write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Amount {
    /// A number of sets.
    Sets(u64),
    /// All sets up to the one that reaches this size, before compression.
    Bytes(u64),
}

/// Which sets to write, and how. Start from the default, and set the fields that you need.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct WriteOptions {
    /// By default, 1,000 sets.
    pub amount: Amount,
    /// The id of the first set. By default, 1.
    pub first: u64,
    /// Adds each set's score as `expected`.
    pub with_expected: bool,
    /// Gives each tile a column of its own, `t0`, `t1` and so on. JSONL cannot be wide.
    pub wide: bool,
    /// Gives Parquet scores the type `DECIMAL(38, 0)`, which holds any, instead of 64 bits.
    pub decimal_scores: bool,
    /// The format of the file.
    pub format: Format,
    /// The compression of the output.
    pub compression: Compression,
    /// The number of threads. By default, the cores available.
    pub threads: Option<NonZeroUsize>,
}

impl Default for WriteOptions {
    fn default() -> Self {
        Self {
            amount: Amount::Sets(1000),
            first: 1,
            with_expected: false,
            wide: false,
            decimal_scores: false,
            format: Format::default(),
            compression: Compression::default(),
            threads: None,
        }
    }
}

/// How much has been written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Written {
    /// The number of sets.
    pub sets: u64,
    /// Their size before compression, with any header.
    pub bytes: u64,
}

impl Workload {
    /// Writes sets as `bounce generate` does. The bytes are the same at any number of threads.
    ///
    /// ```
    /// use ellys_bounce::{Amount, Shape, Workload, WriteOptions};
    ///
    /// let mut shape = Shape::default();
    /// shape.length = 2..=2;
    /// shape.values = 7..=7;
    /// let mut options = WriteOptions::default();
    /// options.amount = Amount::Sets(2);
    ///
    /// let mut file = Vec::new();
    /// let written = Workload::new(0, shape)?.write(&mut file, &options, |_so_far| {})?;
    /// assert_eq!((written.sets, &file[..]), (2, &b"id,tiles\n1,\"7,7\"\n2,\"7,7\"\n"[..]));
    /// # Ok::<(), ellys_bounce::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// It refuses options that the format or the sets cannot meet, and fails if writing does.
    pub fn write(
        &self,
        output: impl Write + Send,
        options: &WriteOptions,
        mut on_progress: impl FnMut(Written) + Send,
    ) -> Result<Written, Error> {
        // No set is smaller than a byte, so a size bounds the number of sets too.
        let (Amount::Sets(most_sets) | Amount::Bytes(most_sets)) = options.amount;
        if options.first.checked_add(most_sets.saturating_sub(1)).is_none() {
            return Err(Error::Usage(format!("ids from --first could pass {}", u64::MAX)));
        }
        let WriteOptions { format, compression, decimal_scores: has_decimal_scores, .. } = *options;
        let file =
            OutputSettings { format, compression, has_decimal_scores, ..OutputSettings::default() };
        let table = self.table(options)?;
        let set_size =
            self.shape.mean_set_size() + if options.wide { self.shape.longest() } else { 0 };
        let survey = Survey::default();
        let encoder =
            Columns::settle(table, Schema::default(), &file, &survey)?.encoder(&file, &survey)?;
        let mut output = encoder.writer(Box::new(output), compression)?;
        let mut written = Written { sets: 0, bytes: encoder.header().bytes.len() as u64 };
        let job = WriteJob { workload: self, options, set_size, encoder };
        let tasks = [(0..most_sets, Start::Early)].into_iter();
        let size = if let Amount::Bytes(size) = options.amount { size } else { u64::MAX };
        let threads = Threads::new(options.threads)?.keeping(options.format.bytes_kept_by_thread());
        let flow = threads.map_in_order(&job, tasks, (), |batch| {
            let EncodedSets { rows, failure } = batch;
            // The set that reaches the size is the last, however long the header is.
            let short = rows.row_ends.partition_point(|&end| written.bytes + (end as u64) < size);
            let is_last = short < rows.row_ends.len();
            if is_last {
                rows.truncate(short + 1);
                rows.text.seal(compression);
            }
            written.sets += rows.row_ends.len() as u64;
            written.bytes += rows.row_ends.last().map_or(0, |&end| end as u64);
            on_progress(written);
            match failure.take().map_or_else(|| output.write(rows), Err) {
                Ok(()) if !is_last => ControlFlow::Continue(()),
                outcome => ControlFlow::Break(outcome),
            }
        });
        flow.break_value().transpose()?;
        output.finish()?;
        Ok(written)
    }

    fn table(&self, options: &WriteOptions) -> Result<Table, Error> {
        let is_parquet = options.format == Format::Parquet;
        // Text leaves columns for the id and the expected score.
        let widest = if is_parquet { WIDEST_PARQUET } else { MOST_COLUMNS - 2 };
        let mut table = Table { notes_row_ends: true, ..Table::default() };
        table.push("id", Content::Number);
        match self.shape.longest() {
            longest if is_parquet && !options.wide && longest > LONGEST_PARQUET => {
                return Err(Error::Usage(format!(
                    "--length is at most {} in Parquet: a longer set would pass the 64 MiB that `score` reads without --max-record-size",
                    grouped(LONGEST_PARQUET)
                )));
            }
            _ if !options.wide => table.push("tiles", Content::Tiles),
            _ if options.format == Format::Jsonl => {
                return Err(Error::Usage("--wide is for CSV, TSV and Parquet, not JSONL".into()));
            }
            longest if longest <= widest => {
                for position in 0..longest {
                    table.push(format!("t{position}"), Content::Tile(position));
                }
            }
            _ => {
                return Err(Error::Usage(format!(
                    "--wide allows a --length of at most {} in this format",
                    grouped(widest)
                )));
            }
        }
        if options.with_expected {
            table.push("expected", Content::Score);
        }
        Ok(table)
    }
}

struct WriteJob<'a> {
    workload: &'a Workload,
    options: &'a WriteOptions,
    /// About how many bytes a set takes.
    set_size: usize,
    encoder: Box<dyn Encoder>,
}

#[derive(Default)]
struct Scratch {
    solver: Solver,
    sets: Batch,
    /// The best plays, which are found only if the scores are wanted.
    plays: Vec<Play>,
}

#[derive(Default)]
struct EncodedSets {
    rows: Encoded,
    failure: Option<Error>,
}

impl Job for WriteJob<'_> {
    /// The sets still to make, as offsets from the first id.
    type Task = Range<u64>;
    type Scratch = Scratch;
    type Output = EncodedSets;
    type Total = ();

    fn work(
        &self,
        task: Range<u64>,
        scratch: &mut Scratch,
        batch: &mut EncodedSets,
        scheduler: &dyn Scheduler<Range<u64>>,
    ) -> Worked<()> {
        let has_many_columns = self.options.wide && self.options.format == Format::Parquet;
        let fewest = if has_many_columns { FEWEST_WIDE_SETS } else { 1 };
        let count = BATCH_SIZE.div_ceil(self.set_size).max(fewest);
        let end = task.end.min(task.start.saturating_add(count as u64));
        if end < task.end {
            scheduler.add(Follower::Rest(Start::Early), end..task.end);
        }
        scheduler.reserve(2 * count * self.set_size);
        let Scratch { solver, sets, plays } = scratch;
        sets.clear();
        plays.clear();
        for offset in task.start..end {
            self.workload.append(self.options.first + offset, &mut sets.tiles.items);
            sets.tiles.close();
            sets.row_lines.push(0);
        }
        if self.options.with_expected {
            solver.solve_batch(&sets.tiles.items, &sets.tiles.offsets, plays);
        }
        let before =
            Position { records: (self.options.first + task.start).wrapping_sub(1), lines: 0 };
        let encoded =
            self.encoder.encode(Rows { batch: sets, plays, file: "", before }, &mut batch.rows);
        batch.failure = encoded.err().map(|misfit| misfit.error("", None));
        batch.rows.text.seal(self.options.compression);
        Worked { share: (), needs_total: false }
    }

    fn follow_up(&self, batch: &mut EncodedSets) {
        batch.rows.do_deferred();
    }

    fn weight(batch: &EncodedSets) -> usize {
        batch.rows.weight()
    }
}
