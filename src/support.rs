//! What the binary and the benchmarks share with the library. It is not part of the API.

use std::path::{Path, PathBuf};

pub use crate::files::{
    Checksum, Identity, Named, OutputFile, find_clash, follow_links, inside_input, same_file,
};
use crate::format::answers_path;
pub use crate::format::inner_ending;
use crate::input::ReadSettings;
use crate::kernel::{Blanks, Kernel, Spelling};
pub use crate::run::{Probe, Stage, unnamed_input};
use crate::run::{ScoreOptions, Scoring};
use crate::text::parse::read_list;
pub use crate::wording::{counted, excerpt, grouped, is_control, printable, shown};
pub use crate::workload::hard::{longest, varied};

/// The file of answers that a run with these `options` reads beside the `input`, if it reads one.
pub fn answers_file(input: &Path, options: &ScoreOptions) -> Option<PathBuf> {
    answers_path(input)
        .filter(|_| options.settings().is_ok_and(|settings| settings.rules.wanted.reads_expected()))
}

/// Makes a run take each batch only as far as `stage`.
pub fn stop_after(scoring: &mut Scoring, stage: Stage) {
    scoring.stop_after(stage);
}

/// How a run has gone about its work so far.
pub fn probe(scoring: &Scoring) -> Probe {
    scoring.probe().clone()
}

/// Replaces the tiles with those of a list such as `42,13,17,17`.
pub type TileParser = Box<dyn Fn(&str, &mut Vec<u32>)>;

/// The general path's parser, and each kernel that runs here, by name.
pub fn tile_parsers() -> Vec<(&'static str, TileParser)> {
    let rules =
        ReadSettings::new(&Default::default()).expect("the default options are valid").rules;
    let general: TileParser = Box::new(move |list, tiles| {
        *tiles = read_list(list.as_bytes(), &rules).unwrap_or_default()
    });
    let spelling = Spelling::plain(b',', Blanks::Spaces);
    let kernels = Kernel::available().into_iter().map(|kernel| {
        let parser: TileParser = Box::new(move |list, tiles| {
            tiles.clear();
            kernel.read_tiles(list.as_bytes(), 0, &spelling, usize::MAX, tiles);
        });
        (kernel.name(), parser)
    });
    [("general", general)].into_iter().chain(kernels).collect()
}
