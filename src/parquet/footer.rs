//! What the index at the end of a file says about its columns and rows.

use std::ops::Range;
use std::sync::Arc;

use arrow_schema::{DataType, Field, FieldRef, Fields};
use parquet::arrow::ARROW_SCHEMA_META_KEY;
use parquet::basic::{ConvertedType, Type as PhysicalType};
use parquet::column::page::{Page, PageReader};
use parquet::data_type::ByteArray;
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::{
    ColumnChunkMetaData, ParquetMetaData, ParquetMetaDataReader, RowGroupMetaData,
};
use parquet::file::serialized_reader::SerializedPageReader;
use parquet::file::statistics::Statistics;
use parquet::schema::types::{SchemaDescriptor, Type, TypePtr};

use super::declared::declared_fields;
use super::file::ParquetFile;
use super::types::{ColumnType, Extension, bytes_like, map_leaves, map_stored_leaves};
use crate::error::Error;
use crate::syntax::tile::is_missing;

pub(crate) const PANDAS_KEY: &str = "pandas";

/// A *root* is a column as users see it. It is stored as one or more *leaves*.
pub(crate) struct Footer {
    pub file: ParquetFile,
    pub metadata: ParquetMetaData,
    /// The roots as their writer described them.
    pub declared: Fields,
    /// The roots as we decode them, and the schema that gets that from Arrow's reader.
    pub decoded: Fields,
    pub decoded_schema: SchemaDescriptor,
    /// The leaves of each root.
    pub leaves: Vec<Range<usize>>,
    /// The rows before each group, and lastly all rows.
    pub starts: Vec<u64>,
    pub range_index: Option<RangeIndex>,
    pub has_arrow_schema: bool,
}

/// A pandas index that is stored only as its start and its step.
#[derive(serde::Deserialize)]
pub(crate) struct RangeIndex {
    pub name: Option<String>,
    pub start: i64,
    stop: i64,
    pub step: i64,
}

impl Footer {
    pub fn read(file: ParquetFile) -> std::result::Result<Self, Error> {
        file.decode(|| Self::parse(file.clone()))
    }

    fn parse(file: ParquetFile) -> Result<Self> {
        let metadata = without_zero_offsets(ParquetMetaDataReader::new().parse_and_finish(&file)?)?;
        let schema = metadata.file_metadata().schema_descr();
        let pairs = metadata.file_metadata().key_value_metadata();
        let value_of = |key| pairs?.iter().find(|pair| pair.key == key)?.value.as_deref();
        let declared = declared_fields(schema, value_of(ARROW_SCHEMA_META_KEY))?;

        let mut columns = schema.columns().iter();
        let mut as_decoded = |leaf: &Field| {
            let stored = columns.next().map(|column| column.self_type());
            let kind = match (leaf.data_type(), stored.map(Type::get_physical_type)) {
                _ if stored.is_some_and(is_enum) => &DataType::Utf8,
                // pyarrow stores these as days, and the `parquet` crate would write plain numbers.
                (DataType::Date64, Some(PhysicalType::INT32)) => &DataType::Date32,
                (kind, _) => kind,
            };
            match stored.and_then(hidden_from_arrow).or(Extension::of(leaf)) {
                Some(extension) => extension.field(leaf),
                None => Field::new(leaf.name(), decoded_type(kind), leaf.is_nullable()),
            }
        };
        let decoded: Fields =
            declared.iter().map(|root| map_leaves(root, &mut as_decoded)).collect();
        let mut as_shown = |leaf: &TypePtr| match hidden_from_arrow(leaf) {
            Some(_) => bytes_like(leaf, Some(12), ConvertedType::NONE),
            None if is_enum(leaf) => bytes_like(leaf, None, ConvertedType::UTF8),
            None => Ok(leaf.clone()),
        };
        let decoded_schema = map_stored_leaves(&schema.root_schema_ptr(), &mut as_shown)?;
        if decoded.len() != schema.root_schema().get_fields().len() {
            return Err(ParquetError::General("a column has no values".into()));
        }
        let roots: Vec<_> =
            (0..schema.num_columns()).map(|leaf| schema.get_column_root_idx(leaf)).collect();
        let first_leaf = |root| roots.partition_point(|&other| other < root);
        let starts = row_starts(&metadata)?;
        Ok(Self {
            leaves: (0..decoded.len()).map(|root| first_leaf(root)..first_leaf(root + 1)).collect(),
            range_index: value_of(PANDAS_KEY)
                .and_then(|json| RangeIndex::of(json, starts[starts.len() - 1])),
            has_arrow_schema: value_of(ARROW_SCHEMA_META_KEY).is_some(),
            decoded_schema: SchemaDescriptor::new(decoded_schema),
            file,
            metadata,
            declared,
            decoded,
            starts,
        })
    }

