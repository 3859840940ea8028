//! Joins batches into one file. Where pages and row groups end depends only on the rows and on the
//! row groups that they are copied from, so the bytes are always the same.

use std::io;
use std::sync::Arc;

use arrow_array::{Array, ArrayRef};
use arrow_schema::Schema;
use arrow_select::concat::concat;
use parquet::arrow::arrow_writer::{ArrowColumnWriter, ArrowRowGroupWriterFactory, compute_leaves};
use parquet::basic::{Compression, ZstdLevel};
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;

use super::arrow_rows::{ArrowRows, CopiedRows, Values};
use super::column::OutputColumn;
use super::copy::copy_leaf;
use super::file_types::FileTypes;
use crate::error::Error;
use crate::output::{Content, Encoded, FileWriter, Out};
use parquet::file::metadata::KeyValue;

/// The bytes of built columns that are encoded at once.
const CHUNK_SIZE: usize = 1 << 20;
/// The bytes of built columns that end a row group. One that is copied is split only if it must be.
const GROUP_SIZE: usize = 32 << 20;
const COPIED_GROUP_SIZE: usize = 128 << 20;

pub(super) struct ParquetWriter<'a> {
    schema: Arc<FileTypes>,
    key_values: Vec<KeyValue>,
    /// The output, until something is written to it, and then the file, until it is finished.
    out: Option<Out<'a>>,
    file: Option<SerializedFileWriter<Out<'a>>>,
    group: Option<OpenGroup>,
}

/// A row group whose built columns are still in memory.
struct OpenGroup {
    /// One for each leaf.
    writers: Vec<ArrowColumnWriter>,
    /// For each column, the input's column that it copies, if it does.
    roots: Vec<Option<usize>>,
    copied: Option<CopiedRows>,
    /// For each column, the rows that are not encoded yet.
    chunk: Vec<Vec<ArrayRef>>,
    chunk_size: usize,
    size: usize,
}

impl<'a> ParquetWriter<'a> {
    pub fn new(out: Out<'a>, schema: Arc<FileTypes>, key_values: Vec<KeyValue>) -> Self {
        // The `parquet` crate would write a few kilobytes at a time.
        let out = Box::new(io::BufWriter::with_capacity(256 << 10, out));
        Self { schema, key_values, out: Some(out), file: None, group: None }
    }

