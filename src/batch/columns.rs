//! The two kinds of column that a batch is made of.

use std::ops::Range;

/// One list for each row, end to end in one buffer.
pub(crate) struct Lists<T> {
    /// The items after the last offset belong to a list that is still open.
    pub items: Vec<T>,
    /// Row `n` has the items from offset `n` to the next. The first offset is 0.
    pub offsets: Vec<usize>,
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Self { items: Vec::new(), offsets: vec![0] }
    }
}

impl<T> Lists<T> {
    #[inline(always)]
    pub fn place(&self, row: usize) -> Range<usize> {
        self.offsets[row]..self.offsets[row + 1]
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> &[T] {
        &self.items[self.place(row)]
    }

    /// The number of items in all the closed lists.
    #[inline(always)]
    pub fn total(&self) -> usize {
        self.offsets[self.offsets.len() - 1]
    }

    /// Makes a list of the items that follow the last one.
    #[inline(always)]
    pub fn close(&mut self) {
        self.offsets.push(self.items.len());
    }

    pub fn truncate(&mut self, rows: usize) {
        self.offsets.truncate(rows + 1);
        self.items.truncate(self.total());
    }

    pub fn weight(&self) -> usize {
        self.items.capacity() * size_of::<T>() + self.offsets.capacity() * size_of::<usize>()
    }
}

/// One value for each row. A column that is empty or constant takes no room.
#[derive(Clone, Default)]
pub(crate) struct Column<T> {
    values: Vec<T>,
    /// The value of each row that has been given none.
    pub fallback: T,
}

impl<T: Copy + Default + PartialEq> Column<T> {
    #[inline(always)]
    pub fn get(&self, row: usize) -> T {
        self.values.get(row).copied().unwrap_or(self.fallback)
    }

    /// The first row after `row` that has another value, or else the number of `rows`.
    #[cfg(feature = "parquet")]
    pub fn end_of_run(&self, row: usize, rows: usize) -> usize {
        let value = self.get(row);
        let other = (row..=self.values.len()).find(|&later| self.get(later) != value);
        other.map_or(rows, |other| other.min(rows))
    }

    /// Rows must be set in order.
    #[inline(always)]
    pub fn set(&mut self, row: usize, value: T) {
        if value != self.fallback {
            self.values.resize(row, self.fallback);
            self.values.push(value);
        }
    }

    /// Sets the rows from `first` on.
    #[inline(always)]
    pub fn set_all(&mut self, first: usize, values: impl Iterator<Item = T>) {
        self.values.resize(first, self.fallback);
        self.values.extend(values);
    }

    /// Whether no row has been given a value, and there is no fallback either.
    pub fn is_empty(&self) -> bool {
        !self.has_own_values() && self.fallback == T::default()
    }

    /// Whether some row has been given a value.
    pub fn has_own_values(&self) -> bool {
        !self.values.is_empty()
    }

    pub fn clear(&mut self) {
        self.values.clear();
        self.fallback = T::default();
    }

    pub fn weight(&self) -> usize {
        size_of::<Self>() + self.values.capacity() * size_of::<T>()
    }
}
