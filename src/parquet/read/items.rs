//! The values of one column that may be tiles.

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int32Type, Int64Type};
use arrow_array::{Array, ArrayRef};
use arrow_buffer::NullBuffer;
use arrow_cast::display::array_value_to_string;
use arrow_schema::{ArrowError, DataType};

use crate::batch::Value;
use crate::game::MAX_TILE;
use crate::kernel::Kernel;
use crate::parquet::types::{any_nulls, strict_cast};
use crate::syntax::tile::Padding;

#[inline(always)]
pub(super) fn is_tile(number: f64) -> bool {
    (1..=MAX_TILE).contains(&(number as u32)) && f64::from(number as u32) == number
}

#[inline(always)]
fn all_bits_if(condition: bool) -> u32 {
    u32::from(condition).wrapping_neg()
}

/// Makes 0 of each of up to eight `tiles` whose bit is not set in `filled`.
#[inline(always)]
fn clear_unless(filled: u8, tiles: &mut [u32]) {
    for (bit, tile) in tiles.iter_mut().enumerate() {
        *tile &= all_bits_if(u32::from(filled) & 1 << bit != 0);
    }
}

/// Values, in one of the few types that are read directly where that loses nothing.
pub(super) struct Items {
    pub array: ArrayRef,
    nulls: Option<NullBuffer>,
    numbers: Numbers,
    /// From this value on, the type cannot tell every whole number from the next.
    pub rounds_from: f64,
}

enum Numbers {
    Small(arrow_buffer::ScalarBuffer<i32>),
    Large(arrow_buffer::ScalarBuffer<i64>),
    Floats(arrow_buffer::ScalarBuffer<f64>),
    Other,
}

impl Items {
    pub fn new(array: &ArrayRef) -> Result<Self, ArrowError> {
        use DataType::*;
        let rounds_from = match array.data_type() {
            Float16 => 2048.0,
            Float32 => f64::from(1 << f32::MANTISSA_DIGITS),
            _ => f64::INFINITY,
        };
        let array = match array.data_type() {
            Int8 | Int16 | UInt8 | UInt16 => strict_cast(array, &Int32)?,
            // A value too large for the cast stays as it is, and is refused by its text.
            UInt32 | UInt64 => strict_cast(array, &Int64).unwrap_or_else(|_| array.clone()),
            Float16 | Float32 => strict_cast(array, &Float64)?,
            // The formatter would show bytes in hexadecimal, which can look like a tile.
            BinaryView => strict_cast(array, &Utf8View)?,
            LargeBinary => strict_cast(array, &LargeUtf8)?,
            FixedSizeBinary(_) => return Self::new(&strict_cast(array, &LargeBinary)?),
            _ => array.clone(),
        };
        let numbers = match array.data_type() {
            Int32 => Numbers::Small(array.as_primitive::<Int32Type>().values().clone()),
            Int64 => Numbers::Large(array.as_primitive::<Int64Type>().values().clone()),
            Float64 => Numbers::Floats(array.as_primitive::<Float64Type>().values().clone()),
            _ => Numbers::Other,
        };
        Ok(Self { nulls: any_nulls(&array), array, numbers, rounds_from })
    }

    /// Whether the values at `places` are integers, and all are tiles.
    pub fn are_tiles(&self, places: Range<usize>) -> bool {
        #[inline(always)]
        fn are_in_range(integers: &[impl Copy + Into<i64>]) -> bool {
            // The sign bit ends up set if any is out of range. With no branch, the loop vectorises.
            let signs =
                |integer: i64| integer.wrapping_sub(1) | i64::from(MAX_TILE).wrapping_sub(integer);
            integers.iter().fold(0, |all, &integer| all | signs(integer.into())) >= 0
        }
        Kernel::chosen().with_features(
            #[inline(always)]
            || match (&self.numbers, &self.nulls) {
                (Numbers::Small(integers), None) => are_in_range(&integers[places]),
                (Numbers::Large(integers), None) => are_in_range(&integers[places]),
                _ => false,
            },
        )
    }

    /// Appends the values at `places`, of which [`Self::are_tiles`] holds.
    #[inline(always)]
    pub fn copy_tiles(&self, places: Range<usize>, tiles: &mut Vec<u32>) {
        /// A short list is copied with what follows it, so that its own length causes no branch.
        #[inline(always)]
        fn copy(integers: &[impl Copy + Into<i64>], places: Range<usize>, tiles: &mut Vec<u32>) {
            let end = tiles.len() + places.len();
            let narrow = |integer| Into::<i64>::into(integer) as u32;
            match integers[places.start..].first_chunk::<32>() {
                Some(integers) if places.len() <= integers.len() => {
                    tiles.extend(integers.iter().copied().map(narrow))
                }
                _ => tiles.extend(integers[places].iter().copied().map(narrow)),
            }
            tiles.truncate(end);
        }
        match &self.numbers {
            Numbers::Small(integers) => copy(integers, places, tiles),
            Numbers::Large(integers) => copy(integers, places, tiles),
            Numbers::Floats(_) | Numbers::Other => {}
        }
    }

