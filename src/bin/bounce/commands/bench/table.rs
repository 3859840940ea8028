//! A benchmark's figures as text, in 80 columns.

use std::num::NonZeroUsize;

use ellys_bounce::support::{counted, excerpt};

use super::saved::{Measurement, RunProfile, Timing};
use super::view::{COMPRESSED, Column, View};
use crate::console::units::size;

const WIDTH: usize = 80;
const INDENT: &str = "  ";
/// The share of the estimated gain from more threads that must have been measured.
const BORNE_OUT: f64 = 0.8;

pub(super) fn heading(view: View) -> String {
    view.settings().fold(format!("{}\n", view.now.machine), |text, line| text + &line + "\n")
}

/// The table of one workload, unless all share the one in the [`footing`].
pub(super) fn workload(view: View, workload: usize) -> String {
    if view.now.has_one_table() {
        return String::new();
    }
    let now = &view.now.workloads[workload];
    let rows: Vec<_> = now.timings.iter().map(|timing| (workload, timing)).collect();
    let mut columns = view.columns();
    columns.retain(|&column| column != Column::Workload);
    let mut lines = view.about(workload);
    lines.extend(fitted(view, &rows, columns, WIDTH - INDENT.len()));
    // The stages are timed inside this process, which says nothing about another build.
    if view.now.against.is_none() {
        let stages = now.stages();
        let total: f64 = stages.iter().map(|(_, times)| times.median()).sum();
        let shares =
            stages.map(|(name, times)| format!("{name} {:.0}%", 100.0 * times.median() / total));
        let threads = counted(now.timings[0].threads.get() as u64, "thread");
        lines.push(format!("time on {threads}: {}", shares.join(", ")));
        lines.extend(now.work.iter().flat_map(|work| work_lines(work, now)));
    }
    format!("\n{}\n", lines.join(&format!("\n{INDENT}")))
}

pub(super) fn footing(view: View) -> String {
    let mut text = String::new();
    if view.now.has_one_table() {
        text = format!("\n{}\n", fitted(view, &view.timings(), view.columns(), WIDTH).join("\n"));
        for workload in view.now.workloads.iter().filter(|workload| workload.compressed) {
            text += &format!("{COMPRESSED} for {}\n", workload.title());
        }
    }
    text.extend(view.now.peak_memory.map(|peak| format!("\npeak memory: {}\n", size(peak as f64))));
    text
}

/// The lines of a table, without as many of the lesser `columns` as must go to fit a `width`.
fn fitted(
    view: View,
    rows: &[(usize, &Timing)],
    mut columns: Vec<Column>,
    width: usize,
) -> Vec<String> {
    for lesser in [Column::SpeedUp, Column::Tiles, Column::Spread, Column::Bytes] {
        if aligned(view, rows, &columns).iter().all(|line| line.chars().count() <= width) {
            break;
        }
        columns.retain(|&column| column != lesser);
    }
    aligned(view, rows, &columns)
}

/// The headings and the `rows`. Figures align right.
fn aligned(view: View, rows: &[(usize, &Timing)], columns: &[Column]) -> Vec<String> {
    let mut lines = vec![String::new(); 1 + rows.len()];
    for &column in columns {
        let mut cells = vec![view.heading(column)];
        cells.extend(rows.iter().map(|&row| view.cell(row, column)));
        let width = cells.iter().map(|cell| cell.chars().count()).max().unwrap_or(0);
        for (line, cell) in lines.iter_mut().zip(&cells) {
            *line += &if column.holds_text() {
                format!("{cell:<width$} ")
            } else {
                format!("{cell:>width$} ")
            };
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
