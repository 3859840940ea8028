//! The types that a file's writer has declared in Arrow's schema, which say more than Parquet's.

use arrow_schema::extension::EXTENSION_TYPE_NAME_KEY;
use arrow_schema::{DataType, Field, Fields, Schema};
use base64::prelude::{BASE64_STANDARD, Engine};
use parquet::arrow::{ARROW_SCHEMA_META_KEY, encode_arrow_schema, parquet_to_arrow_schema};
use parquet::errors::Result;
use parquet::file::metadata::KeyValue;
use parquet::schema::types::SchemaDescriptor;

use super::file::catch_library_panic;
use super::types::{Extension, leaves, map_leaves};

/// The extension that stands for an Arrow type which we do not know.
const UNKNOWN: &str = "bounce.unknown";

/// The roots of a file. As in Arrow, an `encoded` schema that does not fit is ignored.
pub(super) fn declared_fields(stored: &SchemaDescriptor, encoded: Option<&str>) -> Result<Fields> {
    let plain = parquet_to_arrow_schema(stored, None)?.fields;
    let Some(hints) = encoded.and_then(decode).filter(|hints| hints.len() == plain.len()) else {
        return Ok(plain);
    };
    let usable = |(hint, plain): (Option<Field>, &Field)| match hint {
        Some(hint) => in_stored_units(&hint, plain),
        None => plain.clone().with_metadata([(EXTENSION_TYPE_NAME_KEY, UNKNOWN)]),
    };
    let hints: Fields =
        hints.into_iter().zip(plain.iter().map(|root| &**root)).map(usable).collect();
    let pair =
        KeyValue::new(ARROW_SCHEMA_META_KEY.into(), encode_arrow_schema(&Schema::new(hints)));
    Ok(parquet_to_arrow_schema(stored, Some(&vec![pair])).map_or(plain, |schema| schema.fields))
}

/// Each root on its own, so that one unknown type does not cost us the others.
fn decode(encoded: &str) -> Option<Vec<Option<Field>>> {
    let bytes = BASE64_STANDARD.decode(encoded).ok()?;
    let after_length = bytes.strip_prefix(&[0xFF; 4]).and_then(|rest| rest.get(4..));
    let message = arrow_ipc::root_as_message(after_length.unwrap_or(&bytes)).ok()?;
    let roots = message.header_as_schema()?.fields()?;
    Some(roots.iter().map(|root| catch_library_panic(|| Field::from(root))).collect())
}

/// The `parquet` crate drops a time zone unless the unit is the stored one. Seconds never are.
fn in_stored_units(hint: &Field, plain: &Field) -> Field {
    let mut stored = leaves(plain).into_iter().map(|leaf| leaf.data_type().clone());
    map_leaves(hint, &mut |leaf| match (leaf.data_type(), stored.next()) {
        (DataType::Timestamp(_, zone @ Some(_)), Some(DataType::Timestamp(unit, _))) => {
            leaf.clone().with_data_type(DataType::Timestamp(unit, zone.clone()))
        }
        _ => leaf.clone(),
    })
}

/// A meaning that lives only in a field's metadata, and that we do not know.
#[derive(PartialEq)]
pub(super) struct ForeignType<'f> {
    name: &'f str,
    details: &'f str,
}

impl<'f> ForeignType<'f> {
    /// The foreign types of a declared field, and of all the fields inside it.
    pub fn all_in(field: &'f Field) -> Vec<Self> {
        let mut all = Vec::new();
        if let Some(name) = field.extension_type_name()
            && Extension::of(field).is_none()
        {
            all.push(Self { name, details: field.extension_type_metadata().unwrap_or_default() });
        }
        match field.data_type() {
            DataType::Struct(members) => {
                all.extend(members.iter().flat_map(|member| Self::all_in(member)))
            }
            DataType::List(item)
            | DataType::LargeList(item)
            | DataType::ListView(item)
            | DataType::LargeListView(item)
            | DataType::FixedSizeList(item, _)
            | DataType::Map(item, _) => all.extend(Self::all_in(item)),
            _ => {}
        }
        all
    }

    /// An extension can be written back as it was declared, but a whole unknown type cannot.
    pub fn can_be_written(&self) -> bool {
        self.name != UNKNOWN
    }

    /// The type, as a message names it.
    pub fn type_name(&self) -> String {
        match self.name {
            UNKNOWN => "an Arrow type that bounce does not know".into(),
            name => format!("the extension type `{}`", crate::wording::excerpt(name)),
        }
    }
}
