//! Streams a workload's sets through the ordered map.

use std::io::Write;
use std::num::NonZeroUsize;
use std::ops::{ControlFlow, Range};

use super::sets::Workload;
use crate::batch::Value;
use crate::error::Error;
use crate::format::{Compression, Format};
use crate::game::Solver;
use crate::ordered::{Job, Scheduler, Start, Threads, Worked};
use crate::output::{
    Cell, Columns, EncodeError, Encoded, Encoder, FileOptions, InputTypes, Kind, Table,
};
use crate::text::layout::MOST_COLUMNS;
use crate::wording::grouped;

/// About how many bytes of sets one batch holds.
const BATCH_SIZE: usize = 256 << 10;

/// How much of a workload to write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Amount {
    /// This many sets.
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
    /// Its compression.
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
        let columns =
            SetColumns { wide: self.wide_names(options)?, with_expected: options.with_expected };
        let WriteOptions { format, compression, decimal_scores: has_decimal_scores, .. } = *options;
        let file =
            FileOptions { format, compression, has_decimal_scores, ..FileOptions::default() };
        let set_size = self.mean_set_size() + columns.wide.len();
        let encoder = file.encoder(columns, &InputTypes::default())?;
        let mut output = encoder.writer(Box::new(output), compression);
        let mut written = Written { sets: 0, bytes: encoder.header().bytes.len() as u64 };
        // There is always room for a first set, however long the header is.
        let before_first = written.bytes.min(most_sets.saturating_sub(1));

        let job = WriteJob { workload: self, options, set_size, encoder };
        let tasks = [(0..most_sets, Start::Early)].into_iter();
        let flow =
            Threads::new(options.threads)?.map_in_order(&job, tasks, before_first, |batch| {
                written.sets += batch.rows.row_ends.len() as u64;
                written.bytes += batch.size();
                on_progress(written);
                match (
                    batch.failure.take().map_or_else(|| output.write(&mut batch.rows), Err),
                    options.amount,
                ) {
                    (Err(error), _) => ControlFlow::Break(Err(error)),
                    (Ok(()), Amount::Bytes(size)) if written.bytes >= size => {
                        ControlFlow::Break(Ok(()))
                    }
                    _ => ControlFlow::Continue(()),
                }
            });
        flow.break_value().transpose()?;
        output.finish()?;
        Ok(written)
    }

    fn wide_names(&self, options: &WriteOptions) -> Result<Vec<String>, Error> {
        /// Leaves columns for the id and the expected score.
        const WIDEST: usize = MOST_COLUMNS - 2;
        match self.longest() {
            _ if !options.wide => Ok(Vec::new()),
            _ if options.format == Format::Jsonl => {
                Err(Error::Usage("--wide is for CSV, TSV and Parquet, not JSONL".into()))
            }
            longest @ ..=WIDEST => {
                Ok((0..longest).map(|position| format!("t{position}")).collect())
            }
            _ => Err(Error::Usage(format!(
                "--wide allows a --length of at most {}",
                grouped(WIDEST)
            ))),
        }
    }
}

struct WriteJob<'a> {
    workload: &'a Workload,
    options: &'a WriteOptions,
    /// About how many bytes a set takes.
    set_size: usize,
    encoder: Box<dyn Encoder<SetColumns>>,
}

#[derive(Default)]
struct Scratch {
    solver: Solver,
    tiles: Vec<u32>,
    /// Each set's id, its place in `tiles`, and its score if that is wanted.
    sets: Vec<(u64, Range<usize>, u128)>,
}

#[derive(Default)]
struct EncodedSets {
    rows: Encoded,
    failure: Option<Error>,
}

impl EncodedSets {
    fn size(&self) -> u64 {
        self.rows.row_ends.last().map_or(0, |&end| end as u64)
    }
}

impl Job for WriteJob<'_> {
    /// The sets still to make, as offsets from the first id.
    type Task = Range<u64>;
    type Scratch = Scratch;
    type Output = EncodedSets;
    /// Bytes.
    type Total = u64;

    fn work(
        &self,
        task: Range<u64>,
        scratch: &mut Scratch,
        batch: &mut EncodedSets,
        scheduler: &dyn Scheduler<Range<u64>>,
    ) -> Worked<u64> {
        let size = self.set_size;
        let end = task.end.min(task.start.saturating_add(BATCH_SIZE.div_ceil(size) as u64));
        if end < task.end {
            scheduler.pass_on(end..task.end, Start::Early);
        }
        scheduler.reserve(2 * size.max(BATCH_SIZE));
        let Scratch { solver, tiles, sets } = scratch;
        tiles.clear();
        sets.clear();
        for id in (task.start..end).map(|offset| self.options.first + offset) {
            let start = tiles.len();
            self.workload.append(id, tiles);
            let score = if self.options.with_expected {
                solver.solve_valid(&tiles[start..]).score
            } else {
                0
            };
            sets.push((id, start..tiles.len(), score));
        }
        if let Err(EncodeError::Failed(error)) = self.encoder.encode(scratch, &mut batch.rows) {
            batch.failure = Some(error);
        }
        let needs_total = matches!(self.options.amount, Amount::Bytes(_));
        if !needs_total {
            batch.rows.text.seal(self.options.compression);
        }
        Worked { share: batch.size(), needs_total }
    }

    fn add(total: &mut u64, share: u64) {
        *total += share;
    }

    fn finish(&self, batch: &mut EncodedSets, before: u64) {
        if let Amount::Bytes(size) = self.options.amount {
            let short_of_size =
                batch.rows.row_ends.partition_point(|&end| before + (end as u64) < size);
            batch.rows.truncate(short_of_size + 1);
        }
        batch.rows.text.seal(self.options.compression);
    }

    fn weight(batch: &EncodedSets) -> usize {
        batch.rows.weight()
    }
}

struct MadeSet<'a> {
    id: u64,
    tiles: &'a [u32],
    score: u128,
}

struct SetColumns {
    /// The name of each tile's column, or none if the tiles are one list.
    wide: Vec<String>,
    with_expected: bool,
}

impl Table for SetColumns {
    type Rows<'a> = &'a Scratch;
    type Row<'a> = MadeSet<'a>;

    const NOTES_ROW_ENDS: bool = true;

    fn rows<'a>(
        Scratch { tiles, sets, .. }: Self::Rows<'a>,
    ) -> impl Iterator<Item = Self::Row<'a>> {
        sets.iter().map(|(id, place, score)| MadeSet {
            id: *id,
            tiles: &tiles[place.clone()],
            score: *score,
        })
    }

    fn describe<'a>(&self, columns: &mut impl Columns<MadeSet<'a>>) {
        columns.add("id", Kind::Integer, |set| Cell::Number(set.id.into()));
        if self.wide.is_empty() {
            columns.add("tiles", Kind::Tiles, |set| Cell::Tiles(set.tiles));
        }
        for (position, name) in self.wide.iter().enumerate() {
            columns.add(name, Kind::Tile, |set| {
                set.tiles
                    .get(position)
                    .map_or(Cell::Value(Value::Missing), |&tile| Cell::Number(tile.into()))
            });
        }
        if self.with_expected {
            columns.add("expected", Kind::Score, |set| Cell::Number(set.score));
        }
    }
}
