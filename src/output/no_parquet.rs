//! Stands in for `parquet` in a build without that feature.

use super::{Encoder, FileOptions, InputTypes, Table};
use crate::error::Error;
use crate::format::NO_PARQUET;

pub(super) enum ArrowRows {}

impl ArrowRows {
    pub fn weight(&self) -> usize {
        match *self {}
    }
}

pub(super) fn encoder<T: Table>(
    _: T,
    _: &FileOptions,
    _: &InputTypes,
) -> Result<Box<dyn Encoder<T>>, Error> {
    Err(Error::Usage(NO_PARQUET.into()))
}
