//! A field on its way from an input record to a result.

use std::borrow::Cow;

use crate::digits::{push_list, push_number};
use crate::syntax::json_text::{json_string, push_json_string};

/// The bytes are valid UTF-8, and JSON is valid and on one line.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Value<'a> {
    Missing,
    /// An empty CSV cell without quotes. A table takes it for null, and JSON for empty text.
    Blank,
    Text(&'a [u8]),
    /// A JSON value as it was spelt.
    Json(&'a [u8]),
    Number(u128),
    /// The record's parsed tiles. As text, they have commas between them.
    Tiles(&'a [u32]),
}

impl<'a> Value<'a> {
    /// The value's spelling in the input, if it has kept one.
    #[inline(always)]
    pub fn bytes(self) -> &'a [u8] {
        match self {
            Self::Text(bytes) | Self::Json(bytes) => bytes,
            _ => b"",
        }
    }

    #[inline(always)]
    pub fn is_null(self) -> bool {
        matches!(self, Self::Missing | Self::Blank | Self::Json(b"null"))
    }

    /// The value as a cell would hold it; `None` if it is missing or JSON's null.
    #[inline(always)]
    pub fn text(self) -> Option<Cow<'a, [u8]>> {
        let mut digits = Vec::new();
        match self {
            Self::Missing | Self::Json(b"null") => return None,
            Self::Json(json @ [b'"', ..]) => return Some(json_string(json).unwrap_or(json.into())),
            Self::Text(_) | Self::Json(_) | Self::Blank => return Some(self.bytes().into()),
            Self::Number(number) => push_number(number, &mut digits),
            Self::Tiles(tiles) => push_list(tiles, &mut digits),
        }
        Some(digits.into())
    }

    /// The value as a cell, with any escapes of a JSON string still in it, if that needs no work.
    #[inline(always)]
    pub fn text_as_spelt(self) -> Option<&'a [u8]> {
        match self {
            Self::Json(b"null") => None,
            Self::Json([b'"', text @ .., _]) => Some(text),
            Self::Text(text) | Self::Json(text) => Some(text),
            _ => None,
        }
    }

    pub fn to_text(self) -> Option<Cow<'a, str>> {
        self.text().map(|text| match text {
            Cow::Borrowed(text) => String::from_utf8_lossy(text),
            Cow::Owned(text) => String::from_utf8_lossy(&text).into_owned().into(),
        })
    }

    #[inline(always)]
    pub fn write_json(self, out: &mut Vec<u8>) {
        match self {
            Self::Missing => out.extend_from_slice(b"null"),
            Self::Json(json) => out.extend_from_slice(json),
            Self::Number(number) => push_number(number, out),
            Self::Blank | Self::Text(_) | Self::Tiles(_) => self.write_string(out),
        }
    }

    /// Appends text as the key of a JSON member, up to the member's own value.
    pub fn write_key(self, out: &mut Vec<u8>) {
        self.write_string(out);
        out.push(b':');
    }

    fn write_string(self, out: &mut Vec<u8>) {
        if let Self::Tiles(tiles) = self {
            out.push(b'"');
            push_list(tiles, out);
            out.push(b'"');
        } else {
            push_json_string(self.bytes(), out);
        }
    }
}
