//! The endings of the files that we write.

use std::path::Path;

use ellys_bounce::Format;
use ellys_bounce::support::inner_ending;

use crate::console::exit::Exit;

/// The format to write a file of this name in.
pub(crate) fn output_format(path: &Path) -> Result<Format, Exit> {
    let ending = inner_ending(path);
    if is_foreign(&ending) {
        return Err(Exit::Usage(format!(
            "bounce does not write .{ending} files; choose an ending such as .csv, .jsonl or \
             .csv.zst, or name the format with --to"
        )));
    }
    Ok(Format::of_path(path).unwrap_or_default())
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
