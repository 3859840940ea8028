//! Reads a Parquet file's row groups side by side, each a few rows at a time.

use std::sync::{Arc, Once};
use std::time::Instant;

use arrow_array::Int64Array;
use arrow_schema::{DataType, Field};

use super::decoder::{Decoder, Leaves};
use super::layout::{ParquetLayout, Path};
use super::rows::{DecodedRows, RowRules, fill, judge_opening};
use crate::batch::{BadRecord, Doubt, Fault, Notice};
use crate::error::{Error, Remark, Topic};
use crate::files::StoredFile;
use crate::format::Format;
use crate::input::Label;
use crate::input::Preview;
use crate::input::Settings;
use crate::input::{Opened, ReadContext, Reader};
use crate::ordered::Start;
use crate::parquet::{Column, Footer, ParquetFile, ParquetRows, ParquetTypes, RangeIndex};
use crate::text::layout::OtherCells;

/// A file whose footer has been read.
struct OpenFile {
    label: Label,
    footer: Arc<Footer>,
    /// A pandas index that is only a range counts as one more root, after those that are stored.
    layout: ParquetLayout,
}

/// Reads the footer, and passes on the first row group.
pub(crate) fn read(
    label: Label,
    stored: StoredFile,
    context: &mut ReadContext,
) -> Result<(), Error> {
    let settings = context.settings;
    let status = &mut *context.status;
    status.label = label.clone();
    raise_allocator_threshold();
    let file = Arc::new(OpenFile::new(label, stored, settings)?);
    let footer = &file.footer;
    let layout = &file.layout;
    let loses_types =
        footer.has_unknown_type && settings.copied_types.is_some() && !layout.kept.is_empty();
    status.opened = Some(Opened {
        description: layout.to_string(),
        topic: Topic::None,
        other_cells: OtherCells::Settled,
        may_have_expected: layout.expected.is_some(),
        notice: loses_types.then_some((None, Notice::UnknownArrowType)),
    });
    let leaves = Arc::new(Leaves::of(footer, &layout.tiles, file.paths_to_decode(settings)));
    match Group::first_from(&file, &leaves, 0) {
        Some(group) => context.scheduler.pass_on(group, Start::Early),
        None => {
            status.stats.is_last = true;
            status.stats.raw_bytes = footer.file.stored.length;
        }
    }
    Ok(())
}

pub(crate) fn preview(
    label: &Label,
    stored: StoredFile,
    settings: &Settings,
) -> Result<Preview, Error> {
    let file = OpenFile::new(label.clone(), stored, settings)?;
    let OpenFile { footer, layout, .. } = &file;
    let type_of = |path: &Option<Path>| {
        path.as_ref().map(|path| footer.column_type(path.field(), file.whole_root(path)))
    };
    let types = ParquetTypes {
        id: type_of(&layout.id),
        kept: layout.kept.iter().map(type_of).collect(),
        metadata: footer.key_values(),
        has_arrow_schema: footer.has_arrow_schema,
    };
    Ok(Preview {
        is_empty: footer.rows() <= settings.skip_lines,
        headings: Arc::clone(&layout.headings),
        types: Some(types),
        ..Preview::new(label, Some(Format::Parquet))
    })
}

/// glibc returns each freed block of a megabyte or so to the system, and pays to map the next one.
/// Freeing one larger block makes it keep such blocks from then on, and every page is one.
fn raise_allocator_threshold() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| drop(std::hint::black_box(Vec::<u8>::with_capacity(16 << 20))));
}

impl OpenFile {
    fn new(label: Label, stored: StoredFile, settings: &Settings) -> Result<Self, Error> {
        let footer = Footer::read(ParquetFile { name: Arc::clone(&label.name), stored })?;
        let is_a_field = |index: &&RangeIndex| {
            (index.name.is_some() || settings.keeps_unnamed_index)
                && footer.decoded.find(index.column_name()).is_none()
        };
        let index = footer.range_index.as_ref().filter(is_a_field);
        let index =
            index.map(|index| Arc::new(Field::new(index.column_name(), DataType::Int64, true)));
        let fields = footer.decoded.iter().cloned().chain(index).collect();
        let layout = ParquetLayout::of(&fields, &label.rules(&settings.rules).wanted)
            .map_err(|refusal| Error::Input(Remark::new(&label.name, None, refusal)))?;
        Ok(Self { label, footer: Arc::new(footer), layout })
    }

    fn whole_root(&self, path: &Path) -> Option<usize> {
        (path.fields.len() == 1 && path.root < self.footer.decoded.len()).then_some(path.root)
    }

    /// All that is in use but the tiles, and the kept columns that the output copies.
    fn paths_to_decode(&self, settings: &Settings) -> impl Iterator<Item = &Path> {
        let layout = &self.layout;
        let keep = &settings.rules.wanted.keep;
        let names = layout.headings.iter().map(|heading| &heading.name).chain(keep);
        let is_copied = |path: &Path, name| {
            let copied = settings.copied_types.as_ref().and_then(|types| types.0.get(name));
            copied
                .zip(self.whole_root(path))
                .is_some_and(|(copied, root)| copied == self.footer.stored_type(root))
        };
        let kept = layout.kept.iter().zip(names);
        let kept = kept.filter_map(move |(path, name)| {
            path.as_ref().filter(|path| settings.saves_rejects || !is_copied(path, name))
        });
        layout.id.iter().chain(&layout.expected).chain(kept.collect::<Vec<_>>())
    }

    /// The share of the file's bytes that the rows before `row` stand for.
    fn bytes_before(&self, row: u64) -> u64 {
        (u128::from(self.footer.file.stored.length) * u128::from(row)
            / u128::from(self.footer.rows())) as u64
    }
}

