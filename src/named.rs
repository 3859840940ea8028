//! The error of an enum whose values have names that users type.

use strum::VariantNames;

use crate::wording::excerpt;

/// The error of parsing a name that none of an enum's values has.
///
/// ```
/// use ellys_bounce::{Compression, Direction, Format, Pattern};
///
/// assert_eq!("Left".parse(), Ok(Direction::Left));
/// assert_eq!("ndjson".parse::<Format>()?.to_string(), "jsonl");
/// assert_eq!("log-uniform".parse(), Ok(Pattern::LogUniform));
/// let error = "xz".parse::<Compression>().unwrap_err();
/// assert_eq!(error.to_string(), "`xz` is not one of none, gzip, zstd");
/// # Ok::<(), ellys_bounce::UnknownName>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{}` is not one of {}", excerpt(name), known.join(", "))]
pub struct UnknownName {
    name: String,
    known: &'static [&'static str],
}

impl UnknownName {
    /// The error for a `name` that no value of `Enum` has.
    pub(crate) fn among<Enum: VariantNames>(name: &str) -> Self {
        Self { name: name.into(), known: Enum::VARIANTS }
    }
}
