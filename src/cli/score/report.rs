//! What `score` tells the user: messages as it goes, and a summary at the end.

use std::path::Path;

use crate::cli::console::Console;
use crate::cli::failure::shown;
use crate::cli::units::{rate, size};
use crate::output::{PacketWriter, RowWriter};
use crate::text::{counted, excerpt, grouped, printable};
use crate::value::Value;
use crate::{Compression, Error, Event, Format, Summary};

/// Bad records and layouts beyond this many are only counted.
const MOST_SHOWN: u64 = 5;

pub(super) struct Report {
    console: Console,
    skipped: u64,
    /// Each way in which inputs were read, with the first such input and the number of others.
    layouts: Vec<(String, String, u64)>,
}

impl Report {
    pub fn new(console: Console) -> Self {
        Self { console, skipped: 0, layouts: Vec::new() }
    }

    pub fn show(&mut self, event: Event) {
        match event {
            Event::Opened(remark) => {
                match self.layouts.iter_mut().find(|(layout, ..)| *layout == remark.message) {
                    Some((.., others)) => *others += 1,
                    None => self.layouts.push((remark.message.clone(), printable(&remark.file), 0)),
                }
            }
            Event::Note(remark) => self.console.note(remark),
            Event::Warning(remark) => self.console.warning(remark),
            Event::Skipped(remark) => {
                self.skipped += 1;
                if self.skipped <= MOST_SHOWN {
                    self.console.warning(remark);
                }
            }
            Event::Progress(summary) => self.console.advance(summary.bytes, summary.read()),
        }
    }

    pub fn close(self, summary: &Summary, seconds: f64, rejects: Option<&Path>) {
        let console = &self.console;
        console.clear_bar();
        if self.skipped > 0 {
            let more = self.skipped.saturating_sub(MOST_SHOWN);
            let unseen = if more > 0 {
                format!(", {} of them not shown", grouped(more))
            } else {
                String::new()
            };
            let place = rejects
                .map_or("--rejects FILE saves them".into(), |path| format!("see {}", shown(path)));
            console.warning(format_args!(
                "skipped {}{unseen}; {place}",
                counted(self.skipped, "bad record")
            ));
        }
        if summary.guarded > 0 {
            console.warning(format_args!(
                "put a ' before {} that a spreadsheet would run as a formula; --verbatim turns this off",
                counted(summary.guarded, "text field")
            ));
        }
        for (layout, file, others) in self.layouts.iter().take(MOST_SHOWN as usize) {
            let others = if *others > 0 {
                format!(" and {}", counted(*others, "other file"))
            } else {
                String::new()
            };
            console.note(format_args!("read {file}{others} as {layout}"));
        }
        if let Some(more @ 1..) = (self.layouts.len() as u64).checked_sub(MOST_SHOWN) {
            console.note(format_args!("and other files in {}", counted(more, "more layout")));
        }
        if !self.layouts.is_empty() {
            as_text(summary, seconds).iter().for_each(|line| console.note(line));
        }
    }
}

fn as_text(summary: &Summary, seconds: f64) -> Vec<String> {
    let mut counts = format!(
        "{} read: {} scored, {} rejected",
        counted(summary.read(), "record"),
        grouped(summary.scored),
        grouped(summary.rejected)
    );
    if summary.checked > 0 {
        counts += &format!(
            "; {} checked, {} mismatched",
            grouped(summary.checked),
            grouped(summary.mismatched)
        );
    }
    if summary.empty_rows > 0 {
        counts += &format!("; {} skipped", counted(summary.empty_rows, "empty row"));
    }
    let scores = || {
        let (min, max, mean) = (summary.min_score?, summary.max_score?, summary.mean_score()?);
        Some(format!(
            "scores from {min} to {max} (id {}), mean {mean:.1}",
            excerpt(summary.max_id()?)
        ))
    };
    let speed = format!(
        "{} and {} in {seconds:.2} s: {} sets/s, {}/s",
        counted(summary.tiles, "tile"),
        size(summary.bytes as f64),
        rate(summary.scored as f64 / seconds),
        size(summary.bytes as f64 / seconds)
    );
    [Some(counts), scores(), Some(speed)].into_iter().flatten().collect()
}

/// The contents of a `--summary` file. Scores are written in full, however large.
pub(super) fn as_json(
    summary: &Summary,
    seconds: f64,
    compression: Compression,
) -> Result<Vec<u8>, Error> {
    let count = |count: u64| Some(count.to_string());
    let fields = [
        ("read", count(summary.read())),
        ("scored", count(summary.scored)),
        ("rejected", count(summary.rejected)),
        ("mismatched", count(summary.mismatched)),
        ("tiles", count(summary.tiles)),
        ("bytes", count(summary.bytes)),
        ("seconds", Some(format!("{seconds:.6}"))),
        ("min_score", summary.min_score.map(|score| score.to_string())),
        ("mean_score", summary.mean_score().map(|mean| format!("{mean:?}"))),
        ("max_score", summary.max_score.map(|score| score.to_string())),
        ("max_id", summary.max_score.and(Value::Text(&summary.max_id_json).to_text())),
    ];
    let (mut json, mut file) = (Vec::new(), Vec::new());
    let mut row =
        RowWriter::new(Format::Jsonl, &fields.each_ref().map(|(name, _)| *name), false, &mut json);
    for (_, value) in &fields {
        row.value(
            value.as_ref().map_or(Value::Missing, |value| Value::Json(value.as_bytes())),
            &mut json,
        );
    }
    row.end_row(&mut json);
    PacketWriter::new(&mut file, compression, json).finish().map_err(Error::Write)?;
    Ok(file)
}
