//! Fields as the columns of a Parquet input, so that a Parquet output can keep their types.

#[cfg(feature = "parquet")]
pub(crate) type Column = arrow_array::ArrayRef;

#[cfg(not(feature = "parquet"))]
pub(crate) type Column = std::convert::Infallible;

/// Each column has a row for every record, good or bad. Text has no columns.
#[derive(Clone, Default)]
pub(crate) struct Typed {
    #[cfg_attr(not(feature = "parquet"), allow(dead_code))]
    pub id: Option<Column>,
    pub kept: Vec<Option<Column>>,
}

impl Typed {
    /// Moves each kept column to its place, and drops those that have none.
    pub fn arrange(&mut self, places: &[Option<usize>], width: usize) {
        let mut arranged = vec![None; width];
        for (column, &place) in self.kept.drain(..).zip(places) {
            if let Some(place) = place {
                arranged[place] = column;
            }
        }
        self.kept = arranged;
    }

    pub fn weight(&self) -> usize {
        #[cfg(feature = "parquet")]
        return self
            .kept
            .iter()
            .chain([&self.id])
            .flatten()
            .map(|column| column.get_array_memory_size())
            .sum();
        #[cfg(not(feature = "parquet"))]
        0
    }
}
