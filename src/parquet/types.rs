//! Walks over Arrow's and Parquet's nested types.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef};
use arrow_buffer::{ArrowNativeType, NullBuffer};
use arrow_cast::{CastOptions, cast_with_options};
use arrow_schema::extension::EXTENSION_TYPE_NAME_KEY;
use arrow_schema::{ArrowError, DataType, Field, FieldRef, Fields, Metadata};
use parquet::basic::{ConvertedType, Repetition, Type as PhysicalType};
use parquet::data_type::ByteArray;
use parquet::errors::Result;
use parquet::schema::types::{Type, TypePtr};

/// The type of one column of an input, in three forms.
#[derive(Clone, PartialEq)]
pub(crate) struct ColumnType {
    /// As its writer described it to Arrow, with its categories, time zone and so on.
    pub declared: FieldRef,
    /// As we decode it.
    pub decoded: FieldRef,
    /// As Parquet has it, if it is a whole column of the file.
    pub stored: Option<TypePtr>,
    /// What the statistics show: there are only nulls, or an integer that no float holds.
    pub is_all_null: bool,
    pub exceeds_floats: bool,
    /// The bounds show a string that is no word for a missing value.
    pub has_text: bool,
    /// The column's categories, if they have an order.
    pub ordered_categories: Option<Vec<ByteArray>>,
    /// The column is of an earlier output, whose inputs are among this run's but are not looked at.
    pub stands_for_inputs: bool,
}

/// What a decoded column of bytes or strings stands for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Extension {
    Uuid,
    Json,
    /// Months, days and milliseconds. Arrow's own reader would lose the months.
    Interval,
    /// Spark's time. Arrow's own reader would lose either far dates or nanoseconds.
    Int96,
}

impl Extension {
    fn name(self) -> &'static str {
        match self {
            Self::Uuid => "arrow.uuid",
            Self::Json => "arrow.json",
            Self::Interval => "bounce.interval",
            Self::Int96 => "bounce.int96",
        }
    }

    pub fn of(field: &Field) -> Option<Self> {
        let name = field.extension_type_name()?;
        [Self::Uuid, Self::Json, Self::Interval, Self::Int96]
            .into_iter()
            .find(|known| known.name() == name)
    }

    /// A field of this kind, with the name and nullability of `like`.
    pub fn field(self, like: &Field) -> Field {
        let kind = match self {
            Self::Uuid => DataType::FixedSizeBinary(16),
            Self::Json => DataType::Utf8View,
            Self::Interval | Self::Int96 => DataType::FixedSizeBinary(12),
        };
        // Arrow requires JSON to have details, even if there are none to give.
        let details = (self == Self::Json).then_some(("ARROW:extension:metadata", ""));
        let metadata = details.into_iter().chain([(EXTENSION_TYPE_NAME_KEY, self.name())]);
        Field::new(like.name(), kind, like.is_nullable())
            .with_metadata(Metadata::from_iter(metadata))
    }
}

/// `field` with each innermost field replaced, in the order of Parquet's columns.
pub(crate) fn map_leaves(field: &Field, replace: &mut dyn FnMut(&Field) -> Field) -> Field {
    let mut inner = |inner: &FieldRef| Arc::new(map_leaves(inner, replace));
    let kind = match field.data_type() {
        DataType::List(item) | DataType::ListView(item) => DataType::List(inner(item)),
        DataType::LargeList(item) | DataType::LargeListView(item) => {
            DataType::LargeList(inner(item))
        }
        DataType::FixedSizeList(item, size) => DataType::FixedSizeList(inner(item), *size),
        DataType::Map(entries, is_sorted) => DataType::Map(inner(entries), *is_sorted),
        DataType::Struct(fields) => DataType::Struct(fields.iter().map(inner).collect()),
        _ => return replace(field),
    };
    field.clone().with_data_type(kind)
}

/// The innermost fields, in the order of Parquet's columns.
pub(crate) fn leaves(field: &Field) -> Vec<Field> {
    let mut leaves = Vec::new();
    map_leaves(field, &mut |leaf| {
        leaves.push(leaf.clone());
        leaf.clone()
    });
    leaves
}

pub(crate) fn item_of(kind: &DataType) -> Option<&FieldRef> {
    use DataType::*;
    if let List(item) | LargeList(item) | FixedSizeList(item, _) = kind { Some(item) } else { None }
}

/// The members of a struct, or the key and the value of a map.
pub(crate) fn fields_in(kind: &DataType) -> Option<&Fields> {
    match kind {
        DataType::Struct(members) => Some(members),
        DataType::Map(entries, _) => fields_in(entries.data_type()),
        _ => None,
    }
}

pub(crate) fn is_json(field: &Field) -> bool {
    Extension::of(field) == Some(Extension::Json)
}

/// A view holds a string of up to this many bytes itself, after its length.
pub(crate) const LONGEST_INLINE: usize = 12;