    pub fn rows(&self) -> u64 {
        self.starts[self.starts.len() - 1]
    }

    /// Whether it has no rows and no columns, as an empty frame has.
    pub fn is_blank(&self) -> bool {
        self.rows() == 0 && self.decoded.is_empty()
    }

    pub fn rows_in(&self, group: usize) -> usize {
        (self.starts[group + 1] - self.starts[group]) as usize
    }

    /// The first row group from `index` on that has rows.
    pub fn filled_group_from(&self, index: usize) -> Option<usize> {
        (index..self.metadata.num_row_groups()).find(|&group| self.rows_in(group) > 0)
    }

    pub fn stored_type(&self, root: usize) -> &TypePtr {
        &self.metadata.file_metadata().schema().get_fields()[root]
    }

    /// The strings in the dictionary of one chunk, in their order.
    pub fn categories(&self, group: usize, leaf: usize) -> Result<Vec<ByteArray>> {
        let Some(Page::DictionaryPage { buf, .. }) = self.pages(group, leaf)?.get_next_page()?
        else {
            return Ok(Vec::new());
        };
        let mut rest = &buf[..];
        let next = || {
            let length = u32::from_le_bytes(*rest.split_off(..4)?.first_chunk()?);
            Some(buf.slice_ref(rest.split_off(..length as usize)?).into())
        };
        Ok(std::iter::from_fn(next).collect())
    }

    pub fn pages(&self, group: usize, leaf: usize) -> Result<SerializedPageReader<ParquetFile>> {
        let chunk = self.metadata.row_group(group).column(leaf);
        SerializedPageReader::new(Arc::new(self.file.clone()), chunk, self.rows_in(group), None)
    }

    /// The file's own keys and values, but for Arrow's schema.
    pub fn key_values(&self) -> Vec<(String, Option<String>)> {
        let pairs = self.metadata.file_metadata().key_value_metadata().into_iter().flatten();
        let own = pairs.filter(|pair| pair.key != ARROW_SCHEMA_META_KEY);
        own.map(|pair| (pair.key.clone(), pair.value.clone())).collect()
    }

