//! What `score` tells the user: messages as it goes, and a summary at the end.

use std::path::Path;

use crate::console::Console;
use crate::exit::{Exit, shown};
use crate::units::{rate, size};
use ellys_bounce::text::{counted, excerpt, grouped, printable};
use ellys_bounce::{Compression, Error, Event, Summary};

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
            _ => {}
        }
    }

    pub fn close(
        self,
        summary: &Summary,
        seconds: f64,
        rejects: Option<&Path>,
        outcome: &Result<(), Exit>,
    ) {
        let is_complete = outcome.is_ok();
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
        if !self.layouts.is_empty() || is_complete {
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
    #[derive(serde::Serialize)]
    struct Timed<'a> {
        #[serde(flatten)]
        summary: &'a Summary,
        seconds: f64,
    }
    let timed = Timed { summary, seconds: (seconds * 1e6).round() / 1e6 };
    let json = serde_json::to_string(&timed).map_err(|cause| Error::Write(cause.into()))? + "\n";
    compression.compress(json.as_bytes()).map_err(Error::Write)
}
