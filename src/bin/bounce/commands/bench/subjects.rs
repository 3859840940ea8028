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

pub(super) enum Subject<'a> {
    Given(&'a [PathBuf], &'a DataSet),
    BuiltIn { name: String, length: RangeInclusive<u32>, format: Format, size: u64 },
}

/// A subject that can be read again and again.
pub(super) enum Prepared<'a> {
    Given(&'a [PathBuf], &'a DataSet),
    /// The file has no name, so it goes when the process does, however that ends.
    BuiltIn(String, File),
}

impl<'a> Subject<'a> {
    pub fn of(paths: &'a [PathBuf], data: &'a DataSet) -> Result<Self, Exit> {
        if !data.is_repeatable() {
            return Err(Exit::Usage(
                "bench reads its input many times, so it needs a regular file or a folder".into(),
            ));
        }
        Ok(Self::Given(paths, data))
    }

    /// The usual workloads, or else all the `lengths` in one format after another.
    pub fn built_in(
        lengths: &[RangeInclusive<u32>],
        size: Option<u64>,
        baseline: Option<&Saved>,
    ) -> Vec<Self> {
        let mut workloads = Vec::new();
        for (name, length) in LENGTHS.iter().filter(|_| lengths.is_empty()) {
            workloads.extend(FORMATS.map(|format| (name.to_string(), length, format)));
        }
        for format in FORMATS {
            workloads.extend(lengths.iter().map(|length| (name_of(length), length, format)));
        }
        // A workload ends with the set that reaches its size, so its own bytes make it again.
        let saved_size = |index: usize| Some(baseline?.workloads.get(index)?.contents.bytes);
        let subject = |(index, (name, length, format))| Self::BuiltIn {
            name: format!("{name}.{format}"),
            length: RangeInclusive::clone(length),
            format,
            size: size.or(saved_size(index)).unwrap_or(DEFAULT_SIZE),
        };
        workloads.into_iter().enumerate().map(subject).collect()
    }

    pub fn prepare(&self) -> Result<Prepared<'a>, Exit> {
        let mut shape = Shape::default();
        let mut options = WriteOptions::default();
        match *self {
            Self::Given(paths, data) => Ok(Prepared::Given(paths, data)),
            Self::BuiltIn { ref name, ref length, format, size } => {
                shape.length = length.clone();
                options.amount = Amount::Bytes(size);
                options.format = format;
                let no_room =
                    |cause| Exit::file("write a workload in", &std::env::temp_dir(), &cause);
                let file = tempfile::tempfile().map_err(no_room)?;
                match Workload::new(0, shape)?.write(&file, &options, |_| {}) {
                    Err(Error::Write(cause)) => Err(no_room(cause)),
                    written => Ok(written.map(|_| Prepared::BuiltIn(name.clone(), file))?),
                }
            }
        }
    }
}

fn name_of(length: &RangeInclusive<u32>) -> String {
    let (shortest, longest) = length.clone().into_inner();
    if shortest == longest { longest.to_string() } else { format!("{shortest}..{longest}") }
}

impl Prepared<'_> {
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
                let copy = (&*file).rewind().and_then(|()| File::create(&path));
                let copied = copy.and_then(|mut copy| {
                    std::io::copy(&mut &*file, &mut copy).and_then(|_| copy.sync_all())
                });
                copied
                    .map(|()| vec![path])
                    .map_err(|cause| Exit::file("write a workload in", folder, &cause))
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
