//! Stands in for `parquet` in a build without that feature. No value of these types exists.

use crate::error::{Error, Remark};
use crate::files::StoredFile;
use crate::format::NO_PARQUET;
use crate::input::{Label, Preview, ReadContext, Settings};
use crate::output::{Encoder, FileOptions, InputTypes, Table};

#[derive(Clone)]
pub(crate) enum CopiedTypes {}

#[derive(Clone)]
pub(crate) enum ParquetTypes {}

pub(crate) type ParquetRows = ParquetTypes;

impl ParquetTypes {
    pub fn adds_nothing_to(&self, _: &Self) -> bool {
        match *self {}
    }

    pub fn weight(&self) -> usize {
        match *self {}
    }

    pub fn arrange(&mut self, _: &[Option<usize>], _: usize) {}
}

pub(crate) type ArrowRows = ParquetTypes;

pub(crate) fn read(
    label: Label,
    stored: StoredFile,
    context: &mut ReadContext,
) -> Result<(), Error> {
    preview(&label, stored, context.settings).map(drop)
}

pub(crate) fn preview(label: &Label, _: StoredFile, _: &Settings) -> Result<Preview, Error> {
    Err(Error::Input(Remark::new(&label.name, None, NO_PARQUET)))
}

pub(crate) fn encoder<T: Table>(
    _: T,
    _: &FileOptions,
    _: &InputTypes,
) -> Result<Box<dyn Encoder<T>>, Error> {
    Err(Error::Usage(NO_PARQUET.into()))
}
