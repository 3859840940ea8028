//! A list of tiles, in every spelling.

use memchr::{memchr, memrchr};

use super::number::{Decimal, is_number, trimmed};
use super::tile::{TileRules, plain_tile, to_tile};
use super::words::find_near;
use crate::fault::{Doubt, Fault, Notice, TileProblem};
use crate::syntax::transcript::Transcript;
use crate::wording::excerpt;

/// What Hive writes between the items of an array.
const HIVE_SEPARATOR: u8 = 0x02;
const SEPARATORS: [u8; 4] = [b',', b';', b'|', HIVE_SEPARATOR];
pub(crate) const CALL_CLOSER: &[u8] = b"])";

/// Gathers one set, item by item, at the end of `tiles`.
pub(crate) struct SetReader<'a> {
    rules: &'a TileRules,
    tiles: &'a mut Vec<u32>,
    /// The first thing that is worth a note.
    notice: &'a mut Option<Notice>,
    transcript: Option<&'a mut Transcript>,
    first: usize,
    state: SetState,
}

enum SetState {
    /// Every item so far is a tile.
    Open,
    /// The tiles are followed by padding, which starts with this item.
    Padded(String),
    /// The first fault.
    Bad(Box<Fault>),
}

impl<'a> SetReader<'a> {
    pub fn new(
        rules: &'a TileRules,
        tiles: &'a mut Vec<u32>,
        notice: &'a mut Option<Notice>,
        transcript: Option<&'a mut Transcript>,
    ) -> Self {
        Self { rules, first: tiles.len(), tiles, notice, transcript, state: SetState::Open }
    }

    /// Reads one tile, or padding.
    #[inline(always)]
    pub fn item(&mut self, text: &[u8]) {
        match plain_tile(text) {
            Some(tile) if self.transcript.is_none() && self.takes(tile) => {}
            _ => self.any_item(text),
        }
    }

    fn any_item(&mut self, text: &[u8]) {
        let number = Decimal::parse(text);
        let is_padding = self.rules.padding.covers(text, number.as_ref());
        let outcome = match (&mut self.state, number) {
            (SetState::Open, _) if is_padding => {
                self.state = SetState::Padded(excerpt(trimmed(text)));
                Ok(())
            }
            (SetState::Open, Some(number)) => self.tile(&number, text),
            (SetState::Open, None) => {
                Err(self.fault(excerpt(trimmed(text)), why_not_a_number(text)))
            }
            _ if is_padding => Ok(()),
            (SetState::Padded(padding), _) => {
                let padding = std::mem::take(padding);
                Err(self.fault(padding, TileProblem::Gap))
            }
            (SetState::Bad(fault), number) => {
                if let Fault::Tile { problem: problem @ TileProblem::PaddingZero, .. } =
                    &mut **fault
                    && number.is_none_or(|number| to_tile(&number) != Err(TileProblem::Zero))
                {
                    *problem = TileProblem::Zero;
                }
                Ok(())
            }
        };
        outcome.unwrap_or_else(|fault| self.fail(fault));
    }

    /// Makes the set bad, unless it is already.
    #[cold]
    pub fn fail(&mut self, mut fault: Fault) {
        if let Fault::Tile { position: 1.., problem: problem @ TileProblem::Zero, .. } = &mut fault
            && !self.rules.padding.is_chosen()
        {
            // That holds until some later item is neither a zero nor padding.
            *problem = TileProblem::PaddingZero;
        }
        if !matches!(self.state, SetState::Bad(_)) {
            self.state = SetState::Bad(fault.into());
        }
    }

    /// Ends the set.
    #[inline(always)]
    pub fn finish(self) -> Result<(), Fault> {
        if let SetState::Bad(fault) = self.state { Err(*fault) } else { Ok(()) }
    }

