//! One column of the output, in the forms that Arrow and Parquet give its type.

use std::io;
use std::sync::Arc;

use arrow_schema::{DataType, Field, FieldRef, Schema};
use parquet::arrow::ArrowSchemaConverter;
use parquet::basic::{ConvertedType, Type as PhysicalType};
use parquet::errors::ParquetError;
use parquet::schema::types::{ColumnDescPtr, SchemaDescriptor, Type, TypePtr};

use super::evidence::Evidence;
use crate::error::Error;
use crate::output::Content;
use crate::parquet::columns::ParquetTypes;
use crate::parquet::types::{
    ColumnType, Extension, bytes_like, leaves, map_leaves, map_stored_leaves, stored_alike,
};

pub(super) struct OutputColumn {
    pub content: Content,
    /// The key of the kept field that the column holds, if it holds one.
    pub key: Option<String>,
    /// The type in which it is built.
    pub field: FieldRef,
    /// As Arrow's readers are told of it.
    pub declared: Field,
    pub stored: TypePtr,
    /// The leaves of the stored type, once that is settled.
    pub leaves: Vec<ColumnDescPtr>,
    /// An input's column of exactly this type is copied.
    pub copies: Option<TypePtr>,
    /// What its type was settled from, if it holds an input's field.
    pub evidence: Option<Evidence>,
}

impl OutputColumn {
    /// A column that is stored as Arrow's writer would store `field`.
    pub fn built(content: Content, field: Field) -> Result<Self, Error> {
        let declared = map_leaves(&field, &mut |leaf| match leaf.data_type() {
            DataType::Utf8View => leaf.clone().with_data_type(DataType::Utf8),
            DataType::BinaryView => leaf.clone().with_data_type(DataType::Binary),
            _ => leaf.clone(),
        });
        let schema = ArrowSchemaConverter::new().convert(&Schema::new(vec![declared.clone()]));
        let mut extensions = leaves(&field).into_iter().map(|leaf| Extension::of(&leaf));
        let mut as_stored = |leaf: &TypePtr| match extensions.next().flatten() {
            Some(Extension::Interval) => bytes_like(leaf, Some(12), ConvertedType::INTERVAL),
            _ => Ok(leaf.clone()),
        };
        let stored = schema.and_then(|schema| {
            map_stored_leaves(&schema.root_schema().get_fields()[0], &mut as_stored)
        });
        Ok(Self {
            content,
            key: None,
            field: Arc::new(field),
            declared,
            stored: stored.map_err(refusal)?,
            leaves: Vec::new(),
            copies: None,
            evidence: None,
        })
    }

    /// Whether an input's column of this `stored` type is copied.
    pub fn is_copy_of(&self, stored: &Type) -> bool {
        self.copies.as_ref().is_some_and(|copies| stored_alike(copies, stored))
    }

    /// The column of an input that it takes its values from, if that input has one.
    pub fn source<'t>(&self, types: &'t ParquetTypes) -> Option<&'t ColumnType> {
        if self.evidence.is_some() { types.column(self.key.as_deref()) } else { None }
    }

    /// Whether Arrow's readers take it for strings that are categories.
    pub fn has_categories(&self) -> bool {
        matches!(self.declared.data_type(), DataType::Dictionary(..))
            && self.leaves[0].physical_type() == PhysicalType::BYTE_ARRAY
    }

    /// Whether a record's number can stand in for a missing value.
    pub fn holds_numbers(&self) -> bool {
        let kind = self.field.data_type();
        Extension::of(&self.field).is_none() && (kind.is_numeric() || *kind == DataType::Utf8View)
    }
}

pub(super) fn root_of(columns: Vec<TypePtr>) -> Result<TypePtr, ParquetError> {
    Type::group_type_builder("schema").with_fields(columns).build().map(Arc::new)
}

pub(super) fn stored_leaves(column: &TypePtr) -> Vec<ColumnDescPtr> {
    let schema = root_of(vec![column.clone()]).map(SchemaDescriptor::new);
    schema.map(|schema| schema.columns().to_vec()).unwrap_or_default()
}

pub(super) fn refusal(error: ParquetError) -> Error {
    Error::input(format!("the columns cannot be written as Parquet ({error})"))
}

/// Finds the system's own error, if there is one, so that a closed pipe is seen as such.
pub(super) fn write_error(error: ParquetError) -> Error {
    Error::Write(match error {
        ParquetError::External(inner) => {
            inner.downcast().map_or_else(io::Error::other, |cause| *cause)
        }
        error => io::Error::other(error),
    })
}
