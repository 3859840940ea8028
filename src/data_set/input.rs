//! Where an input's bytes come from.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::batch::Heading;
use crate::dispatch;
use crate::error::Error;
use crate::files::Raw;
use crate::input::reader::{OpenInput, ReadContext, Reader, SkippedNames};
use crate::input::{AddedField, Depth, Label, Preview, ReadSettings, path_fields};
use crate::ordered::Start;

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
    pub(super) label: Label,
    origin: Origin<'a>,
    start: Start,
    pub(super) skipped: SkippedNames,
}

enum Origin<'a> {
    Path(PathBuf),
    Open(io::Result<File>),
    Raw(Raw<'a>),
    /// A preview has read its opening, or has failed to.
    Previewed(Result<Box<dyn OpenInput<'a> + 'a>, Error>),
}

impl<'a> Input<'a> {
    /// A regular file. It is opened when a thread is free, and read side by side with others.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        let mut input =
            Self::new(&path.to_string_lossy(), Origin::Path(path.clone()), Start::Early);
        input.label.path = Some(path.into());
        input
    }

    /// A named pipe or a device. It is not opened until all earlier inputs are done.
    pub fn pipe(path: impl Into<PathBuf>) -> Self {
        Self { start: Start::WhenOldest, ..Self::file(path) }
    }

    /// A file that is open already, from where it stands. Messages call it `name`.
    #[must_use]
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
    #[must_use]
    pub fn name(&self) -> &str {
        &self.label.name
    }

    /// Adds a field that every record has unless it has its own, such as a partition's key. It
    /// can be kept, and it can be the id or the expected score. `None` is null.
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
    #[must_use]
    pub fn with_field(self, name: &str, value: Option<&str>) -> Self {
        let value = value.map(str::to_owned);
        self.with(AddedField { heading: Heading::new(name), value, is_text: true })
    }

    /// Adds a field for each folder in `path` that is named `key=value`, as Hive, Spark and DuckDB
    /// name them. See [`Self::with_field`].
    #[must_use]
    pub fn with_fields_of(self, path: &Path) -> Self {
        path_fields(path).into_iter().fold(self, Self::with)
    }

    /// Leaves out of [`keep_all`](crate::ScoreOptions::keep_all) the added fields that `output` has
    /// in its own path with the same value, since a reader of partitions will find them there.
    pub(crate) fn without_fields_of(mut self, output: &Path) -> Self {
        self.label.in_output_path = path_fields(output).into();
        self
    }

    fn with(mut self, field: AddedField) -> Self {
        let others =
            self.label.fields.iter().filter(|other| other.heading.name != field.heading.name);
        self.label.fields = others.cloned().chain([field.clone()]).collect();
        self
    }

    fn new(name: &str, origin: Origin<'a>, start: Start) -> Self {
        let label = Label { name: name.into(), ..Label::default() };
        Self { label, origin, start, skipped: SkippedNames::default() }
    }

    pub(crate) fn start(&self) -> Start {
        self.start
    }

    /// Looks at the opening or the footer. A failure is reported when the input is read.
    pub(crate) fn preview(
        &mut self,
        settings: &ReadSettings,
        depth: Depth,
        on_wait: &mut dyn FnMut(),
    ) -> Option<Preview> {
        let origin = std::mem::replace(&mut self.origin, Origin::Path(PathBuf::new()));
        let mut preview = None;
        self.origin =
            Origin::Previewed(origin.open(&self.label, settings).and_then(|mut opened| {
                preview = Some(opened.preview(settings, depth, on_wait)?);
                Ok(opened)
            }));
        preview
    }

    /// Makes it read this `file`, which the caller has opened by the input's path.
    pub(crate) fn read_from(&mut self, file: File) -> io::Result<()> {
        self.origin = Origin::Raw(Raw::of(file, 0)?);
        Ok(())
    }

    /// Lets go of a regular file that has been previewed, so that any number of them can be.
    pub(crate) fn close(&mut self) {
        if self.start == Start::Early
            && let Some(path) = self.label.path.as_deref()
        {
            self.origin = Origin::Path(path.to_owned());
        }
    }

    /// Whether it is a Parquet file. No pipe is opened or read to find out.
    pub(crate) fn is_parquet(&self, settings: &ReadSettings) -> bool {
        let holds_parquet = |raw: &Raw| dispatch::parquet_file(raw, settings).is_some();
        match &self.origin {
            Origin::Path(path) => {
                path.is_file() && Raw::open(path).is_ok_and(|raw| holds_parquet(&raw))
            }
            Origin::Open(Ok(file)) => Raw::look_at(file).is_some_and(|raw| holds_parquet(&raw)),
            Origin::Raw(raw) => holds_parquet(raw),
            Origin::Previewed(Ok(opened)) => opened.has_footer(),
            _ => false,
        }
    }
}

impl<'a> Origin<'a> {
    fn open(
        self,
        label: &Label,
        settings: &ReadSettings,
    ) -> Result<Box<dyn OpenInput<'a> + 'a>, Error> {
        let raw = match self {
            Self::Path(path) => Raw::open(&path),
            Self::Open(file) => file.and_then(Raw::resume),
            Self::Raw(raw) => Ok(raw),
            Self::Previewed(opened) => return opened,
        };
        let raw = raw.map_err(Error::read(&label.name))?;
        dispatch::open(label, raw, settings)
    }
}

impl<'a> Reader<'a> for Input<'a> {
    fn read(self: Box<Self>, context: &mut ReadContext<'_, 'a>) -> Result<(), Error> {
        context.status.skipped = self.skipped;
        let content = self.origin.open(&self.label, context.settings);
        context.status.is_first = !matches!(content, Err(Error::Read { .. }));
        content?.read(context)
    }
}

impl std::fmt::Debug for Input<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Input").field("name", &self.name()).finish_non_exhaustive()
    }
}
