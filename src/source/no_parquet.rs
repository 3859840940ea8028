//! Stands in for `parquet` in a build without that feature. No value of these types exists.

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
