//! A benchmark's figures as Markdown, for a pull request.

use super::saved::Saved;
use super::table::{self, COLUMNS};

pub(super) fn report(now: &Saved, baseline: Option<&Saved>) -> String {
    let mut heads = vec![("workload", ":--")];
    heads.extend(COLUMNS.map(|name| (name, "--:")));
    heads.extend(baseline.map(|_| (table::OVER_BASELINE, ":--")));
    let (names, alignments): (Vec<_>, Vec<_>) = heads.into_iter().unzip();
    let mut lines = vec![row(&names), row(&alignments)];
    let mut notes = vec![format!("Measured with {}.", now.setting())];
    notes.extend(
        baseline.map(|before| format!("The baseline was measured with {}.", before.setting())),
    );
    for (now, before) in now.beside(baseline) {
        for timing in &now.timings {
            let mut cells = vec![escaped(&now.title())];
            cells.extend(table::figures(timing, now));
            cells.extend(before.map(|before| table::comparison(timing, before)));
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
