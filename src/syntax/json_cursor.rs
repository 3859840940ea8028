//! Steps over JSON and checks it, in one pass. `None` means that the text is not surely sound.

use super::json::{NAN, scalar_end};
use crate::kernel::{Blanks, Kernel, WINDOW};

const CONTROLS: [u8; 2] = [0, b' ' - 1];

/// A place in some JSON. Its methods are quick only inside [`Kernel::with_features`].
#[derive(Clone, Copy)]
pub(crate) struct JsonCursor<'a> {
    pub text: &'a [u8],
    pub at: usize,
    /// Line ends are blanks only where records may span lines.
    pub blanks: Blanks,
    pub kernel: Kernel,
}

impl<'a> JsonCursor<'a> {
    #[inline(always)]
    pub fn peek(&self) -> Option<u8> {
        self.text.get(self.at).copied()
    }

    #[inline(always)]
    pub fn skip_blanks(&mut self) {
        self.at = self.blanks.skip(self.text, self.at);
    }

    /// Steps over any blanks, and then over `byte` if it is there.
    #[inline(always)]
    pub fn eat(&mut self, byte: u8) -> bool {
        self.skip_blanks();
        if self.peek() != Some(byte) {
            return false;
        }
        self.at += 1;
        true
    }

    /// Steps over any blanks, and then over a `byte` that must be there.
    #[inline(always)]
    pub fn expect(&mut self, byte: u8) -> Option<()> {
        self.eat(byte).then_some(())
    }

    /// Steps to the value of the next member, and returns its key as it is spelt, with the quotes.
    #[inline(always)]
    pub fn key(&mut self) -> Option<&'a [u8]> {
        self.expect(b'"')?;
        let start = self.at - 1;
        self.rest_of_string()?;
        let key = &self.text[start..self.at];
        self.expect(b':')?;
        self.skip_blanks();
        Some(key)
    }

    /// Steps over the value that starts here. `closers` is room for the brackets that are open, so
    /// no depth can overflow the stack.
    #[inline(always)]
    pub fn skip_value(&mut self, closers: &mut Vec<u8>) -> Option<()> {
        closers.clear();
        loop {
            match self.peek()? {
                b'"' => {
                    self.at += 1;
                    self.rest_of_string()?;
                }
                opener @ (b'[' | b'{') => {
                    self.at += 1;
                    let closer = if opener == b'[' { b']' } else { b'}' };
                    if !self.eat(closer) {
                        closers.push(closer);
                        self.start_entry(closer)?;
                        continue;
                    }
                }
                b'N' if self.text[self.at..].starts_with(NAN) => self.at += NAN.len(),
                _ => self.at = scalar_end(self.text, self.at)?,
            }
            // The value may be the last of several arrays and objects.
            loop {
                let Some(&closer) = closers.last() else { return Some(()) };
                if self.eat(b',') {
                    self.start_entry(closer)?;
                    break;
                }
                self.expect(closer)?;
                closers.pop();
            }
        }
    }

    /// Steps to a value inside the brackets that have this `closer`. That is the next, unless an
    /// array has numbers there: those that a comma follows are stepped over too.
    #[inline(always)]
    fn start_entry(&mut self, closer: u8) -> Option<()> {
        if closer == b'}' {
            return self.key().map(drop);
        }
        self.skip_blanks();
        while matches!(self.peek()?, b'0'..=b'9' | b'-') {
            let commas = self.commas_after_numbers();
            let Some(last) = commas.checked_ilog2() else { break };
            self.at += last as usize + 1;
            self.skip_blanks();
        }
        Some(())
    }

    /// The commas of the window from here, up to the first byte that is not part of a series of
    /// sound numbers. A number with an exponent ends the series.
    #[inline(always)]
    fn commas_after_numbers(&self) -> u64 {
        let Self { text, at, kernel, .. } = *self;
        let digits = kernel.find_between(text, at, *b"09");
        let zeros = kernel.find_all(text, at, *b"0");
        let commas = kernel.find_all(text, at, *b",");
        let signs = kernel.find_all(text, at, *b"-");
        let points = kernel.find_all(text, at, *b".");
        let blanks = match self.blanks {
            Blanks::All => kernel.find_all(text, at, *b" \t\n\r"),
            _ => kernel.find_all(text, at, *b" "),
        };
        // A shift by one marks the bytes that follow those of a mask.
        let after_gap = (commas | blanks) << 1 | 1;
        let after_digit = digits << 1;
        let after_leading_zero = (zeros & (after_gap | signs << 1)) << 1;
        // The carry of the sum runs through each fraction's digits.
        let after_fraction = digits.wrapping_add(points << 1) & !digits;
        let allowed = digits & !after_leading_zero
            | commas & after_digit
            | (blanks | signs) & after_gap
            | points & after_digit & !after_fraction;
        commas & allowed & !allowed.wrapping_add(1)
    }

    /// Steps over a string, from after its opening quote.
    #[inline(always)]
    fn rest_of_string(&mut self) -> Option<()> {
        let Self { text, kernel, .. } = *self;
        let mut window = self.at;
        loop {
            // Past the end of the text, a window holds control characters.
            let mut stops = kernel.find_all(text, window, *b"\"\\")
                | kernel.find_between(text, window, CONTROLS);
            let mut next_window = window + WINDOW;
            while stops != 0 {
                let stop = window + stops.trailing_zeros() as usize;
                if *text.get(stop)? == b'"' {
                    self.at = stop + 1;
                    return Some(());
                }
                next_window = next_window.max(stop + escape_length(&text[stop..])?);
                // The byte after a backslash is no stop, even if it looks like one.
                let lowest = stops & stops.wrapping_neg();
                stops &= !(lowest | lowest << 1);
            }
            window = next_window;
        }
    }
}

