//! Fills a batch from decoded rows. Values that are not plainly tiles are checked as their text is.

use std::collections::{BTreeMap, HashSet};

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, BooleanArray};
use arrow_buffer::NullBuffer;
use arrow_schema::ArrowError;
use arrow_select::nullif::nullif;

use super::bulk::{MOST_ROWS, PlainRows};
use super::fields::{FieldColumn, Fields};
use super::items::Items;
use super::layout::{ParquetLayout, Path};
use super::tiles::Tiles;
use crate::batch::{Batch, Binding, RecordBuilder, Rules, Schema, Value};
use crate::fault::{Doubt, Fault};
use crate::syntax::names::Name;
use crate::text::layout::OPENING_ROWS;
use crate::text::parse::{OpeningTraits, check_rows};

type Result<T, E = ArrowError> = std::result::Result<T, E>;

/// The values of each root that is decoded, by its place in the file.
pub(super) type Roots = BTreeMap<usize, ArrayRef>;

/// Some rows of a file.
pub(crate) struct DecodedRows {
    pub roots: Roots,
    pub count: usize,
}

impl DecodedRows {
    pub fn skip(&self, rows: usize) -> Self {
        let count = self.count - rows;
        let roots = self.roots.iter().map(|(&root, values)| (root, values.slice(rows, count)));
        Self { roots: roots.collect(), count }
    }

    /// The values at `path`, which are null where a struct on the way is.
    pub fn column(&self, path: &Path) -> Result<ArrayRef> {
        let missing = || ArrowError::SchemaError("a column is not there".into());
        let root = self.roots.get(&path.root).ok_or_else(missing)?;
        path.fields[1..].iter().try_fold(root.clone(), |outer, field| {
            let inner = outer.as_struct_opt().and_then(|outer| outer.column_by_name(field.name()));
            let inner = inner.ok_or_else(missing)?;
            let hide = |nulls: &NullBuffer| nullif(inner, &BooleanArray::new(!nulls.inner(), None));
            match outer.nulls() {
                Some(nulls) => hide(nulls),
                None => Ok(inner.clone()),
            }
        })
    }
}

/// What is the same for all rows of one file.
pub(crate) struct RowRules<'a> {
    pub layout: &'a ParquetLayout,
    pub rules: &'a Rules,
    pub binding: &'a Binding,
    /// The rows are the last of the file.
    pub are_last: bool,
}

/// Adds the rows to `batch`, up to the first that ends the run. If the batch is full before that,
/// it returns how many it took.
pub(crate) fn fill(
    batch: &mut Batch,
    rows: &DecodedRows,
    file: &RowRules,
) -> Result<Option<usize>> {
    let RowRules { layout, rules, binding, are_last } = *file;
    let column = |path| rows.column(path);
    let tiles: Vec<_> = layout.tiles.iter().map(column).collect::<Result<_>>()?;
    let id = layout.id.as_ref().map(column).transpose()?;
    let expected = layout.expected.as_ref().map(column).transpose()?;
    let kept: Vec<_> = layout.kept.iter().map(column).collect::<Result<_>>()?;
    let mut columns = RowColumns {
        tiles: &Tiles::new(&tiles, rows.count, rules)?,
        expected: expected.as_ref().map(Items::new).transpose()?,
        fields: Fields {
            id: layout.id.as_ref().zip(id.as_ref()).map(FieldColumn::new).transpose()?,
            kept: layout.kept.iter().zip(&kept).map(FieldColumn::new).collect::<Result<_>>()?,
        },
    };
    let mut plain = None;
    if rules.tries_fast_path && batch.transcript.is_none() {
        plain = PlainRows::of(columns.tiles, id.as_ref(), expected.as_ref(), rules);
    }
    // The last row of a file may be one of totals.
    let last_row = if are_last && !rules.as_is { rows.count.checked_sub(1) } else { None };
    let builder = &mut RecordBuilder::new(batch, rules, binding);
    let mut row = 0;
    // The rows before this one could not be added together, and are read one by one.
    let mut refused_end = 0;
    // The bytes of text that each of the latest rows took.
    let mut row_text = 0;
    while row < rows.count {
        if builder.is_full() {
            return Ok(Some(row));
        }
        if let Some(plain) = &mut plain
            && row >= refused_end
            && builder.batch.rows() > 0
            && Some(row) != last_row
        {
            let count = builder.room_in_records(row_text).min(MOST_ROWS);
            let end = last_row.unwrap_or(rows.count).min(row + count);
            match plain.add(row..end, &mut columns.fields, builder) {
                Some(text) => (row, row_text) = (end, text / (end - row)),
                None => refused_end = end,
            }
            continue;
        }
        let (text_before, tiles_before) =
            (builder.batch.text.len(), builder.batch.tiles.items.len());
        builder.is_last = Some(row) == last_row;
        match columns.read(row, builder) {
            Ok(()) => builder.accept(),
            Err(fault) => {
                if builder.reject(&columns.as_json(row, file), fault).is_break() {
                    break;
                }
            }
        }
        // A value from a dictionary takes its room only now.
        row_text = builder.batch.text.len() - text_before;
        builder.take_room(row_text + size_of_val(&builder.batch.tiles.items[tiles_before..]));
        builder.batch.lines += 1;
        row += 1;
    }
    Ok(None)
}

