//! The general path's tiles: single ones, lists and padding, in every spelling.

use super::fault::{Doubt, Fault, TileProblem};
use super::number::{Decimal, is_number, trimmed, unquoted};
use crate::game::MAX_TILE;
use crate::text::excerpt;

/// What may follow the last tile.
#[derive(Clone, Debug)]
pub(crate) struct Padding {
    chosen: Option<Box<[u8]>>,
}

impl Padding {
    pub fn new(chosen: Option<&str>) -> Self {
        Self { chosen: chosen.map(|text| unquoted(text.as_bytes()).into()) }
    }

    pub fn matches(&self, text: &[u8]) -> bool {
        is_missing(text)
            || self.chosen.as_deref().is_some_and(|chosen| {
                match (Decimal::parse(chosen), Decimal::parse(text)) {
                    (Some(chosen), Some(number)) => chosen.equals(&number),
                    _ => chosen.eq_ignore_ascii_case(unquoted(text)),
                }
            })
    }

    pub fn looks_like_a_tile(&self) -> bool {
        self.chosen.as_deref().and_then(parse_tile).is_some()
    }
}

/// Whether `text` is one of the usual ways to write "no value".
pub(super) fn is_missing(text: &[u8]) -> bool {
    let text = unquoted(text);
    ["", "na", "nan", "null", "\\n"].iter().any(|word| text.eq_ignore_ascii_case(word.as_bytes()))
}

pub(super) fn parse_tile(text: &[u8]) -> Option<u32> {
    to_tile(&Decimal::parse(text)?).ok()
}

fn to_tile(number: &Decimal) -> Result<u32, TileProblem> {
    match number.whole_magnitude().ok_or(TileProblem::Fraction)? {
        0 => Err(TileProblem::Zero),
        value if number.is_negative() || value > MAX_TILE.into() => Err(TileProblem::OutOfRange),
        value => Ok(value as u32),
    }
}

/// Gathers one set, item by item, at the end of `tiles`.
pub(super) struct SetReader<'a> {
    padding: &'a Padding,
    tiles: &'a mut Vec<u32>,
    doubts: &'a mut Vec<Doubt>,
    first: usize,
    first_padding: Option<String>,
}

impl<'a> SetReader<'a> {
    pub fn new(padding: &'a Padding, tiles: &'a mut Vec<u32>, doubts: &'a mut Vec<Doubt>) -> Self {
        Self { padding, first: tiles.len(), tiles, doubts, first_padding: None }
    }

    /// Reads one tile, or padding.
    pub fn item(&mut self, text: &[u8]) -> Result<(), Fault> {
        if self.padding.matches(text) {
            self.first_padding.get_or_insert_with(|| excerpt(trimmed(text)));
            return Ok(());
        }
        let position = self.tiles.len() - self.first;
        let fault = |problem| Fault::Tile { position, text: excerpt(trimmed(text)), problem };
        if let Some(text) = self.first_padding.take() {
            return Err(Fault::Tile { position, text, problem: TileProblem::Gap });
        }
        let number = Decimal::parse(text).ok_or_else(|| fault(why_not_a_number(text)))?;
        self.tiles.push(to_tile(&number).map_err(fault)?);
        if number.may_be_rounded() {
            Doubt::note(self.doubts, Doubt::Rounded(excerpt(trimmed(text))));
        } else if number.may_be_thousands() {
            Doubt::note(self.doubts, Doubt::Thousands(excerpt(trimmed(text))));
        }
        Ok(())
    }

    /// Reads a whole list, which may be a single tile.
    pub fn list(&mut self, text: &[u8]) -> Result<(), Fault> {
        let inner = within_brackets(text).unwrap_or(trimmed(text));
        let separator = list_separator(inner);
        if inner.iter().any(|&byte| is_separator(byte) && byte != separator) {
            return Err(Fault::MixedSeparators(excerpt(text)));
        }
        items(inner, separator).try_for_each(|item| self.item(item)).map_err(|fault| match fault {
            Fault::Tile { problem: TileProblem::Several, .. } => {
                Fault::MixedSeparators(excerpt(text))
            }
            fault => fault,
        })
    }
}

fn why_not_a_number(text: &[u8]) -> TileProblem {
    let is_ellipsis = |word: &[u8]| word == b"..." || word == "…".as_bytes();
    if text.split(u8::is_ascii_whitespace).any(is_ellipsis) {
        TileProblem::Ellipsis
    } else if looks_like_list(text) && within_brackets(text).is_none() {
        TileProblem::Several
    } else {
        TileProblem::NotANumber
    }
}

fn is_separator(byte: u8) -> bool {
    matches!(byte, b',' | b';' | b'|')
}

/// The first separator in `list`, or a space for white space alone.
pub(super) fn list_separator(list: &[u8]) -> u8 {
    list.iter().copied().find(|&byte| is_separator(byte)).unwrap_or(b' ')
}

fn items(list: &[u8], separator: u8) -> impl Iterator<Item = &[u8]> {
    let spaced = separator == b' ';
    list.split(move |&byte| if spaced { byte.is_ascii_whitespace() } else { byte == separator })
        .filter(move |item| !(spaced && item.is_empty()))
}

/// If `text` opens a list: what follows the opener, and the bracket that would close it.
pub(super) fn after_opener(text: &[u8]) -> Option<(&[u8], u8)> {
    match text {
        [b'[', rest @ ..] => Some((rest, b']')),
        [b'{', rest @ ..] => Some((rest, b'}')),
        [b'(', rest @ ..] | [b'c', b'(', rest @ ..] => Some((rest, b')')),
        _ => None,
    }
}

fn within_brackets(text: &[u8]) -> Option<&[u8]> {
    let (rest, closer) = after_opener(trimmed(text))?;
    rest.strip_suffix(&[closer])
}

/// Whether `text` starts as a list does, and is not just one number. The rest may be bad or cut.
pub(super) fn looks_like_list(text: &[u8]) -> bool {
    let text = trimmed(text);
    let opened = within_brackets(text).or(after_opener(text).map(|(rest, _)| rest));
    let separator = list_separator(text);
    let mut items = items(opened.unwrap_or(text), separator);
    items.next().is_some_and(is_number)
        && (opened.is_some()
            || items
                .next()
                .is_some_and(|next| is_number(next) || separator != b' ' && !next.is_empty()))
}

/// Whether `text` could be one number with thousands separators, as `1,337` could.
pub(super) fn looks_grouped(text: &[u8]) -> bool {
    let text = trimmed(text);
    let digits = |group: &[u8]| group.iter().all(u8::is_ascii_digit);
    let mut groups = text.split(|&byte| byte == b',' || byte == b' ');
    (5..="1,000,000,000".len()).contains(&text.len())
        && groups.next().is_some_and(|first| first.len() <= 3 && digits(first))
        && groups.all(|group| group.len() == 3 && digits(group))
}
