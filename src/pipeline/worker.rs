//! What one thread does with one block: parse it, solve it, and format the results.

use std::ops::AddAssign;

use super::{ScoreOptions, Summary, Ticket};
use crate::game::{Play, Solver};
use crate::input::{Batch, Block, Doubt, Parser, Record};
use crate::output::{Packet, Reject, RowWriter, push_number};
use crate::value::Value;
use crate::{Compression, Remark};

/// How far a pass takes each block. Benchmarks stop early to see where the time goes.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) enum Stage {
    Read,
    Parse,
    Solve,
    Write,
}

/// Records across all inputs, and lines within the current one.
#[derive(Clone, Copy, Default)]
pub(super) struct Position {
    pub records: u64,
    pub lines: u64,
}

impl AddAssign for Position {
    fn add_assign(&mut self, more: Self) {
        self.records += more.records;
        self.lines += more.lines;
    }
}

/// What is the same for every block of an input.
#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    pub file: &'a str,
    pub options: &'a ScoreOptions,
    pub rejects: Option<Compression>,
    pub last_stage: Stage,
}

/// All that the ordered stage needs from one block.
#[derive(Default)]
pub(super) struct Outcome {
    pub results: Packet,
    pub rejects: Packet,
    pub summary: Summary,
    pub raw_bytes: u64,
    /// Doubtful tiles, each with its line.
    pub doubts: Vec<(u64, Doubt)>,
    pub skipped: Vec<Remark>,
    /// The bad record that ends the run.
    pub fatal: Option<Remark>,
}

pub(super) struct Worker<'a> {
    pub block: Block,
    job: Job<'a>,
    parser: Parser<'a>,
    batch: Batch,
    solver: Solver,
    plays: Vec<Play>,
    rows: RowWriter,
}

impl<'a> Worker<'a> {
    pub fn new(job: Job<'a>, parser: Parser<'a>, rows: RowWriter) -> Self {
        let (block, batch, solver, plays) = Default::default();
        Self { block, job, parser, batch, solver, plays, rows }
    }

    pub fn work(&mut self, ticket: Ticket<Position>, outcome: &mut Outcome) {
        outcome.raw_bytes = self.block.raw_bytes;
        if self.job.last_stage == Stage::Read {
            return;
        }
        self.parser.parse(&self.block, &mut self.batch);
        if self.job.last_stage == Stage::Parse {
            return;
        }
        let before = self.position(ticket);
        let (batch, solver) = (&self.batch, &mut self.solver);
        self.plays.clear();
        self.plays
            .extend(batch.records().iter().map(|record| solver.solve_valid(batch.tiles(record))));
        if self.job.last_stage == Stage::Solve {
            std::hint::black_box(&self.plays);
            return;
        }
        outcome.summary = self.summarise(before);
        self.write_results(before, outcome);
        self.report_faults(before, outcome);
    }

    /// What came before this block. It waits to learn that only if a number will be shown.
    fn position(&self, ticket: Ticket<Position>) -> Position {
        let batch = &self.batch;
        let counts = Position { records: batch.count(), lines: batch.lines };
        let shows_numbers = self.job.options.source
            || !(batch.bad.is_empty() && batch.doubts.is_empty())
            || batch.records().iter().any(|record| matches!(batch.id(record), Value::Missing));
        if shows_numbers {
            ticket.post_and_wait(counts)
        } else {
            ticket.post(counts);
            Position::default()
        }
    }

    fn summarise(&self, before: Position) -> Summary {
        let batch = &self.batch;
        let mut summary = Summary {
            scored: batch.records().len() as u64,
            rejected: batch.bad.len() as u64,
            tiles: batch.records().iter().map(|record| batch.tiles(record).len() as u64).sum(),
            empty_rows: batch.empty_rows,
            min_score: self.plays.iter().map(|play| play.score).min(),
            total_score: self.plays.iter().map(|play| play.score).sum(),
            ..Summary::default()
        };
        let scored = self.plays.iter().zip(batch.records());
        if let Some((play, record)) = scored.rev().max_by_key(|(play, _)| play.score) {
            summary.max_score = Some(play.score);
            match batch.id(record) {
                Value::Missing => push_number(number(before, record), &mut summary.max_id_json),
                id => id.write_json(&mut summary.max_id_json),
            }
        }
        summary
    }

    fn write_results(&mut self, before: Position, outcome: &mut Outcome) {
        let (batch, rows, options) = (&self.batch, &mut self.rows, self.job.options);
        let (out, summary) = (&mut outcome.results.bytes, &mut outcome.summary);
        rows.guarded = 0;
        for (record, play) in batch.records().iter().zip(&self.plays) {
            match batch.id(record) {
                Value::Missing => rows.number(number(before, record), out),
                id => rows.value(id, out),
            }
            rows.number(play.score, out);
            rows.number(play.start as u128, out);
            rows.word(play.direction.as_str(), out);
            if options.check {
                write_check(batch.expected(record), play.score, rows, out, summary);
            }
            if options.source {
                rows.value(Value::Text(self.job.file.as_bytes()), out);
                rows.number((before.lines + record.line + 1).into(), out);
            }
            batch.kept(record).for_each(|value| rows.value(value, out));
            rows.end_row(out);
        }
        summary.guarded = rows.guarded;
        outcome.results.seal(options.compression);
    }

    fn report_faults(&self, before: Position, outcome: &mut Outcome) {
        let (batch, file) = (&self.batch, self.job.file);
        let doubts =
            batch.doubts.iter().map(|(line, doubt)| (before.lines + line + 1, doubt.clone()));
        outcome.doubts.extend(doubts);
        let mut rejects = None;
        for bad in &batch.bad {
            let remark = batch.remark(bad, file, before.lines);
            if self.job.rejects.is_some() {
                let (id, line) = (batch.bad_id(bad), before.lines + bad.line + 1);
                let (record, text) = (before.records + bad.ordinal + 1, bad.text(&self.block));
                Reject { file, line, record, id, reason: &remark.message, text }.write(
                    rejects.get_or_insert_with(Reject::row_writer),
                    &mut outcome.rejects.bytes,
                );
            }
            if bad.ends_run {
                outcome.fatal = Some(remark);
            } else {
                outcome.skipped.push(remark);
            }
        }
        outcome.rejects.seal(self.job.rejects.unwrap_or_default());
    }
}

/// What stands in for a missing id.
fn number(before: Position, record: &Record) -> u128 {
    (before.records + record.ordinal + 1).into()
}

fn write_check(
    expected: Option<&[u8]>,
    score: u128,
    rows: &mut RowWriter,
    out: &mut Vec<u8>,
    summary: &mut Summary,
) {
    let matches = expected.map(|digits| digits == itoa::Buffer::new().format(score).as_bytes());
    summary.checked += u64::from(matches.is_some());
    summary.mismatched += u64::from(matches == Some(false));
    let verdict = matches.map(|matches| if matches { &b"true"[..] } else { b"false" });
    for field in [expected, verdict] {
        rows.value(field.map_or(Value::Missing, Value::Json), out);
    }
}
