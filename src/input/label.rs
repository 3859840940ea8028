//! What is known about an input from outside it.

use std::borrow::Cow;
use std::sync::Arc;

use crate::record::{Batch, Field, Heading, Value};
use crate::syntax::names::Wanted;

#[derive(Clone, Default)]
pub(crate) struct Label {
    pub name: Arc<str>,
    /// Fields that a record has unless it has its own. `None` is null.
    pub fields: Arc<[(Heading, Option<String>)]>,
}

impl Label {
    /// What to look for in this input.
    pub fn wanted<'w>(&self, wanted: &'w Wanted) -> Cow<'w, Wanted> {
        let mut wanted = Cow::Borrowed(wanted);
        for (heading, _) in &*self.fields {
            wanted.to_mut().supplied.push(heading.name.clone());
        }
        wanted
    }

    /// Gives the batch's records the fields that are wanted, and that they lack.
    pub fn supply(&self, batch: &mut Batch, wanted: &Wanted) {
        for (heading, value) in &*self.fields {
            let field = batch.store(
                value.as_ref().map_or(Value::Json(b"null"), |text| Value::Text(text.as_bytes())),
            );
            if wanted.keep_all {
                batch.common.push((heading.clone(), field));
            } else if let Some(index) = wanted.keep.iter().position(|name| *name == heading.name) {
                let column = batch.kept.iter_mut().skip(index).step_by(wanted.keep.len());
                column.filter(|own| matches!(own, Field::Missing)).for_each(|own| *own = field);
            }
        }
    }
}
