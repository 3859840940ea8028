//! Walks a list: series of tiles by a kernel, other items one at a time, and then any padding.

use std::ops::Range;

use super::context::{ListContext, Next, Within};
use super::tile_spelling::TileSpelling;
use crate::batch::RecordBuilder;
use crate::kernel::{Blanks, Spelling};
use crate::syntax::number::Decimal;
use crate::syntax::words::plain_text_end;
use crate::text::parse::form::Hole;
use crate::text::parse::list_style::{ListStyle, common_length};

pub(in crate::text::parse) struct ListReader {
    context: ListContext,
    tile: TileSpelling,
    /// The spelling of a tile, with the gap that was last seen between two tiles.
    spelling: Spelling,
    /// The last item that was accepted as padding.
    padding: Option<Vec<u8>>,
    /// Some tile has had `.0` after it.
    has_points: bool,
    /// Where the last list stood, and the most items that it could have had.
    last: (Range<usize>, usize),
}

/// Where reading stands after some items.
struct Progress {
    /// Just past the last of them.
    end: usize,
    next: Next,
}

impl ListReader {
    pub fn new(context: ListContext) -> Self {
        Self {
            context,
            tile: TileSpelling::plain(),
            spelling: Spelling::plain(context.separator, context.blanks),
            padding: None,
            has_points: false,
            last: (0..0, 0),
        }
    }

    /// Moves to another context, where nothing that was learnt holds.
    #[inline(always)]
    pub fn move_to(&mut self, context: ListContext) {
        if context != self.context {
            *self = Self::new(context);
        }
    }

    /// Reads the list at `start`, of at most `most` items, and returns where it ends. `None`
    /// leaves the record to the general path.
    #[inline(always)]
    pub fn read(
        &mut self,
        text: &[u8],
        start: usize,
        most: usize,
        builder: &mut RecordBuilder,
    ) -> Option<usize> {
        let end = match self.read_series(text, start, most, builder) {
            Ok(Progress { next: Next::End(end), .. }) => end,
            first => self.read_on(text, first, most, builder)?,
        };
        self.last = (start..end, most);
        builder.drop_padding_tiles().then_some(end)
    }

    /// The last list as a hole, if a list of plain numbers could stand in its place.
    pub fn hole(&self, text: &[u8]) -> Option<(Range<usize>, Hole)> {
        let ListContext { within, separator, blanks, .. } = self.context;
        let (Range { start, end }, most) = self.last;
        let start = blanks.skip(text, start);
        let end = text[..end].iter().rposition(|&byte| !blanks.has(byte))? + 1;
        let is_plain = start < end && text[start].is_ascii_digit();
        let hole = Hole::Tiles { separator, most, is_exact: most < usize::MAX };
        (is_plain && within != Within::RejoinedCells && blanks != Blanks::None)
            .then_some((start..end, hole))
    }

    /// What the lists so far have had besides plain numbers.
    pub fn style(&self) -> ListStyle {
        let ListContext { within, separator, .. } = self.context;
        let padding = match &self.padding {
            _ if separator == b' ' => Vec::new(),
            Some(item) if plain_text_end(item, 0, b'"') == item.len() => {
                [&[separator], &item[..]].concat()
            }
            _ if within == Within::Cells => vec![separator],
            _ => Vec::new(),
        };
        ListStyle { padding, allows_points: self.has_points, forbids_spaces: false }
    }

    #[inline(never)]
    fn read_on(
        &mut self,
        text: &[u8],
        mut series: Result<Progress, SeriesStop>,
        most: usize,
        builder: &mut RecordBuilder,
    ) -> Option<usize> {
        let mut count = 0;
        let mut uses_kernel = true;
        loop {
            let Progress { end, next } = match series {
                Ok(progress) => progress,
                Err(stop @ (SeriesStop::Item(start) | SeriesStop::Unsure(start))) => {
                    // Trying again would scan the same series once for each of its tiles.
                    uses_kernel &= matches!(stop, SeriesStop::Item(_));
                    let end = self.context.item_end(text, start);
                    if self.is_padding(&text[start..end], builder) {
                        let left = most - builder.tiles().len();
                        return self.skip_padding(text, start..end, left, builder);
                    }
                    self.read_other_item(&text[start..end], builder)?;
                    Progress { end, next: self.context.next(text, end)? }
                }
            };
            let before = std::mem::replace(&mut count, builder.tiles().len());
            let start = match next {
                Next::End(end) => return Some(end),
                Next::Item(start) if count == most => {
                    return Some(self.before_separator(end, start));
                }
                Next::Item(start) => start,
            };
            if count == before + 1 {
                self.expect_joint(&text[end..self.context.blanks.skip(text, start)]);
            }
            series = if uses_kernel {
                self.read_series(text, start, most - count, builder)
            } else {
                Err(SeriesStop::Item(start))
            };
        }
    }

