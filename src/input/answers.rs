//! The `.ans` file that stands beside a judge's `.in` file.

use std::io::{ErrorKind, Read};

use csv::ByteRecord;
use encoding_rs_io::DecodeReaderBytes;

use super::label::Label;
use crate::error::Error;
use crate::format::{answers_path, is_judge_file};
use crate::text::syntax::names::Wanted;

/// The expected score of each set, if the run reads those and the input has any.
pub(super) fn read(label: &Label, wanted: &Wanted) -> Result<Option<ByteRecord>, Error> {
    let is_read = wanted.check || wanted.keep_all || wanted.keep.contains(&wanted.expected.text);
    let Some(path) = label.path.as_deref().filter(|path| is_read && is_judge_file(path)) else {
        return Ok(None);
    };
    let path = answers_path(path);
    let mut text = Vec::new();
    match std::fs::File::open(&path)
        .and_then(|file| DecodeReaderBytes::new(file).read_to_end(&mut text))
    {
        Ok(_) => {
            Ok(Some(text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).collect()))
        }
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(Error::Read { file: path.to_string_lossy().into_owned(), cause }),
    }
}
