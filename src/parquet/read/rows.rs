//! Fills a batch from decoded rows. Values that are not plainly tiles are checked as their text is.

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, BooleanArray};
use arrow_schema::ArrowError;
use arrow_select::nullif::nullif;

use super::bulk::PlainRows;
use super::layout::{ParquetLayout, Path};
use super::tiles::{Items, Tiles};
use crate::batch::{Batch, Binding, RecordBuilder, Rules, Value};
use crate::fault::{Doubt, Fault, Notice};
use crate::parquet::TextColumn;
use crate::text::layout::OPENING_ROWS;
use crate::text::parse::{OpeningTraits, check_rows};
use crate::wording::excerpt;

/// Some rows of a file. A column that was not decoded is `None`.
pub(crate) struct DecodedRows {
    pub roots: Vec<Option<ArrayRef>>,
    pub count: usize,
}

impl DecodedRows {
    pub fn skip(&self, rows: usize) -> Self {
        let count = self.count - rows;
        Self {
            roots: self.roots.iter().map(|root| Some(root.as_ref()?.slice(rows, count))).collect(),
            count,
        }
    }

    /// The values at `path`, which are null where a struct on the way is.
    pub fn column(&self, path: &Path) -> Option<ArrayRef> {
        path.fields[1..].iter().try_fold(self.roots[path.root].clone()?, |outer, field| {
            let inner = outer.as_struct_opt()?.column_by_name(field.name())?;
            match outer.nulls() {
                Some(nulls) => nullif(inner, &BooleanArray::new(!nulls.inner(), None)).ok(),
                None => Some(inner.clone()),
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
) -> Result<Option<usize>, ArrowError> {
    let RowRules { layout, rules, binding, are_last } = *file;
    let spells_kept = !binding.schema.takes_columns;
    let column = |path: &Option<Path>| rows.column(path.as_ref()?);
    let id = column(&layout.id);
    let expected = column(&layout.expected);
    let kept: Vec<_> = layout.kept.iter().map(|path| rows.column(path)).collect();
    let tiles: Option<Vec<_>> = layout.tiles.iter().map(|path| rows.column(path)).collect();
    let kept =
        layout.kept.iter().zip(&kept).map(|(path, values)| FieldColumn::new(Some(path), values));
    let mut columns = RowColumns {
        tiles: Tiles::new(
            &tiles.ok_or_else(|| ArrowError::SchemaError("the tiles are not there".into()))?,
        )?,
        id: FieldColumn::new(layout.id.as_ref(), &id)?,
        expected: expected.as_ref().map(Items::new).transpose()?,
        kept: kept.collect::<Result<_, _>>()?,
        spells_kept,
    };

    let builder = &mut RecordBuilder::new(batch, rules, binding);
    let mut taken = None;
    for row in 0..rows.count {
        if builder.is_full() {
            taken = Some(row);
            break;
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
        let keeps_no_text = !binding.schema.is_open && (!spells_kept || layout.kept.is_empty());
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
    Ok(taken)
}

/// The id or a kept field.
enum FieldColumn<'a> {
    Missing,
    /// A column `has_warned` once its spelling can earn no further notice.
    Decoded {
        path: &'a Path,
        text: Box<TextColumn<'a>>,
        has_warned: bool,
        /// Where its value is spelt.
        buffer: Vec<u8>,
    },
}

impl<'a> FieldColumn<'a> {
    fn new(path: Option<&'a Path>, values: &'a Option<ArrayRef>) -> Result<Self, ArrowError> {
        Ok(match (path, values) {
            (None, _) | (_, None) => Self::Missing,
            (Some(path), Some(values)) => {
                let text = TextColumn::new(path.field(), values)?;
                // These are the usual ids and fields, and their spelling is never a surprise.
                let has_warned =
                    values.data_type().is_integer() || values.as_string_view_opt().is_some();
                Self::Decoded { path, text: Box::new(text), has_warned, buffer: Vec::new() }
            }
        })
    }

    #[inline(always)]
    fn value(&mut self, row: usize, as_json: bool) -> Result<Value<'_>, Fault> {
        let Self::Decoded { path, text, buffer, .. } = self else { return Ok(Value::Missing) };
        let value = if as_json { text.json_value(row, buffer) } else { text.value(row, buffer) };
        value.map_err(|why| Fault::NoText { column: excerpt(path.dotted()), why: why.to_string() })
    }

    /// Notes the first value so far whose text may surprise.
    #[inline(always)]
    fn note_spelling(&mut self, batch: &mut Batch) {
        let Self::Decoded { path, text, has_warned: has_warned @ false, .. } = self else { return };
        if text.wrote_hex() {
            batch.notice(Notice::Hexadecimal(excerpt(path.dotted())));
            *has_warned = !text.is_nested();
        }
        if text.wrote_non_finite() {
            batch.notice(Notice::NotFinite {
                column: excerpt(path.dotted()),
                is_nested: text.is_nested(),
            });
            *has_warned = true;
        }
    }
}

struct RowColumns<'a> {
    tiles: Tiles,
    id: FieldColumn<'a>,
    expected: Option<Items>,
    kept: Vec<FieldColumn<'a>>,
    spells_kept: bool,
}

impl RowColumns<'_> {
    #[inline(always)]
    fn read(&mut self, row: usize, builder: &mut RecordBuilder) -> Result<(), Fault> {
        let as_json = builder.binding.schema.holds_json;
        let id = self.id.value(row, false)?;
        if let Err(fault) = self.tiles.read(row, builder).and_then(|()| builder.check_length()) {
            return builder.set_id(id).and(Err(fault));
        }
        let expected = self.expected.as_ref().map(|expected| expected.text(row));
        // A value that is not spelt stays in its column, which need only have a slot.
        let kept = self.kept.iter_mut().enumerate().map(|(field, column)| {
            Ok((field, if self.spells_kept { column.value(row, as_json)? } else { Value::Missing }))
        });
        builder.read_fields(id, expected.as_deref().map(str::as_bytes), kept)?;
        if self.spells_kept {
            for column in self.kept.iter_mut().chain([&mut self.id]) {
                column.note_spelling(builder.batch);
            }
        }
        Ok(())
    }

    /// A bad row as a line of JSON that has the same fault, and can be scored once that is mended.
    #[cold]
    fn as_json(&self, row: usize, file: &RowRules) -> Vec<u8> {
        let wanted = &file.rules.wanted;
        let mut json = Vec::new();
        let start_member = |name: &str, json: &mut Vec<u8>| {
            json.push(if json.is_empty() { b'{' } else { b',' });
            Value::Text(name.as_bytes()).write_json(json);
            json.push(b':');
        };
        let write_field = |name: &str, text: &TextColumn, json: &mut Vec<u8>| {
            start_member(name, json);
            let mut buffer = Vec::new();
            text.value(row, &mut buffer).unwrap_or(Value::Text(b"out of range")).write_json(json);
        };
        if let FieldColumn::Decoded { text, .. } = &self.id {
            write_field(&wanted.id.text, text, &mut json);
        }
        start_member(&wanted.tiles.text, &mut json);
        self.tiles.write_json(row, &mut json);
        if let Some(expected) = &self.expected {
            start_member(&wanted.expected.text, &mut json);
            expected.write_json(row, &mut json);
        }
        let written = file.layout.tiles.iter().chain(&file.layout.id).chain(&file.layout.expected);
        let written: std::collections::HashSet<_> =
            written.map(|path| (path.root, path.fields.len(), path.field().name())).collect();
        for column in &self.kept {
            if let FieldColumn::Decoded { path, text, .. } = column
                && !written.contains(&(path.root, path.fields.len(), path.field().name()))
            {
                write_field(&path.dotted(), text, &mut json);
            }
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
    let has_one_column = file.layout.tiles.len() == 1;
    check_rows(file.rules, has_one_column, |batch, rules| {
        // Damage is reported when the rows are read in earnest.
        _ = fill(batch, &opening, &RowRules { rules, are_last: false, ..*file });
    })
}
