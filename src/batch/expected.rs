//! An expected score, in any spelling that a tile may have.

use std::ops::Range;

use super::cell::Expected;
use crate::fault::Fault;
use crate::syntax::number::Decimal;
use crate::syntax::tile::is_missing;
use crate::syntax::words::last_digits;
use crate::wording::excerpt;

/// A negative one is a wrong answer, not a bad record. Its digits are then added to `stored`.
#[inline(always)]
pub(crate) fn read_expected(text: &[u8], stored: &mut Vec<u8>) -> Result<Expected, Fault> {
    match plain_expected(text, 0..text.len()) {
        Some(expected) => Ok(expected),
        None => any_expected(text, stored),
    }
}

/// The usual case, where this `span` of `text` has bare digits that fit in 64 bits.
#[inline(always)]
pub(crate) fn plain_expected(text: &[u8], span: Range<usize>) -> Option<Expected> {
    let append = |number: u64, &byte| Some(number * 10 + u64::from(char::from(byte).to_digit(10)?));
    let number = match (span.len(), text[..span.end].last_chunk()) {
        (0, _) => return Some(Expected::Missing),
        (length @ ..=16, Some(&bytes)) => last_digits(bytes, length),
        (..20, _) => text[span].iter().try_fold(0, append),
        _ => None,
    };
    number.map(|number| Expected::Number(number.into()))
}

fn any_expected(text: &[u8], stored: &mut Vec<u8>) -> Result<Expected, Fault> {
    if is_missing(text) {
        return Ok(Expected::Missing);
    }
    let number = Decimal::parse(text)
        .filter(|number| number.whole_magnitude().is_some())
        .ok_or_else(|| Fault::Expected(excerpt(text)))?;
    let start = stored.len();
    if number.is_negative() {
        stored.push(b'-');
    }
    number.write_whole(stored);
    let score = String::from_utf8_lossy(&stored[start..]).parse();
    Ok(score.map_or(Expected::Impossible(start, stored.len()), Expected::Number))
}
