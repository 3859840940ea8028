//! Prints numbers with no branch on their length, which is as unpredictable as the scores are.

const SEVEN_DIGITS: u64 = 10_000_000;
const ZEROS: u64 = u64::from_le_bytes(*b"00000000");

/// The digits of each number below 10,000, a value to a byte, the most significant in the lowest.
static FOUR_DIGITS: [u32; 10_000] = {
    let mut table = [0; 10_000];
    let mut n = 0;
    while n < 10_000 {
        table[n as usize] = (n / 1000) | (n / 100 % 10) << 8 | (n / 10 % 10) << 16 | (n % 10) << 24;
        n += 1;
    }
    table
};

#[inline(always)]
pub(crate) fn push_number(number: u128, out: &mut Vec<u8>) {
    push_number_and(number, 0, out);
    out.pop();
}

/// Appends a number and the byte that follows it, which shares a word with the last seven digits.
#[inline(always)]
pub(crate) fn push_number_and(number: u128, next: u8, out: &mut Vec<u8>) {
    let last_word = |digits: u64| digits >> 8 | u64::from(next ^ b'0') << 56;
    match u64::try_from(number) {
        Ok(small @ ..10_000) => {
            push_unpadded(last_word(u64::from(FOUR_DIGITS[small as usize]) << 32), 6, out)
        }
        Ok(medium @ ..SEVEN_DIGITS) => push_unpadded(last_word(eight_digits(medium)), 6, out),
        Ok(large) if large < 10 * SEVEN_DIGITS * SEVEN_DIGITS => {
            push_unpadded(eight_digits(large / SEVEN_DIGITS), 7, out);
            out.extend_from_slice(
                &(last_word(eight_digits(large % SEVEN_DIGITS)) ^ ZEROS).to_le_bytes(),
            );
        }
        _ => push_huge(number, next, out),
    }
}

#[inline(never)]
fn push_huge(number: u128, next: u8, out: &mut Vec<u8>) {
    out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
    out.push(next);
}

/// Appends tiles, with commas between them.
pub(crate) fn push_list(tiles: &[u32], out: &mut Vec<u8>) {
    tiles.iter().for_each(|&tile| push_number_and(tile.into(), b',', out));
    out.pop();
}

/// Appends a word without its leading zeros. The digit at index `last` stays even if it is 0.
#[inline(always)]
fn push_unpadded(digits: u64, last: u32, out: &mut Vec<u8>) {
    let padding = (digits | 1 << (8 * last)).trailing_zeros() / 8;
    let length = out.len() + 8 - padding as usize;
    out.extend_from_slice(&((digits ^ ZEROS) >> (8 * padding)).to_le_bytes());
    out.truncate(length);
}

#[inline(always)]
fn eight_digits(number: u64) -> u64 {
    let four = |part: u32| u64::from(FOUR_DIGITS[part as usize]);
    four(number as u32 / 10_000) | four(number as u32 % 10_000) << 32
}

#[cfg(test)]
mod tests {
    #[test]
    fn numbers_print_as_the_standard_library_prints_them() {
        let every_lane = (0..10_000).map(|four| four * 10_001);
        let powers = (0..=38).flat_map(|power| [10u128.pow(power) - 1, 10u128.pow(power)]);
        for number in every_lane.chain(powers).chain([u64::MAX.into(), 1 << 64, u128::MAX]) {
            let mut out = b"x".to_vec();
            super::push_number(number, &mut out);
            assert_eq!(out, format!("x{number}").as_bytes());
        }
    }
}
