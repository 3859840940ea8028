//! Looks into a file whose ending names no format.

use std::path::Path;

use super::input::Input;
use crate::files::Raw;
use crate::input::{Depth, ReadOptions, ReadSettings};
use crate::text::layout::is_archive;
use crate::text::source::{Block, Source};

/// Enough to tell what kind of file it is.
const START_SIZE: usize = 64 << 10;

/// Whether skipping the file could lose sets. It is tried with the `options`, and with none.
pub(super) fn may_hold_sets(path: &Path, options: &ReadOptions) -> bool {
    let defaults = ReadOptions::default();
    let Some(start) = unpacked_start(path) else {
        // It cannot be opened or unpacked, so nothing shows that it holds no sets.
        return true;
    };
    let start = start.text();
    is_archive(start)
        || start.starts_with(b"PAR1")
        || [options, &defaults].into_iter().any(|options| opens_as_sets(path, options))
}

fn unpacked_start(path: &Path) -> Option<Block> {
    let mut source =
        Source::new("".into(), Raw::open(path).ok()?, None, Default::default()).ok()?;
    let mut block = Block::default();
    block.read_more(&mut source, START_SIZE);
    Some(block)
}

/// Whether most of the first records are good.
fn opens_as_sets(path: &Path, options: &ReadOptions) -> bool {
    let options = ReadOptions { as_is: true, ..options.clone() };
    let Ok(settings) = ReadSettings::new(&options) else { return false };
    Input::file(path)
        .preview(&settings, Depth::Names, &mut || {})
        .is_some_and(|preview| preview.is_mostly_good)
}
