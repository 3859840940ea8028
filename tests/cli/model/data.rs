//! Draws a data set as plain values. None of it leaves a reader in doubt.

use serde_json::{Value, json};

use crate::support::Dice;

#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    CsvList,
    CsvRagged,
    CsvWide,
    JsonLines,
    JsonArray,
    JsonPretty,
    Judge,
    Parquet,
}

use Layout::*;

const CSV: &[Layout] = &[CsvList, CsvRagged, CsvWide];
const JSON: &[Layout] = &[JsonLines, JsonLines, JsonArray, JsonPretty];
const PARQUET: &[Layout] = if cfg!(feature = "parquet") { &[Parquet; 3] } else { &[] };

impl Layout {
    pub fn is_csv(self) -> bool {
        CSV.contains(&self)
    }

    pub fn is_json(self) -> bool {
        JSON.contains(&self)
    }

    /// Whether its values are all text, or else blank.
    pub fn has_cells(self) -> bool {
        self.is_csv() || self == Judge
    }
}

/// How all the parts are written, and the flags that say so.
#[derive(Default)]
pub struct Style {
    pub flags: Vec<String>,
    pub tiles: &'static str,
    pub id: &'static str,
    pub expected: &'static str,
    pub delimiter: Option<char>,
    pub junk_lines: usize,
    pub has_no_header: bool,
    pub has_backslashes: bool,
    pub is_single_line: bool,
    pub is_latin: bool,
    pub has_crlf: bool,
    pub has_byte_order_mark: bool,
    pub is_under_key: bool,
    pub pads_with_zeros: bool,
    has_text_ids: bool,
    /// The chances, in percent, that a record has a flaw, a wrong answer, or no id or answer.
    flaws: u32,
    wrong_answers: u32,
    gaps: u32,
}

pub struct DataSet {
    pub style: Style,
    /// In the order of their paths.
    pub parts: Vec<Part>,
}

pub struct Part {
    pub path: String,
    pub layout: Layout,
    pub delimiter: char,
    /// The fields of its `key=value` folders.
    pub folder_fields: Vec<(&'static str, Value)>,
    /// Its header, if it is a table.
    pub columns: Vec<String>,
    pub records: Vec<Record>,
}

pub struct Record {
    pub tiles: Vec<u32>,
    /// The tiles as they are written, with any flaw and padding.
    pub items: Vec<Value>,
    /// All its fields, also the id, the tiles and the answer.
    pub fields: Vec<(String, Value)>,
    /// The code of what is wrong with its tiles or its syntax.
    pub flaw: Option<&'static str>,
    /// It is known once the part has been written.
    pub line: usize,
}

/// Some of these are named like our columns, or like those after renaming.
pub const FIELDS: [&str; 9] =
    ["team", "weight", "ok", "marks", "owner", "score", "input_score", "line", "any"];
const TEXTS: [&str; 9] =
    ["red", "blue sky", "caf\u{e9}", "a,b;c", "say \"hi\"", "=1+1", "-x", "two\nlines", ""];

/// A value as a cell spells it.
pub fn text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

fn cell(value: &Value) -> Value {
    if value.is_null() { Value::Null } else { text(value).into() }
}

fn joined(items: &[Value], separator: &str) -> String {
    items.iter().map(text).collect::<Vec<_>>().join(separator)
}

impl DataSet {
    pub fn draw(dice: &mut Dice) -> Self {
        let (style, layouts) = Style::draw(dice);
        let count = dice.pick(&[1, 1, 2, 3, 5]);
        let keys = [dice.pick(&["day", "team", "score"]), dice.pick(&["zone", "line", style.id])];
        let keys = &keys[..dice.below(3) as usize];
        let parts = (0..count).map(|number| {
            let layout = dice.pick(&layouts);
            Part::draw(number, layout, keys, &style, dice)
        });
        let mut parts: Vec<_> = parts.collect();
        parts.sort_by_key(|part| part.path.clone());
        Self { style, parts }
    }
}

impl Style {
    /// Also returns the layouts that can be read under its flags.
    fn draw(dice: &mut Dice) -> (Self, Vec<Layout>) {
        let mut style = Self {
            tiles: "tiles",
            id: "id",
            expected: "expected",
            has_text_ids: dice.chance(50),
            flaws: dice.pick(&[0, 0, 2, 10, 60]),
            wrong_answers: dice.pick(&[0, 0, 3]),
            gaps: dice.pick(&[0, 0, 10]),
            ..Self::default()
        };
        let mut layouts = match dice.below(9) {
            0 | 1 => style.draw_csv(dice),
            2 => style.with("--from jsonl", JSON),
            3 if dice.chance(50) => style.with("--from judge", &[Judge]),
            3 => {
                style.is_under_key = true;
                style.with("--records data", &[JsonArray])
            }
            4 if !PARQUET.is_empty() => PARQUET.to_vec(),
            _ => [CSV, JSON, PARQUET, &[Judge]].concat(),
        };
        if !style.has_no_header && dice.chance(15) {
            (style.tiles, style.id, style.expected) = ("board", "name", "answer");
            style.flags.push("--tiles board --id name --expected answer".into());
        }
        if dice.chance(10) {
            style.junk_lines = 2;
            // Under this flag, the ending `.in` no longer tells the format.
            layouts.retain(|&layout| layout != Judge || style.flags.concat().contains("judge"));
        }
        style.is_latin = dice.chance(10);
        style.has_crlf = dice.chance(20);
        style.has_byte_order_mark = !style.is_latin && dice.chance(15);
        style.pads_with_zeros = dice.chance(15);
        let flags = [
            (style.junk_lines > 0, "--skip-lines 2"),
            (style.is_latin, "--encoding windows-1252"),
            (style.pads_with_zeros, "--pad 0"),
            (dice.chance(10), "--as-is"),
            (dice.chance(10), "--max-record-size 1MB"),
        ];
        style
            .flags
            .extend(flags.iter().filter(|(is_set, _)| *is_set).map(|(_, flag)| flag.to_string()));
        (style, layouts)
    }

