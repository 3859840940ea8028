//! The settings of a run into a folder.

use std::path::PathBuf;

use strum::{Display, EnumString, VariantNames};

use crate::format::Format;
use crate::named::UnknownName;
use crate::output::{Guard, OutputSettings};
use crate::run::max_bad::MaxBad;
use crate::run::options::ScoreOptions;

/// The settings of [`score_folder`](crate::score_folder). Start from the default, and set the
/// fields that you need.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FolderOptions {
    /// How each file is scored. Its `format` and `compression` do not choose those of the results,
    /// so it is wrong usage to set them to others.
    pub score: ScoreOptions,
    /// The format of all the results, which then make one table. By default, each has its input's.
    pub format: Option<Format>,
    /// Patterns for the files to leave out, such as `*.bak`, by name or by path below their folder.
    pub exclude: Vec<String>,
    /// Goes on past bad records, and writes each input's to a file in this folder.
    pub rejects: Option<PathBuf>,
    /// Goes on past bad records, but fails an input that has more than this.
    pub max_bad: Option<MaxBad>,
    /// When scores are checked, counts the run as a success even if some records expect none.
    pub allow_unchecked: bool,
    /// Scores only the inputs that are new or have changed.
    pub update: bool,
    /// What to do with stale results. By default, the run stops before any work.
    pub stale: Option<Stale>,
    /// Writes nothing, and only finds out what would be done.
    pub dry_run: bool,
    /// A file that the caller will write, such as a summary. It is refused if it could be taken for
    /// an input or for results.
    pub report: Option<PathBuf>,
}

/// What to do with the data files in the output folder that the run would not write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[strum(parse_err_ty = UnknownName, parse_err_fn = UnknownName::among::<Self>)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Stale {
    /// Remove those that are unchanged results of these inputs or of ones that have gone, once all
    /// the inputs have been scored.
    Delete,
    /// Leave them where they are.
    Keep,
}

impl FolderOptions {
    /// The options of each file, without those that do not change its results.
    pub(super) fn scoring(&self) -> ScoreOptions {
        ScoreOptions {
            format: self.format.unwrap_or_default(),
            compression: Default::default(),
            threads: None,
            skip_bad: self.score.skip_bad || self.rejects.is_some() || self.max_bad.is_some(),
            ..self.score.clone()
        }
    }

    pub(super) fn file(&self) -> OutputSettings {
        let guard = if self.score.verbatim { Guard::Nothing } else { Guard::Calls };
        OutputSettings { guard, ..self.scoring().file() }
    }
}
