//! Reads a number as a double, if that loses none of its digits.

use super::number::Decimal;
use super::words::digits_end;
use crate::kernel::{above_nine, digit_values, fold_digits};

/// Ten to a higher power, times a double's significand, could pass 128 bits.
static POWERS_OF_TEN: [u128; 23] = {
    let mut powers = [1; 23];
    let mut power = 1;
    while power < powers.len() {
        powers[power] = powers[power - 1] * 10;
        power += 1;
    }
    powers
};

/// The double that a number stands for, unless that would lose some of its digits.
#[inline]
pub(crate) fn exact_double(text: &[u8]) -> Option<f64> {
    let double: f64 = str::from_utf8(text).ok()?.parse().ok()?;
    let is_exact = is_within_last_digit(text, double) || prints_back(text, double)?;
    is_exact.then_some(double)
}

/// Whether `text` is only digits round a point, and `double` rounds to it at its last digit. That
/// settles nearly every number with a few multiplications.
#[inline]
fn is_within_last_digit(text: &[u8], double: f64) -> bool {
    const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
    let unsigned = text.strip_prefix(b"-").unwrap_or(text);
    let (whole, fraction) = unsigned.split_at(digits_end(unsigned, 0));
    let Some(whole) = append_digits(0, whole) else { return false };
    let Some(fraction) = fraction.strip_prefix(b".") else {
        return fraction.is_empty() && double.abs() as u128 == u128::from(whole) && whole > 0;
    };
    let (Some(digits), Some(&scale @ 10..)) =
        (append_digits(whole, fraction), POWERS_OF_TEN.get(fraction.len()))
    else {
        return false;
    };
    // The double is its significand over two to the power of `shift`.
    let bits = double.abs().to_bits();
    let significand = bits & ((1 << FRACTION_BITS) - 1) | 1 << FRACTION_BITS;
    let shift = 1023 + i64::from(FRACTION_BITS) - (bits >> FRACTION_BITS) as i64;
    if !(1..127).contains(&shift) {
        return false;
    }
    let scaled = u128::from(significand) * scale;
    scaled.abs_diff(u128::from(digits) << shift) < 1 << (shift - 1)
}

/// A `number` with these `digits` after its own, if they are all digits and it fits 64 bits.
#[inline(always)]
fn append_digits(mut number: u64, digits: &[u8]) -> Option<u64> {
    let (words, rest) = digits.as_chunks();
    for &word in words {
        let values = digit_values(word);
        if above_nine(values) != 0 {
            return None;
        }
        number = number.checked_mul(100_000_000)?.checked_add(fold_digits(values))?;
    }
    for &byte in rest {
        number = number.checked_mul(10)?.checked_add(char::from(byte).to_digit(10)?.into())?;
    }
    Some(number)
}

/// Whether `double` can be printed as the number in `text`. `None` if that holds no number.
fn prints_back(text: &[u8], double: f64) -> Option<bool> {
    let number = Decimal::parse(text)?;
    let digits = number.significant_digits();
    let is_spelt =
        |back: String| Decimal::parse(back.as_bytes()).is_some_and(|back| back.equals(&number));
    if number.decimals() == 0 && number.exponent().is_none() {
        return Some(text.len() <= f64::DIGITS as usize || is_spelt(format!("{double:.0}")));
    }
    // A double may be written with more digits than it needs, as in 0.10000000000000001.
    Some(
        digits == 0
            || digits <= f64::DIGITS as usize && double.is_normal()
            || is_spelt(format!("{double:e}"))
            || is_spelt(format!("{double:.*e}", digits - 1)),
    )
}

#[test]
fn multiplying_takes_only_the_numbers_that_printing_takes() {
    let mut random = crate::random::Random::new(46, 1);
    let mut taken = 0;
    for _ in 0..100_000 {
        let length = random.between(1, 21);
        let mut text: Vec<u8> = (0..length).map(|_| random.pick(b"00012345678999")).collect();
        if random.chance(0.8) {
            text.insert(random.between(1, length) as usize, b'.');
        }
        if random.chance(0.05) {
            text.extend_from_slice(b"e-000003");
        }
        let double = str::from_utf8(&text).unwrap().parse().unwrap();
        if is_within_last_digit(&text, double) {
            assert_eq!(prints_back(&text, double), Some(true), "{}", text.escape_ascii());
            taken += 1;
        }
    }
    assert!((60_000..90_000).contains(&taken), "{taken}");
}
