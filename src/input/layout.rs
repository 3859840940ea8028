//! How one input is read: a small value, decided once from its opening.

use std::fmt;

use memchr::memrchr2;

use super::csv::{self, CsvLayout};
use super::json::{self, JsonLayout};

#[derive(Clone, Debug)]
pub(crate) enum Layout {
    Csv(CsvLayout),
    Json(JsonLayout),
}

/// A layout, and what was seen on the way to it. Offsets are into the opening.
pub(super) struct Decision {
    pub layout: Layout,
    /// Where the records start.
    pub body: usize,
    pub findings: Vec<Finding>,
}

/// Something that the user should hear about an opening.
#[derive(Debug)]
pub(super) struct Finding {
    pub offset: usize,
    pub is_warning: bool,
    pub message: String,
}

/// Why an opening has no layout, or has two.
#[derive(Debug)]
pub(super) struct Refusal {
    pub offset: usize,
    pub message: String,
}

impl Layout {
    /// Whether a record could have an expected score.
    pub fn may_have_expected(&self) -> bool {
        match self {
            Self::Csv(layout) => layout.has_expected(),
            Self::Json(_) => true,
        }
    }

    pub(super) fn framing(&self) -> Framing {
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

/// What ends a record.
#[derive(Clone, Copy)]
pub(super) enum Framing {
    Lines,
    Rows { delimiter: u8 },
    JsonValues,
}

impl Framing {
    /// The last place where a record ends, in text that starts where one did.
    pub fn last_boundary(self, text: &[u8]) -> Option<usize> {
        // A final CR may be the first half of a CRLF.
        let lines = text.strip_suffix(b"\r").unwrap_or(text);
        let line_end = match self {
            Self::Lines => memrchr2(b'\n', b'\r', lines),
            Self::Rows { delimiter } => csv::last_row_end(lines, delimiter),
            Self::JsonValues => return json::last_value_end(text),
        };
        line_end.map(|end| end + 1)
    }
}
