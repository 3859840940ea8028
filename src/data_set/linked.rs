//! Finds the inputs that a link leads to again.

use std::collections::{HashMap, HashSet};
use std::fs::Metadata;
use std::path::{Path, PathBuf};

use fnv::FnvHashMap;

use crate::files::identity::Identity;
use crate::files::state::seen_from;

/// The paths to leave out, so that each file is read by one: the first of those with fewest links.
/// That path may be named twice. Hard links are files of their own.
pub(super) fn linked_repeats<'f>(
    files: impl Iterator<Item = (&'f Path, &'f Metadata)> + Clone,
) -> HashSet<PathBuf> {
    let mut counts = FnvHashMap::<_, usize>::default();
    for (path, file) in files.clone() {
        *counts.entry(Identity::of_existing(path, file)).or_default() += 1;
    }
    counts.retain(|_, count| *count > 1);

    let mut by_real_path = HashMap::<_, Vec<_>>::new();
    for (path, file) in files {
        if counts.contains_key(&Identity::of_existing(path, file))
            && let Ok(real) = path.canonicalize()
        {
            by_real_path.entry(real).or_default().push(path);
        }
    }
    let spelling = |path: &Path| seen_from(Path::new("."), path);
    let links = |path: &&&Path| path.ancestors().filter(|above| above.is_symlink()).count();
    let mut repeats = HashSet::new();
    for paths in by_real_path.into_values() {
        let Some(chosen) = paths.iter().min_by_key(links).map(|path| spelling(path)) else {
            continue;
        };
        repeats
            .extend(paths.into_iter().filter(|path| spelling(path) != chosen).map(PathBuf::from));
    }
    repeats
}
