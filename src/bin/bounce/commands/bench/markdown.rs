//! A benchmark's figures as Markdown, for a pull request.

use super::saved::Saved;
use super::table::{self, Before, COLUMNS};

pub(super) fn report(now: &Saved, baseline: Option<&Saved>, floor: Option<f64>) -> String {
    let with_floor = |before: Option<_>| before.map(|measurement| Before { measurement, floor });
    let ratio_column = table::ratio_column(
        &now.workloads[0],
        with_floor(baseline.map(|baseline| &baseline.workloads[0])),
    );
    let mut heads = vec![("workload", ":--")];
    heads.extend(COLUMNS.map(|name| (name, "--:")));
    heads.extend(ratio_column.map(|name| (name, ":--")));
    let (names, alignments): (Vec<_>, Vec<_>) = heads.into_iter().unzip();
    let mut lines = vec![row(&names), row(&alignments)];
    let mut notes = vec![format!("Measured with {}.", now.setting())];
    notes.extend(
        baseline.map(|before| format!("The baseline was measured with {}.", before.setting())),
    );
    notes.extend(now.shown_flags().map(|flags| format!("The flags were {flags}.")));
    notes.extend(
        table::other_build(now)
            .map(|other| format!("Compared {other}. The range is a 99% confidence interval.")),
    );
    notes.extend(baseline.and(floor).map(|floor| {
        format!("A row fails if it is surely below {floor} of the baseline's speed.")
    }));
    for (now, before) in now.beside(baseline) {
        for timing in &now.timings {
            let mut cells = vec![escaped(&now.title())];
            cells.extend(table::figures(timing, now));
            cells.extend(ratio_column.map(|_| table::comparison(timing, with_floor(before))));
            lines.push(row(&cells));
        }
        notes.push(format!("{}, {}.", table::contents(now), table::method(now)));
    }
    notes.push(format!("Peak memory: {}.", table::memory(now, baseline)));
    lines.push(String::new());
    lines.extend(notes.iter().map(|note| format!("- {}", escaped(note))));
    lines.join("\n") + "\n"
}

fn row(cells: &[impl AsRef<str>]) -> String {
    format!("| {} |", cells.iter().map(AsRef::as_ref).collect::<Vec<_>>().join(" | "))
}

/// A file's name must not end a cell, or become a link, a tag or a formula.
fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        escaped.extend(r"\`*_[]<>|&~$#".contains(character).then_some('\\'));
        escaped.push(character);
    }
    escaped
}
