//! The rows that share one page in each built leaf.

use std::sync::{Arc, OnceLock};

use arrow_array::ArrayRef;
use arrow_schema::FieldRef;
use parking_lot::Mutex;
use parquet::errors::{ParquetError, Result};
use parquet::schema::types::ColumnDescPtr;

use super::chunk::Chunk;
use super::dictionary::{Dictionary, Distinct, Indexed};
use super::leaf::Leaf;
use super::page::{DataPage, PageMaker};
use super::shred::shred;
use crate::output::Chore;

/// The columns of one row group that are not copied. Their leaves are numbered in order.
#[derive(Default)]
pub(in crate::parquet::write) struct BuiltLeaves {
    /// Each column, with the number of its leaves.
    columns: Vec<(FieldRef, usize)>,
    leaves: Vec<(ColumnDescPtr, Mutex<Dictionary>)>,
}

impl BuiltLeaves {
    /// The values of a column that `is_varied` get no dictionary.
    pub fn add_column(&mut self, field: &FieldRef, leaves: &[ColumnDescPtr], is_varied: bool) {
        self.columns.push((field.clone(), leaves.len()));
        for leaf in leaves {
            let dictionary = if is_varied { Dictionary::closed() } else { Dictionary::default() };
            self.leaves.push((leaf.clone(), Mutex::new(dictionary)));
        }
    }

    /// One chunk for each leaf, from all the `stretches` of the group.
    pub fn chunks(&self, stretches: &[Arc<Stretch>]) -> Result<Vec<Chunk>> {
        let pages = stretches.iter().map(|stretch| stretch.pages()).collect::<Result<Vec<_>>>()?;
        let mut maker = PageMaker::default();
        let chunk = |(leaf, (column, dictionary)): (usize, &(_, Mutex<_>))| {
            Chunk::new(
                column,
                &dictionary.lock(),
                pages.iter().map(|pages| &pages[leaf]),
                &mut maker,
            )
        };
        self.leaves.iter().enumerate().map(chunk).collect()
    }
}

/// Any thread may make its pages. One that needs them sooner makes them itself, or waits.
pub(in crate::parquet::write) struct Stretch {
    built: Arc<BuiltLeaves>,
    /// For each column, its rows from each batch. Each step takes what the one before has left.
    rows: Mutex<Vec<Vec<ArrayRef>>>,
    previous: Mutex<Option<Arc<Stretch>>>,
    indexed: OnceLock<Mutex<Vec<IndexedLeaf>>>,
    pages: OnceLock<Result<Vec<DataPage>>>,
}

type IndexedLeaf = (Leaf, Option<Indexed>);

impl Stretch {
    /// It follows the `previous` one in its row group.
    pub fn new(
        built: &Arc<BuiltLeaves>,
        rows: Vec<Vec<ArrayRef>>,
        previous: Option<Arc<Self>>,
    ) -> Self {
        Self {
            built: Arc::clone(built),
            rows: Mutex::new(rows),
            previous: Mutex::new(previous),
            indexed: OnceLock::new(),
            pages: OnceLock::new(),
        }
    }

    pub fn has_pages(&self) -> bool {
        self.pages.get().is_some()
    }

    fn pages(&self) -> Result<&[DataPage]> {
        let pages = self.pages.get_or_init(|| {
            let mut maker = PageMaker::default();
            let leaves = std::mem::take(&mut *self.indexed().lock());
            leaves.into_iter().map(|(leaf, indexed)| maker.data_page(&leaf, indexed)).collect()
        });
        pages.as_deref().map_err(|error| ParquetError::General(error.to_string()))
    }

    /// Its leaves, once their values have joined the dictionaries.
    fn indexed(&self) -> &Mutex<Vec<IndexedLeaf>> {
        self.indexed.get_or_init(|| {
            let leaves = self.shredded();
            let dictionaries = || self.built.leaves.iter().map(|(_, dictionary)| dictionary);
            // A closed dictionary stays closed, so it makes no difference when that is noticed.
            let find = |(leaf, dictionary): (_, &Mutex<Dictionary>)| {
                let is_closed = dictionary.lock().is_closed();
                if is_closed { None } else { Distinct::of(leaf) }
            };
            let distinct: Vec<_> = leaves.iter().zip(dictionaries()).map(find).collect();
            if let Some(previous) = self.previous.lock().take() {
                previous.indexed();
            }
            let indexed =
                dictionaries().zip(distinct).map(|(dictionary, page)| dictionary.lock().add(page));
            Mutex::new(leaves.into_iter().zip(indexed).collect())
        })
    }

    fn shredded(&self) -> Vec<Leaf> {
        let mut leaves: Vec<_> =
            self.built.leaves.iter().map(|(column, _)| Leaf::new(column)).collect();
        let mut first = 0;
        for ((field, count), parts) in
            self.built.columns.iter().zip(std::mem::take(&mut *self.rows.lock()))
        {
            parts.iter().for_each(|part| shred(field, part, &mut leaves[first..][..*count]));
            first += count;
        }
        leaves
    }
}

impl Chore for Stretch {
    /// A failure is reported when the row group is written.
    fn run(&self) {
        _ = self.pages();
    }
}