    /// Reads all the items of a set.
    #[inline(always)]
    pub fn items<'i>(mut self, items: impl Iterator<Item = &'i [u8]>) -> Result<(), Fault> {
        items.for_each(|item| self.item(item));
        self.finish()
    }

    fn fault(&self, text: String, problem: TileProblem) -> Fault {
        Fault::Tile { position: self.tiles.len() - self.first, text, problem }
    }

    /// Reads a `number` that was written as `text`, and is not padding.
    #[inline]
    pub fn tile(&mut self, number: &Decimal, text: &[u8]) -> Result<(), Fault> {
        let tile =
            to_tile(number).map_err(|problem| self.fault(excerpt(trimmed(text)), problem))?;
        let text = trimmed(text);
        if self.rules.doubts_points && number.may_be_thousands() {
            return Err(Doubt::DecimalPoint(excerpt(text)).into());
        }
        if self.rules.doubts_rounding && number.lacks_digits() {
            // A writer that keeps every digit takes an exponent only where that is shorter.
            if number.may_be_rounded() && number.length() > tile.ilog10() as usize + 1 {
                return Err(Doubt::Rounded(excerpt(text)).into());
            }
            self.notice.get_or_insert_with(|| Notice::Exponent(excerpt(text)));
        }
        if let Some(transcript) = &mut self.transcript {
            transcript.tiles.push_field(text);
        }
        self.tiles.push(tile);
        Ok(())
    }

    /// Adds a valid tile, unless it is padding or follows some.
    #[inline(always)]
    pub fn takes(&mut self, tile: u32) -> bool {
        let is_plain =
            matches!(self.state, SetState::Open) && self.rules.padding.tile != Some(tile);
        self.tiles.extend(is_plain.then_some(tile));
        is_plain
    }

    /// Reads a whole list, which may be a single tile.
    pub fn list(mut self, text: &[u8]) -> Result<(), Fault> {
        if let Some(transcript) = &mut self.transcript {
            transcript.lists.push_field(trimmed(text));
        }
        let inner = within_brackets(text).unwrap_or(trimmed(text));
        let mut used = SEPARATORS.into_iter().filter(|&byte| memchr(byte, inner).is_some());
        let separator = used.next().unwrap_or(b' ');
        if used.next().is_some() {
            return Err(Fault::MixedSeparators(excerpt(text)));
        }
        self.items(items(inner, separator)).map_err(|fault| match fault {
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

pub(crate) fn is_separator(byte: u8) -> bool {
    SEPARATORS.contains(&byte)
}

/// The first separator in `list`, or a space for white space alone.
pub(crate) fn list_separator(list: &[u8]) -> u8 {
    *list.get(find_near(list, 0, SEPARATORS)).unwrap_or(&b' ')
}

/// The items of a list in any spelling, whether or not they are tiles.
pub(crate) fn list_items(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let inner = within_brackets(text).unwrap_or(trimmed(text));
    items(inner, list_separator(inner))
}

fn items(list: &[u8], separator: u8) -> impl Iterator<Item = &[u8]> {
    let spaced = separator == b' ';
    list.split(move |&byte| if spaced { byte.is_ascii_whitespace() } else { byte == separator })
        .filter(move |item| !(spaced && item.is_empty()))
}

/// If `text` opens a list: what follows the opener, and what would close it. A name may stand
/// before a `[`, and a call may stand round the whole of `[...]`.
#[inline(always)]
pub(crate) fn after_opener(text: &[u8]) -> Option<(&[u8], &'static [u8])> {
    let is_in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"._".contains(byte);
    let name_length = if text.first()?.is_ascii_alphabetic() {
        text.iter().take_while(is_in_name).count()
    } else {
        0
    };
    match text.split_at(name_length) {
        (_, [b'[', rest @ ..]) => Some((rest, b"]")),
        ([_, ..], [b'(', b'[', rest @ ..]) => Some((rest, CALL_CLOSER)),
        (b"" | b"c", [b'(', rest @ ..]) => Some((rest, b")")),
        (b"", [b'{', rest @ ..]) => Some((rest, b"}")),
        _ => None,
    }
}

/// Whether `end` is all that stands after the items of a list with this `closer`. A call may have
/// named arguments there, as in `array([42, 13], dtype=int32)`.
#[inline(always)]
pub(crate) fn closes_list(end: &[u8], closer: &[u8]) -> bool {
    end == closer || closer == CALL_CLOSER && has_named_arguments(end)
}

fn has_named_arguments(end: &[u8]) -> bool {
    let [b']', b',', arguments @ .., b')'] = end else { return false };
    let Some(equals) = memchr(b'=', arguments) else { return false };
    let name = arguments[..equals].trim_ascii();
    !name.is_empty()
        && name.iter().all(|&byte| byte.is_ascii_alphabetic() || byte == b'_')
        && memchr(b'[', arguments).is_none()
}

fn within_brackets(text: &[u8]) -> Option<&[u8]> {
    let (rest, closer) = after_opener(trimmed(text))?;
    let (items, end) = rest.split_at(memrchr(closer[0], rest)?);
    closes_list(end, closer).then_some(items)
}

pub(crate) fn is_bracketed_list(text: &[u8]) -> bool {
    within_brackets(text)
        .is_some_and(|inner| items(inner, list_separator(inner)).next().is_some_and(is_number))
}

/// Whether `text` starts as a list does, and is not just one number. The rest may be bad or cut.
pub(crate) fn looks_like_list(text: &[u8]) -> bool {
    let text = trimmed(text);
    let opened = within_brackets(text).or(after_opener(text).map(|(rest, _)| rest));
    let separator = list_separator(text);
    let mut items = items(opened.unwrap_or(text), separator);
    // `tiles[1]` is a column's name, so a name before brackets needs a second item too.
    let is_indexed = |(_, closer): (_, &[u8])| closer == b"]" && text[0] != b'[';
    items.next().is_some_and(is_number)
        && (after_opener(text).is_some_and(|opener| !is_indexed(opener))
            || items
                .next()
                .is_some_and(|next| is_number(next) || separator != b' ' && !next.is_empty()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::code::Code;

    fn read(list: &str) -> Result<Vec<u32>, Code> {
        let mut tiles = Vec::new();
        let read = SetReader::new(&TileRules::default(), &mut tiles, &mut None, None)
            .list(list.as_bytes());
        read.map(|()| tiles).map_err(|fault| fault.code().unwrap())
    }

    #[test]
    fn a_list_has_any_one_separator_and_any_brackets() {
        for list in [
            "42,13",
            " [42; 13;] ",
            "{42|13|NA}",
            "c(42 \n 13)",
            "('42', 13.0)",
            "Int32[42, 13]",
            "np.array([42 13])",
            "array([42, 13],\n      dtype=int32)",
            "tensor([42., 13.], device='cuda:0', grad_fn=<AddBackward0>)",
            "42\x0213",
        ] {
            assert_eq!(read(list), Ok(vec![42, 13]), "{list}");
        }
    }

    #[test]
    fn a_bad_list_says_what_is_wrong() {
        assert_eq!(read("1,2;3"), Err(Code::MixedSeparators));
        assert_eq!(read("1,2 3"), Err(Code::MixedSeparators));
        assert_eq!(read("1,,3"), Err(Code::Gap));
        assert_eq!(read("[1 ... 9]"), Err(Code::TruncatedList));
        assert_eq!(read("array([1], 3)"), Err(Code::NotANumber));
        assert_eq!(read("range(1, 10)"), Err(Code::NotANumber));
    }

    #[test]
    fn padding_is_suggested_only_where_it_mends_the_set() {
        let suggests = |list: &str| {
            let (rules, mut tiles, mut notice) = (TileRules::default(), Vec::new(), None);
            let read = SetReader::new(&rules, &mut tiles, &mut notice, None).list(list.as_bytes());
            read.unwrap_err().to_string().contains("--pad 0")
        };
        assert!(["7,0", "7,8,0,0.0,NA"].into_iter().all(suggests));
        assert!(!["0", "0,0", "0,7", "7,0,8", "7,0,NA,8", "7,0,x"].into_iter().any(suggests));
    }

    #[test]
    fn a_cell_looks_like_a_list_by_its_start() {
        let looks = |cell: &str| looks_like_list(cell.as_bytes());
        assert!(["[7]", "1,2", "1 2", "[1, 2, 3", "1,x"].into_iter().all(looks));
        assert!(!["7", "7 up", "a,1", "tiles[1]", "[]", ""].into_iter().any(looks));
    }
}
