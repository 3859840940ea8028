//! The tiles of each row: from a column of lists, of text, or of single tiles.

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int32Type, Int64Type};
use arrow_array::{Array, ArrayRef};
use arrow_buffer::{ArrowNativeType, NullBuffer};
use arrow_cast::display::array_value_to_string;
use arrow_cast::{CastOptions, cast_with_options};
use arrow_schema::{ArrowError, DataType};

use crate::game::MAX_TILE;
use crate::parse::builder::RecordBuilder;
use crate::record::{Doubt, Fault};
use crate::syntax::list::SetReader;

pub(super) enum Tiles {
    /// Row `n` has the items from offset `n` to the next.
    Lists { items: Items, offsets: Vec<usize>, nulls: Option<NullBuffer> },
    /// Each value is a list as text.
    Text(Items),
    /// A column for each tile.
    Wide(Vec<Items>),
}

impl Tiles {
    pub fn new(columns: &[ArrayRef]) -> Result<Self, ArrowError> {
        fn widened(offsets: &[impl ArrowNativeType]) -> Vec<usize> {
            offsets.iter().map(|offset| offset.as_usize()).collect()
        }
        let [column] = columns else {
            return columns.iter().map(Items::new).collect::<Result<_, _>>().map(Self::Wide);
        };
        let (items, offsets) = match column.data_type() {
            DataType::List(_) => {
                (column.as_list::<i32>().values(), widened(column.as_list::<i32>().offsets()))
            }
            DataType::LargeList(_) => {
                (column.as_list::<i64>().values(), widened(column.as_list::<i64>().offsets()))
            }
            &DataType::FixedSizeList(_, size) => (
                column.as_fixed_size_list().values(),
                (0..=column.len()).map(|row| row * size as usize).collect(),
            ),
            DataType::ListView(item) | DataType::LargeListView(item) => {
                return Self::new(&[cast(column, &DataType::LargeList(item.clone()))?]);
            }
            kind if kind.is_numeric() => return Ok(Self::Wide(vec![Items::new(column)?])),
            _ => return Items::new(column).map(Self::Text),
        };
        Ok(Self::Lists { items: Items::new(items)?, offsets, nulls: column.logical_nulls() })
    }

    #[inline(always)]
    pub fn read(&self, row: usize, builder: &mut RecordBuilder) -> Result<(), Fault> {
        match self {
            Self::Lists { nulls: Some(nulls), .. } if nulls.is_null(row) => Ok(()),
            Self::Lists { items, offsets, .. } => {
                let places = offsets[row]..offsets[row + 1];
                builder.check_size(places.len() * size_of::<u32>())?;
                if items.copy_tiles(places.clone(), &mut builder.batch.tiles)
                    && builder.drop_padding_tiles()
                {
                    return Ok(());
                }
                builder.discard_tiles();
                read_items(places.map(|place| (items, place)), builder.set_reader())
            }
            Self::Text(lists) => {
                let list = lists.text(row);
                builder.check_size(list.len())?;
                builder.read_list(list.as_bytes())
            }
            Self::Wide(columns) => {
                read_items(columns.iter().map(|items| (items, row)), builder.set_reader())
            }
        }
    }
}

fn read_items<'a>(
    items: impl Iterator<Item = (&'a Items, usize)>,
    mut set: SetReader,
) -> Result<(), Fault> {
    let mut last_padding = None;
    for (items, place) in items {
        let number = items.number(place);
        match number {
            Some(number) if last_padding == Some(number.to_bits()) => {}
            Some(number) if is_tile(number) && set.takes(number as u32) => {
                if items.is_single_precision && number > f64::from(1 << f32::MANTISSA_DIGITS) {
                    set.doubt(Doubt::Rounded, items.text(place).as_bytes());
                }
            }
            _ => {
                let text = items.text(place);
                if items.array.data_type().is_nested() && !text.is_empty() {
                    return Err(Fault::Nested(crate::text::excerpt(text)));
                }
                set.item(text.as_bytes())?;
                last_padding = number.map(f64::to_bits);
            }
        }
    }
    Ok(())
}

