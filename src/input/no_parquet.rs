//! Stands in for `parquet` in a build without that feature.

use super::label::Label;
use super::preview::Preview;
use super::reader::ReadContext;
use super::settings::Settings;
use crate::error::{Error, Remark};
use crate::format::NO_PARQUET;
use crate::source::StoredFile;

pub(super) fn read(
    label: Label,
    stored: StoredFile,
    context: &mut ReadContext,
) -> Result<(), Error> {
    preview(&label, stored, context.settings).map(drop)
}

pub(super) fn preview(label: &Label, _: StoredFile, _: &Settings) -> Result<Preview, Error> {
    Err(Error::Input(Remark::new(&label.name, None, NO_PARQUET)))
}
