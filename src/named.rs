//! Enums whose values have names that users type.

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
    pub(crate) name: String,
    pub(crate) known: &'static [&'static str],
}

/// Implements `Display` and `FromStr` from one table. Names after the first are only parsed.
macro_rules! named {
    ($kind:ident { $($value:ident = $name:literal $(| $alias:literal)*),+ $(,)? }) => {
        impl std::fmt::Display for $kind {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(match self { $(Self::$value => $name),+ })
            }
        }

        impl std::str::FromStr for $kind {
            type Err = $crate::named::UnknownName;

            fn from_str(name: &str) -> Result<Self, Self::Err> {
                match name.to_lowercase().as_str() {
                    $($name $(| $alias)* => Ok(Self::$value),)+
                    _ => Err(Self::Err { name: name.into(), known: &[$($name),+] }),
                }
            }
        }
    };
}

pub(crate) use named;
