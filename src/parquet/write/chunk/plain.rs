//! Values of one leaf in Parquet's plain encoding, except that a boolean takes a whole byte.

use bytes::Bytes;
use parquet::basic::Type;
use parquet::schema::types::ColumnDescriptor;

use crate::syntax::words::push_first;

/// The bytes of the length that stands before a string.
const LENGTH_SIZE: usize = size_of::<u32>();

pub(in crate::parquet::write) struct PlainValues {
    /// The values stand after `start` bytes of room.
    bytes: Vec<u8>,
    start: usize,
    /// The bytes of each value. Strings have no such width.
    width: Option<usize>,
    /// Where each string ends.
    ends: Vec<usize>,
    count: usize,
}

impl PlainValues {
    pub fn new(leaf: &ColumnDescriptor) -> Self {
        let width = match leaf.physical_type() {
            Type::BOOLEAN => Some(1),
            Type::INT32 | Type::FLOAT => Some(4),
            Type::INT64 | Type::DOUBLE => Some(8),
            Type::INT96 => Some(12),
            Type::FIXED_LEN_BYTE_ARRAY => Some(leaf.type_length().unsigned_abs() as usize),
            Type::BYTE_ARRAY => None,
        };
        Self { bytes: Vec::new(), start: 0, width, ends: Vec::new(), count: 0 }
    }

    /// No values yet, in a block that has `room` before them and can take `size` bytes of them.
    pub fn with_room(leaf: &ColumnDescriptor, room: usize, size: usize) -> Self {
        let mut bytes = Vec::with_capacity(room + size);
        bytes.resize(room, 0);
        Self { bytes, start: room, ..Self::new(leaf) }
    }

    /// The `prefix` and then the values, which need not move if it fits in the room before them.
    pub fn into_bytes_after(mut self, prefix: &[u8]) -> Bytes {
        let unused = self.start.saturating_sub(prefix.len());
        self.bytes.splice(unused..self.start, prefix.iter().copied());
        Bytes::from(self.bytes).slice(unused..)
    }

    pub fn width(&self) -> Option<usize> {
        self.width
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes[self.start..]
    }

    /// A string that is too long for its length is also too long for a page, which refuses it.
    #[inline(always)]
    pub fn push(&mut self, value: &[u8]) {
        debug_assert!(self.width.is_none_or(|width| width == value.len()));
        if self.width.is_none() {
            self.bytes.extend_from_slice(&(value.len() as u32).to_le_bytes());
            self.ends.push(self.bytes.len() + value.len());
        }
        self.bytes.extend_from_slice(value);
        self.count += 1;
    }

    /// Adds a string in the form that [`Self::short_string`] gives, without a call.
    #[inline(always)]
    pub fn push_short_string(&mut self, string: u128) {
        push_first(&string.to_le_bytes(), LENGTH_SIZE + string as u32 as usize, &mut self.bytes);
        self.ends.push(self.bytes.len());
        self.count += 1;
    }

    pub fn push_all<'v>(&mut self, values: impl Iterator<Item = &'v [u8]>) {
        for value in values {
            self.push(value);
        }
    }

    /// Adds `count` values of the leaf's width, which stand one after another in `bytes`.
    pub fn extend(&mut self, count: usize, bytes: &[u8]) {
        debug_assert_eq!(self.width.map(|width| width * count), Some(bytes.len()));
        self.bytes.extend_from_slice(bytes);
        self.count += count;
    }

    #[inline(always)]
    pub fn get(&self, place: usize) -> &[u8] {
        if let Some(width) = self.width {
            return &self.bytes()[place * width..][..width];
        }
        let start = if place == 0 { self.start } else { self.ends[place - 1] };
        &self.bytes[start + LENGTH_SIZE..self.ends[place]]
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.count).map(|place| self.get(place))
    }

    /// The values of a leaf whose width is `WIDTH`.
    pub fn arrays<const WIDTH: usize>(&self) -> impl Iterator<Item = [u8; WIDTH]> {
        debug_assert_eq!(self.width, Some(WIDTH));
        self.bytes().as_chunks().0.iter().copied()
    }

    /// The length and the bytes of the value at a `place` in one number, if it is a string that
    /// fits there.
    #[inline(always)]
    pub fn short_string(&self, place: usize) -> Option<u128> {
        let start = if place == 0 { self.start } else { *self.ends.get(place - 1)? };
        let size = self.ends.get(place)? - start;
        let unused = size_of::<u128>().checked_sub(size)?;
        let bytes = self.bytes[start..].first_chunk().copied().unwrap_or_else(|| {
            let mut padded = [0; size_of::<u128>()];
            padded[..size].copy_from_slice(&self.bytes[start..start + size]);
            padded
        });
        Some(u128::from_le_bytes(bytes) & u128::MAX >> (8 * unused))
    }
}
