//! The form in which a judge gives a board to a solver.

/// The count of the tiles on one line, and the tiles on the next.
pub(crate) fn input(tiles: &[u32]) -> String {
    let numbers: Vec<_> = tiles.iter().map(u32::to_string).collect();
    format!("{}\n{}\n", tiles.len(), numbers.join(" "))
}
