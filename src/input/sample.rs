//! Checks that need an opening's records, which a trial parse supplies.

use super::batch::Batch;
use super::blocks::Block;
use super::layout::{Finding, Layout, Refusal};
use super::opening::OPENING_ROWS;
use super::options::Rules;
use super::parser::Parser;
use crate::value::Value;

/// Refuses a JSON opening in which no record has a key that a flag names.
pub(super) fn require_keys(body: &[u8], layout: &Layout, rules: &Rules) -> Result<(), Refusal> {
    let keep = rules.required_names().map(|(name, _)| name.to_owned()).collect();
    let batch = sample(body, layout, &Rules { keep, ..rules.clone() });
    for (index, (name, flag)) in rules.required_names().enumerate() {
        let mut values = batch.records().iter().map(|record| batch.kept(record).nth(index));
        let lacks = |value| matches!(value, Some(Value::Missing));
        if !batch.records().is_empty() && values.all(lacks) {
            let message = format!("{flag} names `{name}`, but the first records have no such key");
            return Err(Refusal { offset: 0, message });
        }
    }
    Ok(())
}

pub(super) fn thousands_warning(
    body: &[u8],
    offset: usize,
    layout: &Layout,
    rules: &Rules,
) -> Option<Finding> {
    // Such lists are short, so a little text holds enough of them.
    let batch = sample(&body[..body.len().min(16 << 10)], layout, rules);
    let opening = batch.records().iter().take(OPENING_ROWS);
    let mut lists = opening.filter(|record| batch.tiles(record).len() > 1).peekable();
    (lists.peek().is_some() && lists.all(|record| record.grouped)).then(|| Finding {
        offset,
        is_warning: true,
        message: "the first lists all look like `1,337`, and are read as several tiles each; \
                  if those are thousands separators, export the numbers without them"
            .into(),
    })
}

/// The records of some opening text, by the general path. One that is cut short is merely bad.
fn sample(text: &[u8], layout: &Layout, rules: &Rules) -> Batch {
    let rules = Rules { kernel: None, skip_bad: true, ..rules.clone() };
    let mut batch = Batch::default();
    Parser::new(layout, &rules, false).parse(&Block::whole(text), &mut batch);
    batch
}
