//! Decides what becomes of each file that is in the output folder, or in that of the rejects,
//! before the run. Nothing here touches a file. `docs/folders.md` states the rules.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::options::Stale;
use super::scope::{InputScopes, InputStanding};
use crate::data_set::is_hidden;
use crate::files::mark::{Mark, OutputKind};
use crate::format::{Format, inner_ending};

const DATA_ENDINGS: [&str; 8] = ["csv", "tsv", "json", "jsonl", "ndjson", "parquet", "parq", "pq"];

#[derive(Default)]
pub(super) struct ExistingFile {
    /// The file's path below the folder.
    pub name: PathBuf,
    /// The mark in the ledger, if we wrote a file of this name.
    pub mark: Option<Mark>,
    /// The number of the input whose output goes to this very file, under this name or another.
    pub wanted_by: Option<usize>,
    pub is_input: bool,
    /// The entry is a hidden folder or a link to a folder, which matters only where a file must go.
    pub is_folder: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Fate {
    /// The file is no data, or is an input.
    Ignored,
    /// The file has the name of an output, which takes its place.
    Replaced,
    Kept(StaleReason),
    /// The file goes once the whole run has succeeded.
    Deleted(StaleReason),
    /// The file is in the way of an output, which gets its name only once all have been scored.
    Displaced(StaleReason),
    /// The file stops the run before any work.
    Refused(StaleReason),
}

impl Fate {
    /// Why the file is stale, if it is.
    pub fn reason(self) -> Option<StaleReason> {
        match self {
            Self::Ignored | Self::Replaced => None,
            Self::Kept(reason)
            | Self::Deleted(reason)
            | Self::Displaced(reason)
            | Self::Refused(reason) => Some(reason),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub(super) enum StaleReason {
    #[error("its input has gone")]
    InputIsGone,
    #[error("its input now gets another output")]
    InputHasOtherOutput,
    #[error("its input is not among this run's")]
    InputIsElsewhere,
    #[error("an earlier release wrote it, and did not note where its input really was")]
    InputIsUnknown,
    #[error("bounce has no record of writing it")]
    Unrecorded,
    #[error("it has been changed since bounce wrote it")]
    Changed,
    #[error("it is an input")]
    IsInput,
}

impl StaleReason {
    pub fn allows_deleting(self) -> bool {
        matches!(self, Self::InputIsGone | Self::InputHasOtherOutput)
    }
}

/// The outputs that this run writes to one folder.
pub(super) struct PlannedOutputs<'a> {
    kind: OutputKind,
    /// The name of each input's output, and the number of the input that gives each name.
    names: &'a [&'a Path],
    inputs: HashMap<&'a OsStr, usize>,
    folders: HashSet<&'a OsStr>,
    endings: HashSet<String>,
    scopes: &'a InputScopes,
}

impl<'a> PlannedOutputs<'a> {
    pub fn new(kind: OutputKind, names: &'a [&'a Path], scopes: &'a InputScopes) -> Self {
        let endings = names.iter().map(|name| inner_ending(name));
        let folders = names.iter().flat_map(|name| name.ancestors().skip(1));
        Self {
            kind,
            names,
            inputs: names.iter().map(|name| name.as_os_str()).zip(0..).collect(),
            folders: folders.map(Path::as_os_str).collect(),
            endings: endings.chain(DATA_ENDINGS.map(String::from)).collect(),
            scopes,
        }
    }

    /// The number of the input whose output has exactly this `name`.
    pub fn input_of(&self, name: &Path) -> Option<usize> {
        self.inputs.get(name.as_os_str()).copied()
    }

    /// Whether an output could not be written while this `file` is there.
    pub fn is_blocked_by(&self, file: &ExistingFile) -> bool {
        file.wanted_by.is_some()
            || file.name.ancestors().any(|name| self.inputs.contains_key(name.as_os_str()))
            || !file.is_folder && self.folders.contains(file.name.as_os_str())
    }

    /// Whether this run gives the rows of a `file` again, in the same format under another name.
    pub fn repeats(&self, file: &ExistingFile) -> bool {
        let Some(mark) = &file.mark else { return false };
        let InputStanding::InThisRun(input) = self.scopes.real.standing(&mark.input) else {
            return false;
        };
        self.kind == OutputKind::Results
            && Format::of_path(self.names[input]) == Format::of_path(&file.name)
    }

    fn is_data(&self, file: &ExistingFile) -> bool {
        let has_ending =
            || self.kind == OutputKind::Results && self.endings.contains(&inner_ending(&file.name));
        !file.is_folder && !is_hidden(&file.name, false) && (file.mark.is_some() || has_ending())
    }

