//! The best play in linear time. The names follow `docs/game.md`, which proves each step.

use rayon::prelude::*;

use super::board::{BoardError, Direction, Play, validate};
use super::line::Line;
use super::short::{LONGEST, SharedLine, are_short};

/// Finds a board's best play. To score many boards, reuse a [`Solver`].
///
/// Among plays of equal score the lowest start wins, and then right wins over left.
///
/// ```
/// use ellys_bounce::{BoardError, Direction, solve};
///
/// let best = solve(&[42, 13, 17, 17])?;
/// assert_eq!((best.score, best.start, best.direction), (139, 2, Direction::Right));
/// assert_eq!(solve(&[]), Err(BoardError::Empty));
/// # Ok::<(), BoardError>(())
/// ```
///
/// # Errors
///
/// It fails if the board is empty, is too long, or has a tile that is out of range.
pub fn solve(tiles: &[u32]) -> Result<Play, BoardError> {
    Solver::new().solve(tiles)
}

/// Finds the best play of each board, in parallel on the current rayon pool, and in order.
///
/// ```
/// use ellys_bounce::{BoardError, solve_all};
///
/// let plays = solve_all(&[vec![42, 13, 17, 17], vec![], vec![1337]]);
/// let scores: Vec<_> = plays.into_iter().map(|play| play.map(|play| play.score)).collect();
/// assert_eq!(scores, [Ok(139), Err(BoardError::Empty), Ok(1337)]);
/// ```
pub fn solve_all(boards: &[impl AsRef<[u32]> + Sync]) -> Vec<Result<Play, BoardError>> {
    /// About how many tiles one task takes.
    const TASK: usize = 4096;
    let tiles: usize = boards.iter().map(|board| board.as_ref().len()).sum();
    let per_task = (TASK.saturating_mul(boards.len()) / (tiles + 1)).clamp(1, TASK);
    let mut plays = vec![Err(BoardError::Empty); boards.len()];
    let tasks = plays.par_chunks_mut(per_task).zip(boards.par_chunks(per_task));
    tasks.for_each_init(Solver::new, |solver, (plays, boards)| {
        // Short boards are copied side by side, and solved together.
        let mut tiles = Vec::new();
        let mut offsets = vec![0];
        let mut short = Vec::new();
        for (play, board) in plays.iter_mut().zip(boards.iter().map(AsRef::as_ref)) {
            if board.len() <= LONGEST && validate(board).is_ok() {
                short.push(play);
                tiles.extend_from_slice(board);
                offsets.push(tiles.len());
            } else {
                *play = solver.solve(board);
            }
        }
        let mut solved = Vec::new();
        solver.solve_batch(&tiles, &offsets, &mut solved);
        short.into_iter().zip(solved).for_each(|(play, best)| *play = Ok(best));
    });
    plays
}

/// A solver that keeps its buffers from one board to the next.
///
/// ```
/// let mut solver = ellys_bounce::Solver::new();
/// assert_eq!(solver.solve(&[1337])?.score, 1337);
/// assert_eq!(solver.solve(&[2, 4, 8])?.score, 14);
/// # Ok::<(), ellys_bounce::BoardError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Solver {
    line: Line,
    shared_line: Option<Box<SharedLine>>,
    /// For each board of a batch, whether its play needs no walk.
    are_sure: Vec<bool>,
}

impl Solver {
    /// A solver with empty buffers.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// Finds a board's best play, as [`solve`] does.
    ///
    /// # Errors
    ///
    /// It fails if the board is empty, is too long, or has a tile that is out of range.
    pub fn solve(&mut self, tiles: &[u32]) -> Result<Play, BoardError> {
        validate(tiles)?;
        Ok(self.solve_valid(tiles))
    }

    /// Appends the best play of each valid board, whose `tiles` lie between two offsets.
    pub(crate) fn solve_batch(&mut self, tiles: &[u32], offsets: &[usize], plays: &mut Vec<Play>) {
        let boards = offsets.windows(2).map(|ends| ends[0]..ends[1]);
        if !are_short(boards.len(), tiles.len()) {
            return plays.extend(boards.map(|board| self.solve_valid(&tiles[board])));
        }
        let shared = self.shared_line.get_or_insert_default();
        let first = plays.len();
        shared.clear();
        plays
            .resize(first + boards.len(), Play { score: 0, start: 0, direction: Direction::Right });
        self.are_sure.clear();
        self.are_sure.extend(
            plays[first..]
                .iter_mut()
                .zip(boards.clone())
                .map(|(play, board)| shared.try_middle(tiles, board, play)),
        );
        for (index, board) in boards.enumerate() {
            if !self.are_sure[index] {
                plays[first + index] = self.solve_valid(&tiles[board]);
            }
        }
    }

    /// As [`Self::solve`], for a board that is known to be valid.
    #[inline(always)]
    pub(crate) fn solve_valid(&mut self, tiles: &[u32]) -> Play {
        self.line.lay_out(tiles);
        best_play(&self.line, tiles)
    }
}

