//! The fast path for one JSON record. `None` leaves it to the general path.

use std::ops::Range;

use serde::de::IgnoredAny;

use super::keys::{Keys, TILES};
use crate::batch::RecordBuilder;
use crate::kernel::{Blanks, Template};
use crate::syntax::json::scalar_end;
use crate::syntax::lines::line_end;
use crate::syntax::list::{after_opener, closes_list, list_separator};
use crate::syntax::words::plain_text_end;
use crate::text::parse::form::Hole;
use crate::text::parse::list::{ListContext, ListReader, Within};

pub(super) struct FastPath {
    /// What stood before each value of the last record, such as `, "tiles":`, and which key that
    /// was. Most files repeat their keys exactly, and then one comparison reads all of that.
    prefixes: [Option<(Template, Option<usize>)>; 16],
    /// Line ends are blanks only where records may span lines.
    blanks: Blanks,
    array: ListReader,
    string: ListReader,
    /// The separator of the last list that was seen in a string.
    separator: u8,
    /// The last record's list was in a string.
    was_string: bool,
}

impl FastPath {
    pub fn new(blanks: Blanks) -> Self {
        let context =
            ListContext { within: Within::JsonArray, separator: b',', blanks, enders: [b']'; 2] };
        Self {
            prefixes: [None; _],
            blanks,
            array: ListReader::new(context),
            string: ListReader::new(context),
            separator: b',',
            was_string: false,
        }
    }

    #[inline(always)]
    pub fn read(
        &mut self,
        keys: &mut Keys,
        text: &[u8],
        start: usize,
        builder: &mut RecordBuilder,
    ) -> Option<usize> {
        keys.values.fill(None);
        self.was_string = false;
        let mut cursor = Cursor { text, at: start, blanks: self.blanks, line_end: None };
        cursor.skip_spaces();
        let start = cursor.at;
        if text.get(start) == Some(&b'{') {
            self.read_members(keys, &mut cursor, builder)?;
            keys.follow_paths(text, start).ok()?;
            if builder.tiles().is_empty() {
                let mut tiles = Cursor { at: keys.values[TILES].as_ref()?.start, ..cursor };
                self.read_tiles(&mut tiles, builder)?;
            }
        } else {
            self.read_array(&mut cursor, builder)?;
        }
        if self.blanks != Blanks::All {
            cursor.skip_spaces();
        }
        keys.store_fields(text, start..cursor.at, builder).ok()?;
        builder.check_length().ok()?;
        Some(cursor.at)
    }

    /// The last record's tiles, as a hole.
    pub fn tiles_hole(&self, text: &[u8]) -> Option<(Range<usize>, Hole)> {
        if self.was_string { &self.string } else { &self.array }.hole(text)
    }

    #[inline(always)]
    fn read_members(
        &mut self,
        keys: &mut Keys,
        cursor: &mut Cursor,
        builder: &mut RecordBuilder,
    ) -> Option<()> {
        let mut member = 0;
        loop {
            let known = self.prefixes.get(member).and_then(Option::as_ref);
            let known =
                known.and_then(|(prefix, key)| Some((prefix.end(cursor.text, cursor.at)?, *key)));
            let key;
            (cursor.at, key) = known.or_else(|| self.read_prefix(keys, member, *cursor))?;
            cursor.skip_spaces();
            let start = cursor.at;
            if key == Some(TILES) {
                self.read_tiles(cursor, builder)?
            } else {
                cursor.value()?
            }
            if key.is_some_and(|key| keys.values[key].replace(start..cursor.at).is_some()) {
                return None;
            }
            if cursor.eat(b'}') {
                return Some(());
            }
            member += 1;
        }
    }

    #[inline(always)]
    fn read_tiles(&mut self, cursor: &mut Cursor, builder: &mut RecordBuilder) -> Option<()> {
        if cursor.text.get(cursor.at) == Some(&b'"') {
            self.read_string(cursor, builder)
        } else {
            self.read_array(cursor, builder)
        }
    }

    #[inline(always)]
    fn read_array(&mut self, cursor: &mut Cursor, builder: &mut RecordBuilder) -> Option<()> {
        cursor.expect(b'[')?;
        builder.note_list();
        cursor.at = self.array.read(cursor.text, cursor.at, usize::MAX, builder)?;
        cursor.expect(b']')
    }

