//! Folders named `key=value`, as Hive, Spark and DuckDB name them.

use std::ffi::OsStr;
use std::path::Path;

use percent_encoding::percent_decode;

use crate::batch::Heading;

const NO_VALUE: &str = "__HIVE_DEFAULT_PARTITION__";

/// A field that comes from outside a record.
#[derive(Clone)]
pub(crate) struct AddedField {
    pub heading: Heading,
    /// `None` is null.
    pub value: Option<String>,
    /// The name and the value were valid text.
    pub is_text: bool,
}

impl AddedField {
    /// The field that a folder of this name stands for, if it stands for one.
    pub fn of_folder(name: &OsStr) -> Option<Self> {
        let name = name.as_encoded_bytes();
        let sign = memchr::memchr(b'=', name).filter(|&sign| sign > 0)?;
        let key = percent_decode(&name[..sign]).decode_utf8_lossy();
        let value = percent_decode(&name[sign + 1..]).decode_utf8_lossy();
        Some(Self {
            heading: Heading::new(&key),
            value: (value != NO_VALUE).then(|| value.into_owned()),
            is_text: percent_decode(name).decode_utf8().is_ok(),
        })
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.heading.name == other.heading.name && self.value == other.value
    }
}

/// The fields of the folders that a file is in. Of two with one name, the inner one counts.
pub(crate) fn path_fields(file: &Path) -> Vec<AddedField> {
    let mut fields = Vec::<AddedField>::new();
    for field in file.parent().into_iter().flatten().filter_map(AddedField::of_folder) {
        fields.retain(|outer| outer.heading.name != field.heading.name);
        fields.push(field);
    }
    fields
}
