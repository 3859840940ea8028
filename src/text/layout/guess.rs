//! How one input is read: a small value, guessed once from its opening.

use std::fmt;

use super::count_lines::CountLines;
use super::csv::{self, CsvLayout};
use super::json::{self, JsonLayout};
use super::opening::{At, Guess, Hints, Opening};
use super::parts::OtherCells;
use super::{Guessed, foreign};
use crate::batch::Heading;
use crate::format::Format;
use crate::syntax::framing::Framing;
use crate::syntax::lines::{count_line_ends, line_end, next_line};
use crate::syntax::names::{Name, Wanted};
use crate::syntax::quotes::{Quoting, Style};

#[derive(Clone, Debug)]
pub(crate) enum Layout {
    Csv(CsvLayout),
    Json(JsonLayout),
    /// Each set is a count, and then that many tiles.
    Judge,
}

pub(crate) fn guess(opening: &Opening, hints: &Hints) -> Guessed<Layout> {
    if foreign::looks_binary(opening.text)
        && let Some(what) = foreign::describe(opening.text)
    {
        return Err(At { offset: 0, what });
    }
    if let Some(what) = foreign::describe_pointer(opening.text) {
        return Err(At { offset: 0, what });
    }
    if hints.format == Some(Format::Parquet) {
        return Err(At { offset: 0, what: "this is not Parquet, so drop --from parquet".into() });
    }
    if hints.format == Some(Format::Judge) {
        if !hints.as_is
            && let Some(counts) = CountLines::of(opening, 0)
            && let Some(doubt) = counts.doubt_about_sets()
        {
            return Err(At { offset: 0, what: doubt.to_string() });
        }
        return Ok(Guess { layout: Layout::Judge, body: 0, titles: 0..0, notice: None });
    }
    let (layout, body) = match &hints.records {
        Some(path) if !opening.is_blank() => {
            json::records_under(opening.text, path).map_err(|what| At { offset: 0, what })?
        }
        _ if is_json(opening.text, hints) => json::guess(opening),
        _ => {
            let Guess { layout, body, titles, notice } = csv::guess(opening, hints)?;
            return Ok(Guess { layout: Layout::Csv(layout), body, titles, notice });
        }
    };
    Ok(Guess { layout: Layout::Json(layout), body, titles: 0..0, notice: None })
}

fn is_json(text: &[u8], hints: &Hints) -> bool {
    hints.records.is_some()
        || hints
            .format
            .map_or_else(|| json::starts_like_json(text), |format| format == Format::Jsonl)
}

/// The outcome of a guess from these whole lines, if they are CSV and hold all the rows that a
/// guess looks at.
pub(crate) fn guess_if_rows_suffice(opening: &Opening, hints: &Hints) -> Option<Guessed<Layout>> {
    let text = opening.text;
    let outcome = (!is_json(text, hints)).then(|| guess(opening, hints))?;
    let (start, style) = match &outcome {
        Ok(Guess { layout: Layout::Csv(layout), body, .. }) => (*body, layout.style),
        Ok(_) => return None,
        // The header that was refused is not one of the rows.
        Err(At { offset, .. }) => (
            next_line(text, line_end(text, *offset)),
            Style { delimiter: b',', quoting: hints.quoting },
        ),
    };
    csv::has_enough_rows(&text[start..], style).then_some(outcome)
}

/// How much of these whole lines is JSONL whatever follows them.
pub(crate) fn certain_lines(text: &[u8], hints: &Hints) -> usize {
    if is_json(text, hints) && hints.records.is_none() { json::certain_lines(text) } else { 0 }
}