    fn with(&mut self, flag: &str, layouts: &[Layout]) -> Vec<Layout> {
        self.flags.push(flag.into());
        layouts.to_vec()
    }

    fn draw_csv(&mut self, dice: &mut Dice) -> Vec<Layout> {
        let delimiter = dice.pick(&[',', ';', '|']);
        self.delimiter = Some(delimiter);
        self.flags.push(format!("--from csv --delimiter '{delimiter}'"));
        let choice = dice.below(4);
        self.is_single_line = choice < 2;
        self.has_backslashes = choice == 1;
        self.has_no_header = choice == 2;
        match choice {
            0 => self.with("--single-line", CSV),
            1 => self.with("--escape '\\'", CSV),
            2 => self.with("--columns id,team,expected,tiles", &[CsvList, CsvRagged]),
            _ => CSV.to_vec(),
        }
    }
}

impl Part {
    fn draw(
        number: u32,
        layout: Layout,
        keys: &[&'static str],
        style: &Style,
        dice: &mut Dice,
    ) -> Self {
        let mut path = "lake/".to_owned();
        let mut folder_fields = Vec::new();
        for &key in keys {
            let value = dice.pick(&[Some("7"), Some("8"), Some("x"), None]);
            path += &format!("{key}={}/", value.unwrap_or("__HIVE_DEFAULT_PARTITION__"));
            folder_fields.push((key, json!(value)));
        }
        let delimiter = style.delimiter.unwrap_or_else(|| dice.pick(&[',', ',', '\t']));
        let ending = match layout {
            Judge => "in",
            Parquet => "parquet",
            _ if layout.is_json() => "json",
            _ if delimiter == '\t' => "tsv",
            _ => "csv",
        };
        let packed = if layout == Parquet { "" } else { dice.pick(&["", "", "", ".gz", ".zst"]) };
        path += &format!("part-{number}.{ending}{packed}");

        let mut part = Self {
            path,
            layout,
            delimiter,
            folder_fields,
            columns: Vec::new(),
            records: Vec::new(),
        };
        part.draw_columns(style, dice);
        part.draw_records(style, dice);
        part
    }

    fn draw_columns(&mut self, style: &Style, dice: &mut Dice) {
        // A name that a flag has chosen must be there.
        let is_required = style.id != "id";
        let mut names = Vec::new();
        names.extend((is_required || dice.chance(70)).then_some(style.id));
        names.extend(dice.some_of(FIELDS, 25));
        names.extend((is_required && dice.chance(30)).then_some("id"));
        names.extend((is_required || dice.chance(80)).then_some(style.expected));
        match self.layout {
            _ if style.has_no_header => names = vec!["id", "team", "expected"],
            Judge => names.retain(|&name| name == style.expected),
            CsvWide => names.retain(|&name| name != "marks"),
            _ => {}
        }
        self.columns = names.into_iter().map(String::from).collect();
        let last = self.columns.len() as u32;
        let place = if self.layout == CsvRagged || style.has_no_header {
            last
        } else {
            dice.below(last + 1)
        };
        let tiles = match self.layout {
            CsvWide => (1..=WIDEST).map(|number| format!("{}{number}", style.tiles)).collect(),
            _ => vec![style.tiles.to_owned()],
        };
        self.columns.splice(place as usize..place as usize, tiles);
    }

    fn draw_records(&mut self, style: &Style, dice: &mut Dice) {
        let count = dice.pick(&[0, 1, 3, 30, 30, 130, 130, 260]);
        let plan = RecordPlan {
            highest: dice.pick(&[99, 1_000_000_000]),
            late_from: dice.pick(&[0, 0, 20, 110]),
            wide_from: dice.pick(&[0, 20, 110, u32::MAX]),
            bad_until: if style.flaws > 0 { dice.pick(&[0, 0, 0, 120]) } else { 0 },
            list_form: dice.pick(&[
                ("[", ",", "]"),
                ("", " ", ""),
                ("[", ", ", "]"),
                ("", ",", ""),
            ]),
        };
        self.records = (0..count).map(|row| self.draw_record(row, &plan, style, dice)).collect();
    }

    fn draw_record(&self, row: u32, plan: &RecordPlan, style: &Style, dice: &mut Dice) -> Record {
        let layout = self.layout;
        // Without brackets, a set of one tile could be part of a longer one.
        let shortest = if layout.has_cells() { 2 } else { 1 };
        let length = match dice.below(2000) {
            0 if layout != CsvWide => 2001,
            1..40 if layout != CsvWide => 70,
            _ => shortest + dice.below(WIDEST - 3),
        };
        let tiles: Vec<_> = (0..length).map(|_| 1 + dice.below(plan.highest)).collect();
        let mut items: Vec<Value> = tiles.iter().map(|&tile| tile.into()).collect();
        let is_flawed = row < plan.bad_until || dice.chance(style.flaws);
        let flaw = is_flawed.then(|| add_flaw(&mut items, layout, row, dice));
        if style.pads_with_zeros && flaw.is_none() && dice.chance(50) {
            items.push(0.into());
        }

        let mut fields = Vec::new();
        for name in &self.columns {
            let is_gap = layout != Judge && dice.chance(style.gaps);
            let value = match name.strip_prefix(style.tiles) {
                Some("") => self.tiles_field(&tiles, &items, plan),
                Some(number) => json!(items.get(number.parse::<usize>().unwrap() - 1)),
                None if layout.is_json()
                    && FIELDS.contains(&&**name)
                    && (row < plan.late_from || is_gap) =>
                {
                    continue;
                }
                None if is_gap => Value::Null,
                None if name == style.id && style.has_text_ids => json!(format!("set-{row}")),
                None if name == style.id => json!(1000 + row),
                None if name == style.expected => {
                    let score = ellys_bounce::solve(&tiles).unwrap().score as u64;
                    json!(score + u64::from(dice.chance(style.wrong_answers)))
                }
                None => self.draw_value(name, row >= plan.wide_from, style, dice),
            };
            fields.push((name.clone(), if layout.has_cells() { cell(&value) } else { value }));
        }
        if layout.is_json() && style.flaws > 0 && dice.chance(1) {
            fields.extend(fields.iter().find(|(name, _)| FIELDS.contains(&&**name)).cloned());
        }
        Record { tiles, items, fields, flaw, line: 0 }
    }

    fn tiles_field(&self, tiles: &[u32], items: &[Value], plan: &RecordPlan) -> Value {
        let (opener, separator, closer) = plan.list_form;
        match self.layout {
            CsvList if items.is_empty() => json!("[]"),
            CsvList if items.contains(&Value::Null) => json!(format!("[{}]", joined(items, ","))),
            CsvList => json!(format!("{opener}{}{closer}", joined(items, separator))),
            CsvRagged | Judge => json!(joined(json!(tiles).as_array().unwrap(), ",")),
            _ => items.into(),
        }
    }

    /// A Parquet column has one type, so only text widens, or mixes its types.
    fn draw_value(&self, name: &str, is_widened: bool, style: &Style, dice: &mut Dice) -> Value {
        let number = dice.below(2000) as i64 - 1000;
        let is_text = self.layout != Parquet;
        let is_widened = if is_text { is_widened } else { self.path.len().is_multiple_of(2) };
        match name {
            "weight" if is_widened => json!(number as f64 + 0.5),
            "owner" if is_widened => json!({"level": number, "rank": 1}),
            "any" if is_widened && is_text => {
                [json!(true), json!("five"), json!([5])][number as usize % 2].clone()
            }
            "weight" | "score" | "any" => json!(number),
            "ok" => json!(number > 0),
            "marks" => json!(vec![number; dice.below(3) as usize]),
            "owner" => json!({"level": number}),
            _ if style.is_single_line => json!(dice.pick(&TEXTS).replace('\n', " ")),
            _ => json!(dice.pick(&TEXTS)),
        }
    }
}

/// The columns of a wide table.
const WIDEST: u32 = 9;

/// What the records of one part share.
struct RecordPlan {
    highest: u32,
    /// The first row that has the optional keys, that has wider types, and that need not be bad.
    late_from: u32,
    wide_from: u32,
    bad_until: u32,
    /// The opener, the separator and the closer of a list in a cell.
    list_form: (&'static str, &'static str, &'static str),
}

/// Spoils the items in a way that the layout can write, and returns the code of that.
fn add_flaw(items: &mut Vec<Value>, layout: Layout, row: u32, dice: &mut Dice) -> &'static str {
    let (item, code) = match dice.below(6) {
        0 if layout != Parquet => (json!(4.5), "fraction"),
        1 if layout != Judge => (Value::Null, "gap"),
        2 if layout == CsvList || layout == Parquet => {
            items.clear();
            return "no_tiles";
        }
        // The first lines tell the layout.
        3 if layout == JsonLines && row > 1 => return "invalid_json",
        _ => (json!(-3), "out_of_range"),
    };
    items.insert(items.len() - 1, item);
    code
}