    /// Appends the first `count` values, with 0 for padding. It fails if any other is no tile, or
    /// might be doubted.
    pub fn push_tiles_or_zeros(
        &self,
        count: usize,
        padding: &Padding,
        tiles: &mut Vec<u32>,
    ) -> Option<()> {
        const NO_TILE: u32 = u32::MAX;
        let start = tiles.len();
        // Zeros are the usual padding that is no tile. Any other such is left to the general rules.
        let zero = if padding.matches(b"0") { 0 } else { NO_TILE };
        // With no branch, the loops vectorise.
        let of_integer = move |integer: i64| {
            let is_too_large = integer as u64 > MAX_TILE.into();
            integer as u32 | all_bits_if(is_too_large) | all_bits_if(integer == 0) & zero
        };
        let rounds_from = self.rounds_from;
        let of_float = move |float: f64| {
            let is_exact = is_tile(float) & (float < rounds_from);
            let is_padding = float.is_nan() | (float.to_bits() == 0) & (zero == 0);
            float as u32 | all_bits_if(!is_exact & !is_padding)
        };
        Kernel::chosen().with_features(
            #[inline(always)]
            || {
                match &self.numbers {
                    Numbers::Small(all) => tiles
                        .extend(all[..count].iter().map(move |&small| of_integer(small.into()))),
                    Numbers::Large(all) => {
                        tiles.extend(all[..count].iter().copied().map(of_integer))
                    }
                    Numbers::Floats(all) => {
                        tiles.extend(all[..count].iter().copied().map(of_float))
                    }
                    Numbers::Other if self.array.logical_null_count() == self.array.len() => {
                        tiles.resize(start + count, 0)
                    }
                    Numbers::Other => return None,
                }
                let added = &mut tiles[start..];
                if let Some(nulls) = &self.nulls {
                    let filled = nulls.inner().sliced();
                    let (whole, rest) = added.as_chunks_mut::<8>();
                    for (tiles, &filled) in whole.iter_mut().zip(filled.as_slice()) {
                        clear_unless(filled, tiles);
                    }
                    clear_unless(filled.get(whole.len()).copied().unwrap_or(0), rest);
                }
                if let Some(padding) = padding.tile {
                    added.iter_mut().for_each(|tile| *tile *= u32::from(*tile != padding));
                }
                added.iter().fold(true, |all, &tile| all & (tile != NO_TILE)).then_some(())
            },
        )
    }

    /// The values, if they are all integers and none is negative.
    pub fn naturals(&self) -> Option<Vec<u64>> {
        let naturals: Vec<_> = match (&self.numbers, &self.nulls) {
            (Numbers::Small(all), None) => all.iter().map(|&integer| integer as u64).collect(),
            (Numbers::Large(all), None) => all.iter().map(|&integer| integer as u64).collect(),
            _ => return None,
        };
        let all_bits = naturals.iter().fold(0, |all, natural| all | natural);
        i64::try_from(all_bits).is_ok().then_some(naturals)
    }

    fn is_null(&self, place: usize) -> bool {
        self.nulls.as_ref().is_some_and(|nulls| nulls.is_null(place))
    }

    /// The value, if a float holds it exactly. Null is NaN, since both are padding.
    #[inline(always)]
    pub fn number(&self, place: usize) -> Option<f64> {
        match &self.numbers {
            _ if self.is_null(place) => Some(f64::NAN),
            Numbers::Small(integers) => Some(integers[place].into()),
            Numbers::Large(integers) => i32::try_from(integers[place]).ok().map(f64::from),
            Numbers::Floats(floats) => Some(floats[place]),
            Numbers::Other => None,
        }
    }

    /// The value as a JSON number if it is one, and otherwise as its text.
    pub fn write_json(&self, place: usize, out: &mut Vec<u8>) {
        let text = self.text(place);
        let is_number = self.array.data_type().is_numeric()
            && text.ends_with(|last: char| last.is_ascii_digit() || last == '.');
        let value = match is_number {
            _ if self.is_null(place) => Value::Missing,
            true => Value::Json(text.trim_end_matches('.').as_bytes()),
            false => Value::Text(text.as_bytes()),
        };
        value.write_json(out);
    }

    /// The value as text, which is empty for null.
    pub fn text(&self, place: usize) -> String {
        let mut text =
            array_value_to_string(&self.array, place).unwrap_or_else(|_| "out of range".into());
        if self.array.data_type().is_decimal() && text.contains('.') {
            // Three zeros after the point would be doubted as a thousands separator.
            text.truncate(text.trim_end_matches('0').len());
        }
        text
    }
}
