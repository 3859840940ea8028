//! The ledger of finished work, which also locks the output folder.
//!
//! A file is marked as ours before it gets its name, so a kill leaves nothing unaccounted for. A
//! mark vouches for its work only once its group is durable, and only while its hashes fit. So a
//! damaged ledger can cause work to be done again, but never a wrong result.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use parking_lot::{Mutex, RwLock};

use super::ledger_v1;
use super::mark::{Mark, OutputKey};
use super::sync::sync_paths;
use crate::error::Error;
use crate::wording::shown;

pub(crate) const FOLDER_NAME: &str = ".bounce";
const LOCK_NAME: &str = "lock";
/// With the number of a group after it, it names a file that says that the group is not durable.
const UNSYNCED: &str = "unsynced-";
/// With a hash after it, it names a file that says which inputs the shared table was settled from.
const TABLE_BASIS: &str = "table-";
const SYNC_INTERVAL: Duration = Duration::from_millis(100);

pub(crate) struct Ledger {
    folder: PathBuf,
    /// A kill can leave an output with the marks of both its old and its new contents.
    marks: Mutex<HashMap<OutputKey, Vec<Mark>>>,
    /// The groups that earlier runs did not make durable.
    unsynced: HashSet<u64>,
    /// The group that files join now. It is read for as long as one is joining.
    group: RwLock<u64>,
    group_paths: Mutex<Vec<PathBuf>>,
    /// Hash of inputs that are known to give their results' table without any others.
    pub table_basis: Option<u64>,
    _lock: Option<File>,
    /// Why the folder is not locked, if its file system has no locks.
    pub lock_failure: Option<io::Error>,
}

impl Ledger {
    /// Reads the ledger of an `output` folder, and changes nothing.
    pub fn read(output: &Path, rejects: Option<&Path>) -> Result<Self, Error> {
        let ledger = Self::read_marks(output)?;
        let first = output.join(ledger_v1::FILE_NAME);
        if let Ok(file) = File::open(&first) {
            for mark in ledger_v1::marks(&file, output, rejects)? {
                ledger.marks.lock().entry(mark.output).or_default().push(mark);
            }
        }
        Ok(ledger)
    }

    /// Takes an `output` folder for this run, and moves any ledger of version 1 into marks.
    pub fn open(output: &Path, rejects: Option<&Path>) -> Result<Self, Error> {
        let folder = output.join(FOLDER_NAME);
        fs::create_dir_all(&folder).map_err(Error::file("create", &folder))?;
        let (lock, lock_failure) = locked(&folder.join(LOCK_NAME), output)?;
        let ledger = Self { _lock: Some(lock), lock_failure, ..Self::read_marks(output)? };

        let first = output.join(ledger_v1::FILE_NAME);
        if first.exists() {
            let (file, _) = locked(&first, output)?;
            for mark in ledger_v1::marks(&file, output, rejects)? {
                ledger.add(mark)?;
            }
            sync_paths(&[folder.join(LOCK_NAME)])?;
            drop(file);
            remove_if_there(&first)?;
        }
        Ok(ledger)
    }

