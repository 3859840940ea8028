//! The dictionary that the pages of a chunk share.
//!
//! Each page finds its own distinct values, which is most of the work. The pages then add theirs to
//! the dictionary in order, so the file is the same whichever thread was first.

use std::hash::{BuildHasher, Hash};
use std::ops::RangeInclusive;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use parquet::basic::Type;

use super::leaf::{Leaf, Plain};
use super::runs::width_of;
use crate::random::Random;

/// Once a page would take a dictionary past this, it and all later pages are plain.
const MOST_BYTES: usize = 1 << 20;
/// Numbers are taken for too varied if a sample repeats less than one of this many would.
const MOST_VARIETY: usize = 1 << 20;
const SAMPLE: RangeInclusive<usize> = 256..=4096;

#[derive(Default)]
pub(in crate::parquet::write) struct Dictionary {
    pub(super) values: Plain,
    /// A wide table has thousands of dictionaries, so an entry does not hold its value again.
    entries: HashTable<Entry>,
    hasher: RandomState,
    is_closed: bool,
    /// Its order and its unused values mean something, so it has no limit.
    holds_categories: bool,
}

#[derive(Clone, Copy)]
struct Entry {
    index: u32,
    /// Where its value starts among the bytes of all.
    start: u32,
}

/// The values of one page.
pub(super) struct Distinct {
    /// In the order in which they first turn up.
    pub values: Plain,
    /// The place of each of the page's values among them.
    pub places: Vec<u32>,
}

/// A page whose values are all in the dictionary.
pub(super) struct Indexed {
    pub distinct: Distinct,
    /// The index of each distinct value in the dictionary, and the bits that any index takes.
    pub indices: Vec<u32>,
    pub width: usize,
}

impl Dictionary {
    /// One that takes no values.
    pub fn closed() -> Self {
        Self { is_closed: true, ..Self::default() }
    }

    /// One that starts with the `count` strings of another's `page`.
    pub fn of_categories(page: &[u8], count: usize) -> Self {
        let mut dictionary = Self { holds_categories: true, ..Self::default() };
        for category in (Plain { bytes: page.to_vec(), count, width: None }).iter() {
            dictionary.index_of(category);
        }
        dictionary
    }

    pub(super) fn is_closed(&self) -> bool {
        self.is_closed
    }

    /// Takes the values of the next page, if it has found them few enough.
    pub(super) fn add(&mut self, page: Option<Distinct>) -> Option<Indexed> {
        let Some(distinct) = page.filter(|page| !self.is_closed && self.has_room(&page.values))
        else {
            self.is_closed = true;
            self.entries = HashTable::new();
            return None;
        };
        if distinct.values.count == 0 {
            return None;
        }
        self.values.width = distinct.values.width;
        let indices = distinct.values.iter().map(|value| self.index_of(value)).collect();
        Some(Indexed { distinct, indices, width: width_of(self.values.count - 1) })
    }

    fn has_room(&self, values: &Plain) -> bool {
        let fits = |size: usize| self.values.bytes.len() + size <= MOST_BYTES;
        let new = values.iter().filter(|value| self.find(value).is_none());
        self.holds_categories || fits(values.bytes.len()) || fits(new.map(<[u8]>::len).sum())
    }

    fn find(&self, value: &[u8]) -> Option<u32> {
        let is_it = |entry: &Entry| self.values.at(entry.start as usize) == value;
        self.entries.find(self.hasher.hash_one(value), is_it).map(|entry| entry.index)
    }

    fn index_of(&mut self, value: &[u8]) -> u32 {
        if let Some(index) = self.find(value) {
            return index;
        }
        let Self { values, entries, hasher, .. } = self;
        let entry = Entry { index: values.count as u32, start: values.bytes.len() as u32 };
        values.push(value);
        let hash = |entry: &Entry| hasher.hash_one(values.at(entry.start as usize));
        entries.insert_unique(hash(&entry), entry, hash);
        entry.index
    }
}

impl Distinct {
    /// `None` if a dictionary would not serve the `leaf`.
    pub fn of(leaf: &Leaf) -> Option<Self> {
        let values = &leaf.values;
        match leaf.column.physical_type() {
            Type::INT32 | Type::FLOAT => Self::of_numbers::<4>(values),
            Type::INT64 | Type::DOUBLE => Self::of_numbers::<8>(values),
            Type::BYTE_ARRAY | Type::INT96 => {
                Some(Self::find(values, values.iter(), |value| value))
            }
            // The first version of the format has no dictionaries of these.
            Type::BOOLEAN | Type::FIXED_LEN_BYTE_ARRAY => None,
        }
    }

    fn of_numbers<const WIDTH: usize>(values: &Plain) -> Option<Self> {
        let (numbers, _) = values.bytes.as_chunks::<WIDTH>();
        let find = |numbers: &[[u8; WIDTH]]| {
            Self::find(values, numbers.iter().map(|number| &number[..]), |number| {
                let mut word = [0; 8];
                word[..WIDTH].copy_from_slice(number);
                u64::from_le_bytes(word)
            })
        };
        if numbers.len() >= *SAMPLE.start() {
            let sample = sample(numbers);
            let repeats = sample.len() - find(&sample).values.count;
            if 2 * MOST_VARIETY * repeats < sample.len().pow(2) {
                return None;
            }
        }
        Some(find(numbers))
    }

    #[inline(always)]
    fn find<'v, Key: Hash + Eq>(
        like: &Plain,
        all: impl Iterator<Item = &'v [u8]>,
        key: impl Fn(&'v [u8]) -> Key,
    ) -> Self {
        let mut known = HashMap::default();
        let mut values = like.empty_like();
        let place = |value| {
            *known.entry(key(value)).or_insert_with(|| {
                values.push(value);
                values.count as u32 - 1
            })
        };
        let places = all.map(place).collect();
        Self { values, places }
    }
}

/// One number from each part of `all`. Even steps could miss the repeats of numbers that go round.
fn sample<T: Copy>(all: &[T]) -> Vec<T> {
    let mut random = Random::new(0, 0);
    let parts = all.chunks(all.len().div_ceil(*SAMPLE.end()));
    parts.map(|part| part[random.below(part.len() as u64) as usize]).collect()
}
