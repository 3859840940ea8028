//! What is known about an input from outside it.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use super::path_fields::AddedField;
use crate::batch::{Binding, Cell, Constants, Heading, Rules, Schema, Value, read_expected};
use crate::error::Error;
use crate::fault::Doubt;
use crate::syntax::names::Wanted;
use crate::wording::excerpt;

#[derive(Clone, Default)]
pub(crate) struct Label {
    pub name: Arc<str>,
    /// Known if it was opened by name.
    pub path: Option<Arc<Path>>,
    /// Fields that a record has unless it has its own.
    pub fields: Arc<[AddedField]>,
    /// The fields that the output's path has, so that a run which keeps all fields leaves them out.
    pub in_output_path: Arc<[AddedField]>,
}

impl Label {
    /// The value of the field with this normalised name.
    pub fn value(&self, name: &str) -> Option<&str> {
        self.fields.iter().find(|field| field.heading.name == name)?.value.as_deref()
    }

    /// The rules for this input, whose records need not have the fields that the label has.
    pub fn rules<'r>(&self, rules: &'r Rules) -> Cow<'r, Rules> {
        let mut rules = Cow::Borrowed(rules);
        for AddedField { heading: Heading { name, .. }, value, .. } in &*self.fields {
            let Rules { wanted, require_ids, .. } = rules.to_mut();
            wanted.id.chosen &= *name != wanted.id.text;
            wanted.expected.chosen &= *name != wanted.expected.text;
            *require_ids &= *name != wanted.id.text || value.as_ref().is_none_or(String::is_empty);
        }
        rules
    }

    /// Ties the input to the schema. `own` are its kept fields, as far as they are known.
    pub fn bind(
        &self,
        schema: &Arc<Schema>,
        wanted: &Wanted,
        own: &[Heading],
        absent: Cell,
    ) -> Result<Binding, Error> {
        let mut binding = Binding::new(schema, own, self.constants(wanted)?, absent);
        binding.added_size += self.name.len();
        Ok(binding)
    }

    /// The label's fields, as far as the run reads them.
    fn constants(&self, wanted: &Wanted) -> Result<Constants, Error> {
        let mut constants = Constants::default();
        for field in &*self.fields {
            let name = &field.heading.name;
            let is_id = *name == wanted.id.text;
            let is_expected = wanted.check && *name == wanted.expected.text;
            let kept_as = if wanted.keep_all {
                let is_elsewhere = is_id
                    || is_expected
                    || self.in_output_path.iter().any(|other| other.is_same(field));
                (!is_elsewhere).then(|| field.heading.clone())
            } else {
                wanted.keep.contains(name).then(|| Heading::new(name))
            };
            if !field.is_text && (is_id || kept_as.is_some()) {
                let value = field.value.as_deref().unwrap_or_default();
                let shown = format!("{}={value}", field.heading.spelt);
                return Err(Doubt::FolderIsNoText(excerpt(shown)).refusal(&self.name, None));
            }
            let text = field.value.as_ref().map(String::as_bytes);
            let cell =
                Cell::store(text.map_or(Value::Json(b"null"), Value::Text), &mut constants.text);
            constants.kept.extend(kept_as.map(|heading| (heading, cell)));
            match text {
                Some([_, ..]) if is_id => constants.id = cell,
                Some(text) if is_expected => {
                    constants.expected = read_expected(text, &mut constants.text)
                        .map_err(|fault| Error::input_in(&self.name, fault))?;
                }
                _ => {}
            }
        }
        Ok(constants)
    }
}
