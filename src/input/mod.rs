//! Inputs. Whatever can fill a batch is a [`Reader`]. `docs/input.md` states the rules.

mod answers;
mod label;
mod listing;
mod opening;
mod options;
mod origin;
mod other_files;
mod preview;
mod reader;
mod settings;
mod text;

pub(crate) use label::Label;
pub use listing::{ListedFile, Listing};
pub use options::{DEFAULT_MAX_RECORD_SIZE, ReadOptions};
pub use origin::Input;
pub(crate) use preview::Preview;
pub(crate) use reader::{InputStatus, Opened, ReadContext, Reader, Task};
pub(crate) use settings::Settings;
pub use settings::kernel_name;
