//! Stands in for this folder in a build without the `parquet` feature.

use std::sync::Arc;

use crate::batch::Schema;
use crate::error::{Error, Remark};
use crate::files::StoredFile;
use crate::format::NO_PARQUET;
use crate::input::reader::ReadContext;
use crate::input::{Label, Preview, ReadSettings, StoredTypes, Survey};
use crate::output::{Encoder, FileOptions, Table};

/// No value of this type exists, so none of those below does.
#[derive(Clone)]
pub(crate) enum Absent {}

pub(crate) type ArrowRows = Absent;
pub(crate) type FileTypes = Absent;
pub(crate) type ParquetRows = Absent;
pub(crate) type ParquetTypes = Absent;

impl Absent {
    pub fn settle(_: &Table, _: &mut Schema, _: &FileOptions, _: &Survey) -> Result<Self, Error> {
        Err(Error::Usage(NO_PARQUET.into()))
    }

    pub fn warnings(&self) -> Vec<Remark> {
        match *self {}
    }

    pub fn adds_nothing_to(&self, _: &Self) -> bool {
        match *self {}
    }

    pub fn description<T>(&self, _: T) -> String {
        match *self {}
    }

    pub fn into_earlier<T>(self, _: T, _: bool) -> Self {
        self
    }

    pub fn has(&self, _: usize) -> bool {
        match *self {}
    }

    pub fn weight(&self) -> usize {
        match *self {}
    }
}

pub(crate) fn read(
    label: Label,
    stored: StoredFile,
    context: &mut ReadContext,
) -> Result<(), Error> {
    preview(&label, stored, context.settings).map(drop)
}

pub(crate) fn preview(label: &Label, _: StoredFile, _: &ReadSettings) -> Result<Preview, Error> {
    Err(Error::Input(Remark::new(&label.name, None, NO_PARQUET)))
}

pub(crate) fn encoder(
    types: &Arc<FileTypes>,
    _: &FileOptions,
    _: &Survey,
) -> Result<Box<dyn Encoder>, Error> {
    match **types {}
}

pub(crate) fn stored_types(_: &Survey) -> Option<Arc<dyn StoredTypes>> {
    None
}
