//! The wording that the binary shares, and what benchmarks and solver tests need. It is not part of
//! the API.

pub use crate::data_set::DataSet;
pub use crate::files::is_standard;
use crate::input::ReadSettings;
use crate::kernel::{Blanks, Kernel, Spelling};
pub use crate::run::{Probe, Stage, probe, stop_after, tell_skipped, with_restart};
use crate::text::parse::read_list;
pub use crate::wording::{counted, excerpt, grouped, printable, shown};
pub use crate::workload::hard::{for_solver, longest};

/// Replaces the tiles with those of a list such as `42,13,17,17`.
pub type TileParser = Box<dyn Fn(&str, &mut Vec<u32>)>;

/// The general path's parser, and each kernel that runs here, by name.
#[must_use]
pub fn tile_parsers() -> Vec<(&'static str, TileParser)> {
    let rules =
        ReadSettings::new(&Default::default()).expect("the default options are valid").rules;
    let general: TileParser = Box::new(move |list, tiles| {
        *tiles = read_list(list.as_bytes(), &rules).unwrap_or_default()
    });
    let spelling = Spelling::plain(b',', Blanks::Spaces);
    let kernels = Kernel::available().into_iter().map(|kernel| {
        let parser: TileParser = Box::new(move |list, tiles| {
            let mut spelling = spelling;
            tiles.clear();
            kernel.read_tiles(list.as_bytes(), 0, &mut spelling, usize::MAX, tiles);
        });
        (kernel.name(), parser)
    });
    [("general", general)].into_iter().chain(kernels).collect()
}