#[inline(always)]
pub(super) fn best_play(line: &Line, tiles: &[u32]) -> Play {
    let mut best = Rank(i128::MIN);
    View::<false> { line, tiles }.search(&mut best);
    View::<true> { line, tiles }.search(&mut best);
    best.play(spread(line))
}

/// A play as a number that is greater if it is better, so choosing needs no branch: its lead, then
/// its start, inverted, and a bit for facing right. A lead is a score less twice the spread.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank(i128);

impl Rank {
    #[inline(always)]
    fn new(lead: i64, start: usize, direction: Direction) -> Self {
        let faces_right = direction == Direction::Right;
        Self(i128::from(lead) << 64 | i128::from(!(start as u32)) << 1 | i128::from(faces_right))
    }

    #[inline(always)]
    fn lead(self) -> i64 {
        (self.0 >> 64) as i64
    }

    #[inline(always)]
    fn play(self, spread: u128) -> Play {
        let score = (2 * spread).wrapping_add_signed(self.lead().into());
        let direction = if self.0 & 1 == 1 { Direction::Right } else { Direction::Left };
        Play { score, start: !((self.0 >> 1) as u32) as usize, direction }
    }
}

/// The sum of the upper half of the centres less that of the lower half, the same in a mirror.
fn spread(line: &Line) -> u128 {
    let centres = line.centres();
    let pairs = centres.len() / 2;
    let upper = &centres[centres.len() - pairs..];
    let distances = upper.iter().zip(centres).map(|(high, low)| high - low);
    // No distance exceeds the line's length.
    if line.length().checked_mul(pairs as u64).is_some() {
        u128::from(distances.sum::<u64>())
    } else {
        distances.map(u128::from).sum()
    }
}

/// The board as it is, or in a mirror. Its odd tiles are numbered from 1.
struct View<'a, const MIRRORED: bool> {
    line: &'a Line,
    tiles: &'a [u32],
}

impl<const MIRRORED: bool> View<'_, MIRRORED> {
    /// Raises `best` to the best play that leaves by this view's left end.
    #[inline(always)]
    fn search(&self, best: &mut Rank) {
        let odd_count = self.line.centres().len();
        let bounces = odd_count as i64;
        let mut behind = odd_count / 2;
        let mut ceiling = if odd_count % 2 == 1 {
            2 * self.centre(behind + 1) - bounces
        } else {
            let (start, edge) = self.start_before(behind + 1);
            self.offer(edge - bounces, start, Direction::Left, best);
            if odd_count == 0 {
                return;
            }
            behind -= 1;
            2 * (2 * self.centre(behind + 1) - self.centre(odd_count)) - (bounces - 1)
        };
        // The ceiling is the lead of the right-facing play with `behind` odd tiles behind it,
        // plus the coordinate of its start. It falls at every step away from the middle.
        while ceiling >= best.lead() {
            let (start, edge) = self.start_after(behind);
            self.offer(ceiling - edge, start, Direction::Right, best);
            if behind == 0 {
                return;
            }
            let unreached = self.centre(2 * behind) + self.centre(2 * behind + 1);
            let fall = 2 * (unreached - 2 * self.centre(behind) - 1) as u64;
            ceiling = ceiling.saturating_sub_unsigned(fall);
            behind -= 1;
        }
    }

    #[inline(always)]
    fn offer(&self, lead: i64, start: usize, direction: Direction, best: &mut Rank) {
        let direction = if MIRRORED { direction.reversed() } else { direction };
        *best = Rank::new(lead, self.reflect(start), direction).max(*best);
    }

    /// The tile after odd tile `odd`, or the first tile for 0, and its left edge.
    #[inline(always)]
    fn start_after(&self, odd: usize) -> (usize, i64) {
        if odd == 0 {
            return (0, 0);
        }
        let (position, half) = self.odd_tile(odd);
        (position + 1, self.centre(odd) + half)
    }

    /// The tile before odd tile `odd`, or the last tile if there is none, and its right edge.
    #[inline(always)]
    fn start_before(&self, odd: usize) -> (usize, i64) {
        if odd > self.line.centres().len() {
            return (self.tiles.len() - 1, self.line.length() as i64);
        }
        let (position, half) = self.odd_tile(odd);
        (position - 1, self.centre(odd) - half)
    }

    /// An odd tile's position in this view, and half its width.
    #[inline(always)]
    fn odd_tile(&self, odd: usize) -> (usize, i64) {
        let position = self.line.positions()[self.index(odd)] as usize;
        (self.reflect(position), self.tiles[position].div_ceil(2).into())
    }

    #[inline(always)]
    fn centre(&self, odd: usize) -> i64 {
        let centre = self.line.centres()[self.index(odd)];
        (if MIRRORED { self.line.length() - centre } else { centre }) as i64
    }

    #[inline(always)]
    fn index(&self, odd: usize) -> usize {
        if MIRRORED { self.line.centres().len() - odd } else { odd - 1 }
    }

    #[inline(always)]
    fn reflect(&self, position: usize) -> usize {
        if MIRRORED { self.tiles.len() - 1 - position } else { position }
    }
}
