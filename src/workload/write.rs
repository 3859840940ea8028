//! Streams a workload's sets through the ordered map.

use std::io::Write;
use std::num::NonZeroUsize;
use std::ops::Range;

use super::Workload;
use crate::output::{Packet, PacketWriter, RowWriter, push_list};
use crate::pipeline::{Ledger, Threads, Ticket};
use crate::{Compression, Error, Format, Solver};

/// About how many bytes of sets one task makes.
const TASK_SIZE: usize = 256 << 10;

#[derive(Clone, Copy)]
pub(crate) enum Amount {
    Sets(u64),
    /// Ends with the set that reaches this size, before compression.
    Bytes(u64),
}

/// Which sets to write, and how.
pub(crate) struct Order {
    pub workload: Workload,
    pub amount: Amount,
    pub first: u64,
    pub with_expected: bool,
    pub format: Format,
    pub compression: Compression,
    pub threads: Option<NonZeroUsize>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Written {
    pub sets: u64,
    /// Before compression.
    pub bytes: u64,
}

struct Maker {
    rows: RowWriter,
    solver: Solver,
    tiles: Vec<u32>,
    /// Where each set of the task starts in its output.
    starts: Vec<usize>,
}

impl Order {
    pub fn write(
        &self,
        output: impl Write + Send,
        mut on_progress: impl FnMut(Written) + Send,
    ) -> Result<Written, Error> {
        let (Amount::Sets(most_sets) | Amount::Bytes(most_sets)) = self.amount;
        if self.first.checked_add(most_sets.saturating_sub(1)).is_none() {
            return Err(Error::Usage(format!("ids from --first could pass {}", u64::MAX)));
        }
        let mut header = Vec::new();
        let columns = &["id", "tiles", "expected"][..2 + usize::from(self.with_expected)];
        let rows = RowWriter::new(self.format, columns, false, &mut header);
        let mut written = Written { sets: 0, bytes: header.len() as u64 };
        let mut output = PacketWriter::new(output, self.compression, header);

        // Counting the header as no more than the size less one leaves room for a first set.
        let sizes = Ledger::new(written.bytes.min(most_sets.saturating_sub(1)));
        let is_reached = || matches!(self.amount, Amount::Bytes(size) if sizes.total() >= size);
        let per_task = self.sets_per_task();
        let mut tasks = (0..most_sets)
            .step_by(per_task)
            .map(|start| start..most_sets.min(start.saturating_add(per_task as u64)));
        Threads::new(self.threads)?.map_in_order(
            || Maker {
                rows: rows.clone(),
                solver: Solver::new(),
                tiles: Vec::new(),
                starts: Vec::new(),
            },
            |_| Some((tasks.next().filter(|_| !is_reached())?, sizes.ticket())),
            |maker, (sets, ticket), (packet, count)| {
                *count = self.make(maker, sets, ticket, packet)
            },
            |(packet, count): &mut (Packet, u64)| {
                written.sets += *count;
                written.bytes += packet.bytes.len() as u64;
                on_progress(written);
                output.write(packet).map_err(Error::Write)
            },
        )?;
        output.finish().map_err(Error::Write)?;
        Ok(written)
    }

    fn sets_per_task(&self) -> usize {
        let length = &self.workload.shape.length;
        let mean_length = length.start().midpoint(*length.end()) as usize;
        TASK_SIZE.div_ceil(mean_length * self.workload.tile_size() + 24)
    }

    /// Fills `packet` with the sets at these offsets from the first id, and returns how many it kept.
    fn make(
        &self,
        maker: &mut Maker,
        sets: Range<u64>,
        ticket: Ticket<u64>,
        packet: &mut Packet,
    ) -> u64 {
        let (Maker { rows, solver, tiles, starts }, out) = (maker, &mut packet.bytes);
        starts.clear();
        for id in sets.map(|offset| self.first + offset) {
            starts.push(out.len());
            self.workload.fill(id, tiles);
            rows.number(id.into(), out);
            rows.list(out, |out| push_list(tiles, out));
            if self.with_expected {
                rows.number(solver.solve_valid(tiles).score, out);
            }
            rows.end_row(out);
        }
        let mut kept = starts.len();
        if let Amount::Bytes(size) = self.amount {
            let before = ticket.post_and_wait(out.len() as u64);
            kept = starts.partition_point(|&start| before + (start as u64) < size);
            out.truncate(starts.get(kept).copied().unwrap_or(out.len()));
        }
        packet.seal(self.compression);
        kept as u64
    }
}
