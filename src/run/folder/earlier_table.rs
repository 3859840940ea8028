//! The columns of an output that an earlier run wrote.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::batch::{Heading, RENAMED};
use crate::data_set::Input;
use crate::error::Error;
use crate::format::{Compression, Format};
use crate::input::{Depth, StoredColumns, Survey};
use crate::output::{OutputSettings, USUAL};
use crate::run::options::ScoreOptions;
use crate::syntax::names::normalise;
use crate::text::source::decompressed;

pub(super) struct EarlierTable {
    pub path: PathBuf,
    names: Vec<String>,
    types: Option<Arc<dyn StoredColumns>>,
}

impl EarlierTable {
    /// `None` if the file does not have our result columns.
    pub fn read(path: &Path, options: &OutputSettings) -> Result<Option<Self>, Error> {
        let file = File::open(path).map_err(Error::file("read", path))?;
        let (names, types) = match options.format {
            Format::Parquet => parquet_columns(path)?,
            _ => (header(file, path, options).unwrap_or_default(), None),
        };
        let is_ours = names.iter().take(USUAL.len()).eq(USUAL.map(|(name, _)| name));
        if !is_ours {
            return Ok(None);
        }
        Ok(Some(Self { path: path.to_owned(), names, types }))
    }

    /// The column names and types, as they were described when the table was settled.
    pub fn description(&self) -> Vec<(String, String)> {
        let kind =
            |key| self.types.as_ref().map(|types| types.description(key)).unwrap_or_default();
        let keys = [None].into_iter().chain(self.names[1..].iter().map(|name| Some(&**name)));
        self.names.iter().cloned().zip(keys.map(kind)).collect()
    }

    /// What the inputs of a run with these `options` must have shown to give it its columns.
    /// It `stands_for_inputs` if those are still among the run's.
    pub fn survey(&self, options: &ScoreOptions, stands_for_inputs: bool) -> Survey {
        let own = options.own_table();
        let tiles = options.tiles_name();
        let kept = self.names.get(own.names.len()..).unwrap_or_default();
        let heading = |name: &String| match name.strip_prefix(RENAMED) {
            _ if !options.keep_all => Heading::new(&normalise(name)),
            Some(field) if Heading::new(field).is_taken(&own.taken) => Heading::new(field),
            _ => Heading::new(name),
        };
        let headings: Vec<_> = kept.iter().map(heading).collect();
        let keys = headings.iter().map(|heading| heading.key(&tiles));
        let keys: Vec<_> = kept.iter().map(String::as_str).zip(keys).collect();
        let types = self.types.as_ref().map(|types| types.as_earlier(&keys, stands_for_inputs));
        let types = types.map(|types| (self.path.to_string_lossy().into_owned(), types));
        Survey::of_fields(&headings, &tiles, types)
    }
}

/// The names of a table's columns, with their types if its format has any.
type NamesAndTypes = (Vec<String>, Option<Arc<dyn StoredColumns>>);

/// The file is read as an input whose sets are its scores, and of which every column is kept.
fn parquet_columns(path: &Path) -> Result<NamesAndTypes, Error> {
    let mut options = ScoreOptions { keep_all: true, ..ScoreOptions::default() };
    options.read.tiles = Some("score".into());
    let preview = Input::file(path).preview(&options.settings()?, Depth::Types, &mut || {});
    let Survey { mut parts, fields, .. } = preview.unwrap_or_default().survey;
    let types = parts.pop().map(|(_, types)| types);
    let id = types.as_ref().map(|_| "id".to_owned());
    Ok((
        id.into_iter().chain(fields.into_values().map(|field| field.heading.spelt)).collect(),
        types,
    ))
}

/// The names in the first row, without the guards that we gave them.
fn header(file: File, path: &Path, options: &OutputSettings) -> io::Result<Vec<String>> {
    let text = decompressed(Box::new(file), Compression::of_path(path))?;
    let delimiter = if options.format == Format::Tsv { b'\t' } else { b',' };
    let mut reader = csv::ReaderBuilder::new().delimiter(delimiter).from_reader(text);
    let name = |cell: &[u8]| {
        let unguarded = cell.strip_prefix(b"'").filter(|rest| options.guard.covers(rest));
        String::from_utf8_lossy(unguarded.unwrap_or(cell)).into_owned()
    };
    Ok(reader.byte_headers()?.iter().map(name).collect())
}
