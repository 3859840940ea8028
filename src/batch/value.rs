//! A field on its way from an input record to a result.

use std::borrow::Cow;

/// The bytes are valid UTF-8, and JSON is valid and on one line.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Value<'a> {
    Missing,
    Text(&'a [u8]),
    /// A JSON value as it was spelt.
    Json(&'a [u8]),
}

impl<'a> Value<'a> {
    /// The value as it was spelt; `None` if it is missing.
    #[inline(always)]
    pub fn bytes(self) -> Option<&'a [u8]> {
        match self {
            Self::Missing => None,
            Self::Text(bytes) | Self::Json(bytes) => Some(bytes),
        }
    }

    /// The value as a cell would hold it; `None` if it is missing or null.
    #[inline(always)]
    pub fn text(self) -> Option<Cow<'a, [u8]>> {
        match self {
            Self::Missing | Self::Json(b"null") => None,
            Self::Json(json @ [b'"', ..]) => Some(json_string(json).unwrap_or(json.into())),
            Self::Text(text) | Self::Json(text) => Some(text.into()),
        }
    }

    /// The same with any escapes of a JSON string still in it.
    #[inline(always)]
    pub fn text_as_spelt(self) -> Option<&'a [u8]> {
        match self {
            Self::Missing | Self::Json(b"null") => None,
            Self::Json([b'"', text @ .., _]) => Some(text),
            Self::Text(text) | Self::Json(text) => Some(text),
        }
    }

    pub fn to_text(self) -> Option<Cow<'a, str>> {
        self.text().map(|text| match text {
            Cow::Borrowed(text) => String::from_utf8_lossy(text),
            Cow::Owned(text) => String::from_utf8_lossy(&text).into_owned().into(),
        })
    }

    pub fn write_json(self, out: &mut Vec<u8>) {
        match self {
            Self::Missing => out.extend_from_slice(b"null"),
            Self::Json(json) => out.extend_from_slice(json),
            Self::Text(text) => serde_json::to_writer(out, &String::from_utf8_lossy(text))
                .expect("writing a string to memory cannot fail"),
        }
    }
}

/// The contents of a JSON string; `None` if an escape is half a surrogate pair.
#[inline]
pub(crate) fn json_string(json: &[u8]) -> Option<Cow<'_, [u8]>> {
    if json.contains(&b'\\') {
        serde_json::from_slice::<String>(json).ok().map(|text| text.into_bytes().into())
    } else {
        Some(json[1..json.len() - 1].into())
    }
}
