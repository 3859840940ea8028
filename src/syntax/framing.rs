//! Where records end, so that text can be cut between them.

use memchr::{memchr, memchr2, memchr3, memrchr2};

use super::counted::{SetEnds, set_ends};
use super::json::{ends_bare_value, is_space, skip_numbers, value_ends};
use super::lines::{line_end, next_line, skip_while};
use super::quotes::{last_row_end, starts_field};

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
    /// Just past the first whole record.
    pub fn first_boundary(self, text: &[u8]) -> Option<usize> {
        EndSearch::new(self).resume(text)
    }

    /// Just past the last whole record.
    pub fn last_boundary(self, text: &[u8]) -> Option<usize> {
        let lines = without_final_return(text);
        let end = match self {
            Self::Lines => memrchr2(b'\n', b'\r', lines),
            Self::CsvRows { delimiter } => last_row_end(lines, delimiter),
            Self::JsonValues => return value_ends(text).last(),
            Self::CountedSets => return set_ends(text).last(),
        };
        end.map(|end| end + 1)
    }
}

/// The search for the end of the first record, in a text that grows. No byte is searched twice.
pub(crate) struct EndSearch {
    framing: Framing,
    /// No record ends before this.
    searched: usize,
    /// What is open there: a quote, a JSON value such as `17`, and this many JSON brackets.
    in_quotes: bool,
    in_bare_value: bool,
    depth: usize,
    sets: SetEnds,
}

impl EndSearch {
    pub fn new(framing: Framing) -> Self {
        Self {
            framing,
            searched: 0,
            in_quotes: false,
            in_bare_value: false,
            depth: 0,
            sets: SetEnds::default(),
        }
    }

    /// Just past the first record, if it is whole. `text` must start with that of the last call.
    pub fn resume(&mut self, text: &[u8]) -> Option<usize> {
        let lines = without_final_return(text);
        self.searched = match self.framing {
            Framing::Lines => line_end(lines, self.searched),
            Framing::CsvRows { delimiter } => self.row_end(lines, delimiter)?,
            Framing::JsonValues => return self.value_end(text),
            Framing::CountedSets => return self.sets.next(text),
        };
        (self.searched < lines.len()).then(|| next_line(text, self.searched))
    }

    /// Moves on to what was `found` in the rest of the text, or else to the text's end.
    fn advance(&mut self, text: &[u8], found: Option<usize>) -> Option<usize> {
        self.searched = found.map_or(text.len(), |found| self.searched + found);
        found.map(|_| self.searched)
    }

    fn row_end(&mut self, text: &[u8], delimiter: u8) -> Option<usize> {
        loop {
            let rest = &text[self.searched..];
            if self.in_quotes {
                let quote = self.advance(text, memchr(b'"', rest))?;
                // Only the next byte tells a closing quote from a doubled one.
                self.in_quotes = *text.get(quote + 1)? == b'"';
                self.searched += 1 + usize::from(self.in_quotes);
            } else {
                let at = self.advance(text, memchr3(b'\n', b'\r', b'"', rest))?;
                if text[at] != b'"' {
                    return Some(at);
                }
                self.in_quotes = starts_field(text, at, delimiter);
                self.searched += 1;
            }
        }
    }

    fn value_end(&mut self, text: &[u8]) -> Option<usize> {
        loop {
            if self.in_bare_value {
                self.searched = skip_while(text, self.searched, |byte| !ends_bare_value(byte));
                return (self.searched < text.len()).then_some(self.searched);
            }
            if self.in_quotes {
                let at = self.advance(text, memchr2(b'"', b'\\', &text[self.searched..]))?;
                if text[at] == b'\\' {
                    text.get(at + 1)?;
                    self.searched += 2;
                    continue;
                }
                self.in_quotes = false;
            } else {
                self.searched = match self.depth {
                    0 => skip_while(text, self.searched, |byte| is_space(byte) || byte == b','),
                    _ => skip_numbers(text, self.searched),
                };
                match (text.get(self.searched)?, self.depth) {
                    (b'"', _) => self.in_quotes = true,
                    (b'[' | b'{', _) => self.depth += 1,
                    (b']' | b'}', 1..) => self.depth -= 1,
                    // It closes the array of the records, so no other follows.
                    (b']', 0) => return None,
                    (_, depth) => self.in_bare_value = depth == 0,
                }
            }
            self.searched += 1;
            if self.depth == 0 && !self.in_quotes && !self.in_bare_value {
                return Some(self.searched);
            }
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
        [framing.first_boundary(text.as_bytes()), framing.last_boundary(text.as_bytes())]
    }

    #[test]
    fn a_search_that_is_resumed_finds_what_the_parsers_find() {
        let mut random = crate::random::Random::new(11, 0);
        for _ in 0..20_000 {
            let text: Vec<u8> = (0..12).map(|_| random.pick(b"\"\"\\,[]{}7 \r\n")).collect();
            let lines = without_final_return(&text);
            let (row_end, _) = crate::syntax::quotes::row_end(lines, b',');
            let row = (row_end < lines.len()).then(|| next_line(&text, row_end));
            let value = value_ends(&text).next();
            for (framing, end) in
                [(Framing::CsvRows { delimiter: b',' }, row), (Framing::JsonValues, value)]
            {
                let mut search = EndSearch::new(framing);
                let found = (0..=text.len()).find_map(|length| search.resume(&text[..length]));
                assert_eq!(found, end, "{}", text.escape_ascii());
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
