//! Where records end, so that text can be cut between them.

use std::ops::Range;

use memchr::memrchr2;

use super::counted::SetEnds;
use super::json::ValueSearch;
use super::lines::{line_end, next_line};
use super::quotes::{RowSearch, last_row_end};

/// What ends a record. The methods take text that starts where a record does.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Framing {
    Lines,
    /// A line end outside quotes.
    CsvRows {
        delimiter: u8,
    },
    JsonValues,
    /// The last tile that a count announces.
    CountedSets,
}

impl Framing {
    /// Just past each whole record.
    pub fn boundaries(self, text: &[u8]) -> impl Iterator<Item = usize> {
        let mut end = 0;
        std::iter::from_fn(move || {
            end += self.end_search()(&text[end..])?;
            Some(end)
        })
    }

    /// Just past the last whole record.
    pub fn last_boundary(self, text: &[u8]) -> Option<usize> {
        let lines = without_final_return(text);
        match self {
            Self::Lines => memrchr2(b'\n', b'\r', lines).map(|end| end + 1),
            Self::CsvRows { delimiter } => last_row_end(lines, delimiter).map(|end| end + 1),
            Self::JsonValues | Self::CountedSets => self.boundaries(text).last(),
        }
    }

    /// The whole records from one that is no later than the last with a letter or a digit. Only
    /// JSON values need more than the start of the text for that, since they are not found backwards.
    pub fn last_records(self, text: &[u8]) -> Option<Range<usize>> {
        if !matches!(self, Self::JsonValues) {
            return Some(0..self.last_boundary(text)?);
        }
        let mut records = 0..0;
        for end in self.boundaries(text) {
            if text[records.end..end].iter().any(u8::is_ascii_alphanumeric) {
                records.start = records.end;
            }
            records.end = end;
        }
        (records.end > 0).then_some(records)
    }

    /// The search for the boundary after the first record, in a text that grows from call to call.
    /// No byte is searched twice.
    pub fn end_search(self) -> impl FnMut(&[u8]) -> Option<usize> {
        let mut searched = 0;
        let mut row = RowSearch::default();
        let mut value = ValueSearch::default();
        let mut set = SetEnds::default();
        move |text| {
            let lines = without_final_return(text);
            searched = match self {
                Self::Lines => line_end(lines, searched),
                Self::CsvRows { delimiter } => row.resume(lines, delimiter)?,
                Self::JsonValues => return value.resume(text),
                Self::CountedSets => return set.next(text),
            };
            (searched < lines.len()).then(|| next_line(text, searched))
        }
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
        [framing.boundaries(text.as_bytes()).next(), framing.last_boundary(text.as_bytes())]
    }

    #[test]
    fn a_search_that_is_resumed_finds_what_a_fresh_one_finds() {
        let mut random = crate::random::Random::new(11, 0);
        for _ in 0..20_000 {
            let text: Vec<u8> = (0..12).map(|_| random.pick(b"\"\"\\,[]{}7 \r\n")).collect();
            for framing in [Framing::CsvRows { delimiter: b',' }, Framing::JsonValues] {
                let mut search = framing.end_search();
                let found = (0..=text.len()).find_map(|length| search(&text[..length]));
                assert_eq!(found, framing.boundaries(&text).next(), "{}", text.escape_ascii());
            }
        }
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
