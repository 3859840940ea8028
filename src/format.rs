//! The formats that input and output share.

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
