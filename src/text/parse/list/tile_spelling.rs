//! How one tile is written, learnt from an item that the general rules have accepted.

use std::ops::Range;

use super::context::ListContext;
use crate::kernel::{Blanks, ExponentSpelling, Numbers, Spelling, Template};
use crate::syntax::number::Decimal;
use crate::syntax::tile::TileRules;

pub(super) struct TileSpelling {
    /// What stands before the number, such as a quote.
    pub prefix: Template,
    pub numbers: Numbers,
    /// What stands after it, such as `.0`.
    pub suffix: Template,
    /// The tiles that might be doubted in this spelling, which only the general rules can check.
    pub doubtful: Option<Range<u32>>,
}

impl TileSpelling {
    pub fn plain() -> Self {
        Self {
            prefix: Template::default(),
            numbers: Numbers::Plain,
            suffix: Template::default(),
            doubtful: None,
        }
    }

    /// The spelling of `item`, of which `number` is a part, if a kernel can read others like it.
    pub fn of(item: &[u8], number: &Decimal, rules: &TileRules) -> Option<Self> {
        let digits = number.whole_within(item);
        let decimals = number.decimals();
        let (numbers, end, doubtful) = match number.exponent() {
            None => {
                let numbers =
                    if item[digits.start] == b'0' { Numbers::ZeroFilled } else { Numbers::Plain };
                (numbers, digits.end, (decimals == 3 && rules.doubts_points).then_some(0..1000))
            }
            Some(0..=9) if digits.len() == 1 && decimals > 0 && !item.contains(&b'-') => {
                let end = item.iter().rposition(u8::is_ascii_digit)? + 1;
                let form = ExponentSpelling::like(&item[digits.start..end], decimals)?;
                let rounded = (decimals < 8 && rules.doubts_rounding)
                    .then(|| 10u32.pow(decimals as u32 + 1)..u32::MAX);
                (Numbers::Exponent(form), end, rounded)
            }
            Some(_) => return None,
        };
        let prefix = Template::of(&[&item[..digits.start]])?;
        let suffix = Template::of(&[&item[end..]])?;
        Some(Self { prefix, numbers, suffix, doubtful })
    }

    /// A series of such tiles with `joint` between them: a separator and the blanks round it.
    pub fn spelling(&self, joint: &[u8], context: &ListContext) -> Option<Spelling> {
        let prefix = self.prefix.bytes();
        let suffix = self.suffix.bytes();
        if !prefix.is_empty() {
            return Spelling::new(self.numbers, &[suffix, joint, prefix], Blanks::None);
        }
        // With nothing before the next number, the blanks may vary, as they do in aligned columns.
        let before = if context.separator == b' ' { 0 } else { context.blanks.skip(joint, 0) };
        Spelling::new(
            self.numbers,
            &[suffix, &joint[..before], &[context.separator]],
            context.blanks,
        )
    }
}
