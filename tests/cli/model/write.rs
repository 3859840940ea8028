//! Writes a part in its layout.

use std::io::Write;

use serde_json::{Value, json};

use super::data::{Layout, Part, Record, Style, text};
use crate::support::Folder;

/// Also notes the line on which each record starts.
pub fn write_part(part: &mut Part, style: &Style, folder: &Folder) {
    #[cfg(feature = "parquet")]
    if part.layout == Layout::Parquet {
        return folder.write(&part.path.clone(), super::parquet::file(part, style));
    }
    let (top, between, bottom) = match part.layout {
        Layout::JsonArray if style.is_under_key => ("{\"data\": [\n".into(), ",\n", "]}\n"),
        Layout::JsonArray => ("[\n".into(), ",\n", "]\n"),
        layout if layout.is_csv() && !style.has_no_header => (header(part), "\n", "\n"),
        _ => (String::new(), "\n", "\n"),
    };
    let ended = |text: &str| text.replace('\n', if style.has_crlf { "\r\n" } else { "\n" });
    let [top, between, bottom] = [&top, between, bottom].map(ended);
    let mut file = String::from(if style.has_byte_order_mark { "\u{feff}" } else { "" });
    file += &(ended("junk\n").repeat(style.junk_lines) + &top);
    let mut line = 1 + file.matches('\n').count();
    for row in 0..part.records.len() {
        let start = file.len();
        file += &spelt(&part.records[row], part, style);
        file += if row + 1 < part.records.len() { &between } else { "" };
        if row == 50 && part.layout.is_csv() && row + 1 < part.records.len() {
            // Files that were joined repeat their header.
            file += &top;
        }
        part.records[row].line = line;
        line += file[start..].matches('\n').count();
    }
    file += &bottom;
    let bytes = if style.is_latin {
        file.chars().map(|letter| letter as u8).collect()
    } else {
        file.into_bytes()
    };
    folder.write(&part.path, packed(bytes, &part.path));
    if part.layout == Layout::Judge && part.columns.iter().any(|name| name == style.expected) {
        write_answers(part, style, folder);
    }
}

fn header(part: &Part) -> String {
    part.columns.join(&part.delimiter.to_string()) + "\n"
}

fn write_answers(part: &Part, style: &Style, folder: &Folder) {
    let fields = part.records.iter().flat_map(|record| &record.fields);
    let answers = fields.filter(|(name, _)| name == style.expected);
    let answers: String = answers.map(|(_, answer)| text(answer) + "\n").collect();
    let (stem, _) = part.path.rsplit_once(".in").unwrap();
    let ending = if answers.len().is_multiple_of(2) { "ans" } else { "out" };
    folder.write(&format!("{stem}.{ending}"), answers);
}

fn spelt(record: &Record, part: &Part, style: &Style) -> String {
    let items: Vec<_> = record.items.iter().map(text).collect();
    let delimiter = part.delimiter.to_string();
    let members = || record.fields.iter().map(|(name, value)| format!("{}:{value}", json!(name)));
    match part.layout {
        Layout::Judge => format!("{}\n{}", items.len(), items.join(" ")),
        _ if record.flaw == Some("invalid_json") => "{\"tiles\":[2,4],}".into(),
        Layout::JsonLines | Layout::JsonArray if record.fields.len() == 1 => {
            record.fields[0].1.to_string()
        }
        Layout::JsonLines | Layout::JsonArray => {
            format!("{{{}}}", members().collect::<Vec<_>>().join(","))
        }
        Layout::JsonPretty => format!("{{\n  {}\n}}", members().collect::<Vec<_>>().join(",\n  ")),
        layout => {
            let cell = |(name, value): &(String, Value)| match layout {
                Layout::CsvRagged if name == style.tiles => items.join(&delimiter),
                _ => quoted(value, style),
            };
            record.fields.iter().map(cell).collect::<Vec<_>>().join(&delimiter)
        }
    }
}

fn quoted(value: &Value, style: &Style) -> String {
    match value.as_str() {
        Some(cell) if cell.is_empty() || cell.contains([',', ';', '"', '\n']) => {
            let quote = if style.has_backslashes { "\\\"" } else { "\"\"" };
            format!("\"{}\"", cell.replace('"', quote))
        }
        _ => text(value),
    }
}

fn packed(bytes: Vec<u8>, path: &str) -> Vec<u8> {
    match path.rsplit('.').next() {
        Some("zst") => zstd::encode_all(&*bytes, 1).unwrap(),
        Some("gz") => {
            let mut encoder =
                flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
            encoder.write_all(&bytes).unwrap();
            encoder.finish().unwrap()
        }
        _ => bytes,
    }
}