    /// Whether a `file` may be the earlier output of the input with this number.
    fn may_be_from(&self, file: &ExistingFile, input: usize) -> bool {
        let Some(mark) = &file.mark else { return true };
        let mut scopes = [&self.scopes.real].into_iter().chain(self.scopes.other_for(mark));
        !mark.input.is_known() || scopes.any(|scope| scope.places[input].path == mark.input.path)
    }

    /// Why a `file` that is not simply replaced is stale. `is_intact` says that its bytes are ours.
    fn reason(&self, file: &ExistingFile, is_intact: impl Fn() -> bool) -> StaleReason {
        if file.is_input {
            return StaleReason::IsInput;
        }
        let (Some(mark), false) = (&file.mark, file.is_folder) else {
            return StaleReason::Unrecorded;
        };
        if !is_intact() {
            return StaleReason::Changed;
        }
        if !mark.input.is_known() {
            return StaleReason::InputIsUnknown;
        }
        let mut standing = self.scopes.real.standing(&mark.input);
        if standing == InputStanding::Elsewhere
            && let Some(as_named) = self.scopes.other_for(mark)
        {
            standing = as_named.standing(&mark.input);
            // Two projects behind links look alike in those terms, so only a name is taken over.
            if standing != InputStanding::Elsewhere && file.wanted_by.is_none() {
                return StaleReason::InputIsUnknown;
            }
        }
        match standing {
            InputStanding::InThisRun(_) => StaleReason::InputHasOtherOutput,
            InputStanding::Gone => StaleReason::InputIsGone,
            InputStanding::Elsewhere => StaleReason::InputIsElsewhere,
        }
    }