#[inline(always)]
fn is_tile(number: f64) -> bool {
    (1..=MAX_TILE).contains(&(number as u32)) && f64::from(number as u32) == number
}

/// Values, in one of the few types that are read directly where that loses nothing.
pub(super) struct Items {
    array: ArrayRef,
    nulls: Option<NullBuffer>,
    numbers: Numbers,
    is_single_precision: bool,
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
        let is_single_precision = *array.data_type() == Float32;
        let array = match array.data_type() {
            Dictionary(_, values) => return Self::new(&cast(array, values)?),
            Int8 | Int16 | UInt8 | UInt16 => cast(array, &Int32)?,
            // A value too large for the cast stays as it is, and is refused by its text.
            UInt32 | UInt64 => cast(array, &Int64).unwrap_or_else(|_| array.clone()),
            Float16 | Float32 => cast(array, &Float64)?,
            // The formatter would show bytes in hexadecimal, which can look like a tile.
            Binary | LargeBinary | BinaryView => cast(array, &LargeUtf8)?,
            FixedSizeBinary(_) => return Self::new(&cast(array, &LargeBinary)?),
            _ => array.clone(),
        };
        let numbers = match array.data_type() {
            Int32 => Numbers::Small(array.as_primitive::<Int32Type>().values().clone()),
            Int64 => Numbers::Large(array.as_primitive::<Int64Type>().values().clone()),
            Float64 => Numbers::Floats(array.as_primitive::<Float64Type>().values().clone()),
            _ => Numbers::Other,
        };
        Ok(Self {
            nulls: array.logical_nulls().filter(|nulls| nulls.null_count() > 0),
            array,
            numbers,
            is_single_precision,
        })
    }

    /// Appends the integers at `places`, and says whether they were all tiles.
    #[inline(always)]
    fn copy_tiles(&self, places: Range<usize>, tiles: &mut Vec<u32>) -> bool {
        #[inline(always)]
        fn copy(integers: &[impl Copy + Into<i64>], tiles: &mut Vec<u32>) -> bool {
            // The sign bit ends up set if any is out of range. With no branch, the loop vectorises.
            let mut signs = 0;
            tiles.extend(integers.iter().map(|&integer| {
                let integer: i64 = integer.into();
                signs |= integer.wrapping_sub(1) | i64::from(MAX_TILE).wrapping_sub(integer);
                integer as u32
            }));
            signs >= 0
        }
        match (&self.numbers, &self.nulls) {
            (Numbers::Small(integers), None) => copy(&integers[places], tiles),
            (Numbers::Large(integers), None) => copy(&integers[places], tiles),
            _ => false,
        }
    }

    fn is_null(&self, place: usize) -> bool {
        self.nulls.as_ref().is_some_and(|nulls| nulls.is_null(place))
    }

    /// The value, if a float holds it exactly. Null is NaN, since both are padding.
    #[inline(always)]
    fn number(&self, place: usize) -> Option<f64> {
        match &self.numbers {
            _ if self.is_null(place) => Some(f64::NAN),
            Numbers::Small(integers) => Some(integers[place].into()),
            Numbers::Large(integers) => i32::try_from(integers[place]).ok().map(f64::from),
            Numbers::Floats(floats) => Some(floats[place]),
            Numbers::Other => None,
        }
    }

    /// The value as text, which is empty for null.
    pub fn text(&self, place: usize) -> String {
        let mut text =
            array_value_to_string(&self.array, place).unwrap_or_else(|error| error.to_string());
        if self.array.data_type().is_decimal() && text.contains('.') {
            // Three zeros after the point would be doubted as a thousands separator.
            text.truncate(text.trim_end_matches('0').len());
        }
        text
    }
}

/// A cast that fails, instead of giving null, where a value does not fit.
fn cast(array: &ArrayRef, kind: &DataType) -> Result<ArrayRef, ArrowError> {
    cast_with_options(array, kind, &CastOptions { safe: false, ..CastOptions::default() })
}
