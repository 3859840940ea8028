//! Where records end, so that text can be cut between them.

use memchr::memrchr2;

use super::json::value_ends;
use super::lines::{line_end, next_line};
use super::quotes::{last_row_end, row_end};

/// What ends a record. The methods take text that starts where a record does.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Framing {
    Lines,
    /// A line end outside quotes.
    CsvRows {
        delimiter: u8,
    },
    JsonValues,
}

impl Framing {
    /// Just past the first whole record.
    pub fn first_boundary(self, text: &[u8]) -> Option<usize> {
        let lines = without_final_return(text);
        let end = match self {
            Self::Lines => line_end(lines, 0),
            Self::CsvRows { delimiter } => row_end(lines, delimiter).0,
            Self::JsonValues => return value_ends(text).next(),
        };
        (end < lines.len()).then(|| next_line(text, end))
    }

    /// Just past the last whole record.
    pub fn last_boundary(self, text: &[u8]) -> Option<usize> {
        let lines = without_final_return(text);
        let end = match self {
            Self::Lines => memrchr2(b'\n', b'\r', lines),
            Self::CsvRows { delimiter } => last_row_end(lines, delimiter),
            Self::JsonValues => return value_ends(text).last(),
        };
        end.map(|end| end + 1)
    }
}

/// A final CR may be the first half of a CRLF, so it ends nothing yet.
fn without_final_return(text: &[u8]) -> &[u8] {
    text.strip_suffix(b"\r").unwrap_or(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn boundaries(framing: Framing, text: &str) -> [Option<usize>; 2] {
        [framing.first_boundary(text.as_bytes()), framing.last_boundary(text.as_bytes())]
    }

    #[test]
    fn a_crlf_is_never_cut_in_two() {
        assert_eq!(boundaries(Framing::Lines, "1\r"), [None, None]);
        assert_eq!(boundaries(Framing::Lines, "1\r\n2\r3\r"), [Some(3), Some(5)]);
    }

    #[test]
    fn a_line_end_inside_quotes_ends_no_row() {
        let rows = Framing::CsvRows { delimiter: b',' };
        assert_eq!(boundaries(rows, "a,\"1\n2\"\nb\nc,\"3\n"), [Some(8), Some(10)]);
        assert_eq!(boundaries(rows, "5\" board\nb"), [Some(9), Some(9)]);
        assert_eq!(boundaries(rows, "a,\"1\n"), [None, None]);
    }

    #[test]
    fn a_bracket_inside_a_string_ends_no_value() {
        assert_eq!(boundaries(Framing::JsonValues, r#"{"a":"}"},[1],[2"#), [Some(9), Some(13)]);
    }
}