/// Why text that has no layout as CSV may not be CSV at all. Some lines above it were `skipped`.
pub(crate) fn likelier_cause(text: &[u8], hints: &Hints, skipped: u64) -> Option<String> {
    if let Some(other) = foreign::describe(text) {
        return Some(other);
    }
    if text.contains(&0) {
        return Some("this is not UTF-8 text; export the sets as CSV, or name an encoding, as in --encoding utf-16le".into());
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
    /// The kept fields that a record may have, as far as they are known before any is read.
    pub fn headings(&self, wanted: &Wanted, has_answers: bool) -> Vec<Heading> {
        let names = match self {
            Self::Csv(layout) => return layout.headings.clone(),
            Self::Json(_) => wanted.keep.iter().collect(),
            Self::Judge if has_answers && !(wanted.keep_all && wanted.check) => {
                vec![&wanted.tiles.text, &wanted.expected.text]
            }
            Self::Judge => vec![&wanted.tiles.text],
        };
        names.into_iter().filter(|name| wanted.keeps(name)).map(|name| Heading::new(name)).collect()
    }

    /// The names of its columns, if it has any.
    pub fn names(&self) -> &[String] {
        if let Self::Csv(CsvLayout { names: Some(names), .. }) = self { names } else { &[] }
    }

    /// The format that we write which is most like this one.
    pub fn nearest_format(&self) -> Format {
        match self {
            Self::Csv(layout) if layout.style.delimiter == b'\t' => Format::Tsv,
            Self::Csv(_) | Self::Judge => Format::Csv,
            Self::Json(_) => Format::Jsonl,
        }
    }

    /// Whether a record could have an expected score.
    pub fn may_have_expected(&self) -> bool {
        match self {
            Self::Csv(layout) => layout.expected.is_some(),
            Self::Json(_) | Self::Judge => true,
        }
    }

    /// The name of the one field that holds the tiles, if a row of one tile says nothing about the
    /// length of its set.
    pub fn name_of_bare_tiles(&self, wanted: &Wanted) -> Option<Name> {
        match self {
            Self::Csv(layout) => {
                let &[column] = layout.tiles.columns() else { return None };
                let text = self.names().get(column).unwrap_or(&wanted.tiles.text).clone();
                Some(Name { text, chosen: wanted.tiles.chosen })
            }
            Self::Json(_) => Some(wanted.tiles.clone()),
            Self::Judge => None,
        }
    }

    /// The same layout, if every field but the id and the tiles were kept.
    pub fn keeping_others(&self) -> Self {
        let Self::Csv(layout) = self else { return self.clone() };
        let left_out = [layout.id, layout.tiles.columns().first().copied()];
        let (kept, headings) =
            csv::named::all_columns(layout.width, left_out, &layout.tiles, "", self.names());
        Self::Csv(CsvLayout { kept, headings, ..layout.clone() })
    }

    pub fn other_cells(&self) -> OtherCells {
        if let Self::Csv(layout) = self { OtherCells::of(layout) } else { OtherCells::Settled }
    }

    pub fn framing(&self) -> Framing {
        match self {
            Self::Csv(csv) if csv.style.quoting == Quoting::Standard => {
                Framing::CsvRows { delimiter: csv.style.delimiter }
            }
            Self::Csv(_) | Self::Json(JsonLayout::Lines) => Framing::Lines,
            Self::Json(_) => Framing::JsonValues,
            Self::Judge => Framing::CountedSets,
        }
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Csv(layout) => layout.fmt(f),
            Self::Json(JsonLayout::Lines) => f.write_str("JSONL"),
            Self::Json(JsonLayout::Array { .. }) => f.write_str("a JSON array of records"),
            Self::Json(JsonLayout::Pretty) => f.write_str("a stream of JSON records"),
            Self::Judge => f.write_str("a judge's counts and tiles"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The layout and its first record, or the reason for a refusal.
    fn guessed(text: &str) -> String {
        let opening = Opening { text: text.as_bytes(), is_whole: true, ..Opening::default() };
        match guess(&opening, &Hints::default()) {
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
            ("[1]\n[2,\n{}", "JSONL: [1]"),
            ("[1]\n[2,\n3]", "a stream of JSON records: [1]"),
            (
                "{\"tiles\":[1],\"a\":{}\n}\n[2]",
                "a stream of JSON records: {\"tiles\":[1],\"a\":{}",
            ),
            ("[1, 2];3", "CSV with semicolons, no header, a list in column 1: [1, 2];3"),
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