/// A cast that fails, instead of giving null, where a value does not fit.
pub(crate) fn strict_cast(array: &dyn Array, kind: &DataType) -> Result<ArrayRef, ArrowError> {
    cast_with_options(array, kind, &CastOptions { safe: false, ..CastOptions::default() })
}

/// A leaf of bytes, which may have a fixed `length`, with the name and repetition of `like`.
pub(crate) fn bytes_like(
    like: &Type,
    length: Option<i32>,
    meaning: ConvertedType,
) -> Result<TypePtr> {
    let kind = length.map_or(PhysicalType::BYTE_ARRAY, |_| PhysicalType::FIXED_LEN_BYTE_ARRAY);
    let leaf = Type::primitive_type_builder(like.name(), kind).with_length(length.unwrap_or(-1));
    let leaf =
        leaf.with_converted_type(meaning).with_repetition(like.get_basic_info().repetition());
    leaf.build().map(Arc::new)
}

/// As [`map_leaves`], for a Parquet type.
pub(crate) fn map_stored_leaves(
    stored: &TypePtr,
    replace: &mut dyn FnMut(&TypePtr) -> Result<TypePtr>,
) -> Result<TypePtr> {
    let Type::GroupType { basic_info, fields } = &**stored else { return replace(stored) };
    let fields = fields.iter().map(|field| map_stored_leaves(field, replace));
    Ok(Arc::new(Type::GroupType {
        basic_info: basic_info.clone(),
        fields: fields.collect::<Result<_>>()?,
    }))
}

/// A column's stored type under another name, and with another repetition.
pub(crate) fn respecified(stored: &Type, name: &str, repetition: Repetition) -> Result<TypePtr> {
    let info = stored.get_basic_info();
    let logical = info.logical_type_ref().cloned();
    let id = info.has_id().then(|| info.id());
    let respecified = match *stored {
        Type::PrimitiveType { physical_type, type_length, scale, precision, .. } => {
            let builder =
                Type::primitive_type_builder(name, physical_type).with_length(type_length);
            let builder = builder.with_scale(scale).with_precision(precision).with_id(id);
            let builder =
                builder.with_converted_type(info.converted_type()).with_logical_type(logical);
            builder.with_repetition(repetition).build()
        }
        Type::GroupType { ref fields, .. } => {
            let builder = Type::group_type_builder(name).with_fields(fields.clone()).with_id(id);
            let builder =
                builder.with_converted_type(info.converted_type()).with_logical_type(logical);
            builder.with_repetition(repetition).build()
        }
    };
    respecified.map(Arc::new)
}

/// Whether two columns are stored in the same way, whatever their names.
pub(crate) fn stored_alike(one: &Type, other: &Type) -> bool {
    let renamed = respecified(one, other.name(), one.get_basic_info().repetition());
    one == other || renamed.is_ok_and(|renamed| *renamed == *other)
}

/// The items of a column of lists or maps, and where each row's items are among them.
pub(crate) struct ListParts {
    pub field: FieldRef,
    pub items: ArrayRef,
    /// Row `n` has the items from offset `n` to the next.
    pub offsets: Vec<usize>,
}

impl ListParts {
    #[inline(always)]
    pub fn places(&self, rows: Range<usize>) -> Range<usize> {
        self.offsets[rows.start]..self.offsets[rows.end]
    }
}

/// `None` unless `array` holds lists or maps. The items are only those that its rows use.
pub(crate) fn list_parts(array: &dyn Array) -> Option<ListParts> {
    fn widened(offsets: &[impl ArrowNativeType]) -> Vec<usize> {
        offsets.iter().map(|offset| offset.as_usize()).collect()
    }
    let (field, items, mut offsets): (_, &dyn Array, _) = match array.data_type() {
        DataType::List(field) => {
            (field, array.as_list::<i32>().values(), widened(array.as_list::<i32>().offsets()))
        }
        DataType::LargeList(field) => {
            (field, array.as_list::<i64>().values(), widened(array.as_list::<i64>().offsets()))
        }
        DataType::FixedSizeList(field, size) => {
            let offsets = (0..=array.len()).map(|row| row * *size as usize);
            (field, array.as_fixed_size_list().values(), offsets.collect())
        }
        DataType::Map(field, _) => {
            (field, array.as_map().entries(), widened(array.as_map().offsets()))
        }
        _ => return None,
    };
    let first = offsets[0];
    offsets.iter_mut().for_each(|offset| *offset -= first);
    let items = items.slice(first, offsets[array.len()]);
    Some(ListParts { field: field.clone(), items, offsets })
}

/// Which of the `values` are null, if any are.
pub(crate) fn any_nulls(values: &ArrayRef) -> Option<NullBuffer> {
    values.logical_nulls().filter(|nulls| nulls.null_count() > 0)
}
