//! What `score` tells the user: messages as it goes, and a summary at the end.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use ellys_bounce::support::{counted, excerpt, grouped, printable};
use ellys_bounce::{Event, Remark, Summary};

use crate::console::Console;
use crate::console::exit::shown;
use crate::console::units::{rate, size};

/// Bad records and layouts beyond this many are only counted.
pub(super) const MOST_SHOWN: u64 = 5;

pub(super) struct Report {
    pub console: Console,
    /// Bad records that were skipped.
    pub skipped: u64,
    mismatches: u64,
    files: usize,
    /// Whether warnings and notes wait for the end of the run, to be said once for all files.
    gathers: bool,
    layouts: Repeats,
    warnings: Repeats,
    notes: Repeats,
    /// The lines that have been shown, so that a second try does not repeat them.
    shown: HashSet<String>,
    is_second_try: bool,
}

/// The first remark of each kind, with the number of others.
#[derive(Default)]
struct Repeats {
    places: HashMap<String, usize>,
    kinds: Vec<(Remark, u64)>,
}

impl Repeats {
    fn add(&mut self, kind: &str, remark: &Remark) {
        let kind = if kind.is_empty() { &remark.message } else { kind };
        match self.places.get(kind) {
            Some(&place) => self.kinds[place].1 += 1,
            None => {
                self.places.insert(kind.to_owned(), self.kinds.len());
                self.kinds.push((remark.clone(), 0));
            }
        }
    }

    fn lines(&self) -> impl Iterator<Item = String> {
        self.kinds.iter().map(|(first, others)| match others {
            0 => first.to_string(),
            _ => format!("{first} (and the same in {})", counted(*others, "other file")),
        })
    }
}

impl Report {
    /// `are_stored` says that the inputs are all regular files, so that no message need come early.
    pub fn new(console: Console, files: usize, are_stored: bool) -> Self {
        Self {
            console,
            skipped: 0,
            mismatches: 0,
            files,
            gathers: files > 1 && are_stored,
            layouts: Repeats::default(),
            warnings: Repeats::default(),
            notes: Repeats::default(),
            shown: HashSet::new(),
            is_second_try: false,
        }
    }

    pub fn show_repeats(&self) {
        self.notes.lines().for_each(|line| self.console.note(line));
        self.warnings.lines().for_each(|line| self.console.warning(line));
    }

    /// Forgets what has been counted, because the same inputs are scored again.
    fn start_again(&mut self) {
        self.skipped = 0;
        self.mismatches = 0;
        self.layouts = Repeats::default();
        self.warnings = Repeats::default();
        self.notes = Repeats::default();
        self.is_second_try = true;
    }

    fn warn_once(&mut self, remark: &Remark) {
        if self.is_new(remark) {
            self.console.warning(remark);
        }
    }

    fn is_new(&mut self, remark: &Remark) -> bool {
        self.shown.insert(remark.to_string()) || !self.is_second_try
    }

    pub fn show(&mut self, event: Event) {
        match event {
            Event::Opened(remark) => self.layouts.add(&remark.message, remark),
            Event::Note(remark) if self.gathers => self.notes.add(remark.topic(), remark),
            Event::Warning(remark) if self.gathers => self.warnings.add(remark.topic(), remark),
            Event::Note(remark) if self.is_new(remark) => self.console.note(remark),
            Event::Warning(remark) => self.warn_once(remark),
            Event::Mismatch(remark) => {
                self.mismatches += 1;
                if self.mismatches <= MOST_SHOWN {
                    self.warn_once(remark);
                }
            }
            Event::Skipped(remark) => {
                self.skipped += 1;
                if self.skipped <= MOST_SHOWN {
                    self.warn_once(remark);
                }
            }
            Event::Planned { files, bytes } => {
                self.files = files as usize;
                self.gathers = true;
                self.console.aim_at(bytes);
            }
            Event::Restarted => self.start_again(),
            Event::Progress(summary) => {
                self.console.count_files(summary.files, self.files);
                self.console.advance(summary.bytes, summary.read());
            }
            _ => {}
        }
    }

    pub fn close(
        &self,
        summary: &Summary,
        seconds: f64,
        rejects: Option<&Path>,
        is_complete: bool,
    ) {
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
        for (Remark { file, message: layout, .. }, others) in
            self.layouts.kinds.iter().take(MOST_SHOWN as usize)
        {
            let others = if *others > 0 {
                format!(" and {}", counted(*others, "other file"))
            } else {
                String::new()
            };
            console.note(format_args!("read {}{others} as {layout}", printable(file)));
        }
        if let Some(more @ 1..) = (self.layouts.kinds.len() as u64).checked_sub(MOST_SHOWN) {
            console.note(format_args!("and other files in {}", counted(more, "more layout")));
        }
        if !self.layouts.kinds.is_empty() || is_complete {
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
        let min = summary.min_score?;
        let max = summary.max_score?;
        let mean = summary.mean_score()?;
        let mean = format!("{mean:.1}");
        let (whole, tenths) = mean.split_once('.')?;
        Some(format!(
            "scores from {} to {} (id {}), mean {}.{tenths}",
            grouped(min),
            grouped(max),
            excerpt(summary.max_id()?),
            grouped(whole)
        ))
    };
    let speed = format!(
        "{} and {} in {seconds:.2} s: {} sets/s, {}/s",
        counted(summary.tiles, "tile"),
        size(summary.bytes as f64),
        rate(summary.scored as f64 / seconds),
        size(summary.bytes as f64 / seconds)
    );
    // The time of one board is only that of starting.
    [Some(counts), scores(), (summary.read() > 1).then_some(speed)].into_iter().flatten().collect()
}
