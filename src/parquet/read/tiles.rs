//! The tiles of each row: from a column of lists, of text, or of single tiles.

use std::ops::Range;

use arrow_array::{Array, ArrayRef};
use arrow_buffer::NullBuffer;
use arrow_schema::ArrowError;

use super::items::{Items, is_tile};
use super::wide::WideSets;
use crate::batch::{RecordBuilder, Rules};
use crate::fault::{Doubt, Fault};
use crate::game::CONTEST_TILES;
use crate::parquet::types::{ListParts, any_nulls, list_parts};

pub(super) enum Tiles {
    Lists {
        items: Items,
        parts: ListParts,
        nulls: Option<NullBuffer>,
        /// Every item is a tile, so no row needs a check of its own.
        are_all_tiles: bool,
    },
    /// Each value is a list as text.
    Text(Items),
    /// A column for each tile, and their sets if no row needs a check of its own.
    Wide(Vec<Items>, Option<WideSets>),
}

/// Sets of which none could be bad.
pub(super) enum PlainSets<'a> {
    Lists(&'a Items, &'a ListParts),
    Wide(&'a WideSets),
}

impl PlainSets<'_> {
    #[inline(always)]
    pub fn length(&self, row: usize) -> usize {
        match self {
            Self::Lists(_, lists) => lists.places(row..row + 1).len(),
            Self::Wide(sets) => sets.tiles(row..row + 1).len(),
        }
    }

    /// Appends the tiles of these `rows`.
    pub fn copy(&self, rows: Range<usize>, tiles: &mut Vec<u32>) {
        match self {
            Self::Lists(items, lists) => items.copy_tiles(lists.places(rows), tiles),
            Self::Wide(sets) => tiles.extend_from_slice(sets.tiles(rows)),
        }
    }
}

impl Tiles {
    /// The tiles of the first `rows` of these `columns`.
    pub fn new(columns: &[ArrayRef], rows: usize, rules: &Rules) -> Result<Self, ArrowError> {
        let wide = || {
            let columns = columns.iter().map(Items::new).collect::<Result<Vec<_>, _>>()?;
            let sets = WideSets::of(&columns, rows, rules);
            Ok(Self::Wide(columns, sets))
        };
        let [column] = columns else { return wide() };
        Ok(match list_parts(column) {
            Some(parts) => {
                let items = Items::new(&parts.items)?;
                let are_all_tiles = items.are_tiles(0..parts.items.len());
                Self::Lists { items, parts, nulls: any_nulls(column), are_all_tiles }
            }
            None if column.data_type().is_numeric() => wide()?,
            None => Self::Text(Items::new(column)?),
        })
    }

    pub fn write_json(&self, row: usize, out: &mut Vec<u8>) {
        let items: Box<dyn Iterator<Item = _>> = match self {
            Self::Lists { nulls: Some(nulls), .. } if nulls.is_null(row) => {
                return out.extend(b"null");
            }
            Self::Text(lists) => return lists.write_json(row, out),
            Self::Lists { items, parts, .. } => {
                Box::new(parts.places(row..row + 1).map(move |place| (items, place)))
            }
            Self::Wide(columns, _) => Box::new(columns.iter().map(|items| (items, row))),
        };
        out.push(b'[');
        for (index, (items, place)) in items.enumerate() {
            if index > 0 {
                out.push(b',');
            }
            items.write_json(place, out);
        }
        out.push(b']');
    }

    /// The sets, if no row could be bad or lose its padding.
    pub fn plain_sets(&self, rules: &Rules) -> Option<PlainSets<'_>> {
        if let Self::Wide(_, sets) = self {
            return sets.as_ref().map(PlainSets::Wide);
        }
        let Self::Lists { items, parts, nulls: None, are_all_tiles: true } = self else {
            return None;
        };
        let longest = rules.max_record_size / size_of::<u32>();
        let longest = if rules.strict { longest.min(CONTEST_TILES) } else { longest };
        let lengths = parts.offsets.windows(2).map(|ends| ends[1] - ends[0]);
        let are_good = lengths.fold(true, |all, length| all & (1..=longest).contains(&length));
        (are_good && rules.tiles.padding.tile.is_none()).then_some(PlainSets::Lists(items, parts))
    }

    #[inline(always)]
    pub fn read(&self, row: usize, builder: &mut RecordBuilder) -> Result<(), Fault> {
        match self {
            Self::Lists { nulls: Some(nulls), .. } if nulls.is_null(row) => Ok(()),
            Self::Lists { items, parts, are_all_tiles, .. } => {
                let places = parts.places(row..row + 1);
                builder.note_list();
                builder.check_size(places.len() * size_of::<u32>())?;
                if *are_all_tiles || items.are_tiles(places.clone()) {
                    items.copy_tiles(places.clone(), &mut builder.batch.tiles.items);
                    if builder.drop_padding_tiles() {
                        return Ok(());
                    }
                    builder.discard_tiles();
                }
                read_items(places.map(|place| (items, place)), builder)
            }
            Self::Text(lists) => {
                let list = lists.text(row);
                builder.check_size(list.len())?;
                builder.read_list(list.as_bytes())
            }
            Self::Wide(_, Some(sets)) => {
                builder.batch.tiles.items.extend_from_slice(sets.tiles(row..row + 1));
                Ok(())
            }
            Self::Wide(columns, None) => {
                read_items(columns.iter().map(|items| (items, row)), builder)
            }
        }
    }
}

fn read_items<'a>(
    items: impl Iterator<Item = (&'a Items, usize)>,
    builder: &mut RecordBuilder,
) -> Result<(), Fault> {
    let doubts_rounding = builder.rules.tiles.doubts_rounding;
    let mut set = builder.set_reader();
    let mut last_padding = None;
    for (items, place) in items {
        let number = items.number(place);
        match number {
            Some(number) if last_padding == Some(number.to_bits()) => {}
            Some(number) if is_tile(number) && set.takes(number as u32) => {
                if number >= items.rounds_from && doubts_rounding {
                    return Err(Doubt::NarrowFloat(items.text(place)).into());
                }
            }
            _ => {
                let text = items.text(place);
                if items.array.data_type().is_nested() && !text.is_empty() {
                    set.fail(Fault::Nested(crate::wording::excerpt(&text)));
                }
                set.item(text.as_bytes());
                last_padding = number.map(f64::to_bits);
            }
        }
    }
    set.finish()
}
