//! From bytes to a batch, for CSV, JSON and a judge's files. Each stage uses only those above it.
//!
//! | Stage | Its job |
//! |---|---|
//! | `source` | Unpacks and decodes bytes, and cuts them into blocks. |
//! | `layout` | Tells how a file is arranged, or refuses it. |
//! | `parse` | Fills a batch from a block and a layout. |

pub(crate) mod layout;
pub(crate) mod parse;
pub(crate) mod source;
