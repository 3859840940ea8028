//! `--summary`: how a run went, as JSON.

use std::path::Path;
use std::time::Instant;

use ellys_bounce::{Compression, Destination, Error, FolderSummary, Summary};

use crate::console::exit::Exit;

pub(super) struct SummaryFile<'a> {
    /// `None` if none is wanted, or if it has gone to a pipe already.
    path: Option<&'a Path>,
    file: Option<Destination>,
    started: Instant,
    /// What only a run into a folder knows.
    pub folder: Option<FolderSummary>,
}

/// Scores are written in full, however large.
#[derive(serde::Serialize)]
struct SummaryJson<'a> {
    #[serde(flatten)]
    summary: &'a Summary,
    seconds: f64,
    exit_code: u8,
    error: Option<&'a str>,
    up_to_date: u64,
    stale: u64,
    total: Total,
}

/// The counts of the whole input, whichever run scored each file.
#[derive(serde::Serialize)]
struct Total {
    scored: u64,
    rejected: u64,
    checked: u64,
    mismatched: u64,
}

impl<'a> SummaryFile<'a> {
    pub fn new(path: Option<&'a Path>) -> Self {
        Self { path, file: None, started: Instant::now(), folder: None }
    }

    pub fn seconds(&self) -> f64 {
        self.started.elapsed().as_secs_f64()
    }

    /// Finds out before any work whether the file can be written.
    pub fn create(&mut self) -> Result<(), Exit> {
        if self.file.is_none() {
            self.file = self.path.map(Destination::create).transpose()?;
        }
        Ok(())
    }

    /// Saving again replaces the file.
    pub fn save(&mut self, summary: &Summary, outcome: &Result<(), Exit>) -> Result<(), Exit> {
        self.create()?;
        let Some((file, path)) = self.file.take().zip(self.path) else { return Ok(()) };
        self.path.take_if(|_| file.is_in_place());
        let failure = outcome.as_ref().err();
        let folder = self.folder.as_ref();
        let Summary { scored, rejected, checked, mismatched, .. } =
            *folder.map_or(summary, |folder| &folder.total);
        let contents = SummaryJson {
            summary,
            seconds: (self.seconds() * 1e6).round() / 1e6,
            exit_code: failure.map_or(0, Exit::code),
            error: failure.map(Exit::message),
            up_to_date: folder.map_or(0, |folder| folder.up_to_date),
            stale: folder.map_or(0, |folder| folder.stale),
            total: Total { scored, rejected, checked, mismatched },
        };
        let json =
            serde_json::to_string(&contents).map_err(|cause| Error::Write(cause.into()))? + "\n";
        let bytes = Compression::of_path(path).compress(json.as_bytes()).map_err(Error::Write)?;
        Ok(file.save(&bytes)?)
    }

    /// Notes why the run has failed, if that can be done, and returns that same reason.
    pub fn save_failure(&mut self, summary: &Summary, exit: Exit) -> Exit {
        if !matches!(exit, Exit::Usage(_) | Exit::ClosedPipe) {
            _ = self.save(summary, &Err(exit.clone()));
        }
        exit
    }
}
