//! Names the files that are not CSV or JSON at all.

use file_format::{FileFormat, Kind};

use crate::format::{HAS_PARQUET, NO_PARQUET};

const PARQUET_AS_STREAM: &str = "this is Parquet, whose index is at its end, so it cannot be read from a pipe, from inside \
    gzip or zstd, or as another format; name the file itself";

/// Whether the start of `text` holds bytes that no text file does.
pub(super) fn looks_binary(text: &[u8]) -> bool {
    // With no branch, the loop vectorises, which counts in a folder of small files.
    let is_binary = |byte: u8| (byte == 0) | (3..=8).contains(&byte) | (14..=25).contains(&byte);
    text[..text.len().min(4096)].iter().fold(false, |any, &byte| any | is_binary(byte))
}

/// What to do if `text` only stands in for a file that has not been downloaded.
pub(super) fn describe_pointer(text: &[u8]) -> Option<String> {
    let message = "this is a Git LFS pointer, and not the data; fetch that with `git lfs pull`";
    text.starts_with(b"version https://git-lfs").then(|| message.into())
}

/// What kind of file starts with `text`, and what to do with it.
pub(super) fn describe(text: &[u8]) -> Option<String> {
    let format = FileFormat::from_bytes(text);
    let (noun, advice) = match (format, format.kind()) {
        (FileFormat::ArbitraryBinaryData | FileFormat::Empty, _) => return None,
        (FileFormat::ApacheParquet, _) => {
            return Some(if HAS_PARQUET { PARQUET_AS_STREAM } else { NO_PARQUET }.into());
        }
        (FileFormat::Zip, _) => {
            ("archive", "unpack it first, or if it is a spreadsheet, export it as CSV")
        }
        (_, Kind::Archive) => ("archive", "unpack it, and score the files inside"),
        (_, Kind::Compressed) => ("file", "unpack it with its own tool, and pipe that in"),
        _ => ("file", "export the sets as CSV or JSONL"),
    };
    Some(format!(
        "this is a .{} {noun} ({}), not CSV or JSON; {advice}",
        format.extension(),
        format.name()
    ))
}

/// Whether the file that starts with `text` holds other files or tables, which may be sets.
pub(crate) fn is_archive(text: &[u8]) -> bool {
    matches!(
        FileFormat::from_bytes(text).kind(),
        Kind::Archive | Kind::Compressed | Kind::Spreadsheet
    )
}
