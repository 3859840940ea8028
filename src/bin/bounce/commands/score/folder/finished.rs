//! The record of finished work, which also locks the output folder. `docs/folders.md` has its format.
//!
//! A line counts only if its digest fits the flags and the files as they are now. So a damaged or
//! stale line can cause work to be done again, but never a wrong result.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{File, Metadata, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant, UNIX_EPOCH};

use ellys_bounce::{ScoreOptions, Summary};
use serde::{Deserialize, Serialize};

use super::targets::Target;
use crate::console::exit::{Exit, shown};
use ellys_bounce::support::Checksum;

pub(super) const FILE_NAME: &str = "_bounce.jsonl";
const VERSION: u32 = 1;

/// Finished files are made durable in groups, at most this often.
const SYNC_INTERVAL: Duration = Duration::from_millis(100);
/// For more files than this, one sync of their whole file system is quicker.
const MOST_SYNCED_SINGLY: usize = 32;

/// One line of the record.
#[derive(Serialize, Deserialize)]
pub(super) struct Entry {
    version: u32,
    /// Below the output folder.
    output: String,
    scored: u64,
    rejected: u64,
    checked: u64,
    mismatched: u64,
    digest: String,
}

/// All about a run that can change a result.
pub(super) struct Settings {
    checksum: Checksum,
    /// The input's name is written to a file.
    shows_input: bool,
}

impl Settings {
    pub fn new(
        options: &ScoreOptions,
        keeps_format: bool,
        has_rejects: bool,
        folder: &Path,
    ) -> Self {
        let mut options = options.clone();
        let mut checksum = Checksum::default();
        options.threads = None;
        checksum.add(
            format!("{} {options:?} {keeps_format} {has_rejects}", env!("CARGO_PKG_VERSION"))
                .as_bytes(),
        );
        add_fields(folder, &mut checksum);
        Self { checksum, shows_input: options.source }
    }
}

/// A path matters only for the fields that its folders give.
fn add_fields(path: &Path, checksum: &mut Checksum) {
    let names = path.iter().map(|name| name.as_encoded_bytes());
    names.filter(|name| name.contains(&b'=')).for_each(|name| checksum.add(name));
}

impl Entry {
    /// `outputs` are the results and any rejects, as they have just been written.
    pub fn new(
        target: &Target,
        summary: &Summary,
        outputs: [Option<&Metadata>; 2],
        settings: &Settings,
    ) -> Self {
        let Summary { scored, rejected, checked, mismatched, .. } = *summary;
        let output = target.name.to_string_lossy().into_owned();
        let entry = Self {
            version: VERSION,
            output,
            scored,
            rejected,
            checked,
            mismatched,
            digest: String::new(),
        };
        Self { digest: entry.digest_with(target, outputs, settings), ..entry }
    }

    fn digest_with(
        &self,
        target: &Target,
        outputs: [Option<&Metadata>; 2],
        settings: &Settings,
    ) -> String {
        let mut checksum = settings.checksum.clone();
        let input = &target.input.path;
        if settings.shows_input || outputs[1].is_some() {
            checksum.add(input.as_os_str().as_encoded_bytes());
        }
        add_fields(input, &mut checksum);
        for count in [self.scored, self.rejected, self.checked, self.mismatched] {
            checksum.add(&count.to_le_bytes());
        }
        for file in [target.input.metadata.as_ref()].into_iter().chain(outputs) {
            let time = file.and_then(|file| file.modified().ok()).unwrap_or(UNIX_EPOCH);
            let time = time.duration_since(UNIX_EPOCH).unwrap_or_else(|early| early.duration());
            checksum.add(&file.map_or(u64::MAX, Metadata::len).to_le_bytes());
            checksum.add(&time.as_nanos().to_le_bytes());
        }
        checksum.to_string()
    }

    pub fn counts(&self) -> Summary {
        let mut summary = Summary::default();
        summary.scored = self.scored;
        summary.rejected = self.rejected;
        summary.checked = self.checked;
        summary.mismatched = self.mismatched;
        summary
    }

    fn line(&self) -> String {
        serde_json::to_string(self).expect("numbers and strings always serialise") + "\n"
    }
}

/// Files that are in place, but may not be on the disk yet.
pub(super) struct Written {
    pub entry: Entry,
    pub paths: Vec<PathBuf>,
}