/// The rest of one row group.
struct Group {
    file: Arc<OpenFile>,
    leaves: Arc<Leaves>,
    index: usize,
    decoder: Option<Decoder>,
}

impl Group {
    /// The first group from `index` on that has rows.
    fn first_from(file: &Arc<OpenFile>, leaves: &Arc<Leaves>, index: usize) -> Option<Box<Self>> {
        let index =
            (index..file.footer.starts.len() - 1).find(|&index| file.footer.rows_in(index) > 0)?;
        Some(Box::new(Self {
            file: Arc::clone(file),
            leaves: Arc::clone(leaves),
            index,
            decoder: None,
        }))
    }
}

impl<'a> Reader<'a> for Group {
    fn read(mut self: Box<Self>, context: &mut ReadContext<'_, 'a>) -> Result<(), Error> {
        let file = Arc::clone(&self.file);
        let group = self.index;
        let settings = context.settings;
        let footer = &file.footer;
        let limit = settings.rules.max_record_size;
        context.status.label = file.label.clone();
        if self.decoder.is_none()
            && let Some(next) = Self::first_from(&file, &self.leaves, group + 1)
        {
            context.scheduler.add_section(next);
        }
        let started = Instant::now();
        let first_row = self.decoder.as_ref().map_or(0, |decoder| decoder.next_row);
        let first = footer.starts[group] + first_row as u64;
        let most_tiles =
            if first < settings.skip_lines { usize::MAX } else { limit / size_of::<u32>() };
        let rows = footer.file.decode(|| {
            let decoder = self
                .decoder
                .take()
                .map_or_else(|| Decoder::new(footer, &self.leaves, group), Ok)?;
            self.decoder.insert(decoder).next(most_tiles as u64)
        })?;
        let Some(mut rows) = rows else {
            let fault = Fault::TooLong { limit, hint: String::new() };
            let (id, text) = Default::default();
            context.batch.bad.push(BadRecord {
                ordinal: 0,
                line: 0,
                id,
                text,
                fault,
                ends_run: true,
            });
            return Ok(());
        };
        let end = first + rows.count as u64;
        let stats = &mut context.status.stats;
        // Only one thread at a time decodes a group, but the groups go side by side.
        stats.time = started.elapsed() / u32::try_from(footer.starts.len() - 1).unwrap_or(u32::MAX);
        stats.raw_bytes = file.bytes_before(end) - file.bytes_before(first);
        stats.is_last = end == footer.rows();
        if end < footer.starts[group + 1] {
            context.scheduler.pass_on(self, Start::Early);
        } else {
            footer.file.stored.check_unchanged(&file.label.name)?;
        }
        if let Some(index) = &footer.range_index {
            let values = (first..end)
                .map(|row| index.start.wrapping_add(index.step.wrapping_mul(row as i64)));
            let is_used = index.name.is_some() || settings.keeps_unnamed_index;
            rows.roots.push(is_used.then(|| Arc::new(Int64Array::from_iter_values(values)) as _));
        }
        let skipped = settings.skip_lines.saturating_sub(first).min(rows.count as u64) as usize;
        context.batch.lines = skipped as u64;
        Unparsed {
            file,
            group,
            first_row: first_row + skipped,
            rows: rows.skip(skipped),
            is_last: false,
        }
        .parse(context)
    }
}

/// Rows that are decoded, and not yet in a batch.
struct Unparsed {
    file: Arc<OpenFile>,
    group: usize,
    first_row: usize,
    rows: DecodedRows,
    /// They end the file.
    is_last: bool,
}

impl Unparsed {
    fn parse(self, context: &mut ReadContext) -> Result<(), Error> {
        let Self { file, group, first_row, rows, .. } = self;
        let settings = context.settings;
        if !settings.parses {
            return Ok(());
        }
        let layout = &file.layout;
        let spells_kept = settings.copied_types.is_none();
        let rules = RowRules {
            layout,
            rules: &file.label.rules(&settings.rules),
            spells_kept,
            added_size: settings.added_size(&file.label),
            are_last: context.status.stats.is_last,
        };
        if rows.count > 0 && file.footer.starts[group] + first_row as u64 == settings.skip_lines {
            let judged =
                file.footer.file.decode(|| Ok::<_, Error>(judge_opening(&rows, &rules)))?;
            let refusal = |(row, doubt): (u64, Doubt)| {
                doubt.refusal(&file.label.name, Some(settings.skip_lines + row + 1))
            };
            context.status.has_single_tiles = judged.map_err(refusal)?.has_single_tiles;
        }
        let taken = file.footer.file.decode(|| fill(context.batch, &rows, &rules))?;
        if !spells_kept {
            let column = |path: &Option<Path>| {
                path.as_ref().map(|path| Column {
                    field: path.field().clone(),
                    root: file.whole_root(path),
                    values: rows.column(path),
                })
            };
            let id = column(&layout.id);
            let kept = layout.kept.iter().map(column).collect();
            context.status.parquet =
                Some(ParquetRows { footer: Arc::clone(&file.footer), group, first_row, id, kept });
        }
        if let Some(taken) = taken {
            let is_last = std::mem::take(&mut context.status.stats.is_last);
            let rest =
                Self { file, group, first_row: first_row + taken, rows: rows.skip(taken), is_last };
            context.scheduler.add_overflow(Box::new(rest));
        }
        Ok(())
    }
}

impl<'a> Reader<'a> for Unparsed {
    fn read(self: Box<Self>, context: &mut ReadContext<'_, 'a>) -> Result<(), Error> {
        context.status.label = self.file.label.clone();
        context.status.stats.is_last = self.is_last;
        self.parse(context)
    }
}
