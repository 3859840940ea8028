//! The formats and compressions that input and output share, and the endings that name them.

use std::path::Path;

use crate::named::named;

/// How records are written down.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Format {
    /// Comma-separated values.
    #[default]
    Csv,
    /// Tab-separated values, quoted as CSV is.
    Tsv,
    /// JSON, one record per line.
    #[cfg_attr(feature = "cli", value(alias = "json", alias = "ndjson"))]
    Jsonl,
    /// Apache Parquet, which needs the crate's `parquet` feature.
    Parquet,
}

pub(crate) const HAS_PARQUET: bool = cfg!(feature = "parquet");
pub(crate) const NO_PARQUET: &str = "this build has no Parquet support; in a clone of the project, install one that has with \
    `cargo install --locked --features parquet --path .`";

named!(Format { Csv = "csv", Tsv = "tsv", Jsonl = "jsonl" | "json" | "ndjson", Parquet = "parquet" });

/// How a file is compressed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Compression {
    /// Plain text.
    #[default]
    None,
    /// gzip, in several members.
    Gzip,
    /// Zstandard, in several frames with checksums.
    Zstd,
}

named!(Compression { None = "none", Gzip = "gzip" | "gz", Zstd = "zstd" | "zst" });

impl Compression {
    /// What the ending of a file's name stands for.
    pub fn of_path(path: &Path) -> Self {
        ending(path).parse().unwrap_or_default()
    }
}

impl Format {
    /// What the ending of a file's name stands for, before any ending of a compression.
    ///
    /// ```
    /// use ellys_bounce::{Compression, Format};
    ///
    /// let path = std::path::Path::new("sets.json.gz");
    /// assert_eq!((Format::of_path(path), Compression::of_path(path)), (Some(Format::Jsonl), Compression::Gzip));
    /// ```
    pub fn of_path(path: &Path) -> Option<Self> {
        match inner_ending(path).as_str() {
            "csv" | "psv" | "txt" => Some(Self::Csv),
            "tsv" | "tab" => Some(Self::Tsv),
            "jsonl" | "ndjson" | "json" => Some(Self::Jsonl),
            "parquet" | "parq" | "pq" => Some(Self::Parquet),
            _ => None,
        }
    }
}

/// Whether a file of this name in a folder is part of its data set.
pub(crate) fn is_data_file(path: &Path) -> bool {
    Format::of_path(path).is_some() || inner_ending(path).is_empty()
}

fn inner_ending(path: &Path) -> String {
    match Compression::of_path(path) {
        Compression::None => ending(path),
        _ => ending(&path.with_extension("")),
    }
}

fn ending(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
