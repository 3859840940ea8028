//! The fast path for one JSON record on one line. `None` hands it to the general path.

use serde::de::IgnoredAny;

use super::keys::{Keys, TILES};
use crate::kernel::Kernel;
use crate::parse::draft::Draft;
use crate::syntax::lines::{line_end, skip_while};

pub(super) struct FastPath {
    leads: [Lead; 16],
}

impl FastPath {
    pub fn new() -> Self {
        Self { leads: [Lead::NONE; _] }
    }

    #[inline]
    pub fn read(
        &mut self,
        kernel: Kernel,
        keys: &mut Keys,
        text: &[u8],
        start: usize,
        draft: &mut Draft,
    ) -> Option<usize> {
        keys.values.fill(None);
        let mut cursor = Cursor { text, at: start, line_end: None };
        cursor.skip_spaces();
        if text.get(cursor.at) == Some(&b'{') {
            self.read_members(kernel, keys, &mut cursor, draft)?;
        } else {
            cursor.tiles(kernel, draft)?;
        }
        cursor.skip_spaces();
        keys.store_fields(text, draft).ok()?;
        draft.check_length().ok()?;
        Some(cursor.at)
    }

    #[inline(always)]
    fn read_members(
        &mut self,
        kernel: Kernel,
        keys: &mut Keys,
        cursor: &mut Cursor,
        draft: &mut Draft,
    ) -> Option<()> {
        let mut member = 0;
        loop {
            let key = match self.leads.get(member).filter(|lead| lead.is_at(cursor)) {
                Some(lead) => {
                    cursor.at += lead.length;
                    lead.key
                }
                None => self.read_lead(keys, member, cursor)?,
            };
            cursor.skip_spaces();
            let start = cursor.at;
            if key == Some(TILES) {
                cursor.tiles(kernel, draft)?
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

    /// Steps up to a member's value, and remembers the way for the next record.
    fn read_lead(
        &mut self,
        keys: &Keys,
        member: usize,
        cursor: &mut Cursor,
    ) -> Option<Option<usize>> {
        let (start, bytes) = (cursor.at, cursor.next_bytes());
        (cursor.eat(if member == 0 { b'{' } else { b',' }) && cursor.eat(b'"')).then_some(())?;
        let key = keys.find(cursor.rest_of_plain_string()?);
        cursor.eat(b':').then_some(())?;
        let length = cursor.at - start;
        if let (Some(bytes), Some(lead), ..=16) = (bytes, self.leads.get_mut(member), length) {
            let mask = u128::MAX >> (128 - 8 * length);
            *lead = Lead { bytes: bytes & mask, mask, length, key };
        }
        Some(key)
    }
}

/// What stood before a member's value in the last record, such as `, "tiles":`. Most files repeat
/// their keys exactly, and then one comparison reads all of that.
#[derive(Clone, Copy)]
struct Lead {
    bytes: u128,
    mask: u128,
    length: usize,
    key: Option<usize>,
}

impl Lead {
    /// Matches nothing.
    pub const NONE: Self = Self { bytes: 1, mask: 0, length: 0, key: None };

    #[inline(always)]
    fn is_at(&self, cursor: &Cursor) -> bool {
        cursor.next_bytes().is_some_and(|bytes| bytes & self.mask == self.bytes)
    }
}

struct Cursor<'a> {
    text: &'a [u8],
    at: usize,
    /// Found only when serde needs it.
    line_end: Option<usize>,
}

impl<'a> Cursor<'a> {
    #[inline(always)]
    fn next_bytes(&self) -> Option<u128> {
        self.text[self.at..].first_chunk().map(|&bytes| u128::from_le_bytes(bytes))
    }

    #[inline(always)]
    fn skip_spaces(&mut self) {
        self.at = skip_while(self.text, self.at, |byte| byte == b' ');
    }

    /// Steps over any spaces, and then over `byte` if it is there.
    #[inline(always)]
    fn eat(&mut self, byte: u8) -> bool {
        self.skip_spaces();
        let found = self.text.get(self.at) == Some(&byte);
        self.at += usize::from(found);
        found
    }

    #[inline(always)]
    fn tiles(&mut self, kernel: Kernel, draft: &mut Draft) -> Option<()> {
        self.eat(b'[').then_some(())?;
        self.skip_spaces();
        self.at =
            kernel.read_tiles(self.text, self.at, b',', usize::MAX, &mut draft.batch.tiles)?;
        self.eat(b']').then_some(())
    }

    /// Steps over a string with no escapes, from after its opening quote.
    #[inline(always)]
    fn rest_of_plain_string(&mut self) -> Option<&'a [u8]> {
        let start = self.at;
        let end =
            skip_while(self.text, start, |byte| byte >= b' ' && byte != b'"' && byte != b'\\');
        (self.text.get(end) == Some(&b'"')).then(|| {
            self.at = end + 1;
            &self.text[start..end]
        })
    }

    /// Steps over any value: plain strings and whole numbers here, the rest by serde.
    #[inline(always)]
    fn value(&mut self) -> Option<()> {
        let start = self.at;
        self.at += 1;
        let is_plain = match self.text.get(start)? {
            b'"' => self.rest_of_plain_string().is_some(),
            b'1'..=b'9' => {
                self.at = skip_while(self.text, self.at, |byte| byte.is_ascii_digit());
                !matches!(self.text.get(self.at), Some(b'.' | b'e' | b'E'))
            }
            _ => false,
        };
        if !is_plain {
            let line_end = *self.line_end.get_or_insert_with(|| line_end(self.text, start));
            self.at = start + value_length(&self.text[start..line_end])?;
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
