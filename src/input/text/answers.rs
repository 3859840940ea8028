//! The file of answers that stands beside a judge's `.in` file.

use std::io::Read;

use csv::ByteRecord;
use encoding_rs_io::DecodeReaderBytes;

use crate::error::Error;
use crate::format::answers_path;
use crate::input::Label;
use crate::syntax::names::Wanted;

/// The expected score of each set, if the run reads those and the input has any.
pub(super) fn read(label: &Label, wanted: &Wanted) -> Result<Option<ByteRecord>, Error> {
    let path = label.path.as_deref().filter(|_| wanted.reads_expected());
    let Some(path) = path.and_then(answers_path) else { return Ok(None) };
    let mut text = Vec::new();
    std::fs::File::open(&path)
        .and_then(|file| DecodeReaderBytes::new(file).read_to_end(&mut text))
        .map_err(Error::read(&path.to_string_lossy()))?;
    Ok(Some(text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).collect()))
}
