//! The endings of the files that we write.

use std::path::{Path, PathBuf};

use ellys_bounce::{Compression, Format};

use crate::console::exit::Exit;

/// The format to write a file of this name in.
pub(crate) fn output_format(path: &Path) -> Result<Format, Exit> {
    let ending = unpacked(path).extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if is_foreign(&ending) {
        return Err(Exit::Usage(format!(
            "bounce does not write .{ending} files; choose an ending such as .csv, .jsonl or \
             .csv.zst, or name the format with --to"
        )));
    }
    Ok(Format::of_path(path).unwrap_or_default())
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
fn unpacked(path: &Path) -> PathBuf {
    if Compression::of_path(path) == Compression::None {
        path.to_owned()
    } else {
        path.with_extension("")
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
