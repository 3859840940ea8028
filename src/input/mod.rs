//! Inputs. Whatever can fill a batch is a [`Reader`]. `docs/input.md` states the rules.

mod answers;
mod label;
mod listing;
mod opening;
mod options;
mod origin;
mod other_files;
#[cfg_attr(not(feature = "parquet"), path = "no_parquet.rs")]
mod parquet;
mod preview;
mod reader;
mod settings;
mod text;

pub use listing::{ListedFile, Listing};
pub use options::{DEFAULT_MAX_RECORD_SIZE, ReadOptions};
pub use origin::Input;
pub(crate) use preview::Preview;
pub(crate) use reader::{InputStatus, ReadContext, Task};
pub(crate) use settings::Settings;
pub use settings::kernel_name;
