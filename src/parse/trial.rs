//! What a trial reading of an opening shows about its fields.

use super::{Dialect, Rules, fill};
use crate::layout::{Layout, OPENING_ROWS};
use crate::record::{Batch, Field};
use crate::source::Block;
use crate::syntax::names::Wanted;

/// A record that the opening cuts short is merely bad.
fn trial(body: &[u8], layout: &Layout, rules: &Rules, wanted: Wanted) -> Batch {
    let (mut batch, rules) = (Batch::default(), Rules { wanted, skip_bad: true, ..rules.clone() });
    let dialect = Dialect { layout: layout.clone(), rules, is_transcoded: false, added_size: 0 };
    let mut rest = Some(Block::whole(body));
    while let Some(block) = rest {
        rest = fill(&mut batch, &block, &dialect);
    }
    batch
}

/// A refusal, if no record of a JSON opening has a key that a flag names.
pub(crate) fn missing_key(body: &[u8], layout: &Layout, rules: &Rules) -> Option<String> {
    let keep: Vec<_> = rules.wanted.chosen().map(|(name, _)| name.to_owned()).collect();
    if keep.is_empty() || matches!(layout, Layout::Csv(_)) {
        return None;
    }
    let batch =
        trial(body, layout, rules, Wanted { keep, keep_all: false, ..rules.wanted.clone() });
    let is_lacking = |index: usize| {
        let mut fields = batch.records.iter().map(|record| batch.kept[record.kept.start + index]);
        !batch.records.is_empty() && fields.all(|field| matches!(field, Field::Missing))
    };
    let (_, (name, flag)) =
        rules.wanted.chosen().enumerate().find(|(index, _)| is_lacking(*index))?;
    Some(format!("{flag} names `{name}`, but the first records have no such key"))
}

/// The records among the first [`OPENING_ROWS`] rows of an opening.
pub(crate) fn first_records(body: &[u8], layout: &Layout, rules: &Rules) -> Batch {
    let next = |&end: &usize| Some(end + layout.framing().first_boundary(&body[end..])?);
    let end = std::iter::successors(Some(0), next).nth(OPENING_ROWS).unwrap_or(body.len());
    trial(&body[..end], layout, rules, rules.wanted.clone())
}
