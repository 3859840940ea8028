//! How a table is written down.

use super::formula::Guard;
use crate::error::Error;
use crate::format::{Compression, Format, HAS_PARQUET, NO_PARQUET};

#[derive(Clone, Copy, Default)]
pub(crate) struct OutputSettings {
    pub format: Format,
    pub compression: Compression,
    pub guard: Guard,
    /// Scores have a type that holds any.
    pub has_decimal_scores: bool,
    /// Cells that look like numbers or booleans become those.
    pub is_typed: bool,
    /// Every field is kept.
    pub keeps_all: bool,
    /// Some rows of the input may be left out.
    pub loses_rows: bool,
}

impl OutputSettings {
    pub fn check(&self) -> Result<(), Error> {
        let refusal = match self.format {
            Format::Parquet if self.compression != Compression::None => {
                "Parquet is compressed inside, so drop the .gz or .zst ending"
            }
            Format::Parquet if !HAS_PARQUET => NO_PARQUET,
            Format::Judge => "a judge's files are written by `generate --tests`, not by --to",
            _ => return Ok(()),
        };
        Err(Error::Usage(refusal.into()))
    }
}
