//! Takes an Arrow array apart into the levels and the values of its leaves.

use std::slice::IterMut;

use arrow_array::cast::AsArray;
use arrow_array::types::ByteViewType;
use arrow_array::{Array, ArrayRef, BooleanArray, GenericByteViewArray};
use arrow_buffer::NullBuffer;
use arrow_schema::{DataType, Field};
use arrow_select::filter::filter;
use parquet::basic::Type;
use parquet::errors::{ParquetError, Result};

use super::plain::PlainValues;
use super::writer::ChunkWriter;
use crate::parquet::types::{LONGEST_INLINE, any_nulls, list_parts};

/// Adds the rows of an `array` to the open pages of the `writers` of its leaves.
pub(in crate::parquet::write) fn add_column(
    array: &ArrayRef,
    field: &Field,
    writers: &mut [ChunkWriter],
) -> Result<()> {
    let definitions = vec![0; array.len()];
    let levels = EntryLevels { repetitions: Vec::new(), definitions, depth: 0, filled: 0 };
    add_field(array.clone(), field, levels, &mut writers.iter_mut())
}

/// The levels that a column's entries have on the way to a leaf.
#[derive(Clone)]
struct EntryLevels {
    /// Empty until there is a list.
    repetitions: Vec<u16>,
    definitions: Vec<u16>,
    /// The lists so far.
    depth: u16,
    /// The definition level of the entries that go on. Each of them has one row of the next array.
    filled: u16,
}

fn add_field(
    mut array: ArrayRef,
    field: &Field,
    mut levels: EntryLevels,
    writers: &mut IterMut<ChunkWriter>,
) -> Result<()> {
    let mut nulls = None;
    if field.is_nullable() {
        nulls = any_nulls(&array);
        levels.enter_nullable(nulls.as_ref());
    }
    // Strings are taken one at a time, and their nulls are passed over then.
    let has_strings = matches!(array.data_type(), DataType::Utf8View | DataType::BinaryView);
    if !has_strings && let Some(nulls) = nulls.take() {
        array = filter(&array, &BooleanArray::new(nulls.into_inner(), None))?;
    }
    let misfit = || ParquetError::General(format!("{} is not stored as it is built", field.name()));
    // The levels follow the inner fields of `field`, because those of an array may allow more nulls.
    match field.data_type() {
        DataType::Struct(fields) => {
            let members = array.as_struct_opt().ok_or_else(misfit)?.columns();
            for (member, field) in members.iter().zip(fields) {
                add_field(member.clone(), field, levels.clone(), writers)?;
            }
            return Ok(());
        }
        DataType::List(item)
        | DataType::LargeList(item)
        | DataType::FixedSizeList(item, _)
        | DataType::Map(item, _) => {
            let lists = list_parts(&array).ok_or_else(misfit)?;
            return add_field(lists.items, item, levels.of_items(&lists.offsets), writers);
        }
        _ => {}
    }
    let has_levels = |writer: &&mut ChunkWriter| {
        [writer.leaf.max_rep_level(), writer.leaf.max_def_level()].map(i16::cast_unsigned)
            == [levels.depth, levels.filled]
    };
    let ChunkWriter { leaf, page, .. } = writers.next().filter(has_levels).ok_or_else(misfit)?;
    page.repetitions.extend_from_slice(&levels.repetitions);
    page.definitions.extend_from_slice(&levels.definitions);
    let values = &mut page.values;
    match (array.data_type(), values.width()) {
        (DataType::Utf8View, None) => add_strings(array.as_string_view(), nulls, values),
        (DataType::BinaryView, None) => add_strings(array.as_binary_view(), nulls, values),
        _ => add_fixed(&array, leaf.physical_type(), values).ok_or_else(misfit)?,
    }
    Ok(())
}

