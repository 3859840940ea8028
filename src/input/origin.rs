//! Where an input's bytes come from.

use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::Arc;

use super::label::Label;
use super::reader::{ReadContext, Reader, Task};
use super::text::Unopened;
use crate::error::Error;
use crate::format::Format;
use crate::ordered::Start;
use crate::record::Heading;
use crate::source::{Raw, Source, StoredFile};

/// One input of a run. Its format and compression are told from its content.
///
/// ```
/// use ellys_bounce::{Input, ScoreOptions, Scoring};
///
/// let inputs = [Input::file("data/examples.csv"), Input::reader("more", &b"[1337]"[..])];
/// let mut scoring = Scoring::new(std::io::sink(), &ScoreOptions::default())?;
/// scoring.score_all(inputs, |_| {})?;
/// assert_eq!(scoring.summary().scored, 6);
/// # Ok::<(), ellys_bounce::Error>(())
/// ```
pub struct Input<'a> {
    label: Label,
    origin: Origin<'a>,
    start: Start,
}

enum Origin<'a> {
    Path(PathBuf),
    Open(io::Result<File>),
    Raw(Raw<'a>),
}

impl<'a> Input<'a> {
    /// A regular file. It is opened when a thread is free, and read side by side with others.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        Self::new(&path.to_string_lossy(), Origin::Path(path.clone()), Start::Early)
    }

    /// A named pipe or a device. It is not opened until all earlier inputs are done.
    pub fn pipe(path: impl Into<PathBuf>) -> Self {
        Self { start: Start::WhenOldest, ..Self::file(path) }
    }

    /// A file that is open already, from where it stands. Messages call it `name`.
    pub fn open_file(name: &str, file: File) -> Self {
        Self::new(name, Origin::Open(Ok(file)), Start::WhenOldest)
    }

    /// Standard input, which messages call `<stdin>`. If it is a pipe and the run ends early, the
    /// thread that reads it lives on until its last read returns.
    pub fn stdin() -> Self {
        #[cfg(unix)]
        let origin = Origin::Open(
            std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned().map(File::from),
        );
        #[cfg(not(unix))]
        let origin = Origin::Raw(Raw::Live(Box::new(io::stdin())));
        Self::new("<stdin>", origin, Start::WhenOldest)
    }

    /// Any reader, which messages call `name`. Its results come a block at a time.
    pub fn reader(name: &str, reader: impl Read + Send + 'a) -> Self {
        Self::new(name, Origin::Raw(Raw::Reader(Box::new(reader))), Start::WhenOldest)
    }

    /// A reader that is treated as a pipe.
    #[cfg(test)]
    pub(crate) fn live(name: &str, reader: impl Read + Send + 'static) -> Self {
        Self::new(name, Origin::Raw(Raw::Live(Box::new(reader))), Start::WhenOldest)
    }

    /// What messages and the `file` column call it.
    pub fn name(&self) -> &str {
        &self.label.name
    }

    /// Adds a field that every record has unless it has its own, such as a partition's key, so that
    /// the run can keep it. `None` is null.
    ///
    /// ```
    /// use ellys_bounce::{Input, ScoreOptions, Scoring};
    ///
    /// let mut options = ScoreOptions::default();
    /// options.keep = vec!["split".into()];
    /// let input = Input::reader("sets", &b"[7]"[..]).with_field("split", Some("train"));
    /// let mut results = Vec::new();
    /// Scoring::new(&mut results, &options)?.score_all([input], |_| {})?;
    /// assert_eq!(results, b"id,score,start,direction,split\n1,7,0,right,train\n");
    /// # Ok::<(), ellys_bounce::Error>(())
    /// ```
    pub fn with_field(mut self, name: &str, value: Option<&str>) -> Self {
        let heading = Heading::new(name);
        let others =
            self.label.fields.iter().filter(|(other, _)| other.name != heading.name).cloned();
        self.label.fields = others.chain([(heading.clone(), value.map(str::to_owned))]).collect();
        self
    }

    fn new(name: &str, origin: Origin<'a>, start: Start) -> Self {
        Self { label: Label { name: name.into(), ..Label::default() }, origin, start }
    }

    pub(crate) fn into_task(self) -> (Task<'a>, Start) {
        let start = self.start;
        (Box::new(self), start)
    }
}

impl<'a> Reader<'a> for Input<'a> {
    fn read(self: Box<Self>, context: &mut ReadContext<'_, 'a>) -> Result<(), Error> {
        let Self { label, origin, .. } = *self;
        let name = Arc::clone(&label.name);
        let raw = match origin {
            Origin::Path(path) => Raw::open(&path),
            Origin::Open(file) => file.and_then(Raw::resume),
            Origin::Raw(raw) => Ok(raw),
        };
        let raw = raw.map_err(|cause| Error::Read { file: name.to_string(), cause })?;
        context.status.is_first = true;
        let may_be_parquet =
            context.settings.hints.format.is_none_or(|format| format == Format::Parquet);
        if let Raw::Stored(stored) = &raw
            && may_be_parquet
            && is_parquet(stored)
        {
            #[cfg(feature = "parquet")]
            return super::parquet::open(label, stored.clone(), context);
            #[cfg(not(feature = "parquet"))]
            return Err(Error::Input(crate::error::Remark::new(
                &name,
                None,
                crate::format::NO_PARQUET,
            )));
        }
        Box::new(Unopened::new(
            label,
            Source::new(name, raw, context.settings.encoding, context.settings.pause_interval)?,
        ))
        .read(context)
    }
}

/// A header may start with `PAR1` too, but no control character follows it there.
fn is_parquet(file: &StoredFile) -> bool {
    let mut next = [0];
    file.start() == b"PAR1"
        && file.from(file.at + 4).read(&mut next).is_ok()
        && next[0] < b' '
        && !next[0].is_ascii_whitespace()
}

impl std::fmt::Debug for Input<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Input").field("name", &self.name()).finish_non_exhaustive()
    }
}
