//! What a trial reading of an opening shows about its fields.

use std::collections::HashSet;
use std::sync::Arc;

use super::block::{Dialect, fill};
use super::rules::Rules;
use crate::layout::{Layout, OPENING_ROWS};
use crate::record::{Batch, Field, Heading};
use crate::source::Block;
use crate::syntax::names::Wanted;

/// A record that the opening cuts short is merely bad.
fn trial(body: &[u8], layout: &Layout, rules: &Rules, wanted: Wanted) -> Batch {
    let (mut batch, rules) = (Batch::default(), Rules { wanted, skip_bad: true, ..rules.clone() });
    let dialect = Dialect { layout: layout.clone(), is_transcoded: false };
    fill(&mut batch, &Block::whole(body), &dialect, &rules, &|_| true);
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

/// The fields that a header names, or that the first records of JSON have, in the order first seen.
pub(crate) fn opening_headings(body: &[u8], layout: &Layout, rules: &Rules) -> Arc<Vec<Heading>> {
    if let Layout::Csv(layout) = layout {
        return Arc::clone(&layout.headings);
    }
    let next = |&end: &usize| Some(end + layout.framing().first_boundary(&body[end..])?);
    let end = std::iter::successors(Some(0), next).nth(OPENING_ROWS).unwrap_or(body.len());
    let batch = trial(&body[..end], layout, rules, rules.wanted.clone());
    // The batch's headings include those of bad records.
    let mut seen = HashSet::new();
    let firsts = batch.kept_headings.iter().filter(|&heading| seen.insert(heading));
    Arc::new(firsts.map(|&heading| batch.headings[heading].clone()).collect())
}
