//! What `benches/` needs from inside the crate. Not part of the library's API.

use crate::input::Rules;
use crate::input::find::typed_board;
use crate::kernel::Kernel;

/// Replaces the tiles with those of a list such as `42,13,17,17`.
pub type TileParser = Box<dyn Fn(&str, &mut Vec<u32>)>;

/// The general path's parser, and each kernel that runs here, by name.
pub fn tile_parsers() -> Vec<(&'static str, TileParser)> {
    let rules = Rules::new(&Default::default()).expect("the default options are valid");
    let general: TileParser =
        Box::new(move |list, tiles| *tiles = typed_board(list, &rules).unwrap_or_default());
    let kernels = Kernel::available().into_iter().map(|kernel| {
        let parser: TileParser = Box::new(move |list, tiles| {
            tiles.clear();
            kernel.read_tiles(list.as_bytes(), 0, b',', usize::MAX, tiles);
        });
        (kernel.name(), parser)
    });
    [("general", general)].into_iter().chain(kernels).collect()
}
