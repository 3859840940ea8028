//! What `score` tells the user: messages as it goes, and a summary at the end.

use std::collections::HashSet;
use std::path::Path;

use ellys_bounce::support::{counted, excerpt, grouped, printable};
use ellys_bounce::{Event, Remark, Summary};
use indexmap::IndexMap;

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
struct Repeats(IndexMap<String, (Remark, u64)>);

impl Repeats {
    fn add(&mut self, kind: &str, remark: &Remark) {
        let kind = if kind.is_empty() { &remark.message } else { kind };
        let known = self.0.entry(kind.to_owned()).and_modify(|(_, others)| *others += 1);
        known.or_insert_with(|| (remark.clone(), 0));
    }

    fn lines(&self) -> impl Iterator<Item = String> {
        self.0.values().map(|(first, others)| match others {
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
            Event::Mismatch(remark) | Event::Skipped(remark) => {
                let is_bad = matches!(event, Event::Skipped(_));
                let count = if is_bad { &mut self.skipped } else { &mut self.mismatches };
                *count += 1;
                if *count <= MOST_SHOWN {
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
            let unseen = match self.skipped.saturating_sub(MOST_SHOWN) {
                0 => String::new(),
                more => format!(", {} of them not shown", grouped(more)),
            };
            let place = rejects.map(|path| format!("see {}", shown(path)));
            let place = place.unwrap_or("--rejects FILE saves them".into());
            let records = counted(self.skipped, "bad record");
            console.warning(format_args!("skipped {records}{unseen}; {place}"));
        }
        if summary.guarded > 0 {
            console.warning(format_args!(
                "put a ' before {} that a spreadsheet would run as a formula; --verbatim turns this off",
                counted(summary.guarded, "text field")
            ));
        }
        let Repeats(layouts) = &self.layouts;
        for (Remark { file, message: layout, .. }, others) in
            layouts.values().take(MOST_SHOWN as usize)
        {
            let others = match *others {
                0 => String::new(),
                others => format!(" and {}", counted(others, "other file")),
            };
            console.note(format_args!("read {}{others} as {layout}", printable(file)));
        }
        if let Some(more @ 1..) = (layouts.len() as u64).checked_sub(MOST_SHOWN) {
            console.note(format_args!("and other files in {}", counted(more, "more layout")));
        }
        if !layouts.is_empty() || is_complete {
            as_text(summary, seconds).iter().for_each(|line| console.note(line));
        }
    }
}

fn as_text(summary: &Summary, seconds: f64) -> Vec<String> {
    let Summary { scored, rejected, checked, mismatched, .. } = summary;
    let [scored, rejected, checked, mismatched] =
        [scored, rejected, checked, mismatched].map(grouped);
    let records = counted(summary.read(), "record");
    let mut counts = format!("{records} read: {scored} scored, {rejected} rejected");
    if summary.checked > 0 {
        counts += &format!("; {checked} checked, {mismatched} mismatched");
    }
    if summary.empty_rows > 0 {
        counts += &format!("; {} skipped", counted(summary.empty_rows, "empty row"));
    }
    let scores = || {
        let [min, max] = [summary.min_score?, summary.max_score?].map(grouped);
        let id = excerpt(summary.max_id()?);
        let mean = format!("{:.1}", summary.mean_score()?);
        let (whole, tenths) = mean.split_once('.')?;
        Some(format!("scores from {min} to {max} (id {id}), mean {}.{tenths}", grouped(whole)))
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
