//! What the manual says must come out, worked out one record at a time.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::command::{Command, Output};
use super::data::{DataSet, Layout, Part, Record, Style, text};

/// A value of a result, with where it came from.
#[derive(Clone, Debug, PartialEq)]
pub enum Field {
    /// From JSON or Parquet, or one of our own.
    Typed(Value),
    /// From a CSV cell or a folder's name. Null is a blank cell.
    Cell(Value),
    /// The field that holds the tiles, and those tiles.
    Tiles(Box<Field>, Vec<u32>),
}

#[derive(Debug)]
pub struct Reject {
    /// Its `file`, `line` and `record`.
    pub place: Value,
    /// A record may have several faults.
    pub codes: Vec<&'static str>,
}

/// One output, with its rejects.
#[derive(Default)]
pub struct Table {
    pub path: String,
    pub rejects_path: String,
    pub format: &'static str,
    /// Some input is Parquet, whose types count even where its rows are bad.
    pub has_parquet_input: bool,
    pub rows: Vec<BTreeMap<String, Field>>,
    pub rejects: Vec<Reject>,
}

pub struct Outcome {
    pub code: i32,
    pub tables: Vec<Table>,
    /// The `total` of the summary.
    pub counts: Value,
}

pub fn outcome(data: &DataSet, command: &Command) -> Outcome {
    let mut tables = Vec::<Table>::new();
    let mut has_kept = vec![false; command.keep.len()];
    let parts: Vec<_> = command.read_parts(data).collect();
    for part in &parts {
        if command.output == Output::Folder || tables.is_empty() {
            tables.push(empty_table(part, command));
        }
        let table = tables.last_mut().unwrap();
        table.has_parquet_input |= part.layout == Layout::Parquet;
        for record in &part.records {
            let number = table.rows.len() + table.rejects.len() + 1;
            let reading = Reading { record, part, style: &data.style, command };
            let codes = reading.faults();
            if codes.is_empty() {
                table.rows.push(reading.row(number));
                command
                    .keep
                    .iter()
                    .zip(&mut has_kept)
                    .for_each(|(name, is_had)| *is_had |= reading.field(name).is_some());
            } else {
                table
                    .rejects
                    .push(Reject { place: json!([reading.file(), record.line, number]), codes });
            }
        }
    }

    let rows = || tables.iter().flat_map(|table| &table.rows);
    let matching = |is_match: bool| {
        rows().filter(|row| row.get("match") == Some(&Field::Typed(is_match.into()))).count()
    };
    let scored = rows().count();
    let rejected: usize = tables.iter().map(|table| table.rejects.len()).sum();
    let mismatched = matching(false);
    let checked = mismatched + matching(true);
    let most_bad = command.max_bad.unwrap_or(if command.skips_bad || command.has_rejects {
        usize::MAX
    } else {
        0
    });
    let is_refused = command.has_stale_file && command.stale.is_none()
        || command.has_stale_file && command.stale == Some("delete") && scored == 0
        || tables.iter().any(|table| table.rejects.len() > most_bad)
        || scored == 0 && rejected > 0
        || scored > 0 && has_kept.contains(&false)
        || command.keep.iter().any(|name| no_header_has(name, &parts, &data.style, command))
        || command.check.is_some() && checked == 0;
    let fails_check = mismatched > 0 || command.check == Some("all") && checked < scored;
    Outcome {
        code: if is_refused { 3 } else { fails_check.into() },
        counts: json!({"scored": scored, "rejected": rejected, "checked": checked, "mismatched": mismatched}),
        tables,
    }
}

/// Whether the headers alone show that no record can have a field.
fn no_header_has(name: &str, parts: &[&Part], style: &Style, command: &Command) -> bool {
    let is_blank = |part: &Part| {
        let has_top = part.layout.is_csv() && !style.has_no_header
            || matches!(part.layout, Layout::JsonArray | Layout::Parquet);
        part.records.is_empty() && !has_top
    };
    let lacks = |part: &&Part| {
        !part.layout.is_json()
            && part.columns.iter().all(|own| own != name)
            && (command.reads_pipe || part.folder_fields.iter().all(|(key, _)| *key != name))
    };
    let mut filled = parts.iter().copied().filter(|part| !is_blank(part)).peekable();
    filled.peek().is_some() && filled.all(|part| lacks(&part))
}

fn empty_table(part: &Part, command: &Command) -> Table {
    let format = command.format_for(part.layout, part.delimiter);
    if command.output != Output::Folder {
        return Table {
            path: command.output_file(),
            rejects_path: "bad".into(),
            format,
            ..Table::default()
        };
    }
    let below = part.path.strip_prefix("lake/").unwrap();
    let (stem, ending) = below.split_once('.').unwrap();
    let ending = match ending.split_once('.') {
        _ if command.format.is_none() && part.layout != Layout::Judge => ending.to_owned(),
        Some((_, packing)) if format != "parquet" => format!("{format}.{packing}"),
        _ => format.to_owned(),
    };
    let folder = |name: &str| match name.split_once('=') {
        Some((key, value)) if key != "id" => format!("{}={value}", output_name(key, command)),
        _ => name.to_owned(),
    };
    let stem = stem.split('/').map(folder).collect::<Vec<_>>().join("/");
    Table {
        path: format!("out/{stem}.{ending}"),
        rejects_path: format!("bad/{below}.jsonl"),
        format,
        ..Table::default()
    }
}

