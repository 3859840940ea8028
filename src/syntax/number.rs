//! Numbers in any decimal spelling, converted exactly.

/// A number as it was written: `42`, `42.0`, `4.2e+01`, `'42'` or `np.int64(42)`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Decimal<'a> {
    negative: bool,
    whole: &'a [u8],
    fraction: &'a [u8],
    exponent: Option<i64>,
    /// The bytes that it takes, without any quotes or call round it.
    length: usize,
}

impl<'a> Decimal<'a> {
    #[inline]
    pub fn parse(text: &'a [u8]) -> Option<Self> {
        match digits(text.trim_ascii_start()) {
            (whole @ [_, ..], []) => Some(Self {
                negative: false,
                whole,
                fraction: &[],
                exponent: None,
                length: whole.len(),
            }),
            _ => Self::parse_any(text),
        }
    }

    fn parse_any(text: &'a [u8]) -> Option<Self> {
        let text = without_numpy_wrapper(unquoted(text));
        let length = text.len();
        let (negative, rest) = sign(text);
        let (whole, rest) = digits(rest);
        let (fraction, rest) = rest.strip_prefix(b".").map_or((&[][..], rest), digits);
        let exponent = match rest {
            [] => None,
            [b'e' | b'E', rest @ ..] => Some(exponent(rest)?),
            _ => return None,
        };
        (whole.len() + fraction.len() > 0).then_some(Self {
            negative,
            whole,
            fraction,
            exponent,
            length,
        })
    }

    /// Where the digits before the point stand in `text`, which the number was parsed from.
    pub fn whole_within(&self, text: &[u8]) -> std::ops::Range<usize> {
        let start = self.whole.as_ptr().addr() - text.as_ptr().addr();
        start..start + self.whole.len()
    }

    pub fn length(&self) -> usize {
        self.length
    }

    /// The number of digits after the point.
    pub fn decimals(&self) -> usize {
        self.fraction.len()
    }

    pub fn exponent(&self) -> Option<i64> {
        self.exponent
    }

    /// The digits from the first that is not zero.
    fn written_digits(&self) -> impl Iterator<Item = u8> {
        self.whole.iter().chain(self.fraction).copied().skip_while(|&digit| digit == b'0')
    }

    /// The digits with no zeros at either end, and the power of ten that they are multiplied by.
    fn significand(&self) -> (impl Iterator<Item = u8>, i64) {
        let reversed = self.whole.iter().chain(self.fraction).rev();
        let zeros = reversed.take_while(|&&digit| digit == b'0').count();
        let count = self.written_digits().count().saturating_sub(zeros);
        let scale = self.exponent.unwrap_or(0) + zeros as i64 - self.fraction.len() as i64;
        (self.written_digits().take(count), if count == 0 { 0 } else { scale })
    }

    pub fn is_negative(&self) -> bool {
        self.negative && self.written_digits().next().is_some()
    }

    /// The magnitude, held at `u64::MAX` beyond that; `None` for a fraction.
    #[inline]
    pub fn whole_magnitude(&self) -> Option<u64> {
        // In the usual case the point moves within the fraction, and the value cannot overflow.
        let places = usize::try_from(self.exponent.unwrap_or(0)).ok();
        match places.and_then(|places| self.fraction.split_at_checked(places)) {
            Some((moved, rest)) if self.whole.len() + moved.len() < 20 => {
                let digits = self.whole.iter().chain(moved);
                let value = digits.fold(0, |value, digit| value * 10 + u64::from(digit - b'0'));
                rest.iter().all(|&digit| digit == b'0').then_some(value)
            }
            _ => self.any_whole_magnitude(),
        }
    }

    fn any_whole_magnitude(&self) -> Option<u64> {
        let (digits, scale) = self.significand();
        let power = 10u64.saturating_pow(u32::try_from(scale.min(20)).ok()?);
        let append = |value: u64, digit| value.saturating_mul(10).saturating_add(u64::from(digit));
        Some(digits.map(|digit| digit - b'0').fold(0, append).saturating_mul(power))
    }

