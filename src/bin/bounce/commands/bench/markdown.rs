//! A benchmark's figures as Markdown, for a pull request.

use super::view::{BUSY, Column, View};
use crate::console::units::size;

pub(super) fn report(view: View) -> String {
    let row = |cell: &dyn Fn(Column) -> String| {
        format!("| {} |", view.columns().into_iter().map(cell).collect::<Vec<_>>().join(" | "))
    };
    let alignment = |column: Column| if column.holds_text() { ":--" } else { "--:" }.into();
    let mut lines = vec![row(&|column| view.heading(column)), row(&alignment)];
    for timing in view.timings() {
        lines.push(row(&|column| escaped(&view.cell(timing, column))));
    }
    lines.push(String::new());
    lines.extend(notes(view).iter().map(|note| format!("- {}.", escaped(note))));
    lines.join("\n") + "\n"
}

fn notes(view: View) -> Vec<String> {
    let View { now, baseline, floor } = view;
    let notes = [
        Some(format!("Measured with {}", now.setting())),
        now.is_busy().then(|| format!("The machine {BUSY}")),
        baseline.map(|before| format!("The baseline was measured with {}", before.setting())),
        baseline
            .filter(|before| before.is_busy())
            .map(|_| format!("The baseline's machine {BUSY}")),
        baseline.and(floor).map(|floor| {
            format!("A row fails if it is surely below {floor} of the baseline's speed")
        }),
        now.against.as_ref().map(|_| "The range is a 99% confidence interval".into()),
        now.peak_memory.map(|peak| format!("Peak memory was {}", size(peak as f64))),
    ];
    let workloads = (0..now.workloads.len()).map(|workload| view.about(workload).join(", "));
    notes.into_iter().flatten().chain(view.settings()).chain(workloads).collect()
}

/// A file's name must not end a cell, or become a link, a tag or a formula.
fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        if r"\`*_[]<>|&~$#".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}