fn output_name(name: &str, command: &Command) -> String {
    let is_ours = match name.trim_start_matches("input_") {
        "id" | "score" => true,
        "line" => command.has_source,
        _ => false,
    };
    if is_ours { format!("input_{name}") } else { name.to_owned() }
}

/// One record under one command.
struct Reading<'a> {
    record: &'a Record,
    part: &'a Part,
    style: &'a Style,
    command: &'a Command,
}

impl Reading<'_> {
    fn file(&self) -> &str {
        if self.command.reads_pipe { "<stdin>" } else { &self.part.path }
    }

    fn own_field(&self, name: &str) -> Option<Field> {
        let (_, value) = self.record.fields.iter().find(|(own, _)| own == name)?;
        let field =
            if self.part.layout.has_cells() { Field::Cell } else { Field::Typed }(value.clone());
        Some(if name == self.style.tiles {
            Field::Tiles(field.into(), self.record.tiles.clone())
        } else {
            field
        })
    }

    fn folder_fields(&self) -> impl Iterator<Item = (&str, Field)> {
        let field = |value: &Value| {
            if value.is_null() { Field::Typed(Value::Null) } else { Field::Cell(value.clone()) }
        };
        let fields = if self.command.reads_pipe { &[] } else { &self.part.folder_fields[..] };
        fields.iter().map(move |(key, value)| (*key, field(value)))
    }

    fn folder_field(&self, name: &str) -> Option<Field> {
        self.folder_fields().find(|(key, _)| *key == name).map(|(_, field)| field)
    }

    fn field(&self, name: &str) -> Option<Field> {
        self.own_field(name).or_else(|| self.folder_field(name))
    }

    fn id(&self) -> Option<Field> {
        let ids = [self.own_field(self.style.id), self.folder_field(self.style.id)];
        ids.into_iter()
            .flatten()
            .find(|id| !matches!(id, Field::Cell(Value::Null) | Field::Typed(Value::Null)))
    }

    fn faults(&self) -> Vec<&'static str> {
        let Self { record, command, .. } = self;
        let is_kept = |name: &String| command.keeps_all || command.keep.contains(&&**name);
        let is_repeated =
            |name: &String| record.fields.iter().filter(|(other, _)| other == name).count() > 1;
        let faults = [
            (command.is_strict && record.tiles.len() > 2000, "too_many_tiles"),
            (command.requires_ids && self.id().is_none(), "no_id"),
            (
                record.fields.iter().any(|(name, _)| is_kept(name) && is_repeated(name)),
                "repeated_key",
            ),
        ];
        faults
            .into_iter()
            .filter(|(holds, _)| *holds)
            .map(|(_, code)| code)
            .chain(record.flaw)
            .collect()
    }

    fn row(&self, number: usize) -> BTreeMap<String, Field> {
        let Self { record, style, command, .. } = self;
        let play = ellys_bounce::solve(&record.tiles).unwrap();
        let mut own = vec![("score", json!(play.score as u64)), ("start", json!(play.start))];
        own.push(("direction", json!(play.direction.to_string())));
        if command.check.is_some() {
            let expected = record.fields.iter().find(|(name, _)| name == style.expected);
            let expected = expected.and_then(|(_, value)| text(value).parse::<u64>().ok());
            own.push(("expected", json!(expected)));
            own.push(("match", json!(expected.map(|expected| u128::from(expected) == play.score))));
        }
        if command.has_source {
            own.extend([("file", json!(self.file())), ("line", json!(record.line))]);
        }
        let mut row: BTreeMap<_, _> =
            own.into_iter().map(|(name, value)| (name.to_owned(), Field::Typed(value))).collect();
        row.insert("id".into(), self.id().unwrap_or(Field::Typed(number.into())));
        for &name in &command.keep {
            row.insert(name.into(), self.field(name).unwrap_or(Field::Typed(Value::Null)));
        }
        if command.keeps_all {
            // A folder of results has the `key=value` names in its own paths.
            let mut folders = Vec::new();
            if command.output != Output::Folder {
                folders.extend(self.folder_fields().map(|(key, _)| key));
            }
            for name in record.fields.iter().map(|(name, _)| name.as_str()).chain(folders) {
                if name != style.id && !(name == style.expected && command.check.is_some()) {
                    row.insert(output_name(name, command), self.field(name).unwrap());
                }
            }
        }
        row
    }
}
