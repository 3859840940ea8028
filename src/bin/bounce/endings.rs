//! What the ending of a file's name says about its format.

use std::path::Path;

use ellys_bounce::{Compression, Format};

use crate::exit::Exit;

pub(super) fn compression(path: &Path) -> Compression {
    match ending(path).as_str() {
        "gz" => Compression::Gzip,
        "zst" => Compression::Zstd,
        _ => Compression::None,
    }
}

/// The format to write a file of this name in.
pub(super) fn output_format(path: &Path) -> Result<Format, Exit> {
    match inner_ending(path).as_str() {
        "tsv" | "tab" => Ok(Format::Tsv),
        "jsonl" | "ndjson" | "json" => Ok(Format::Jsonl),
        "parquet" | "pq" => Ok(Format::Parquet),
        other if is_foreign(other) => Err(Exit::Usage(format!(
            "bounce does not write .{other} files; choose an ending such as .csv, .jsonl or \
             .csv.zst, or name the format with --to"
        ))),
        _ => Ok(Format::Csv),
    }
}

/// Whether a file of this name in a folder is part of its data set.
pub(super) fn is_readable(path: &Path) -> bool {
    matches!(
        inner_ending(path).as_str(),
        "" | "csv" | "tsv" | "tab" | "psv" | "txt" | "jsonl" | "ndjson" | "json" | "parquet" | "pq"
    )
}

/// Whether an ending promises a format that is not ours.
fn is_foreign(ending: &str) -> bool {
    const PACKED: &str =
        "xz lzma lz lz4 lzo bz2 br sz snappy z zstd gzip zip 7z rar tar tgz txz tbz2";
    const TABLES: &str = "xlsx xlsm xlsb xls ods arrow feather ipc avro orc db sqlite duckdb";
    const OTHERS: &str =
        "h5 hdf5 npy npz pkl pickle rds rdata mat dta sav xml html yaml yml pdf docx";
    [PACKED, TABLES, OTHERS]
        .iter()
        .flat_map(|endings| endings.split(' '))
        .any(|known| known == ending)
}

/// The ending that is left without that of the compression.
fn inner_ending(path: &Path) -> String {
    match compression(path) {
        Compression::None => ending(path),
        _ => ending(&path.with_extension("")),
    }
}

fn ending(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
