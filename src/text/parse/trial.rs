//! Trial readings of an opening, which find what only a parser can.

use std::sync::Arc;

use super::fill::parse;
use super::rows::Records;
use crate::batch::{Batch, Binding, Cell, Constants, Heading, RecordBuilder, Rules, Schema};
use crate::fault::Fault;
use crate::syntax::names::Wanted;
use crate::text::layout::Layout;
use crate::text::source::Ending;

/// A binding under which each record has its kept fields as members.
fn open_binding(own: &[Heading]) -> Binding {
    Binding::new(&Arc::new(Schema::open()), own, Constants::default(), Cell::Missing)
}

/// One list on its own, in any spelling that a file may use.
pub(crate) fn read_list(list: &[u8], rules: &Rules) -> Result<Vec<u32>, Fault> {
    let mut batch = Batch::default();
    let rules = rules.clone().for_trial();
    let binding = open_binding(&[]);
    let mut builder = RecordBuilder::new(&mut batch, &rules, &binding);
    builder.read_list(list)?;
    builder.check_length()?;
    Ok(batch.tiles.items)
}

/// Adds all the records of `text`. One that the opening cuts short is merely bad.
pub(super) fn read_all(text: &[u8], layout: &Layout, rules: &Rules, batch: &mut Batch) {
    let binding = open_binding(&layout.headings(&rules.wanted, false));
    let mut builder = RecordBuilder::new(batch, rules, &binding);
    builder.room = usize::MAX;
    let records = Records { text, is_first: true, ending: Ending::EndOfInput, answers: None };
    parse(records, layout, &mut builder);
}

/// Reads `body` for the `wanted` names, past any bad record or doubt.
pub(super) fn trial(body: &[u8], layout: &Layout, rules: &Rules, wanted: Wanted) -> Batch {
    let rules = Rules { wanted, ..rules.clone() }.for_trial();
    let mut batch = Batch::default();
    read_all(body, layout, &rules, &mut batch);
    batch
}

/// A refusal, if no record of a JSON opening has a key that a flag names.
pub(crate) fn missing_key(body: &[u8], layout: &Layout, rules: &Rules) -> Option<String> {
    let keep: Vec<_> = rules.wanted.chosen().map(|(name, _)| name.to_owned()).collect();
    if keep.is_empty() || !matches!(layout, Layout::Json(_)) {
        return None;
    }
    let batch =
        trial(body, layout, rules, Wanted { keep, keep_all: false, ..rules.wanted.clone() });
    let has = |field| {
        batch.rows() == 0 || batch.members.items.iter().any(|member| member.heading == field)
    };
    let (_, (name, flag)) = rules.wanted.chosen().enumerate().find(|&(field, _)| !has(field))?;
    Some(format!("{flag} names `{name}`, but the first records have no such key"))
}
