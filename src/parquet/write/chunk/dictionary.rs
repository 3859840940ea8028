//! The different values of a chunk, in the order in which they first came.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use parquet::schema::types::ColumnDescriptor;

use super::plain::PlainValues;

/// Numbers below this, as tiles often are, are looked up without a hash.
const SMALL: u64 = 1 << 10;
/// Stands for the index of a small number that has not come.
const ABSENT: u32 = u32::MAX;

pub(super) struct Dictionary {
    pub values: PlainValues,
    /// The index of each small number, up to the greatest that has come.
    small: Vec<u32>,
    /// The index of each other value of four or eight bytes.
    numbers: HashMap<u64, u32>,
    /// The index of each short string, which is found without comparing bytes.
    short_strings: HashMap<u128, u32>,
    /// The indexes of any other values, under the hashes of those.
    strings: HashTable<u32>,
    hasher: RandomState,
}

impl Dictionary {
    pub fn new(leaf: &ColumnDescriptor) -> Self {
        Self {
            values: PlainValues::new(leaf),
            small: Vec::new(),
            numbers: HashMap::default(),
            short_strings: HashMap::default(),
            strings: HashTable::new(),
            hasher: RandomState::default(),
        }
    }

    /// The index of each of some `values`. Those that are new are added.
    pub fn indexes(&mut self, values: &PlainValues) -> Vec<u32> {
        match values.width() {
            Some(4) => values.arrays::<4>().map(|number| self.index_of_number(number)).collect(),
            Some(8) => values.arrays::<8>().map(|number| self.index_of_number(number)).collect(),
            _ => (0..values.count()).map(|place| self.index_at(values, place)).collect(),
        }
    }

    #[inline(always)]
    fn index_of_number<const WIDTH: usize>(&mut self, bytes: [u8; WIDTH]) -> u32 {
        let mut padded = [0; size_of::<u64>()];
        padded[..WIDTH].copy_from_slice(&bytes);
        let number = u64::from_le_bytes(padded);
        let known = if number < SMALL {
            self.small.get(number as usize)
        } else {
            self.numbers.get(&number)
        };
        match known {
            Some(&index) if index != ABSENT => index,
            _ => self.add_number(number, WIDTH),
        }
    }

    #[cold]
    fn add_number(&mut self, number: u64, width: usize) -> u32 {
        let index = self.values.count() as u32;
        self.values.push(&number.to_le_bytes()[..width]);
        if number < SMALL {
            self.small.resize(self.small.len().max(number as usize + 1), ABSENT);
            self.small[number as usize] = index;
        } else {
            self.numbers.insert(number, index);
        }
        index
    }

    /// The index of the value at a `place`, which is not a number.
    #[inline(always)]
    fn index_at(&mut self, values: &PlainValues, place: usize) -> u32 {
        let Some(key) = values.short_string(place) else {
            return self.index_of_string(values.get(place));
        };
        if let Some(&index) = self.short_strings.get(&key) {
            return index;
        }
        let index = self.values.count() as u32;
        self.values.push(values.get(place));
        self.short_strings.insert(key, index);
        index
    }

    #[inline(always)]
    fn index_of_string(&mut self, string: &[u8]) -> u32 {
        let Self { values, strings, hasher, .. } = self;
        let hash = hasher.hash_one(string);
        if let Some(&index) = strings.find(hash, |&index| values.get(index as usize) == string) {
            return index;
        }
        let index = values.count() as u32;
        values.push(string);
        strings.insert_unique(hash, index, |&index| hasher.hash_one(values.get(index as usize)));
        index
    }
}
