//! Writes small numbers in Parquet's mix of repeated runs, and of runs that are packed in groups
//! of eight. Levels and the indexes into a dictionary are stored so.

/// A repeated run is made of whole blocks of this many numbers. Shorter ones are left to zstd.
const BLOCK: usize = 64;
/// Some readers unpack a whole run at once, so it has at most this many blocks.
const MOST_PACKED_BLOCKS: usize = 64;

/// The bits that numbers up to `highest` take. Some readers cannot take a width of 0.
pub(super) fn width_of(highest: usize) -> u32 {
    highest.max(1).ilog2() + 1
}

/// Adds the runs of some `numbers` of `width` bits.
pub(super) fn write_runs<T: Copy + Eq + Into<u64>>(numbers: &[T], width: u32, out: &mut Vec<u8>) {
    // The test has no early exit, so that it is vectorised.
    let has_only = |block: &[T], wanted| block.iter().fold(true, |all, &n| all & (n == wanted));
    let mut rest = numbers;
    while let Some(&first) = rest.first() {
        let repeated = rest.chunks(BLOCK).take_while(|block| has_only(block, first)).count();
        let run;
        if repeated > 0 {
            (run, rest) = rest.split_at(rest.len().min(repeated * BLOCK));
            write_varint(run.len() << 1, out);
            out.extend_from_slice(&first.into().to_le_bytes()[..width.div_ceil(8) as usize]);
        } else {
            let blocks = rest.chunks(BLOCK).take(MOST_PACKED_BLOCKS);
            let varied = blocks.take_while(|block| {
                block[0] != block[block.len() / 2] || !has_only(block, block[0])
            });
            (run, rest) = rest.split_at(rest.len().min(varied.count() * BLOCK));
            write_varint(run.len().div_ceil(8) << 1 | 1, out);
            write_packed(run, width, out);
        }
    }
}

/// Adds `width` bits for each number, the lowest first. Zeros fill up the last group of eight.
pub(super) fn write_packed<T: Copy + Into<u64>>(numbers: &[T], width: u32, out: &mut Vec<u8>) {
    let start = out.len();
    let end = start + numbers.len().div_ceil(8) * width as usize;
    out.resize(end + size_of::<u64>(), 0);
    let room = &mut out[start..];
    match width {
        // Most levels have this width, and a constant makes the shifts cheaper.
        1 => pack::<T, 32>(numbers, 1, room),
        2..=7 => pack::<T, 8>(numbers, width, room),
        8..=14 => pack::<T, 4>(numbers, width, room),
        _ => pack::<T, 1>(numbers, width, room),
    }
    out.truncate(end);
}

/// Stores `AT_ONCE` numbers at a time. They must fit in a word beside the bits of a part byte.
#[inline(always)]
fn pack<T: Copy + Into<u64>, const AT_ONCE: usize>(numbers: &[T], width: u32, room: &mut [u8]) {
    let (mut word, mut bits, mut at) = (0, 0, 0);
    let mut store = |numbers: &[T]| {
        let shifted = numbers.iter().zip(0..).map(|(&number, n)| number.into() << (n * width));
        word |= shifted.fold(0, |all, number| all | number) << bits;
        bits += AT_ONCE as u32 * width;
        room[at..at + size_of::<u64>()].copy_from_slice(&word.to_le_bytes());
        at += bits as usize / 8;
        word >>= bits / 8 * 8;
        bits %= 8;
    };
    let (whole, last) = numbers.as_chunks::<AT_ONCE>();
    for numbers in whole {
        store(numbers);
    }
    if !last.is_empty() {
        store(last);
    }
}

/// Adds a number with seven bits to a byte, of which the lowest come first.
fn write_varint(mut number: usize, out: &mut Vec<u8>) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::parquet::prefixes::varint;
    use crate::random::Random;

    /// Reads runs one bit at a time.
    fn read(mut bytes: &[u8], width: usize) -> Vec<u32> {
        let number = |bytes: &[u8], place: usize| -> u32 {
            let bit = |at: usize| u32::from(bytes[at / 8] >> (at % 8) & 1);
            (0..width).map(|n| bit(place * width + n) << n).sum()
        };
        let mut numbers = Vec::new();
        while let Some(header) = varint(&mut bytes) {
            let count = header as usize >> 1;
            if header & 1 == 1 {
                let packed = bytes.split_off(..count * width).unwrap();
                numbers.extend((0..8 * count).map(|place| number(packed, place)));
            } else {
                let repeated = bytes.split_off(..width.div_ceil(8)).unwrap();
                numbers.extend(vec![number(repeated, 0); count]);
            }
        }
        numbers
    }

    #[test]
    fn runs_of_every_width_give_their_numbers_back() {
        let mut random = Random::new(1, 0);
        for (width, longest) in (1..=32).flat_map(|width| [1, 9, 400].map(|run| (width, run))) {
            let count = random.below(if width < 4 { 9000 } else { 700 }) as usize;
            let mut numbers = Vec::new();
            while numbers.len() < count {
                let number = random.below(1 << width) as u32;
                numbers.extend(vec![number; 1 + random.below(longest) as usize]);
            }
            let mut bytes = Vec::new();
            write_runs(&numbers, width, &mut bytes);
            let back = read(&bytes, width as usize);
            assert!(back.starts_with(&numbers) && back.len() < numbers.len() + 8, "{width}");
        }
    }

    #[test]
    fn equal_numbers_are_one_run() {
        let mut bytes = Vec::new();
        write_runs(&[3u16; 300], 2, &mut bytes);
        assert_eq!(bytes, [0xD8, 4, 3]);
    }
}
