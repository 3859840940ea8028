//! A running total over tasks that finish in any order.
//!
//! A block's record and line numbers depend on every earlier block. Each worker posts its own
//! counts, and only one that needs the total before it waits for the others to post theirs.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use parking_lot::{Condvar, Mutex};

pub(crate) struct Ledger<T> {
    books: Mutex<Books<T>>,
    advanced: Condvar,
}

struct Books<T> {
    issued: u64,
    /// The total covers the tickets below this one.
    settled: u64,
    total: T,
    early: BTreeMap<u64, T>,
}

/// A task's place in the order. Dropping it posts its amount, so even a panic leaves no one waiting.
pub(crate) struct Ticket<'a, T: AddAssign + Copy + Default> {
    ledger: &'a Ledger<T>,
    number: u64,
    amount: T,
}

impl<T: AddAssign + Copy + Default> Ledger<T> {
    pub fn new(total: T) -> Self {
        let books = Books { issued: 0, settled: 0, total, early: BTreeMap::new() };
        Self { books: Mutex::new(books), advanced: Condvar::new() }
    }

    pub fn ticket(&self) -> Ticket<'_, T> {
        let mut books = self.books.lock();
        books.issued += 1;
        Ticket { ledger: self, number: books.issued - 1, amount: T::default() }
    }

    /// The total of the tickets that are settled so far.
    #[cfg(feature = "cli")]
    pub fn total(&self) -> T {
        self.books.lock().total
    }
}

impl<T: AddAssign + Copy + Default> Ticket<'_, T> {
    pub fn post(mut self, amount: T) {
        self.amount = amount;
    }

    /// Posts, and waits to return the total of all earlier tickets.
    pub fn post_and_wait(mut self, amount: T) -> T {
        self.amount = amount;
        let mut books = self.ledger.books.lock();
        self.ledger.advanced.wait_while(&mut books, |books| books.settled < self.number);
        books.total
    }
}

impl<T: AddAssign + Copy + Default> Drop for Ticket<'_, T> {
    fn drop(&mut self) {
        let books = &mut *self.ledger.books.lock();
        books.early.insert(self.number, self.amount);
        while let Some(amount) = books.early.remove(&books.settled) {
            books.total += amount;
            books.settled += 1;
        }
        self.ledger.advanced.notify_all();
    }
}
