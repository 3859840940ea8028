//! Measures a page of DELTA_BYTE_ARRAY strings, which stores only what each adds to the one before.

use parquet::column::page::Page;
use parquet::schema::types::ColumnDescriptor;

/// The longest start that a string of the page shares with the one before. `None` if it is damaged.
pub(super) fn longest_prefix(page: &Page, column: &ColumnDescriptor) -> Option<u64> {
    // The lengths are the differences between neighbours, in blocks of packed miniblocks.
    let bytes = &mut after_levels(page, column)?;
    let block_size = varint(bytes)?;
    let miniblocks = varint(bytes)?;
    let miniblock_size = block_size.checked_div(miniblocks).filter(|&size| size > 0)?;
    let mut left = varint(bytes)?.min(page.num_values().into()).saturating_sub(1);
    let mut length = zigzag(varint(bytes)?);
    let mut longest = length;
    while left > 0 {
        let least = zigzag(varint(bytes)?);
        for &width in bytes.split_off(..miniblocks as usize)? {
            let count = left.min(miniblock_size);
            let size = miniblock_size.checked_mul(width.into())? / 8;
            let packed = bytes.split_off(..bytes.len().min(size as usize))?;
            for at in 0..count as usize {
                length = length.wrapping_add(least).wrapping_add(unpack(packed, at, width.into())?);
                longest = longest.max(length);
            }
            left -= count;
        }
    }
    longest.try_into().ok()
}

fn after_levels<'p>(page: &'p Page, column: &ColumnDescriptor) -> Option<&'p [u8]> {
    if let Page::DataPageV2 { buf, rep_levels_byte_len, def_levels_byte_len, .. } = page {
        return buf.get(*rep_levels_byte_len as usize + *def_levels_byte_len as usize..);
    }
    let mut rest = &page.buffer()[..];
    for _ in [column.max_rep_level(), column.max_def_level()].iter().filter(|&&highest| highest > 0)
    {
        let (length, levels) = rest.split_first_chunk()?;
        rest = levels.get(u32::from_le_bytes(*length) as usize..)?;
    }
    Some(rest)
}

/// Takes a number of seven bits to a byte, of which the lowest come first.
pub(super) fn varint(bytes: &mut &[u8]) -> Option<u64> {
    let length = bytes.iter().take(10).position(|&byte| byte < 0x80)? + 1;
    let digits = bytes.split_off(..length)?.iter().rev();
    Some(digits.fold(0, |high, &low| high << 7 | u64::from(low & 0x7F)))
}

fn zigzag(number: u64) -> i32 {
    (number >> 1) as i32 ^ -((number & 1) as i32)
}

fn unpack(packed: &[u8], at: usize, width: usize) -> Option<i32> {
    let first_bit = at * width;
    let bytes = packed.get(first_bit / 8..(first_bit + width).div_ceil(8))?;
    let word = bytes.iter().rev().fold(0, |high, &low| high << 8 | u64::from(low));
    Some((word >> (first_bit % 8) & ((1 << width.min(32)) - 1)) as i32)
}
