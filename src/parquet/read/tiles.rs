//! The tiles of each row: from a column of lists, of text, or of single tiles.

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int32Type, Int64Type};
use arrow_array::{Array, ArrayRef};
use arrow_buffer::NullBuffer;
use arrow_cast::display::array_value_to_string;
use arrow_schema::{ArrowError, DataType};

use crate::batch::{RecordBuilder, Rules, Value};
use crate::fault::{Doubt, Fault};
use crate::game::{CONTEST_TILES, MAX_TILE};
use crate::kernel::Kernel;
use crate::parquet::types::{ListParts, list_parts, strict_cast};

pub(super) enum Tiles {
    Lists {
        items: Items,
        parts: ListParts,
        nulls: Option<NullBuffer>,
        /// Every item is a tile, so no row needs a check of its own.
        are_all_tiles: bool,
    },
    /// Each value is a list as text.
    Text(Items),
    /// A column for each tile.
    Wide(Vec<Items>),
}

impl Tiles {
    pub fn new(columns: &[ArrayRef]) -> Result<Self, ArrowError> {
        let [column] = columns else {
            return columns.iter().map(Items::new).collect::<Result<_, _>>().map(Self::Wide);
        };
        Ok(match list_parts(column) {
            Some(parts) => {
                let items = Items::new(&parts.items)?;
                let are_all_tiles = items.are_tiles(0..parts.items.len());
                Self::Lists { items, parts, nulls: any_nulls(column), are_all_tiles }
            }
            None if column.data_type().is_numeric() => Self::Wide(vec![Items::new(column)?]),
            None => Self::Text(Items::new(column)?),
        })
    }

    pub fn write_json(&self, row: usize, out: &mut Vec<u8>) {
        let items: Box<dyn Iterator<Item = _>> = match self {
            Self::Lists { nulls: Some(nulls), .. } if nulls.is_null(row) => {
                return out.extend(b"null");
            }
            Self::Text(lists) => return lists.write_json(row, out),
            Self::Lists { items, parts, .. } => {
                Box::new(parts.places(row..row + 1).map(move |place| (items, place)))
            }
            Self::Wide(columns) => Box::new(columns.iter().map(|items| (items, row))),
        };
        out.push(b'[');
        for (index, (items, place)) in items.enumerate() {
            out.extend((index > 0).then_some(b','));
            items.write_json(place, out);
        }
        out.push(b']');
    }

    /// The lists, if no row of them could be bad or lose its padding.
    pub fn plain_lists(&self, rules: &Rules) -> Option<(&Items, &ListParts)> {
        let Self::Lists { items, parts, nulls: None, are_all_tiles: true } = self else {
            return None;
        };
        let longest = rules.max_record_size / size_of::<u32>();
        let longest = if rules.strict { longest.min(CONTEST_TILES) } else { longest };
        let lengths = parts.offsets.windows(2).map(|ends| ends[1] - ends[0]);
        let are_good = lengths.fold(true, |all, length| all & (1..=longest).contains(&length));
        (are_good && rules.tiles.padding.tile.is_none()).then_some((items, parts))
    }

    #[inline(always)]
    pub fn read(&self, row: usize, builder: &mut RecordBuilder) -> Result<(), Fault> {
        match self {
            Self::Lists { nulls: Some(nulls), .. } if nulls.is_null(row) => Ok(()),
            Self::Lists { items, parts, are_all_tiles, .. } => {
                let places = parts.places(row..row + 1);
                builder.note_list();
                builder.check_size(places.len() * size_of::<u32>())?;
                if *are_all_tiles || items.are_tiles(places.clone()) {
                    items.copy_tiles(places.clone(), &mut builder.batch.tiles.items);
                    if builder.drop_padding_tiles() {
                        return Ok(());
                    }
                    builder.discard_tiles();
                }
                read_items(places.map(|place| (items, place)), builder)
            }
            Self::Text(lists) => {
                let list = lists.text(row);
                builder.check_size(list.len())?;
                builder.read_list(list.as_bytes())
            }
            Self::Wide(columns) => read_items(columns.iter().map(|items| (items, row)), builder),
        }
    }
}

fn read_items<'a>(
    items: impl Iterator<Item = (&'a Items, usize)>,
    builder: &mut RecordBuilder,
) -> Result<(), Fault> {
    let doubts_rounding = builder.rules.tiles.doubts_rounding;
    let mut set = builder.set_reader();
    let mut last_padding = None;
    for (items, place) in items {
        let number = items.number(place);
        match number {
            Some(number) if last_padding == Some(number.to_bits()) => {}
            Some(number) if is_tile(number) && set.takes(number as u32) => {
                if number >= items.rounds_from && doubts_rounding {
                    return Err(Doubt::NarrowFloat(items.text(place)).into());
                }
            }
            _ => {
                let text = items.text(place);
                if items.array.data_type().is_nested() && !text.is_empty() {
                    set.fail(Fault::Nested(crate::wording::excerpt(&text)));
                }
                set.item(text.as_bytes());
                last_padding = number.map(f64::to_bits);
            }
        }
    }
    set.finish()
}

fn any_nulls(values: &ArrayRef) -> Option<NullBuffer> {
    values.logical_nulls().filter(|nulls| nulls.null_count() > 0)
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
    /// From this value on, the type cannot tell every whole number from the next.
    rounds_from: f64,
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
    fn are_tiles(&self, places: Range<usize>) -> bool {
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
    fn number(&self, place: usize) -> Option<f64> {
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
