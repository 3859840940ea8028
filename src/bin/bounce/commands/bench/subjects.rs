//! What a benchmark scores: the user's data, or a built-in workload.

use std::fs::File;
use std::io::Seek;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use ellys_bounce::support::DataSet;
use ellys_bounce::{Amount, Error, Format, Input, Shape, Workload, WriteOptions};

use super::saved::Saved;
use crate::console::exit::{Exit, shown};

/// Saved benchmarks are compared with these workloads, so they must not change.
const LENGTHS: [(&str, RangeInclusive<u32>); 2] = [("long", 2000..=2000), ("short", 1..=20)];
const FORMATS: [Format; 2] = [Format::Csv, Format::Jsonl];
const DEFAULT_SIZE: u64 = 128_000_000;

pub(super) struct BuiltIn {
    name: String,
    length: RangeInclusive<u32>,
    format: Format,
    size: u64,
}

/// A workload that can be read again and again.
pub(super) enum Subject<'a> {
    Given(&'a [PathBuf], &'a DataSet),
    /// The file has no name, so it goes when the process does, however that ends.
    BuiltIn(String, File),
}

impl BuiltIn {
    /// The usual workloads, or else all the `lengths` in one format after another.
    pub fn all(
        lengths: &[RangeInclusive<u32>],
        size: Option<u64>,
        baseline: Option<&Saved>,
    ) -> Vec<Self> {
        let mut workloads = Vec::new();
        if lengths.is_empty() {
            for (name, length) in &LENGTHS {
                workloads.extend(FORMATS.map(|format| (name.to_string(), length, format)));
            }
        }
        for format in FORMATS {
            workloads.extend(lengths.iter().map(|length| (name_of(length), length, format)));
        }
        // A workload ends with the set that reaches its size, so its own bytes make it again.
        let saved_size = |index: usize| Some(baseline?.workloads.get(index)?.contents.bytes);
        let subject = |(index, (name, length, format))| Self {
            name: format!("{name}.{format}"),
            length: RangeInclusive::clone(length),
            format,
            size: size.or(saved_size(index)).unwrap_or(DEFAULT_SIZE),
        };
        workloads.into_iter().enumerate().map(subject).collect()
    }

    pub fn write<'a>(&self) -> Result<Subject<'a>, Exit> {
        let mut shape = Shape::default();
        shape.length = self.length.clone();
        let mut options = WriteOptions::default();
        options.amount = Amount::Bytes(self.size);
        options.format = self.format;
        let file = tempfile::tempfile().map_err(no_room)?;
        match Workload::new(0, shape)?.write(&file, &options, |_| {}) {
            Err(Error::Write(cause)) => Err(no_room(cause)),
            written => Ok(written.map(|_| Subject::BuiltIn(self.name.clone(), file))?),
        }
    }
}

pub(super) fn no_room(cause: std::io::Error) -> Exit {
    Exit::file("write a workload in", &std::env::temp_dir(), &cause)
}

fn name_of(length: &RangeInclusive<u32>) -> String {
    let (shortest, longest) = length.clone().into_inner();
    if shortest == longest { longest.to_string() } else { format!("{shortest}..{longest}") }
}

impl Subject<'_> {
    pub fn name(&self) -> String {
        match self {
            Self::Given(paths, _) => {
                paths.iter().map(|path| shown(path)).collect::<Vec<_>>().join(", ")
            }
            Self::BuiltIn(name, _) => name.clone(),
        }
    }

    /// The paths by which another process reads it. A built-in workload is copied into `folder`.
    pub fn paths(&self, folder: &Path) -> Result<Vec<PathBuf>, Exit> {
        match self {
            Self::Given(paths, _) => Ok(paths.to_vec()),
            Self::BuiltIn(_, file) => {
                let path = folder.join("workload");
                let mut copy =
                    (&*file).rewind().and_then(|()| File::create(&path)).map_err(no_room)?;
                std::io::copy(&mut &*file, &mut copy)
                    .and_then(|_| copy.sync_all())
                    .map_err(no_room)?;
                Ok(vec![path])
            }
        }
    }

    pub fn inputs(&self) -> Result<Vec<Input<'static>>, Error> {
        match self {
            Self::Given(_, data) => Ok(data.inputs()),
            Self::BuiltIn(name, file) => {
                let copy = (&*file).rewind().and_then(|()| file.try_clone());
                let copy = copy.map_err(|cause| Error::Read { file: self.name(), cause })?;
                Ok(vec![Input::open_file(name, copy)])
            }
        }
    }
}
