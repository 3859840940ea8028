//! What is known about an input from outside it.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use crate::batch::{Batch, Field, Heading, Value};
use crate::error::{Error, Remark};
use crate::text::parse::{Rules, expected_digits};
use crate::text::syntax::names::Wanted;

#[derive(Clone, Default)]
pub(crate) struct Label {
    pub name: Arc<str>,
    /// Known if it was opened by name.
    pub path: Option<Arc<Path>>,
    /// Fields that a record has unless it has its own. `None` is null.
    pub fields: Arc<[(Heading, Option<String>)]>,
    /// The normalised names of those that a run which keeps all fields leaves out.
    pub not_carried: Arc<[String]>,
}

impl Label {
    /// The value of the field with this normalised name.
    pub fn value(&self, name: &str) -> Option<&str> {
        self.fields.iter().find(|(heading, _)| heading.name == name)?.1.as_deref()
    }

    /// The rules for this input, whose records need not have the fields that the label has.
    pub fn rules<'r>(&self, rules: &'r Rules) -> Cow<'r, Rules> {
        let mut rules = Cow::Borrowed(rules);
        for (Heading { name, .. }, value) in &*self.fields {
            let Rules { wanted, require_ids, .. } = rules.to_mut();
            wanted.supplied.push(name.clone());
            wanted.id.chosen &= *name != wanted.id.text;
            wanted.expected.chosen &= *name != wanted.expected.text;
            *require_ids &= *name != wanted.id.text || value.as_ref().is_none_or(String::is_empty);
        }
        rules
    }

    /// The fields that are carried when all are kept. The results have the others already.
    pub fn carried<'l>(
        &'l self,
        wanted: &'l Wanted,
    ) -> impl Iterator<Item = &'l (Heading, Option<String>)> {
        self.fields.iter().filter(|(Heading { name, .. }, _)| {
            let is_in_results =
                *name == wanted.id.text || wanted.check && *name == wanted.expected.text;
            wanted.keep_all && !is_in_results && !self.not_carried.contains(name)
        })
    }

    /// Gives the batch's records the fields that are wanted, and that they lack.
    pub fn supply(&self, batch: &mut Batch, wanted: &Wanted) -> Result<(), Error> {
        let fill = |own: &mut Field, field| {
            if matches!(own, Field::Missing) {
                *own = field
            }
        };
        for (heading, value) in self.carried(wanted) {
            let field = batch.store(as_value(value));
            batch.common.push((heading.clone(), field));
        }
        for (heading, value) in &*self.fields {
            if let Some(index) = wanted.keep.iter().position(|name| *name == heading.name) {
                let field = batch.store(as_value(value));
                batch
                    .kept
                    .iter_mut()
                    .skip(index)
                    .step_by(wanted.keep.len())
                    .for_each(|own| fill(own, field));
            }
        }
        if let Some(id) = self.value(&wanted.id.text).filter(|id| !id.is_empty()) {
            let id = batch.store(Value::Text(id.as_bytes()));
            batch.records.iter_mut().for_each(|record| fill(&mut record.id, id));
            batch.bad.iter_mut().for_each(|bad| fill(&mut bad.id, id));
        }
        if let Some(expected) = self.value(&wanted.expected.text).filter(|_| wanted.check) {
            let expected = expected_digits(expected.as_bytes(), batch);
            let expected =
                expected.map_err(|fault| Error::Input(Remark::new(&self.name, None, fault)))?;
            batch.records.iter_mut().for_each(|record| fill(&mut record.expected, expected));
        }
        Ok(())
    }
}

fn as_value(value: &Option<String>) -> Value<'_> {
    value.as_ref().map_or(Value::Json(b"null"), |text| Value::Text(text.as_bytes()))
}
