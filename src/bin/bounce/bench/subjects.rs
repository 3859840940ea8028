//! What a benchmark scores: the user's file, or a built-in workload.

use std::fs::File;
use std::ops::RangeInclusive;
use std::path::Path;

use crate::exit::{Exit, shown};
use crate::files;
use ellys_bounce::{Amount, Error, Format, Shape, Workload, WriteOptions};

pub(super) enum Subject<'a> {
    File(&'a Path),
    BuiltIn { name: &'static str, length: RangeInclusive<u32>, format: Format, size: u64 },
}

impl<'a> Subject<'a> {
    /// Saved benchmarks are compared with these workloads, so they must not change.
    pub fn choose(file: Option<&'a Path>, size: u64) -> Result<Vec<Self>, Exit> {
        let built_in = |name, length, format| Self::BuiltIn { name, length, format, size };
        match file {
            None => Ok(vec![
                built_in("long.csv", 2000..=2000, Format::Csv),
                built_in("long.jsonl", 2000..=2000, Format::Jsonl),
                built_in("short.csv", 1..=20, Format::Csv),
                built_in("short.jsonl", 1..=20, Format::Jsonl),
            ]),
            Some(path) if files::is_standard(path) || files::input_size(path)?.is_none() => Err(
                Exit::Usage("bench reads its input many times, so it needs a regular file".into()),
            ),
            Some(path) => Ok(vec![Self::File(path)]),
        }
    }

    pub fn name(&self) -> String {
        match self {
            Self::File(path) => shown(path),
            Self::BuiltIn { name, .. } => (*name).into(),
        }
    }

    /// A built-in workload's file has no name, so it goes when the process does, however that ends.
    pub fn open(&self) -> Result<File, Exit> {
        let (length, format, size) = match self {
            Self::File(path) => {
                return File::open(path).map_err(|cause| Exit::file("open", path, &cause));
            }
            Self::BuiltIn { length, format, size, .. } => (length.clone(), *format, *size),
        };
        let (mut shape, mut options) = (Shape::default(), WriteOptions::default());
        shape.length = length;
        (options.amount, options.format) = (Amount::Bytes(size), format);
        let no_room = |cause| Exit::file("write a workload in", &std::env::temp_dir(), &cause);
        let file = tempfile::tempfile().map_err(no_room)?;
        match Workload::new(0, shape)?.write(&file, &options, |_| {}) {
            Err(Error::Write(cause)) => Err(no_room(cause)),
            written => Ok(written.map(|_| file)?),
        }
    }
}