    /// The type of a column that is decoded as `field`, and is a whole `root` or else part of one.
    pub fn column_type(
        &self,
        field: &FieldRef,
        declared: &FieldRef,
        root: Option<usize>,
    ) -> Result<ColumnType> {
        let leaf = match root {
            Some(root) if !field.data_type().is_nested() => Some(self.leaves[root].start),
            _ => None,
        };
        let chunks =
            || self.metadata.row_groups().iter().filter_map(|group| group.columns().get(leaf?));
        let has_only_nulls = |chunk: &ColumnChunkMetaData| {
            chunk.statistics().and_then(Statistics::null_count_opt)
                == Some(chunk.num_values().unsigned_abs())
        };
        let exceeds_floats = |chunk: &ColumnChunkMetaData| {
            let Some(Statistics::Int64(range)) = chunk.statistics() else { return false };
            let mut ends = range.min_opt().into_iter().chain(range.max_opt());
            ends.any(|end| end.unsigned_abs() > 1 << f64::MANTISSA_DIGITS)
        };
        let has_text = |chunk: &ColumnChunkMetaData| {
            let bounds =
                chunk.statistics().map(|known| [known.min_bytes_opt(), known.max_bytes_opt()]);
            bounds.into_iter().flatten().flatten().any(|bound| !is_missing(bound))
        };
        let ordered = if declared.dict_is_ordered() == Some(true) { leaf } else { None };
        let ordered = self.filled_group_from(0).zip(ordered);
        let categories = |(group, leaf)| self.categories(group, leaf);
        Ok(ColumnType {
            declared: declared.clone(),
            decoded: field.clone(),
            stored: root.map(|root| self.stored_type(root).clone()),
            is_all_null: field.data_type().is_null()
                || leaf.is_some() && chunks().all(has_only_nulls),
            exceeds_floats: field.data_type().is_integer() && chunks().any(exceeds_floats),
            has_text: *field.data_type() == DataType::Utf8View && chunks().any(has_text),
            ordered_categories: ordered.map(categories).transpose()?,
            stands_for_inputs: false,
        })
    }
}

/// Strings are views into their page, so a value from a dictionary is not copied for each row.
fn decoded_type(declared: &DataType) -> DataType {
    match declared {
        DataType::Dictionary(_, values) => decoded_type(values),
        DataType::Utf8 | DataType::LargeUtf8 => DataType::Utf8View,
        DataType::Binary | DataType::LargeBinary => DataType::BinaryView,
        other => other.clone(),
    }
}

/// The kinds that Arrow's reader would change, and is therefore shown as plain bytes.
fn hidden_from_arrow(leaf: &Type) -> Option<Extension> {
    match (leaf.get_physical_type(), leaf.get_basic_info().converted_type()) {
        (PhysicalType::INT96, _) => Some(Extension::Int96),
        (_, ConvertedType::INTERVAL) => Some(Extension::Interval),
        _ => None,
    }
}

/// Arrow's reader takes these names for bytes.
fn is_enum(leaf: &Type) -> bool {
    leaf.get_basic_info().converted_type() == ConvertedType::ENUM
}

/// Some writers give a chunk with no dictionary the offset 0 for it, where the file's magic is.
fn without_zero_offsets(metadata: ParquetMetaData) -> Result<ParquetMetaData> {
    let mut builder = metadata.into_builder();
    let mut groups = builder.take_row_groups();
    for chunk in groups.iter_mut().flat_map(RowGroupMetaData::columns_mut) {
        if chunk.dictionary_page_offset() == Some(0) {
            *chunk = chunk.clone().into_builder().set_dictionary_page_offset(None).build()?;
        }
    }
    Ok(builder.set_row_groups(groups).build())
}

fn row_starts(metadata: &ParquetMetaData) -> Result<Vec<u64>> {
    let mut starts = vec![0u64];
    for group in metadata.row_groups() {
        starts.push(starts[starts.len() - 1].saturating_add(group.num_rows().try_into()?));
    }
    if starts.last() != Some(&metadata.file_metadata().num_rows().try_into()?) {
        return Err(ParquetError::General("its counts of rows disagree".into()));
    }
    Ok(starts)
}

impl RangeIndex {
    /// Each part of a partitioned frame notes the whole frame's range, which is not its own.
    fn of(pandas_json: &str, rows: u64) -> Option<Self> {
        let pandas: serde_json::Value = serde_json::from_str(pandas_json).ok()?;
        let [index] = &pandas["index_columns"].as_array()?[..] else { return None };
        let index: Self = serde_json::from_value(index.clone()).ok()?;
        let span =
            (i128::from(index.stop) - i128::from(index.start)) * i128::from(index.step.signum());
        (span > 0 && span.unsigned_abs().div_ceil(index.step.unsigned_abs().into()) == rows.into())
            .then_some(index)
    }

    /// What pandas would call it as a column.
    pub fn column_name(&self) -> &str {
        self.name.as_deref().unwrap_or("__index_level_0__")
    }
}