impl EntryLevels {
    /// Only the entries whose rows are not among the `nulls` go on.
    fn enter_nullable(&mut self, nulls: Option<&NullBuffer>) {
        let filled = self.filled;
        self.filled += 1;
        let levels = &mut self.definitions;
        match nulls {
            None => levels.iter_mut().for_each(|level| *level += u16::from(*level == filled)),
            // Each entry has a row, so this goes a word of them at a time.
            Some(nulls) if nulls.len() == levels.len() => {
                let words = nulls.inner().bit_chunks();
                for (levels, word) in levels.chunks_mut(64).zip(words.iter_padded()) {
                    for (level, bit) in levels.iter_mut().zip(0..64) {
                        *level += (word >> bit & 1) as u16;
                    }
                }
            }
            Some(nulls) => {
                let with_rows = levels.iter_mut().filter(|level| **level == filled);
                with_rows.zip(nulls).for_each(|(level, is_valid)| *level += u16::from(is_valid));
            }
        }
    }

    /// The levels inside lists that have the items from each of the `offsets` to the next.
    fn of_items(&self, offsets: &[usize]) -> Self {
        let (depth, filled) = (self.depth + 1, self.filled + 1);
        // Most items continue a list, so only the others are set.
        let most = self.definitions.len() + offsets[offsets.len() - 1];
        let (mut repetitions, mut definitions) = (vec![depth; most], vec![filled; most]);
        let (mut row, mut end) = (0, 0);
        for (entry, &level) in self.definitions.iter().enumerate() {
            let mut items = 0;
            if level == self.filled {
                items = offsets[row + 1] - offsets[row];
                row += 1;
            }
            repetitions[end] = if self.depth == 0 { 0 } else { self.repetitions[entry] };
            definitions[end] = level + u16::from(items > 0);
            end += items.max(1);
        }
        repetitions.truncate(end);
        definitions.truncate(end);
        Self { repetitions, definitions, depth, filled }
    }
}

/// Adds the `strings` that are not among the `nulls`.
fn add_strings<T: ByteViewType>(
    strings: &GenericByteViewArray<T>,
    nulls: Option<NullBuffer>,
    values: &mut PlainValues,
) {
    match nulls {
        Some(nulls) => add_strings_at(strings, nulls.valid_indices(), values),
        None => add_strings_at(strings, 0..strings.len(), values),
    }
}

fn add_strings_at<T: ByteViewType>(
    strings: &GenericByteViewArray<T>,
    rows: impl Iterator<Item = usize>,
    values: &mut PlainValues,
) {
    for row in rows {
        // The view of a short string is its plain encoding.
        let view = strings.views()[row];
        if view as u32 as usize <= LONGEST_INLINE {
            values.push_short_string(view);
        } else {
            values.push(strings.value(row).as_ref());
        }
    }
}

/// Adds every row of an `array`, or gives `None` if the `stored` type is not that of its rows.
fn add_fixed(array: &ArrayRef, stored: Type, values: &mut PlainValues) -> Option<()> {
    let rows = array.len();
    match (array.data_type(), values.width()) {
        (DataType::Boolean, Some(1)) => {
            let bytes: Vec<_> = array.as_boolean().values().iter().map(u8::from).collect();
            values.extend(rows, &bytes);
        }
        (&DataType::FixedSizeBinary(size), Some(width)) if size as usize == width => {
            values.extend(rows, &array.as_fixed_size_binary().value_data()[..rows * width]);
        }
        (DataType::Null, Some(width)) => values.extend(rows, &vec![0; rows * width]),
        (kind, Some(width)) => {
            let (data, built_width) = (array.to_data(), kind.primitive_width()?);
            let bytes = &data.buffers()[0][data.offset() * built_width..][..rows * built_width];
            let is_reversed = kind.is_decimal() && stored == Type::FIXED_LEN_BYTE_ARRAY;
            if width == built_width && !is_reversed {
                values.extend(rows, bytes);
                return Some(());
            }
            // Small integers are stored in more bytes, and decimals in as few as their digits need.
            let mut resized = Vec::new();
            for number in bytes.chunks(built_width) {
                let is_negative = !kind.is_unsigned_integer() && number[built_width - 1] >= 0x80;
                resized.clear();
                resized.extend_from_slice(number);
                resized.resize(width, if is_negative { 0xFF } else { 0 });
                if is_reversed {
                    resized.reverse();
                }
                values.push(&resized);
            }
        }
        _ => return None,
    }
    Some(())
}
