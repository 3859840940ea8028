//! One play of one board, ready to be told or drawn.

use ellys_bounce::support::{counted, grouped};
use ellys_bounce::{BoardError, Direction, Leg, Play, legs, solve};

/// One play of one board.
pub(crate) struct Story {
    /// Where the board came from, printable.
    pub source: String,
    pub tiles: Vec<u32>,
    pub play: Play,
    pub best: Play,
    pub legs: Vec<Leg>,
}

impl Story {
    pub fn new(
        source: String,
        tiles: Vec<u32>,
        chosen: Option<(usize, Direction)>,
    ) -> Result<Self, BoardError> {
        let best = solve(&tiles)?;
        let (start, direction) = chosen.unwrap_or((best.start, best.direction));
        let legs = legs(&tiles, start, direction)?;
        let last = legs[legs.len() - 1];
        Ok(Self { source, play: Play { score: last.score, start, direction }, best, legs, tiles })
    }

    pub fn title(&self) -> String {
        let odd = self.tiles.iter().filter(|&tile| tile % 2 == 1).count();
        let tiles = counted(self.tiles.len() as u64, "tile");
        format!("{}: {tiles}, {} odd", self.source, grouped(odd))
    }

    /// The play that is shown, and then the best if that is another.
    pub fn plays(&self) -> Vec<String> {
        let line = |name, Play { score, start, direction }| {
            format!("{name} play scores {}, from tile {start} facing {direction}.", grouped(score))
        };
        let chosen = (self.play != self.best).then(|| line("This", self.play));
        chosen.into_iter().chain([line("The best", self.best)]).collect()
    }

    /// At most `most` legs and their indices, evenly spaced, with the last among them. The stride,
    /// which is returned too, is odd so that they still alternate in direction.
    pub fn sampled_legs(&self, most: usize) -> (Vec<(usize, Leg)>, usize) {
        let stride = self.legs.len().div_ceil(most) | 1;
        let first = (self.legs.len() - 1) % stride;
        (self.legs.iter().copied().enumerate().skip(first).step_by(stride).collect(), stride)
    }

    /// The end of the board that the hero leaves by.
    pub fn exit(&self) -> Direction {
        let last = self.legs[self.legs.len() - 1];
        if last.bounces { last.direction.reversed() } else { last.direction }
    }
}