    fn file(&mut self) -> Result<&mut SerializedFileWriter<Out<'a>>, ParquetError> {
        if let Some(out) = self.out.take() {
            let key_values = Some(self.key_values.clone()).filter(|pairs| !pairs.is_empty());
            let mut properties = WriterProperties::builder()
                .set_compression(Compression::ZSTD(ZstdLevel::default()))
                .set_key_value_metadata(key_values);
            // Scores and integer ids hardly ever repeat, so a dictionary would only cost time.
            let is_varied = |column: &&OutputColumn| {
                matches!(column.content, Content::Score | Content::Expected)
                    || column.content == Content::Id && column.declared.data_type().is_integer()
            };
            for column in self.schema.columns.iter().filter(is_varied) {
                properties = properties
                    .set_column_dictionary_enabled(column.field.name().as_str().into(), false);
            }
            self.file = Some(SerializedFileWriter::new(
                out,
                self.schema.stored.root_schema_ptr(),
                Arc::new(properties.build()),
            )?);
        }
        self.file.as_mut().ok_or_else(|| ParquetError::General("the file is finished".into()))
    }

    fn open_group(&mut self, rows: &ArrowRows) -> Result<OpenGroup, ParquetError> {
        let fields = Arc::new(Schema::new(
            self.schema.columns.iter().map(|column| column.field.clone()).collect::<Vec<_>>(),
        ));
        let file = self.file()?;
        let root =
            |values: &Values| if let Values::Copied(root) = values { Some(*root) } else { None };
        Ok(OpenGroup {
            writers: ArrowRowGroupWriterFactory::try_new(file, fields)?
                .create_column_writers(file.flushed_row_groups().len())?,
            roots: rows.columns.iter().map(root).collect(),
            copied: rows.copied.as_ref().map(|copied| CopiedRows {
                footer: Arc::clone(&copied.footer),
                ranges: Vec::new(),
                ..*copied
            }),
            chunk: vec![Vec::new(); rows.columns.len()],
            chunk_size: 0,
            size: 0,
        })
    }

    /// Adds the rows that end at these sizes.
    fn add(&mut self, rows: ArrowRows, row_ends: &[usize]) -> Result<(), Error> {
        let origin = |copied: &Option<CopiedRows>| {
            copied.as_ref().map(|copied| (Arc::as_ptr(&copied.footer), copied.group))
        };
        if self.group.as_ref().is_some_and(|group| origin(&group.copied) != origin(&rows.copied)) {
            self.close_group()?;
        }
        let mut first = 0;
        let mut size_before = 0;
        while first < row_ends.len() {
            let group = self
                .group
                .take()
                .map_or_else(|| self.open_group(&rows), Ok)
                .map_err(write_error)?;
            let group = self.group.insert(group);
            let room = CHUNK_SIZE - group.chunk_size;
            let end =
                row_ends.len().min(row_ends.partition_point(|&end| end < size_before + room) + 1);
            for (chunk, values) in group.chunk.iter_mut().zip(&rows.columns) {
                if let Values::Built(array) = values {
                    chunk.push(array.slice(first, end - first));
                }
            }
            group.chunk_size += row_ends[end - 1] - size_before;
            first = end;
            size_before = row_ends[end - 1];
            if group.chunk_size >= CHUNK_SIZE {
                group.encode_chunk(&self.schema).map_err(write_error)?;
            }
            if rows.copied.is_none() && group.size >= GROUP_SIZE {
                self.close_group()?;
            }
        }
        if let (Some(OpenGroup { copied: Some(copied), size, .. }), Some(more)) =
            (&mut self.group, rows.copied)
        {
            copied.extend(more.ranges);
            if *size >= COPIED_GROUP_SIZE {
                self.close_group()?;
            }
        }
        Ok(())
    }

    fn close_group(&mut self) -> Result<(), Error> {
        let Some(mut group) = self.group.take() else { return Ok(()) };
        let schema = Arc::clone(&self.schema);
        group.encode_chunk(&schema).map_err(write_error)?;
        let mut out = self.file().and_then(|file| file.next_row_group()).map_err(write_error)?;
        let mut first_leaf = 0;
        for (leaf, writer) in group.writers.into_iter().enumerate() {
            let column = schema.stored.get_column_root_idx(leaf);
            if column != schema.stored.get_column_root_idx(first_leaf) {
                first_leaf = leaf;
            }
            match group.copied.as_ref().zip(group.roots[column]) {
                Some((rows, root)) => {
                    let from = rows.footer.leaves[root].start + leaf - first_leaf;
                    copy_leaf(
                        rows,
                        from,
                        &schema.columns[column],
                        schema.stored.column(leaf),
                        &mut out,
                    )?;
                }
                None => writer
                    .close()
                    .and_then(|chunk| chunk.append_to_row_group(&mut out))
                    .map_err(write_error)?,
            }
        }
        out.close().map(drop).map_err(write_error)
    }
}

impl OpenGroup {
    fn encode_chunk(&mut self, schema: &FileTypes) -> Result<(), ParquetError> {
        let mut leaves = Vec::new().into_iter();
        for (leaf, writer) in self.writers.iter_mut().enumerate() {
            let column = schema.stored.get_column_root_idx(leaf);
            if !self.chunk[column].is_empty() {
                let parts = std::mem::take(&mut self.chunk[column]);
                let whole =
                    concat(&parts.iter().map(|part| &**part as &dyn Array).collect::<Vec<_>>())?;
                leaves = compute_leaves(&schema.columns[column].field, &whole)?.into_iter();
            }
            leaves.next().map_or(Ok(()), |leaf| writer.write(&leaf))?;
        }
        self.size += std::mem::take(&mut self.chunk_size);
        Ok(())
    }
}

impl FileWriter for ParquetWriter<'_> {
    fn write(&mut self, encoded: &mut Encoded) -> Result<(), Error> {
        let written =
            encoded.columns.take().map_or(Ok(()), |rows| self.add(rows, &encoded.row_ends));
        encoded.clear();
        written
    }

    fn flush(&mut self) -> Result<(), Error> {
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<(), Error> {
        self.close_group()?;
        self.file().and_then(|file| file.finish()).map_err(write_error)?;

        Ok(())
    }
}

/// Finds the system's own error, if there is one, so that a closed pipe is seen as such.
pub(super) fn write_error(error: ParquetError) -> Error {
    Error::Write(match error {
        ParquetError::External(inner) => {
            inner.downcast().map_or_else(io::Error::other, |cause| *cause)
        }
        error => io::Error::other(error),
    })
}