/// The length of the sound escape that `text` starts with, if it starts with one.
#[inline(always)]
fn escape_length(text: &[u8]) -> Option<usize> {
    match text {
        [b'\\', b'u', rest @ ..] => {
            let digits = rest.first_chunk::<4>()?;
            digits.iter().fold(true, |all, &digit| all & IS_HEX[usize::from(digit)]).then_some(6)
        }
        [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => Some(2),
        _ => None,
    }
}

/// Digits and letters come in no order, so a table spares a branch for each.
static IS_HEX: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < table.len() {
        table[byte] = (byte as u8).is_ascii_hexdigit();
        byte += 1;
    }
    table
};

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn every_kernel_takes_just_the_values_that_serde_takes() {
        const STRING: [&str; 9] =
            ["a", "long text ", "\\\"", "\\\\", "\\u00e9", "é", "\\n", "]", "{"];
        const NUMBERS: [&str; 8] = ["0", "7", "-3", "10", "0.5", "-0.025", "1e9", "123456.789"];
        let mut random = Random::new(45, 0);
        let mut sound = 0;
        for _ in 0..20_000 {
            let count = random.between(0, 40);
            let string: String = (0..count).map(|_| random.pick(&STRING)).collect();
            let numbers: Vec<_> = (0..count).map(|_| random.pick(&NUMBERS)).collect();
            let numbers = numbers.join(random.pick(&[",", ", ", " ,\n"]));
            let mut text = format!(r#"{{"{string}":[[{numbers}],{{}},true]}}"#).into_bytes();
            let slip = random.below(text.len() as u64 - 1) as usize + 1;
            text[slip] = random.pick(&[text[slip], b'0', b'.', b'-', b',', b' ', b'\\', b'"', 1]);
            let mut values = serde_json::Deserializer::from_slice(&text).into_iter();
            let is_sound = matches!(values.next(), Some(Ok(serde::de::IgnoredAny)));
            let wanted = is_sound.then(|| values.byte_offset());
            sound += usize::from(is_sound);
            for kernel in Kernel::available() {
                let mut cursor = JsonCursor { text: &text, at: 0, blanks: Blanks::All, kernel };
                let end = cursor.skip_value(&mut Vec::new()).map(|()| cursor.at);
                assert_eq!(end, wanted, "{kernel:?}: {}", text.escape_ascii());
            }
        }
        assert!((5000..15_000).contains(&sound), "{sound} were sound");
    }
}
