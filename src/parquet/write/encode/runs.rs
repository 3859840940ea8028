//! Parquet's mix of repeated and packed runs, in which it stores levels and dictionary indices.

/// Numbers are packed in groups of this many.
const GROUP: usize = 8;
/// A repeated run must save more bits than its header and the next one's take.
const FEWEST_REPEATED_BITS: usize = 32;

/// The bits that numbers up to `highest` take.
pub(super) fn width_of(highest: usize) -> usize {
    highest.max(1).ilog2() as usize + 1
}

/// Appends `numbers`, none of which is negative or takes more than `width` bits.
pub(super) fn encode<T: Copy + Eq + Into<i64>>(numbers: &[T], width: usize, out: &mut Vec<u8>) {
    let (groups, _) = numbers.as_chunks::<GROUP>();
    let mut done = 0;
    let mut next = 0;
    while let Some(group) = groups.get(next) {
        let alike = [group[0]; GROUP];
        let repeats = groups[next..].iter().take_while(|&other| *other == alike).count();
        if repeats * GROUP * width >= FEWEST_REPEATED_BITS {
            push_packed(&numbers[done * GROUP..next * GROUP], width, out);
            push_header((repeats * GROUP) << 1, out);
            out.extend_from_slice(&group[0].into().to_le_bytes()[..width.div_ceil(8)]);
            done = next + repeats;
        }
        next += repeats.max(1);
    }
    push_packed(&numbers[done * GROUP..], width, out);
}

fn push_packed<T: Copy + Into<i64>>(numbers: &[T], width: usize, out: &mut Vec<u8>) {
    if !numbers.is_empty() {
        push_header(numbers.len().div_ceil(GROUP) << 1 | 1, out);
        pack(numbers, width, out);
    }
}

/// Appends the bits of `numbers`, with zeros to fill the last group.
pub(super) fn pack<T: Copy + Into<i64>>(numbers: &[T], width: usize, out: &mut Vec<u8>) {
    let end = out.len() + numbers.len().div_ceil(GROUP) * width;
    let mut rest = numbers;
    if width == 1 {
        let groups;
        (groups, rest) = numbers.as_chunks::<GROUP>();
        let byte =
            |group: &[T; GROUP]| (0..GROUP).map(|bit| (group[bit].into() as u8) << bit).sum::<u8>();
        out.extend(groups.iter().map(byte));
    }
    let mut word = 0u64;
    let mut bits = 0;
    for &number in rest {
        word |= (number.into() as u64) << bits;
        bits += width;
        if bits >= 32 {
            out.extend_from_slice(&(word as u32).to_le_bytes());
            word >>= 32;
            bits -= 32;
        }
    }
    out.extend_from_slice(&word.to_le_bytes());
    out.resize(end, 0);
}

fn push_header(mut header: usize, out: &mut Vec<u8>) {
    while header >= 0x80 {
        out.push(header as u8 | 0x80);
        header >>= 7;
    }
    out.push(header as u8);
}

#[test]
fn long_repeats_are_runs_and_the_rest_is_packed() {
    let encoded = |numbers: &[u32], width| {
        let mut out = Vec::new();
        encode(numbers, width, &mut out);
        out
    };
    assert_eq!(encoded(&[1, 0, 1], 1), [3, 0b101]);
    assert_eq!(encoded(&[0, 1, 2, 3, 4, 5, 6, 7], 3), [3, 0x88, 0xC6, 0xFA]);
    assert_eq!(encoded(&[[300; 64].as_slice(), &[1]].concat(), 9)[..6], [0x80, 1, 44, 1, 3, 1]);
}