struct RowColumns<'a> {
    tiles: &'a Tiles,
    expected: Option<Items>,
    fields: Fields<'a>,
}

impl RowColumns<'_> {
    #[inline(always)]
    fn read(&mut self, row: usize, builder: &mut RecordBuilder) -> Result<(), Fault> {
        let Schema { holds_json, takes_columns, .. } = *builder.binding.schema;
        let id = match &mut self.fields.id {
            Some(id) => id.value(row, false)?,
            None => Value::Missing,
        };
        if let Err(fault) = self.tiles.read(row, builder).and_then(|()| builder.check_length()) {
            return builder.set_id(id).and(Err(fault));
        }
        let expected = self.expected.as_ref().map(|expected| expected.text(row));
        // A value that is not spelt stays in its column, which need only have a slot.
        let kept = self.fields.kept.iter_mut().enumerate().map(|(field, column)| {
            Ok((field, if takes_columns { Value::Missing } else { column.value(row, holds_json)? }))
        });
        builder.read_fields(id, expected.as_deref().map(str::as_bytes), kept)?;
        if !takes_columns {
            for notice in self.fields.take_notices(holds_json) {
                builder.batch.notice(notice);
            }
        }
        Ok(())
    }

    /// A bad row as a line of JSON that has the same fault, and can be scored once that is mended.
    #[cold]
    fn as_json(&mut self, row: usize, file: &RowRules) -> Vec<u8> {
        let wanted = &file.rules.wanted;
        let mut json = Vec::new();
        let mut add = |name: &str, write_value: &mut dyn FnMut(&mut Vec<u8>)| {
            json.push(if json.is_empty() { b'{' } else { b',' });
            Value::Text(name.as_bytes()).write_key(&mut json);
            write_value(&mut json);
        };
        let write_field = |column: &mut FieldColumn, out: &mut Vec<u8>| {
            column.value(row, false).unwrap_or(Value::Text(b"out of range")).write_json(out)
        };
        if let Some(id) = &mut self.fields.id {
            add(&wanted.id.text, &mut |out| write_field(id, out));
        }
        add(&wanted.tiles.text, &mut |out| self.tiles.write_json(row, out));
        if let Some(expected) = &self.expected {
            add(&wanted.expected.text, &mut |out| expected.write_json(row, out));
        }
        let written: HashSet<_> = file.layout.results().map(Path::dotted).collect();
        for column in
            self.fields.kept.iter_mut().filter(|column| !written.contains(&column.path.dotted()))
        {
            add(&column.path.dotted(), &mut |out| write_field(column, out));
        }
        json.push(b'}');
        // A notice about this row would be given for the next good one.
        self.fields.take_notices(false);
        json
    }
}

/// Checks the first rows of a file, as those of a text are checked.
pub(crate) fn check_opening(
    rows: &DecodedRows,
    file: &RowRules,
) -> Result<OpeningTraits, (u64, Doubt)> {
    let opening = DecodedRows { roots: rows.roots.clone(), count: rows.count.min(OPENING_ROWS) };
    let bare_tiles = match &file.layout.tiles[..] {
        [only] => Some(Name { text: only.dotted(), chosen: file.rules.wanted.tiles.chosen }),
        _ => None,
    };
    let read = |batch: &mut Batch, rules: &Rules| {
        // Damage is reported when the rows are read in earnest.
        _ = fill(batch, &opening, &RowRules { rules, are_last: false, ..*file });
    };
    check_rows(file.rules, bare_tiles, read, || file.layout.stray_number.clone())
}