    fn read_marks(output: &Path) -> Result<Self, Error> {
        let folder = output.join(FOLDER_NAME);
        let mut marks = HashMap::<_, Vec<_>>::new();
        let mut unsynced = HashSet::new();
        let mut last_group = 0;
        let mut table_basis = None;
        let entries = match fs::read_dir(&folder) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => None,
            entries => Some(entries.map_err(Error::file("read", &folder))?),
        };
        for entry in entries.into_iter().flatten() {
            let name = entry.map_err(Error::file("read", &folder))?.file_name();
            let name = name.to_str().unwrap_or_default();
            if let Some(mark) = Mark::parse(name) {
                last_group = last_group.max(mark.group);
                marks.entry(mark.output).or_default().push(mark);
            } else if let Some(group) =
                name.strip_prefix(UNSYNCED).and_then(|group| group.parse().ok())
            {
                last_group = last_group.max(group);
                unsynced.insert(group);
            } else if let Some(hash) = name.strip_prefix(TABLE_BASIS) {
                table_basis = u64::from_str_radix(hash, 16).ok();
            }
        }
        Ok(Self {
            folder,
            marks: Mutex::new(marks),
            unsynced,
            group: RwLock::new(last_group.saturating_add(1)),
            group_paths: Mutex::default(),
            table_basis,
            _lock: None,
            lock_failure: None,
        })
    }

    pub fn outputs(&self) -> Vec<OutputKey> {
        self.marks.lock().keys().copied().collect()
    }

    /// The mark that an output in this `state` has. If it has been changed, that is its latest.
    pub fn mark(&self, output: OutputKey, state: u64) -> Option<Mark> {
        let marks = self.marks.lock();
        marks.get(&output)?.iter().max_by_key(|mark| (mark.state == state, mark.group)).cloned()
    }

    pub fn is_durable(&self, mark: &Mark) -> bool {
        !self.unsynced.contains(&mark.group)
    }

    /// Adds the `mark` of a finished file, and then lets `give_name` put that file at `path`.
    pub fn add_output(
        &self,
        mut mark: Mark,
        path: &Path,
        give_name: impl FnOnce() -> io::Result<()>,
    ) -> Result<(), Error> {
        let group = self.group.read();
        mark.group = *group;
        self.add(mark.clone())?;
        give_name().map_err(Error::file("write", path))?;
        self.group_paths.lock().push(path.to_owned());
        self.forget(mark.output, Some(&mark))
    }

    /// Removes an output, which is at `path`, and then its marks.
    pub fn remove(&self, output: OutputKey, path: &Path) -> Result<(), Error> {
        remove_if_there(path)?;
        self.group_paths.lock().push(path.to_owned());
        self.forget(output, None)
    }

    /// Removes the marks of an output, but for one that is `kept`.
    pub fn forget(&self, output: OutputKey, kept: Option<&Mark>) -> Result<(), Error> {
        let old = match kept {
            Some(kept) => self.marks.lock().insert(output, vec![kept.clone()]),
            None => self.marks.lock().remove(&output),
        };
        let mut old = old.iter().flatten().filter(|&mark| Some(mark) != kept);
        old.try_for_each(|mark| remove_if_there(&self.folder.join(mark.name())))
    }

    /// Replaces [`Self::table_basis`] for the next run.
    pub fn set_table_basis(&self, basis: Option<u64>) -> Result<(), Error> {
        let name = |hash: u64| format!("{TABLE_BASIS}{hash:x}");
        if let Some(old) = self.table_basis {
            remove_if_there(&self.folder.join(name(old)))?;
        }
        if let Some(new) = basis {
            self.add_name(&name(new))?;
        }
        Ok(())
    }

    fn add(&self, mark: Mark) -> Result<(), Error> {
        self.add_name(&mark.name())?;
        self.marks.lock().entry(mark.output).or_default().push(mark);
        Ok(())
    }

    /// A further link to the empty lock costs much less than a new file.
    fn add_name(&self, name: &str) -> Result<(), Error> {
        let path = self.folder.join(name);
        let linked = fs::hard_link(self.folder.join(LOCK_NAME), &path);
        linked.or_else(|_| File::create(&path).map(drop)).map_err(Error::file("write", &path))
    }

    /// Runs `work`, and meanwhile makes its files durable a group at a time. Whatever it has put in
    /// place or removed is durable when this returns.
    pub fn while_syncing<T>(&self, work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        self.add_name(&format!("{UNSYNCED}{}", *self.group.read()))?;
        let outcome = std::thread::scope(|scope| {
            let (is_working, work_has_ended) = mpsc::channel::<()>();
            let syncing = std::thread::Builder::new().spawn_scoped(scope, move || {
                while work_has_ended.recv_timeout(SYNC_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                    if !self.group_paths.lock().is_empty() {
                        self.add_name(&format!("{UNSYNCED}{}", *self.group.read() + 1))?;
                        self.end_group()?;
                    }
                }
                Ok(())
            });
            let syncing = syncing.map_err(Error::Threads)?;
            let outcome = work();
            drop(is_working);
            syncing.join().unwrap_or_else(|panic| resume_unwind(panic)).map(|()| outcome)
        })?;
        self.end_group()?;
        let in_use: HashSet<_> =
            self.marks.lock().values().flatten().map(|mark| mark.group).collect();
        self.unsynced.difference(&in_use).try_for_each(|&group| self.note_synced(group))?;
        outcome
    }

    fn end_group(&self) -> Result<(), Error> {
        let mut group = self.group.write();
        let ended = *group;
        let mut paths = std::mem::take(&mut *self.group_paths.lock());
        *group += 1;
        drop(group);
        if !paths.is_empty() {
            paths.push(self.folder.join(LOCK_NAME));
            sync_paths(&paths)?;
        }
        self.note_synced(ended)
    }

    fn note_synced(&self, group: u64) -> Result<(), Error> {
        remove_if_there(&self.folder.join(format!("{UNSYNCED}{group}")))
    }
}

/// Opens or makes the file at `path`, and holds it against other runs on the `output` folder. If
/// the file system cannot do that, it returns the reason too.
fn locked(path: &Path, output: &Path) -> Result<(File, Option<io::Error>), Error> {
    let file = File::options().read(true).write(true).create(true).truncate(false).open(path);
    let file = file.map_err(Error::file("write", path))?;
    match file.try_lock() {
        Ok(()) => Ok((file, None)),
        Err(TryLockError::WouldBlock) => Err(Error::Usage(format!(
            "another run is writing to {}; wait for it to end",
            shown(output)
        ))),
        Err(TryLockError::Error(cause)) => Ok((file, Some(cause))),
    }
}

pub(crate) fn remove_if_there(path: &Path) -> Result<(), Error> {
    match fs::remove_file(path) {
        Err(cause) if cause.kind() != ErrorKind::NotFound => {
            Err(Error::file("remove", path)(cause))
        }
        _ => Ok(()),
    }
}
