//! Chooses the reader of an input.

use std::io::Read;
use std::sync::Arc;

use crate::error::Error;
use crate::files::{Raw, StoredFile};
use crate::format::{Compression, Format};
use crate::input::reader::OpenInput;
use crate::input::{Label, ReadSettings, UnsniffedText};
use crate::text::source::Source;

#[cfg(feature = "parquet")]
pub(crate) use crate::parquet::stored_types;

#[cfg(not(feature = "parquet"))]
pub(crate) fn stored_types(_: &crate::input::Survey) -> Option<Arc<dyn crate::input::StoredTypes>> {
    None
}

/// The reader that the first bytes of an input ask for.
pub(crate) fn open<'a>(
    label: &Label,
    raw: Raw<'a>,
    settings: &ReadSettings,
) -> Result<Box<dyn OpenInput<'a> + 'a>, Error> {
    refuse_unwritten(label, &raw)?;
    match parquet_file(&raw, settings) {
        #[cfg(feature = "parquet")]
        Some(file) => {
            Ok(Box::new(crate::parquet::UnreadFile { label: label.clone(), stored: file.clone() }))
        }
        #[cfg(not(feature = "parquet"))]
        Some(_) => Err(Error::input_in(&label.name, crate::format::NO_PARQUET)),
        None => {
            let name = Arc::clone(&label.name);
            let source = Source::new(name, raw, settings.encoding, settings.pause_interval)?;
            Ok(Box::new(UnsniffedText::new(label.clone(), source)))
        }
    }
}

/// Refuses a file of no bytes, if its ending promises a form that has some even with no records.
fn refuse_unwritten(label: &Label, raw: &Raw) -> Result<(), Error> {
    let (Some(path), Raw::Stored(StoredFile { length: 0, .. })) = (&label.path, raw) else {
        return Ok(());
    };
    let kind = match (Format::of_path(path), Compression::of_path(path)) {
        (Some(Format::Parquet), _) => "Parquet file".into(),
        (_, Compression::None) => return Ok(()),
        (_, compression) => format!("{compression} archive"),
    };
    let message = format!(
        "the {kind} is truncated, since it has no bytes; if it is still being written, wait for that to end"
    );
    Err(Error::input_in(&label.name, message))
}

pub(crate) fn parquet_file<'r>(raw: &'r Raw, settings: &ReadSettings) -> Option<&'r StoredFile> {
    let Raw::Stored(file) = raw else { return None };
    let has_at = |at: u64, wanted: &dyn Fn([u8; 4]) -> bool| {
        let mut bytes = [0; 4];
        file.from(at).read(&mut bytes).is_ok() && wanted(bytes)
    };
    // A header may start with these letters too, but no control character follows them there.
    let is_parquet = match file.start() {
        b"PAR1" => has_at(file.at + 4, &|[next, ..]| next < b' ' && !next.is_ascii_whitespace()),
        b"PARE" => has_at(file.length.saturating_sub(5), &|end| end == *b"\0PAR"),
        _ => false,
    };
    (is_parquet && settings.hints.format.is_none_or(|format| format == Format::Parquet))
        .then_some(file)
}
