//! A benchmark's figures as text, in 80 columns.

use std::num::NonZeroUsize;

use ellys_bounce::support::{counted, excerpt};

use super::saved::{Measurement, RunProfile};
use super::view::{View, holds_text};
use crate::console::units::size;

/// The share of the estimated gain from more threads that must have been measured.
const BORNE_OUT: f64 = 0.8;

pub(super) fn heading(view: View) -> String {
    view.settings().fold(format!("{}\n", view.now.machine), |text, line| text + &line + "\n")
}

/// The table of one workload. Lengths get none, because they share the one in the [`footing`].
pub(super) fn workload(view: View, workload: usize) -> String {
    if !view.now.lengths.is_empty() {
        return String::new();
    }
    let now = &view.now.workloads[workload];
    let rows = now.timings.iter().map(|timing| view.row((workload, timing)));
    let mut lines = view.about(workload);
    lines.extend(aligned(view, rows, |name| name != "workload"));

    let stages = now.stages();
    let total: f64 = stages.iter().map(|(_, times)| times.median()).sum();
    let shares =
        stages.map(|(name, times)| format!("{name} {:.0}%", 100.0 * times.median() / total));
    let threads = counted(now.timings[0].threads.get() as u64, "thread");
    lines.push(format!("time on {threads}: {}", shares.join(", ")));
    lines.extend(now.work.iter().flat_map(|work| work_lines(work, now)));
    format!("\n{}\n", lines.join("\n  "))
}

pub(super) fn footing(view: View) -> String {
    let mut text = String::new();
    if !view.now.lengths.is_empty() {
        // A ratio takes the room of two columns.
        let has_ratio = view.reference().is_some();
        let is_shown = |name: &str| !has_ratio || name != "spread" && name != "speed-up";
        let rows = view.timings().into_iter().map(|timing| view.row(timing));
        text = format!("\n{}\n", aligned(view, rows, is_shown).join("\n"));
    }
    text.extend(view.now.peak_memory.map(|peak| format!("\npeak memory: {}\n", size(peak as f64))));
    text
}

/// The header and the `rows`, in the columns whose names are shown. Figures align right.
fn aligned(
    view: View,
    rows: impl Iterator<Item = Vec<String>>,
    is_shown: impl Fn(&str) -> bool,
) -> Vec<String> {
    let header = view.header();
    let rows: Vec<_> = [header.clone()].into_iter().chain(rows).collect();
    let mut lines = vec![String::new(); rows.len()];
    for (column, _) in header.iter().enumerate().filter(|(_, name)| is_shown(name)) {
        let width = rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        let is_text = holds_text(column);
        for (line, row) in lines.iter_mut().zip(&rows) {
            let cell = &row[column];
            *line += &if is_text { format!("{cell:<width$} ") } else { format!("{cell:>width$} ") };
        }
    }
    lines.iter().map(|line| line.trim_end().to_owned()).collect()
}

fn work_lines(work: &RunProfile, now: &Measurement) -> impl Iterator<Item = String> {
    let slow = work.first_slow.as_ref().map(|(file, line)| {
        let share = 100.0 * work.slow_sets as f64 / now.contents.sets as f64;
        format!("general path: {share:.1}% of the sets, first at {}:{line}", excerpt(file))
    });
    // Amdahl's law.
    let on = |cores: f64| 1.0 / (work.serial_share + (1.0 - work.serial_share) / cores);
    let mut serial = format!("serial: {:.1}% of the time", 100.0 * work.serial_share);
    let most = &now.timings[now.timings.len() - 1];
    let measured = now.times(NonZeroUsize::MIN).map(|one| one.median() / most.seconds.median());
    let estimated = on(most.threads.get() as f64);
    if most.threads.get() > 1
        && measured.is_some_and(|measured| measured - 1.0 >= BORNE_OUT * (estimated - 1.0))
    {
        serial += &format!(", so up to {:.1}x on 8 cores and {:.1}x on 32", on(8.0), on(32.0));
    }
    slow.into_iter().chain([serial])
}
