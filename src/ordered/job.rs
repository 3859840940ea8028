//! What the ordered map asks of the work that it shares out.

/// Work that comes in lanes, such as files, each of which gives pieces one after another.
pub(crate) trait Job: Sync {
    type Lane: Send;
    /// The buffers that one thread reuses.
    type Desk: Default;
    /// A result on its way out. Pieces are reused.
    type Piece: Default + Send;
    /// What a piece may need to know about all earlier ones, such as how many records they held.
    type Total: Clone + Default + Send;

    /// Makes the lane's next piece. If more follow, it passes the lane on as early as it can.
    fn work(
        &self,
        lane: Self::Lane,
        desk: &mut Self::Desk,
        piece: &mut Self::Piece,
        turn: &dyn Turn<Self::Lane>,
    ) -> Worked<Self::Total>;

    /// Adds one piece's share to the total. It is called in order.
    fn add(total: &mut Self::Total, share: Self::Total);

    /// Completes a piece. `before` is right only if the piece asked for it.
    fn finish(&self, piece: &mut Self::Piece, before: Self::Total);

    /// About how many bytes a piece holds.
    fn weight(piece: &Self::Piece) -> usize;
}

pub(crate) struct Worked<Total> {
    pub share: Total,
    /// The piece is set aside until the total of all earlier ones is known.
    pub needs_total: bool,
}

/// When a lane may start.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Start {
    Early,
    /// Once all earlier pieces are out, since reading a pipe may block and cannot be undone.
    InTurn,
}

/// What a thread can do while it works on a piece.
pub(crate) trait Turn<Lane> {
    /// Lets another thread start on the lane's next piece.
    fn pass_on(&self, rest: Lane);

    /// Adds a lane whose pieces follow all of this one's. A lane may do so once.
    #[cfg_attr(not(feature = "parquet"), allow(dead_code))]
    fn start_beside(&self, lane: Lane);

    /// Waits until the piece may hold this many bytes. It returns `false` if the map has stopped.
    fn hold(&self, bytes: usize) -> bool;
}
