//! The boards of `--boards`, which come from the user's files.

use ellys_bounce::support::{DataSet, printable, tell_skipped};
use ellys_bounce::{Error, Event, ReadOptions, ScoreOptions, Set, Shape, try_score_each};

use super::boards::Boards;
use crate::console::exit::Exit;
use crate::console::say_remark;

/// Each board, with the file and the line where it stands.
pub(super) struct GivenBoards(Vec<(Vec<u32>, String)>);

impl GivenBoards {
    pub fn read(data: &mut DataSet, read: ReadOptions, quiet: bool) -> Result<Self, Exit> {
        data.check_openable()?;
        let show = |event: Event| say_remark(event, quiet);
        tell_skipped(data, show);
        let mut options = ScoreOptions::default();
        options.read = read;
        let mut boards = Vec::new();
        try_score_each(data.inputs(), &options, show, |set: Set, _| {
            boards.push((set.tiles().to_vec(), format!("{}:{}", set.file(), set.line())));
            Ok::<_, Error>(())
        })?;
        if boards.is_empty() {
            return Err(Exit::Input("--boards holds no board to try".into()));
        }
        Ok(Self(boards))
    }
}

impl Boards for GivenBoards {
    fn count(&self) -> u64 {
        self.0.len() as u64
    }

    fn get(&self, index: u64) -> Vec<u32> {
        self.0[index as usize].0.clone()
    }

    fn name(&self, index: u64) -> String {
        format!("the board at {}", printable(&self.0[index as usize].1))
    }

    fn limits(&self) -> Shape {
        let mut limits = Shape::default();
        limits.length = 1..=u32::MAX;
        limits
    }
}
