//! Standard error: the progress bar, and messages that must not collide with it.

use std::fmt::Display;
use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use clap::builder::styling::AnsiColor;
use ellys_bounce::Event;
use ellys_bounce::support::grouped;
use indicatif::{ProgressBar, ProgressFinish, ProgressState, ProgressStyle};

use crate::console::units::rate;

/// Writes a line to standard error. If that is closed there is no one left to tell.
fn say(line: impl Display) {
    // anstream drops the colours off a terminal, and under `NO_COLOR`.
    _ = anstream::stderr().write_all(format!("{line}\n").as_bytes());
}

fn say_in(colour: AnsiColor, label: &str, message: impl Display) {
    let style = colour.on_default().bold();
    say(format_args!("{style}{label}:{style:#} {message}"));
}

pub(crate) fn error(message: impl Display) {
    say_in(AnsiColor::Red, "error", message);
}

pub(crate) fn warn(message: impl Display) {
    say_in(AnsiColor::Yellow, "warning", message);
}

fn note(message: impl Display) {
    say(format_args!("note: {message}"));
}

/// Says a note or a warning that comes before there is a bar.
pub(crate) fn say_remark(event: Event, quiet: bool) {
    match event {
        Event::Note(remark) if !quiet => note(remark),
        Event::Warning(remark) => warn(remark),
        _ => {}
    }
}

/// The steps of the bar for each of [`Goal::Parts`].
const STEPS: u64 = 1000;

/// How a run's progress is measured.
pub(crate) enum Goal {
    Bytes(u64),
    Sets(u64),
    /// Parts of a job that take about equally long.
    Parts(usize),
    Unknown,
}

/// The bar is cleared when this is dropped.
pub(crate) struct Console {
    bar: ProgressBar,
    goal: Goal,
    quiet: bool,
    sets: Arc<AtomicU64>,
}

impl Console {
    /// indicatif also hides the bar where standard error is not a terminal.
    pub fn new(goal: Goal, quiet: bool, hides_bar: bool) -> Self {
        let (length, template) = match goal {
            Goal::Bytes(bytes) => (
                bytes,
                "{wide_bar} {decimal_bytes}/{decimal_total_bytes}, {msg}{sets_per_second}, {eta} left",
            ),
            Goal::Sets(sets) => {
                (sets, "{wide_bar} {human_pos}/{human_len}, {sets_per_second}, {eta} left")
            }
            Goal::Parts(parts) => (parts as u64 * STEPS, "{wide_bar} {msg}, {elapsed}"),
            Goal::Unknown => (0, "{spinner} {decimal_bytes}, {msg}{sets_per_second}, {elapsed}"),
        };
        let sets = Arc::<AtomicU64>::default();
        let counted = sets.clone();
        let sets_per_second = move |state: &ProgressState, out: &mut dyn std::fmt::Write| {
            let speed = counted.load(Relaxed) as f64 / state.elapsed().as_secs_f64();
            _ = write!(out, "{} sets/s", rate(speed));
        };
        let style = ProgressStyle::with_template(template).expect("the templates are valid");
        let bar = if quiet || hides_bar { ProgressBar::hidden() } else { ProgressBar::new(length) };
        let bar = (bar.with_style(style.with_key("sets_per_second", sets_per_second)))
            .with_finish(ProgressFinish::AndClear);
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(100));
        }
        Self { bar, goal, quiet, sets }
    }

    pub fn advance(&self, bytes: u64, sets: u64) {
        self.sets.store(sets, Relaxed);
        self.bar.set_position(if let Goal::Sets(_) = self.goal { sets } else { bytes });
    }

    /// Starts again, towards this many bytes.
    pub fn aim_at(&self, bytes: u64) {
        self.bar.reset();
        self.bar.set_length(bytes);
    }

    pub fn start_part(&self, index: usize, name: String) {
        self.bar.set_position(index as u64 * STEPS);
        self.bar.set_message(name);
    }

    /// Shows what `share` of the current part is done.
    pub fn advance_part(&self, share: f64) {
        let step = ((share * STEPS as f64) as u64).min(STEPS - 1);
        self.bar.set_position(self.bar.position() / STEPS * STEPS + step);
    }

    /// Hides the bar while `write` may write to the terminal.
    pub fn suspend<T>(&self, write: impl FnOnce() -> T) -> T {
        self.bar.suspend(write)
    }

    pub fn count_files(&self, started: u64, all: usize) {
        if all > 1 && !self.bar.is_hidden() {
            self.bar.set_message(format!("file {} of {}, ", grouped(started), grouped(all)));
        }
    }

    pub fn warning(&self, message: impl Display) {
        self.bar.suspend(|| warn(message));
    }

    pub fn error(&self, message: impl Display) {
        self.bar.suspend(|| error(message));
    }

    pub fn note(&self, message: impl Display) {
        if !self.quiet {
            self.bar.suspend(|| note(message));
        }
    }

    pub fn clear_bar(&self) {
        self.bar.finish_and_clear();
    }
}