    /// Reads the items from `start` that have the spelling, or says where the first other one is.
    #[inline(always)]
    fn read_series(
        &mut self,
        text: &[u8],
        start: usize,
        most: usize,
        builder: &mut RecordBuilder,
    ) -> Result<Progress, SeriesStop> {
        let Self { context, tile, spelling, .. } = self;
        let tiles = &mut builder.batch.tiles.items;
        let digits = tile.prefix.end(text, context.blanks.skip(text, start));
        let digits =
            digits.filter(|&at| tile.numbers.may_start(text, at)).ok_or(SeriesStop::Item(start))?;
        let first = tiles.len();
        let Some(last_end) = builder.rules.kernel.read_tiles(text, digits, spelling, most, tiles)
        else {
            tiles.truncate(first);
            return Err(SeriesStop::Unsure(start));
        };
        if tiles.len() == first {
            return Err(SeriesStop::Item(start));
        }
        let end = tile.suffix.end(text, last_end);
        let progress = end.and_then(|end| Some(Progress { end, next: context.next(text, end)? }));
        if progress.is_none() {
            tiles.pop();
        }
        if let Some(doubtful) = &tile.doubtful
            && tiles[first..].iter().any(|value| doubtful.contains(value))
        {
            tiles.truncate(first);
            return Err(SeriesStop::Unsure(start));
        }
        progress.ok_or_else(|| SeriesStop::Item(self.item_start(text, last_end).max(start)))
    }

    /// Where the item whose number ends at `number_end` starts, with the blanks that lead it.
    #[cold]
    fn item_start(&self, text: &[u8], number_end: usize) -> usize {
        let start = self.tile.numbers.start(text, number_end) - self.tile.prefix.bytes().len();
        let leads = |byte: &&u8| self.context.separator != b' ' && self.context.blanks.has(**byte);
        start - text[..start].iter().rev().take_while(leads).count()
    }

    fn read_other_item(&mut self, item: &[u8], builder: &mut RecordBuilder) -> Option<()> {
        let contents = self.context.contents(item)?;
        let number = Decimal::parse(contents)?;
        builder.set_reader().tile(&number, contents).ok()?;
        self.has_points |= item.ends_with(b".0");
        if let Some(tile) = TileSpelling::of(item.trim_ascii_start(), &number, &builder.rules.tiles)
            && let Some(spelling) = tile.spelling(&[self.context.separator], &self.context)
        {
            self.tile = tile;
            self.spelling = spelling;
        }
        Some(())
    }

    /// A series of one tile is the sign that the gap has changed.
    fn expect_joint(&mut self, joint: &[u8]) {
        let is_known = joint[0] == self.context.separator
            && self.tile.prefix.bytes().is_empty()
            && self.context.blanks != Blanks::None;
        if !is_known && let Some(spelling) = self.tile.spelling(joint, &self.context) {
            self.spelling = spelling;
        }
    }

    fn is_padding(&mut self, item: &[u8], builder: &RecordBuilder) -> bool {
        // Padding is often empty, and glibc is slow to compare an empty vector.
        if self.padding.as_ref().is_some_and(|padding| padding.iter().eq(item)) {
            return true;
        }
        let is_padding = |text| builder.rules.tiles.padding.matches(text);
        let matches = is_padding(item) && self.context.contents(item).is_some_and(is_padding);
        if matches {
            item.clone_into(self.padding.get_or_insert_default());
        }
        matches
    }

    /// Steps over up to `left` items of padding, of which `first` is known to be one.
    fn skip_padding(
        &mut self,
        text: &[u8],
        first: Range<usize>,
        mut left: usize,
        builder: &RecordBuilder,
    ) -> Option<usize> {
        let mut end = first.end;
        loop {
            left -= 1;
            let start = match self.context.next(text, end)? {
                Next::End(end) => return Some(end),
                Next::Item(start) if left == 0 => return Some(self.before_separator(end, start)),
                Next::Item(start) => start,
            };
            let item_end = self.context.item_end(text, start);
            if !self.is_padding(&text[start..item_end], builder) {
                return None;
            }
            // The last repeat may be the start of a longer item, so it is checked on its own.
            let period = item_end - end;
            let repeats = (common_length(&text[item_end..], &text[end..]) / period)
                .saturating_sub(1)
                .min(left - 1);
            end = item_end + repeats * period;
            left -= repeats;
        }
    }

    /// Where a list ends that has all its items, given the last one's end and the next one's start.
    fn before_separator(&self, end: usize, next_start: usize) -> usize {
        if self.context.separator == b' ' { end } else { next_start - 1 }
    }
}

/// Why a kernel did not read on.
#[derive(Clone, Copy)]
enum SeriesStop {
    /// The item that starts here has another spelling.
    Item(usize),
    /// A number in the series that starts here is no tile, or may be doubted.
    Unsure(usize),
}
