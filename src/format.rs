//! The formats and compressions that input and output share, and the endings that name them.

use std::path::{Path, PathBuf};

use strum::{Display, EnumString, VariantNames};

use crate::error::Error;
use crate::named::UnknownName;

/// How records are written down.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[strum(parse_err_ty = UnknownName, parse_err_fn = UnknownName::among::<Self>)]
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
    #[strum(to_string = "jsonl", serialize = "json", serialize = "ndjson")]
    Jsonl,
    /// Apache Parquet, which needs the crate's `parquet` feature.
    Parquet,
    /// A judge's input, which can only be read: each set is a count, and then that many tiles.
    Judge,
}

pub(crate) const HAS_PARQUET: bool = cfg!(feature = "parquet");
pub(crate) const NO_PARQUET: &str = "this build has no Parquet support; in a clone of the project, install one that has with \
    `cargo install --locked --features parquet --path .`";

/// How a file is compressed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[strum(parse_err_ty = UnknownName, parse_err_fn = UnknownName::among::<Self>)]
#[non_exhaustive]
pub enum Compression {
    /// Plain text.
    #[default]
    None,
    /// gzip, in several members.
    #[strum(to_string = "gzip", serialize = "gz")]
    Gzip,
    /// Zstandard, in several frames with checksums.
    #[strum(to_string = "zstd", serialize = "zst")]
    Zstd,
}

impl Compression {
    /// What the ending of a file's name stands for.
    #[must_use]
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
    #[must_use]
    pub fn of_path(path: &Path) -> Option<Self> {
        match inner_ending(path).as_str() {
            "csv" | "psv" | "txt" => Some(Self::Csv),
            "tsv" | "tab" => Some(Self::Tsv),
            "jsonl" | "ndjson" | "json" => Some(Self::Jsonl),
            "parquet" | "parq" | "pq" => Some(Self::Parquet),
            _ => None,
        }
    }

    /// The format to write a file of this name in. It is CSV unless the ending names another.
    ///
    /// # Errors
    ///
    /// An ending that names a format which we cannot write is wrong usage.
    pub fn for_output(path: &Path) -> Result<Self, Error> {
        let ending = inner_ending(path);
        if is_foreign(&ending) {
            return Err(Error::Usage(format!(
                "bounce does not write .{ending} files; choose an ending such as .csv, .jsonl or \
                 .csv.zst, or name the format with --to"
            )));
        }
        Ok(Self::of_path(path).unwrap_or_default())
    }

    /// About what a thread needs to write this format, besides its batch. Any thread may make
    /// Parquet's pages, and the allocator then keeps that memory for it.
    pub(crate) fn bytes_kept_by_thread(self) -> usize {
        if self == Self::Parquet { 4 << 20 } else { 0 }
    }
}

/// Whether an ending promises a format that is not ours.
fn is_foreign(ending: &str) -> bool {
    const PACKED: &str = "xz lzma lz lz4 lzo bz2 br sz snappy z zip 7z rar tar tgz txz tbz2";
    const TABLES: &str = "xlsx xlsm xlsb xls ods arrow feather ipc avro orc db sqlite duckdb";
    const OTHERS: &str =
        "h5 hdf5 npy npz pkl pickle rds rdata mat dta sav xml html yaml yml pdf docx";
    [PACKED, TABLES, OTHERS]
        .iter()
        .flat_map(|endings| endings.split(' '))
        .any(|known| known == ending)
}

/// Whether a file of this name in a folder is part of its data set.
pub(crate) fn is_data_file(path: &Path) -> bool {
    Format::of_path(path).is_some() || inner_ending(path).is_empty() || is_judge_file(path)
}

pub(crate) fn is_judge_file(path: &Path) -> bool {
    inner_ending(path) == "in"
}

/// The file that has the answers to a judge's file, if there is one.
pub(crate) fn answers_path(path: &Path) -> Option<PathBuf> {
    if !is_judge_file(path) {
        return None;
    }
    let paths = ["ans", "out"].map(|ending| unpacked(path).with_extension(ending));
    paths.into_iter().find(|answers| answers.exists())
}

/// `path` without the endings of its format and its compression.
pub(crate) fn without_endings(path: &Path) -> PathBuf {
    unpacked(path).with_extension("")
}

/// The name for a file like `path` in another format. Text stays compressed as it was.
pub(crate) fn with_format(path: &Path, format: Format) -> PathBuf {
    let is_text = format != Format::Parquet && Format::of_path(path) != Some(Format::Parquet);
    let renamed = unpacked(path).with_extension(format.to_string());
    match path.extension() {
        Some(packed) if is_text && Compression::of_path(path) != Compression::None => {
            renamed.with_added_extension(packed)
        }
        _ => renamed,
    }
}

/// `path` without the ending of a compression.
pub(crate) fn unpacked(path: &Path) -> PathBuf {
    match Compression::of_path(path) {
        Compression::None => path.to_owned(),
        _ => path.with_extension(""),
    }
}

/// The ending that names the format, in lower case.
pub(crate) fn inner_ending(path: &Path) -> String {
    ending(&unpacked(path))
}

fn ending(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

#[test]
fn another_format_changes_only_its_own_ending() {
    for (name, format, renamed) in [
        ("a.json.gz", Format::Parquet, "a.parquet"),
        ("a.b.json.gz", Format::Csv, "a.b.csv.gz"),
        ("a.parquet.gzip", Format::Jsonl, "a.jsonl"),
        ("xaa", Format::Tsv, "xaa.tsv"),
    ] {
        assert_eq!(with_format(Path::new(name), format), Path::new(renamed));
    }
}