pub(super) struct FinishedWork {
    path: PathBuf,
    /// Locked for as long as it is open.
    file: File,
    /// The last line for each output.
    entries: BTreeMap<String, Entry>,
}

impl FinishedWork {
    pub fn open(folder: &Path) -> Result<Self, Exit> {
        let path = folder.join(FILE_NAME);
        let cannot = |cause| Exit::file("write", &path, &cause);
        let mut file =
            File::options().read(true).append(true).create(true).open(&path).map_err(cannot)?;
        file.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => Exit::Usage(format!(
                "another run is writing to {}; wait for it to end",
                shown(folder)
            )),
            TryLockError::Error(cause) => cannot(cause),
        })?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map_err(cannot)?;
        let lines = || bytes.split_inclusive(|&byte| byte == b'\n');
        let entries = lines()
            .filter_map(|line| serde_json::from_slice::<Entry>(line).ok())
            .filter(|entry| entry.version == VERSION);
        let entries: BTreeMap<_, _> = entries.map(|entry| (entry.output.clone(), entry)).collect();
        if lines().count() > 2 * entries.len() {
            let current: String = entries.values().map(Entry::line).collect();
            file.set_len(0).and_then(|()| file.write_all(current.as_bytes())).map_err(cannot)?;
        } else if bytes.last().is_some_and(|&last| last != b'\n') {
            file.write_all(b"\n").map_err(cannot)?;
        }
        Ok(Self { path, file, entries })
    }

    /// Takes out the target's line, and returns its counts if it still holds.
    pub fn take(&mut self, target: &Target, settings: &Settings) -> Option<Summary> {
        let entry = self.entries.remove(&*target.name.to_string_lossy())?;
        let outputs = [
            target.results.earlier.as_ref(),
            target.rejects.as_ref().and_then(|rejects| rejects.earlier.as_ref()),
        ];
        (entry.digest == entry.digest_with(target, outputs, settings)).then(|| entry.counts())
    }

    /// The outputs in `folder` whose lines no target has taken.
    pub fn left_over(&self, folder: &Path) -> Vec<PathBuf> {
        self.entries.keys().map(|output| folder.join(output)).filter(|path| path.exists()).collect()
    }

    /// Makes files durable as they come, and only then notes them, until the channel is closed.
    pub fn note_all(&mut self, written: Receiver<Written>) -> Result<(), Exit> {
        let mut due = Instant::now();
        while let Ok(first) = written.recv() {
            let more = std::iter::from_fn(|| written.recv_timeout(due - Instant::now()).ok());
            let group: Vec<_> = std::iter::once(first).chain(more).collect();
            due = Instant::now() + SYNC_INTERVAL;
            sync(
                &group
                    .iter()
                    .flat_map(|written| &written.paths)
                    .map(PathBuf::as_path)
                    .collect::<Vec<_>>(),
            )?;
            let lines: String = group.iter().map(|written| written.entry.line()).collect();
            self.file
                .write_all(lines.as_bytes())
                .map_err(|cause| Exit::file("write", &self.path, &cause))?;
        }
        self.file.sync_data().map_err(|cause| Exit::file("write", &self.path, &cause))
    }
}

/// Makes these files durable, with their names. One that has been removed has only a name.
fn sync(paths: &[&Path]) -> Result<(), Exit> {
    let folders: BTreeSet<_> = paths.iter().filter_map(|path| path.parent()).collect();
    let each = |paths: &mut dyn Iterator<Item = &&Path>,
                sync: &mut dyn FnMut(File) -> io::Result<()>| {
        for path in paths {
            match File::open(path).and_then(&mut *sync) {
                Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
                    return Err(Exit::file("write", path, &cause));
                }
                _ => {}
            }
        }
        Ok(())
    };
    #[cfg(target_os = "linux")]
    if paths.len() > MOST_SYNCED_SINGLY {
        let mut devices = BTreeSet::new();
        return each(&mut folders.iter(), &mut |folder| {
            let is_new = devices.insert(std::os::unix::fs::MetadataExt::dev(&folder.metadata()?));
            if is_new { Ok(rustix::fs::syncfs(folder)?) } else { Ok(()) }
        });
    }
    // Only Unix can open a folder, or sync a file that is open for reading.
    each(&mut paths.iter().chain(&folders).filter(|_| cfg!(unix)), &mut |file| file.sync_all())
}
