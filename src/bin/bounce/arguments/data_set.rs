//! The files that the arguments of a command stand for. A folder stands for the files under it.

use std::fs::Metadata;
use std::path::{Path, PathBuf};

use ellys_bounce::{Error, Input, Listing};

use crate::arguments::streams;
use crate::console::exit::Exit;
use crate::console::{note, warn};
use ellys_bounce::support::{Identity, follow_links, inside_input};

pub(crate) struct DataSet {
    pub files: Vec<DataFile>,
    listing: Listing,
}

pub(crate) struct DataFile {
    pub path: PathBuf,
    /// Known only for a regular file.
    pub metadata: Option<Metadata>,
}

impl DataFile {
    pub fn input(&self) -> Input<'static> {
        streams::input(&self.path, self.metadata.is_some()).with_fields_of(&self.path)
    }
}

impl DataSet {
    /// Checks that every input can be opened.
    pub fn of(paths: &[impl AsRef<Path>], listing: Listing) -> Result<Self, Exit> {
        let (set, listed) = Self::list(paths, listing);
        listed.and_then(|()| set.check_openable()).map(|()| set)
    }

    /// All that can be found without opening a file, and the first failure.
    pub fn list(paths: &[impl AsRef<Path>], listing: Listing) -> (Self, Result<(), Exit>) {
        let mut set = Self { files: Vec::new(), listing };
        let mut outcome = Ok(());
        for path in paths.iter().map(AsRef::as_ref) {
            let metadata = match streams::is_standard(path) {
                true => Ok(std::fs::metadata("/dev/stdin").ok().filter(Metadata::is_file)),
                false => {
                    path.metadata().map(Some).map_err(|cause| Exit::file("open", path, &cause))
                }
            };
            let added = match metadata {
                Ok(Some(metadata)) if metadata.is_dir() => set.add_folder(path),
                metadata => set.add_file(path, metadata),
            };
            outcome = outcome.and(added);
        }
        (set, outcome)
    }

    fn add_file(
        &mut self,
        path: &Path,
        metadata: Result<Option<Metadata>, Exit>,
    ) -> Result<(), Exit> {
        let regular = metadata.iter().flatten().find(|metadata| metadata.is_file()).cloned();
        self.files.push(DataFile { path: path.to_owned(), metadata: regular });
        metadata.map(drop)
    }

    fn add_folder(&mut self, folder: &Path) -> Result<(), Exit> {
        let first = self.listing.files.len();
        let listed = self.listing.add_folder(folder);
        self.files.extend(self.listing.files[first..].iter().map(|file| DataFile {
            path: file.path.clone(),
            metadata: Some(file.metadata.clone()),
        }));
        listed.map_err(|error| match error {
            Error::Read { file, cause } => Exit::file("open", Path::new(&file), &cause),
            error => error.into(),
        })
    }

    /// Opening a named pipe would wait for its writer, so only regular files are tried.
    pub fn check_openable(&self) -> Result<(), Exit> {
        let mut regular = self
            .files
            .iter()
            .filter(|file| file.metadata.is_some() && !streams::is_standard(&file.path));
        regular.try_for_each(|file| {
            std::fs::File::open(&file.path)
                .map(drop)
                .map_err(|cause| Exit::file("open", &file.path, &cause))
        })
    }

    /// Says what was left out of the folders. If `quiet`, it gives only warnings.
    pub fn report_skipped(&self, quiet: bool) {
        self.listing.notes().iter().filter(|_| !quiet).for_each(note);
        self.listing.warnings().iter().for_each(warn);
    }

    /// Where each input folder really is, with its name.
    fn real_folders(&self) -> Vec<(PathBuf, &Path)> {
        self.listing
            .folders
            .iter()
            .filter_map(|folder| Some((folder.canonicalize().ok()?, &**folder)))
            .collect()
    }

    /// Refuses an output that is an input, is inside an input folder, or is another output.
    pub fn refuse_clashes(&self, outputs: &[(&str, Option<&Path>)]) -> Result<(), Exit> {
        let folders = self.real_folders();
        for (flag, output) in outputs.iter().filter_map(|&(flag, path)| Some((flag, path?))) {
            let real = if streams::is_standard(output) {
                Path::new("/dev/stdout").canonicalize()
            } else {
                follow_links(output)
            };
            if let Some((_, folder)) = folders
                .iter()
                .find(|(folder, _)| real.as_ref().is_ok_and(|real| real.starts_with(folder)))
            {
                return Err(inside_input(flag, output, folder).into());
            }
        }
        // What is known of an input spares it another look, which counts among thousands of files.
        let taken: Vec<_> = (outputs.iter().filter_map(|&(_, path)| path))
            .map(|path| {
                if streams::is_standard(path) {
                    Identity::of_stream("/dev/stdout")
                } else {
                    Identity::of(path)
                }
            })
            .collect();
        let may_clash = |file: &&DataFile| {
            streams::is_standard(&file.path)
                || file
                    .metadata
                    .as_ref()
                    .is_none_or(|known| taken.contains(&Identity::of_existing(&file.path, known)))
        };
        let inputs: Vec<_> = self.files.iter().filter(may_clash).map(|file| &*file.path).collect();
        streams::refuse_clashes(&inputs, outputs)
    }

    /// The bytes of all the inputs, if they are all regular files.
    pub fn size(&self) -> Option<u64> {
        self.files.iter().map(|file| file.metadata.as_ref().map(Metadata::len)).sum()
    }

    /// Whether the inputs are all regular files with names.
    pub fn can_be_read_again(&self) -> bool {
        self.files.iter().all(|file| file.metadata.is_some() && !streams::is_standard(&file.path))
    }

    pub fn inputs(&self) -> impl Iterator<Item = Input<'static>> {
        self.files.iter().map(DataFile::input)
    }
}
