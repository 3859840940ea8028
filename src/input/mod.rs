//! Inputs. Whatever can fill a batch is a [`reader::Reader`]. `docs/input.md` states the rules.

mod answers;
mod label;
mod listing;
mod opening;
mod options;
mod origin;
mod other_files;
mod path_fields;
mod preview;
pub(crate) mod reader;
mod settings;
pub(crate) mod shape;
mod survey;
mod text;
mod text_body;
mod text_values;

pub(crate) use label::Label;
pub(crate) use listing::is_hidden;
pub use listing::{ListedFile, Listing};
pub use options::{DEFAULT_MAX_RECORD_SIZE, ReadOptions};
pub use origin::Input;
pub(crate) use path_fields::AddedField;
pub(crate) use preview::Preview;
pub(crate) use settings::ReadSettings;
pub use settings::kernel_name;
pub(crate) use survey::{Depth, MOST_JSON_FIELDS, Survey};
pub(crate) use text_values::{StoredTypes, TextValues};
