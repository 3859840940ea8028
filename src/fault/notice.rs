//! What is worth telling about an input whose results are right. Text is already an excerpt.

use crate::error::Remark;
use crate::wording::counted;

/// A notice becomes a note or a warning, once for each input.
#[derive(Clone, Debug, PartialEq, thiserror::Error, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Notice {
    #[error("skipped {} at the top, such as `{example}`", counted(*count, "title line"))]
    Titles { count: u64, example: String },
    #[error("the tile `{0}` has fewer digits than its value, and is read as exact")]
    Exponent(String),
    #[error("a quoted cell spans lines and holds delimiters, and is read as one cell")]
    CellOverLines,
    #[error("waiting for the first 100 rows, or the end of the input, to tell how to read it")]
    Awaited,
    #[error("there are no records")]
    NoRecords,
    #[error("the column `{0}` holds bytes, which are written in hexadecimal")]
    Hexadecimal(String),
    #[error(
        "the column `{0}` holds an infinity or NaN, which JSON cannot, so it is written as a string"
    )]
    NotFinite(String),
}

impl Notice {
    pub fn topic(&self) -> &'static str {
        self.into()
    }

    /// Whether it earns only a note, and not a warning.
    pub fn is_note(&self) -> bool {
        matches!(
            self,
            Self::Titles { .. } | Self::Exponent(_) | Self::CellOverLines | Self::Awaited
        )
    }

    pub fn remark(&self, file: &str, line: Option<u64>) -> Remark {
        Remark::new(file, line, self).about(self.topic())
    }
}
