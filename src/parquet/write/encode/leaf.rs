//! Some slots of one leaf, before they are a page.

use parquet::basic::Type;
use parquet::schema::types::ColumnDescPtr;

/// The bytes that state the length of a string.
pub(super) const LENGTH_SIZE: usize = 4;

pub(in crate::parquet::write) struct Leaf {
    pub column: ColumnDescPtr,
    /// The levels of each slot. They are left empty if the leaf has only the level 0.
    pub definitions: Vec<i16>,
    pub repetitions: Vec<i16>,
    pub values: Plain,
}

impl Leaf {
    pub fn new(column: &ColumnDescPtr) -> Self {
        let width = match column.physical_type() {
            Type::BYTE_ARRAY => None,
            Type::BOOLEAN => Some(1),
            Type::INT32 | Type::FLOAT => Some(4),
            Type::INT64 | Type::DOUBLE => Some(8),
            Type::INT96 => Some(12),
            Type::FIXED_LEN_BYTE_ARRAY => Some(column.type_length().unsigned_abs() as usize),
        };
        Self {
            column: column.clone(),
            definitions: Vec::new(),
            repetitions: Vec::new(),
            values: Plain { width, ..Plain::default() },
        }
    }

    pub fn slots(&self) -> usize {
        self.definitions.len().max(self.values.count)
    }

    pub fn size(&self) -> usize {
        self.values.bytes.len() + self.definitions.len()
    }
}

/// Values in Parquet's plain encoding, but with a whole byte for each boolean.
#[derive(Default)]
pub(in crate::parquet::write) struct Plain {
    pub bytes: Vec<u8>,
    pub count: usize,
    /// Without one, each value follows its length.
    pub width: Option<usize>,
}

impl Plain {
    pub fn empty_like(&self) -> Self {
        Self { width: self.width, ..Self::default() }
    }

    #[inline(always)]
    pub fn push(&mut self, value: &[u8]) {
        if self.width.is_none() {
            self.bytes.extend_from_slice(&(value.len() as u32).to_le_bytes());
        }
        self.bytes.extend_from_slice(value);
        self.count += 1;
    }

    /// The value that was pushed when there were `start` bytes.
    #[inline(always)]
    pub fn at(&self, start: usize) -> &[u8] {
        self.take_first(&mut &self.bytes[start..]).unwrap_or_default()
    }

    /// It ends early if the bytes do.
    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = &[u8]> {
        let mut rest = &self.bytes[..];
        (0..self.count).map_while(move |_| self.take_first(&mut rest))
    }

    #[inline(always)]
    fn take_first<'b>(&self, rest: &mut &'b [u8]) -> Option<&'b [u8]> {
        let length = match self.width {
            Some(width) => width,
            None => u32::from_le_bytes(*rest.split_off(..LENGTH_SIZE)?.first_chunk()?) as usize,
        };
        rest.split_off(..length)
    }
}
