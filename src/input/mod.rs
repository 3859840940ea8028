//! Inputs. Whatever can fill a batch is a [`reader::Reader`]. `docs/input.md` states the rules.

mod label;
mod options;
mod path_fields;
pub(crate) mod reader;
mod settings;
pub(crate) mod shape;
mod stored;
mod survey;
mod text;
mod text_values;

pub(crate) use label::Label;
pub use options::{DEFAULT_MAX_RECORD_SIZE, ReadOptions};
pub(crate) use path_fields::{AddedField, path_fields};
pub(crate) use reader::Preview;
pub(crate) use settings::ReadSettings;
pub use settings::kernel_name;
pub(crate) use stored::{StoredColumns, StoredTypes};
pub(crate) use survey::{Depth, MOST_JSON_FIELDS, Survey};
pub(crate) use text::UnsniffedText;
pub(crate) use text_values::TextValues;