    /// What becomes of a `file` under the user's `choice`. `is_intact` says that its bytes are
    /// those of its mark, and is asked only where that matters.
    pub fn fate(
        &self,
        file: &ExistingFile,
        choice: Option<Stale>,
        is_intact: impl Fn() -> bool,
    ) -> Fate {
        let is_rejects = self.kind == OutputKind::Rejects;
        let is_own = file.wanted_by.is_some_and(|input| self.may_be_from(file, input));
        // People mend records in the rejects, so only our own bytes are replaced there.
        if is_own && (!is_rejects || file.mark.is_some() && is_intact()) {
            return Fate::Replaced;
        }
        let is_in_way = self.is_blocked_by(file);
        if !is_in_way && (file.is_input || !self.is_data(file)) {
            return Fate::Ignored;
        }
        if choice == Some(Stale::Keep) && !is_in_way && !is_rejects && !self.repeats(file) {
            return Fate::Kept(self.reason(file, || true));
        }
        let reason = self.reason(file, is_intact);
        match (choice == Some(Stale::Delete) && reason.allows_deleting(), is_in_way) {
            (true, false) => Fate::Deleted(reason),
            (true, true) if !is_rejects => Fate::Displaced(reason),
            (true, true) if file.wanted_by.is_some() => Fate::Replaced,
            (false, false) if is_rejects => Fate::Ignored,
            _ => Fate::Refused(reason),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::scope::{InputScope, input_place};
    use super::StaleReason::*;
    use super::*;

    /// What happens under no flag, `--stale keep` and `--stale delete`, in a run on the folder
    /// `lake` and the file `day/x.csv`. Through a link to the output, `lake` is `../lake`.
    ///
    /// A `file` is its name, and then perhaps the input in its mark, and words that say more.
    fn fates(kind: OutputKind, file: &str) -> [Fate; 3] {
        let names = ["a.csv", "sets.pq/0.pq", "one.pq", "b.txt.gz", "x.csv"].map(Path::new);
        let [real, as_named] = ["lake", "../lake"].map(Path::new).map(|lake| {
            let mut scope = InputScope::default();
            scope.add_named_folder(lake);
            names[..4].iter().for_each(|name| scope.add_input(lake, name));
            scope.add_folder_of_files(Path::new("day"), &["x.csv".into(), "y.csv".into()]);
            scope.add_input(Path::new("day"), names[4]);
            scope
        });
        let scopes = InputScopes { real, as_named: Some(as_named) };
        let outputs = PlannedOutputs::new(kind, &names, &scopes);
        let words: Vec<_> = file.split(' ').collect();
        let mark = words.get(1).filter(|input| input.contains('/')).map(|input| {
            let (folder, name) = input.rsplit_once('/').unwrap();
            let input = if words.contains(&"0.3.0") {
                Default::default()
            } else {
                input_place(Path::new(folder), Path::new(name))
            };
            let is_old = words.contains(&"0.3.0") || words.contains(&"0.4.0");
            Mark { input, contents: (!is_old).then_some(0), ..Mark::default() }
        });
        let file = ExistingFile {
            name: words[0].into(),
            mark,
            wanted_by: if words.contains(&"alias") {
                Some(0)
            } else {
                outputs.input_of(words[0].as_ref())
            },
            is_input: words.contains(&"input"),
            is_folder: words.contains(&"folder"),
        };
        [None, Some(Stale::Keep), Some(Stale::Delete)]
            .map(|choice| outputs.fate(&file, choice, || !words.contains(&"changed")))
    }

    #[test]
    fn each_file_among_the_results_has_its_fate() {
        use Fate::*;
        let deletable = |reason| [Refused(reason), Kept(reason), Deleted(reason)];
        let protected = |reason| [Refused(reason), Kept(reason), Refused(reason)];
        let displaceable = |reason| [Refused(reason), Refused(reason), Displaced(reason)];
        for (file, wanted) in [
            ("a.csv", [Replaced; 3]),
            ("a.csv lake/a.csv changed", [Replaced; 3]),
            ("a.csv ../lake/a.csv 0.4.0", [Replaced; 3]),
            ("a.csv any/where 0.3.0", [Replaced; 3]),
            ("a.csv lake/a.jsonl", displaceable(InputIsGone)),
            ("a.csv ../lake/a.jsonl 0.4.0", displaceable(InputIsGone)),
            ("a.csv lake/a.jsonl changed", [Refused(Changed); 3]),
            ("a.csv other/a.csv", [Refused(InputIsElsewhere); 3]),
            ("a.csv ../lake/a.csv", [Refused(InputIsElsewhere); 3]),
            ("gone.csv lake/deep/gone.csv", deletable(InputIsGone)),
            ("gone.csv lake/gone.csv 0.4.0", deletable(InputIsGone)),
            ("gone.md lake/gone.md", deletable(InputIsGone)),
            ("a.jsonl lake/a.csv", deletable(InputHasOtherOutput)),
            (
                "old/a.csv lake/a.csv",
                [
                    Refused(InputHasOtherOutput),
                    Refused(InputHasOtherOutput),
                    Deleted(InputHasOtherOutput),
                ],
            ),
            ("A.csv lake/A.csv alias", displaceable(InputIsGone)),
            ("latest/a.csv alias", [Replaced; 3]),
            ("z.csv day/z.csv", deletable(InputIsGone)),
            ("y.csv day/y.csv", protected(InputIsElsewhere)),
            ("z.csv day/deep/z.csv", protected(InputIsElsewhere)),
            ("gone.csv ../lake/gone.csv 0.4.0", protected(InputIsUnknown)),
            ("gone.csv lake/gone.csv 0.3.0", protected(InputIsUnknown)),
            (
                "gone.csv lake/gone.csv changed",
                [Refused(Changed), Kept(InputIsGone), Refused(Changed)],
            ),
            ("mine.PARQUET", protected(Unrecorded)),
            ("deep/mine.json.zst", protected(Unrecorded)),
            ("mine.txt", protected(Unrecorded)),
            ("README.md", [Ignored; 3]),
            ("_log.csv", [Ignored; 3]),
            ("gone.csv lake/gone.csv input", [Ignored; 3]),
            ("sets.pq folder", [Ignored; 3]),
            ("sets.pq lake/sets.pq", displaceable(InputIsGone)),
            ("sets.pq", [Refused(Unrecorded); 3]),
            ("one.pq/0.pq lake/one.pq/0.pq", displaceable(InputIsGone)),
            ("one.pq/0.pq lake/one.pq/0.pq input", [Refused(IsInput); 3]),
            ("one.pq/_SUCCESS", [Refused(Unrecorded); 3]),
            ("one.pq/.bounce folder", [Refused(Unrecorded); 3]),
        ] {
            assert_eq!(fates(OutputKind::Results, file), wanted, "{file}");
        }
    }

    #[test]
    fn each_file_among_the_rejects_has_its_fate() {
        use Fate::*;
        for (file, wanted) in [
            ("a.csv lake/a.csv", [Replaced; 3]),
            ("a.csv any/where 0.3.0", [Replaced; 3]),
            ("a.csv", [Refused(Unrecorded); 3]),
            ("a.csv lake/a.csv changed", [Refused(Changed); 3]),
            ("a.csv other/a.csv", [Refused(InputIsElsewhere); 3]),
            ("a.csv lake/deep/a.csv", [Refused(InputIsGone), Refused(InputIsGone), Replaced]),
            ("gone.csv lake/gone.csv", [Ignored, Ignored, Deleted(InputIsGone)]),
            ("gone.csv lake/gone.csv changed", [Ignored; 3]),
            ("gone.csv other/gone.csv", [Ignored; 3]),
            ("mine.csv", [Ignored; 3]),
        ] {
            assert_eq!(fates(OutputKind::Rejects, file), wanted, "{file}");
        }
    }
}
