//! An expected score, in any spelling that a tile may have. It is stored as plain digits.

use std::ops::Range;

use super::cell::Cell;
use crate::fault::Fault;
use crate::syntax::number::{Decimal, bare_number};
use crate::syntax::tile::is_missing;
use crate::syntax::words::last_digits;
use crate::wording::excerpt;

/// A negative one is a wrong answer, not a bad record. Any digits that are kept go to `stored`.
#[inline(always)]
pub(crate) fn read_expected(text: &[u8], stored: &mut Vec<u8>) -> Result<Cell, Fault> {
    match plain_expected(text, 0..text.len()) {
        Some(plain) => Ok(plain),
        None => any_expected(text, stored),
    }
}

/// The usual case, where this `span` of `text` has bare digits that fit in 64 bits.
#[inline(always)]
pub(crate) fn plain_expected(text: &[u8], span: Range<usize>) -> Option<Cell> {
    match (span.len(), text[..span.end].last_chunk()) {
        (0, _) => Some(Cell::Missing),
        (length @ ..=16, Some(&bytes)) => last_digits(bytes, length).map(Cell::Number),
        _ => bare_number(&text[span]).map(Cell::Number),
    }
}

fn any_expected(text: &[u8], stored: &mut Vec<u8>) -> Result<Cell, Fault> {
    if is_missing(text) {
        return Ok(Cell::Missing);
    }
    let number = Decimal::parse(text)
        .filter(|number| number.whole_magnitude().is_some())
        .ok_or_else(|| Fault::Expected(excerpt(text)))?;
    let start = stored.len();
    if number.is_negative() {
        stored.push(b'-');
    }
    number.write_whole(stored);
    Ok(Cell::Json(start, stored.len()))
}