    /// Reads a list that is written inside a string.
    #[inline(never)]
    fn read_string(&mut self, cursor: &mut Cursor, builder: &mut RecordBuilder) -> Option<()> {
        let text = cursor.text;
        let start = cursor.at + 1;
        let end = start + memchr::memchr(b'"', &text[start..])?;
        let opened =
            after_opener(&text[start..end]).map(|(rest, closer)| (end - rest.len(), closer));
        let (items, closer) = opened.inspect(|_| builder.note_list()).unwrap_or((start, b""));
        let context = ListContext {
            within: Within::JsonString,
            separator: self.separator,
            blanks: Blanks::Spaces,
            enders: [b'"', *closer.first().unwrap_or(&b'"')],
        };
        self.string.move_to(context);
        let Some(last) = self.string.read(text, items, usize::MAX, builder) else {
            self.separator = list_separator(&text[start..end]);
            return None;
        };
        self.was_string = true;
        cursor.at = end + 1;
        (plain_text_end(text, last, b'"') == end && closes_list(&text[last..end], closer))
            .then_some(())
    }

    /// Finds where a member's value starts, and its key. It remembers both for the next record.
    fn read_prefix(
        &mut self,
        keys: &Keys,
        member: usize,
        mut cursor: Cursor,
    ) -> Option<(usize, Option<usize>)> {
        let start = cursor.at;
        cursor.expect(if member == 0 { b'{' } else { b',' })?;
        cursor.expect(b'"')?;
        let key = keys.find(cursor.rest_of_plain_string()?);
        cursor.expect(b':')?;
        if let Some(known) = self.prefixes.get_mut(member) {
            *known = Template::of(&[&cursor.text[start..cursor.at]]).map(|prefix| (prefix, key));
        }
        Some((cursor.at, key))
    }
}

#[derive(Clone, Copy)]
struct Cursor<'a> {
    text: &'a [u8],
    at: usize,
    blanks: Blanks,
    /// Found only when serde needs it.
    line_end: Option<usize>,
}

impl<'a> Cursor<'a> {
    #[inline(always)]
    fn skip_spaces(&mut self) {
        self.at = self.blanks.skip(self.text, self.at);
    }

    /// Steps over any spaces, and then over `byte` if it is there.
    #[inline(always)]
    fn eat(&mut self, byte: u8) -> bool {
        self.skip_spaces();
        let found = self.text.get(self.at) == Some(&byte);
        self.at += usize::from(found);
        found
    }

    /// Steps over any spaces, and then over a `byte` that must be there.
    #[inline(always)]
    fn expect(&mut self, byte: u8) -> Option<()> {
        self.eat(byte).then_some(())
    }

    /// Steps over a string with no escapes, from after its opening quote.
    #[inline(always)]
    fn rest_of_plain_string(&mut self) -> Option<&'a [u8]> {
        let start = self.at;
        let end = plain_text_end(self.text, start, b'"');
        (self.text.get(end) == Some(&b'"')).then(|| {
            self.at = end + 1;
            &self.text[start..end]
        })
    }

    /// Steps over any value: plain strings and scalars here, the rest by serde.
    #[inline(always)]
    fn value(&mut self) -> Option<()> {
        let start = self.at;
        self.at += 1;
        let is_plain = match self.text.get(start)? {
            b'"' => self.rest_of_plain_string().is_some(),
            _ => scalar_end(self.text, start).map(|end| self.at = end).is_some(),
        };
        if !is_plain {
            let limit = match self.blanks {
                Blanks::All => self.text.len(),
                _ => *self.line_end.get_or_insert_with(|| line_end(self.text, start)),
            };
            self.at = start + value_length(&self.text[start..limit])?;
        }
        Some(())
    }
}

#[inline(never)]
fn value_length(text: &[u8]) -> Option<usize> {
    // serde would skip white space that the value's spelling must not include.
    text.first().filter(|byte| !byte.is_ascii_whitespace())?;
    let mut values = serde_json::Deserializer::from_slice(text).into_iter::<IgnoredAny>();
    values.next()?.ok()?;
    Some(values.byte_offset())
}
