//! Fills a batch from decoded rows. Values that are not plainly tiles are checked as their text is.

use std::collections::{BTreeMap, HashSet};

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, BooleanArray};
use arrow_buffer::NullBuffer;
use arrow_schema::ArrowError;
use arrow_select::nullif::nullif;

use super::bulk::PlainRows;
use super::items::Items;
use super::layout::{ParquetLayout, Path};
use super::tiles::Tiles;
use crate::batch::{Batch, Binding, RecordBuilder, Rules, Schema, Value};
use crate::fault::{Doubt, Fault, Notice};
use crate::parquet::spelling::{SpeltValues, TextColumn};
use crate::syntax::names::Name;
use crate::text::layout::OPENING_ROWS;
use crate::text::parse::{OpeningTraits, check_rows};
use crate::wording::excerpt;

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
        tiles: Tiles::new(&tiles, rows.count, rules)?,
        id: layout.id.as_ref().zip(id.as_ref()).map(FieldColumn::new).transpose()?,
        expected: expected.as_ref().map(Items::new).transpose()?,
        kept: layout.kept.iter().zip(&kept).map(FieldColumn::new).collect::<Result<_>>()?,
    };
    let schema = &binding.schema;
    let keeps_no_text = !schema.is_open && (schema.takes_columns || kept.is_empty());
    let builder = &mut RecordBuilder::new(batch, rules, binding);
    for row in 0..rows.count {
        if builder.is_full() {
            return Ok(Some(row));
        }
        let size = |batch: &Batch| batch.text.len() + size_of_val(&batch.tiles.items[..]);
        let before = size(builder.batch);
        builder.is_last = are_last && row + 1 == rows.count && !rules.as_is;
        match columns.read(row, builder) {
            Ok(()) => builder.accept(),
            Err(fault) => {
                if builder.reject(&columns.as_json(row, file), fault).is_break() {
                    break;
                }
            }
        }
        // A value from a dictionary takes its room only now.
        builder.take_room(size(builder.batch) - before);
        builder.batch.lines += 1;
        if row == 0
            && keeps_no_text
            && builder.batch.rows() == 1
            && builder.batch.transcript.is_none()
            && let Some(plain) =
                PlainRows::of(&columns.tiles, id.as_ref(), expected.as_ref(), rules)
        {
            let end = rows.count.min(1 + builder.room_in_records());
            plain.add(1..end, builder);
            return Ok((end < rows.count).then_some(end));
        }
    }
    Ok(None)
}

/// The id or a kept field.
struct FieldColumn<'a> {
    path: &'a Path,
    text: TextColumn<'a>,
    spelt: SpeltValues,
}

impl<'a> FieldColumn<'a> {
    fn new((path, values): (&'a Path, &'a ArrayRef)) -> Result<Self> {
        Ok(Self {
            path,
            text: TextColumn::new(path.field(), values)?,
            spelt: SpeltValues::default(),
        })
    }

    #[inline(always)]
    fn value(&mut self, row: usize, holds_json: bool) -> Result<Value<'_>, Fault> {
        let value = self.text.value(row, holds_json, &mut self.spelt);
        value.map_err(|why| Fault::NoText {
            column: excerpt(self.path.dotted()),
            why: why.to_string(),
        })
    }

    /// Notes any value since the last call whose text may surprise.
    #[inline(always)]
    fn note_spelling(&mut self, holds_json: bool, batch: &mut Batch) {
        let column = || excerpt(self.path.dotted());
        if std::mem::take(&mut self.spelt.has_hex) {
            batch.notice(Notice::Hexadecimal(column()));
        }
        let is_in_json = || holds_json || self.path.field().data_type().is_nested();
        if std::mem::take(&mut self.spelt.has_non_finite) && is_in_json() {
            batch.notice(Notice::NotFinite(column()));
        }
    }
}

struct RowColumns<'a> {
    tiles: Tiles,
    id: Option<FieldColumn<'a>>,
    expected: Option<Items>,
    kept: Vec<FieldColumn<'a>>,
}

impl RowColumns<'_> {
    #[inline(always)]
    fn read(&mut self, row: usize, builder: &mut RecordBuilder) -> Result<(), Fault> {
        let Schema { holds_json, takes_columns, .. } = *builder.binding.schema;
        let id = match &mut self.id {
            Some(id) => id.value(row, false)?,
            None => Value::Missing,
        };
        if let Err(fault) = self.tiles.read(row, builder).and_then(|()| builder.check_length()) {
            return builder.set_id(id).and(Err(fault));
        }
        let expected = self.expected.as_ref().map(|expected| expected.text(row));
        // A value that is not spelt stays in its column, which need only have a slot.
        let kept = self.kept.iter_mut().enumerate().map(|(field, column)| {
            Ok((field, if takes_columns { Value::Missing } else { column.value(row, holds_json)? }))
        });
        builder.read_fields(id, expected.as_deref().map(str::as_bytes), kept)?;
        if !takes_columns {
            for column in self.kept.iter_mut().chain(&mut self.id) {
                column.note_spelling(holds_json, builder.batch);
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
        if let Some(id) = &mut self.id {
            add(&wanted.id.text, &mut |out| write_field(id, out));
        }
        add(&wanted.tiles.text, &mut |out| self.tiles.write_json(row, out));
        if let Some(expected) = &self.expected {
            add(&wanted.expected.text, &mut |out| expected.write_json(row, out));
        }
        let written: HashSet<_> = file.layout.results().map(Path::dotted).collect();
        for column in self.kept.iter_mut().filter(|column| !written.contains(&column.path.dotted()))
        {
            add(&column.path.dotted(), &mut |out| write_field(column, out));
        }
        json.push(b'}');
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
