//! How one input is read: a small value, guessed once from its opening.

use std::fmt;

use super::csv::{self, CsvLayout};
use super::json::{self, JsonLayout};
use super::opening::{At, Guess, Hints, Opening};
use crate::format::Format;
use crate::syntax::framing::Framing;
use crate::syntax::lines::{count_line_ends, line_end, next_line};
use crate::syntax::names::Wanted;

#[derive(Clone, Debug)]
pub(crate) enum Layout {
    Csv(CsvLayout),
    Json(JsonLayout),
}

/// The layout, or why the opening has none or has two.
pub(crate) fn guess(
    opening: &Opening,
    hints: &Hints,
    wanted: &Wanted,
) -> Result<Guess<Layout>, At<String>> {
    let is_json = match hints.format {
        Some(format) => format == Format::Jsonl,
        None => json::starts_like_json(opening.text),
    };
    if is_json {
        let (layout, body) = json::guess(opening);
        return Ok(Guess { layout: Layout::Json(layout), body, doubts: Vec::new() });
    }
    let Guess { layout, body, doubts } = csv::guess(opening, hints, wanted)?;
    Ok(Guess { layout: Layout::Csv(layout), body, doubts })
}

/// Why text that has no layout as CSV may not be CSV at all. Some lines above it were `skipped`.
pub(crate) fn likelier_cause(text: &[u8], hints: &Hints, skipped: u64) -> Option<String> {
    if text.contains(&0) {
        let advice = "export a spreadsheet or a Parquet file as CSV, or name an encoding";
        return Some(format!("this is not UTF-8 text; {advice}, as in --encoding utf-16le"));
    }
    let next = |&start: &usize| Some(next_line(text, line_end(text, start)));
    let mut starts = std::iter::successors(Some(0), next).take(10);
    let start = starts.find(|&start| json::starts_like_json(&text[start..]))?;
    let above = skipped + count_line_ends(&text[..start]);
    (start > 0 && hints.format.is_none()).then(|| {
        format!("JSON starts further down; drop what is above it with --skip-lines {above}")
    })
}

impl Layout {
    /// Whether a record could have an expected score.
    pub fn may_have_expected(&self) -> bool {
        match self {
            Self::Csv(layout) => layout.has_expected(),
            Self::Json(_) => true,
        }
    }

    pub fn framing(&self) -> Framing {
        match self {
            Self::Csv(layout) => Framing::Rows { delimiter: layout.delimiter },
            Self::Json(JsonLayout::Lines) => Framing::Lines,
            Self::Json(_) => Framing::JsonValues,
        }
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Csv(layout) => layout.fmt(f),
            Self::Json(JsonLayout::Lines) => f.write_str("JSONL"),
            Self::Json(JsonLayout::Array) => f.write_str("a JSON array of records"),
            Self::Json(JsonLayout::Pretty) => f.write_str("a stream of JSON records"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The layout and its first record, or the reason for a refusal.
    fn guessed(text: &str) -> String {
        let opening = Opening { text: text.as_bytes(), is_whole: true };
        match guess(&opening, &Hints::default(), &Wanted::default()) {
            Ok(Guess { layout, body, .. }) => {
                format!("{layout}: {}", text[body..].lines().next().unwrap())
            }
            Err(refusal) => refusal.what,
        }
    }

    #[test]
    fn each_layout_is_told_from_its_opening() {
        for (text, layout) in [
            (
                "Title\nid;tiles\na;1,2",
                "CSV with semicolons, a list in column 2, ids in column 1: a;1,2",
            ),
            ("id,tiles\na,1,2", "CSV with commas, tiles from column 2 on, ids in column 1: a,1,2"),
            ("t2\tt1\n1\t2", "CSV with tabs, tiles in 2 columns: 1\t2"),
            ("# note\n1 2", "CSV with spaces, no header, tiles from column 1 on: 1 2"),
            (
                "5,x,[1,2]",
                "CSV with commas, no header, a list in column 3, ids in column 2: 5,x,[1,2]",
            ),
            ("[1]\n[2]", "JSONL: [1]"),
            ("[[1],\n[2]]", "a JSON array of records: [1],"),
            ("{\n\"tiles\":7}", "a stream of JSON records: {"),
        ] {
            assert_eq!(guessed(text), layout);
        }
    }

    #[test]
    fn an_opening_with_two_readings_names_the_flag_that_settles_it() {
        for (text, flag) in
            [("a;1,2", "-d ';'"), ("a1,a2,b1,b2", "--tiles a"), ("a,1\n2,3", "--columns")]
        {
            assert!(guessed(text).contains(flag), "{text}");
        }
    }
}
