//! Tells whether a part may have lost its header, before its results take their name.

use std::sync::OnceLock;

use super::targets::Target;
use crate::fault::Doubt;
use crate::input::{Depth, ReadSettings};
use crate::text::layout::{Headers, OtherCells};

pub(super) struct PartHeaders<'a> {
    settings: &'a ReadSettings,
    /// The headers of the parts whose results are up to date, and the parts that are not.
    finished: Headers,
    unfinished: &'a [&'a Target<'a>],
    /// The headers of all. They are looked for once a part turns out to have none.
    all: OnceLock<Headers>,
}

impl<'a> PartHeaders<'a> {
    pub fn new(
        settings: &'a ReadSettings,
        finished: Headers,
        unfinished: &'a [&'a Target],
    ) -> Self {
        Self { settings, finished, unfinished, all: OnceLock::new() }
    }

    /// The doubt that the other parts raise about the one with this `name`, if they raise any.
    pub fn doubt(&self, kind: OtherCells, name: &str) -> Option<Doubt> {
        if self.settings.rules.as_is || !kind.is_headerless() {
            return None;
        }
        self.all.get_or_init(|| self.look_at_all()).doubt(kind, name)
    }

    fn look_at_all(&self) -> Headers {
        let mut headers = self.finished.clone();
        for target in self.unfinished {
            let mut input = target.input();
            if let Some(preview) = input.preview(self.settings, Depth::Format, &mut || {}) {
                headers.add(preview.other_cells, input.name());
            }
        }
        headers
    }
}