    /// Appends a whole number as plain digits, or with an exponent if it ends in very many zeros.
    pub fn write_whole(&self, out: &mut Vec<u8>) {
        let (digits, scale) = self.significand();
        let start = out.len();
        out.extend(digits);
        match scale {
            _ if out.len() == start => out.push(b'0'),
            ..=100 => out.extend((0..scale).map(|_| b'0')),
            _ => out.extend(format!("e{scale}").bytes()),
        }
    }

    /// The number as any parser reads it: whole if it is, and otherwise with an exponent.
    pub fn plain(&self) -> String {
        let mut text = if self.negative { vec![b'-'] } else { Vec::new() };
        match self.significand() {
            (digits, scale @ ..0) => text.extend(digits.chain(format!("e{scale}").bytes())),
            _ => self.write_whole(&mut text),
        }
        text.into_iter().map(char::from).collect()
    }

    pub fn significant_digits(&self) -> usize {
        self.significand().0.count()
    }

    pub fn equals(&self, other: &Decimal) -> bool {
        let (ours, our_scale) = self.significand();
        let (theirs, their_scale) = other.significand();
        self.is_negative() == other.is_negative() && our_scale == their_scale && ours.eq(theirs)
    }

    /// Like `1e+05` or `1.34E+03`: the exponent supplies digits that were never written.
    pub fn lacks_digits(&self) -> bool {
        self.exponent.is_some_and(|exponent| exponent > self.fraction.len() as i64)
    }

    /// Like `1.34E+03`. A number such as `1e+05` is round, and few are rounded so far.
    pub fn may_be_rounded(&self) -> bool {
        self.lacks_digits() && self.significant_digits() > 1
    }

    /// Like `1.000`, which is a thousand in much of the world.
    pub fn may_be_thousands(&self) -> bool {
        self.exponent.is_none() && self.whole.len() <= 3 && self.fraction.len() == 3
    }
}

/// The usual number, which has only digits, and too few of them to pass 64 bits.
#[inline(always)]
pub(crate) fn bare_number(text: &[u8]) -> Option<u64> {
    let append = |number: u64, &byte| Some(number * 10 + u64::from(char::from(byte).to_digit(10)?));
    (1..20).contains(&text.len()).then(|| text.iter().try_fold(0, append))?
}

pub(crate) fn is_number(text: &[u8]) -> bool {
    Decimal::parse(text).is_some()
}

/// `text` without white space at its ends. Spreadsheets and web pages leave no-break spaces.
pub(crate) fn trimmed(text: &[u8]) -> &[u8] {
    match text.trim_ascii() {
        text @ ([0x80..=0xFF, ..] | [.., 0x80..=0xFF]) => {
            str::from_utf8(text).map_or(text, |text| text.trim().as_bytes())
        }
        text => text,
    }
}

/// `text` without surrounding spaces and one pair of quotes.
pub(crate) fn unquoted(text: &[u8]) -> &[u8] {
    match trimmed(text) {
        [b'"', inner @ .., b'"'] | [b'\'', inner @ .., b'\''] => trimmed(inner),
        text => text,
    }
}

fn without_numpy_wrapper(text: &[u8]) -> &[u8] {
    let inner = || {
        let call = text.strip_prefix(b"np.")?;
        let kinds = ["int", "uint", "float"].iter();
        let sized = kinds.filter_map(|kind| call.strip_prefix(kind.as_bytes())).next()?;
        digits(sized).1.strip_prefix(b"(")?.strip_suffix(b")")
    };
    inner().unwrap_or(text)
}

fn sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [sign @ (b'-' | b'+'), rest @ ..] => (*sign == b'-', rest),
        _ => (false, text),
    }
}

fn digits(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count())
}

fn exponent(text: &[u8]) -> Option<i64> {
    /// Beyond any count of digits that could offset it.
    const HUGE: i64 = 1 << 56;
    let (negative, rest) = sign(text);
    let (digits @ [_, ..], []) = digits(rest) else { return None };
    let value =
        digits.iter().fold(0, |value, digit| HUGE.min(value * 10 + i64::from(digit - b'0')));
    Some(if negative { -value } else { value })
}
