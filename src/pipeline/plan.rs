//! What is the same for every piece of a run.

use std::sync::Arc;

use super::probe::Stage;
use crate::input::{InputStatus, Opened, Settings};
use crate::output::{CarriedColumns, Compression, Encoded, Encoder, ResultColumns};

pub(super) struct Plan {
    pub settings: Settings,
    pub columns: ResultColumns,
    /// Without one, the output takes the records themselves.
    pub encoder: Option<Encoder>,
    /// The columns above are completed by the first opening.
    pub learns_columns: bool,
    pub rejects: Option<Compression>,
    pub last_stage: Stage,
}

/// The columns of a run that learns them from its first opening.
pub(super) struct Learnt {
    pub columns: ResultColumns,
    pub carried: Option<CarriedColumns>,
}

impl Plan {
    /// The columns that this input would give the output, if it were the first.
    pub fn learn(&self, status: &InputStatus) -> Option<Arc<Learnt>> {
        let Opened { headings, types, .. } =
            status.opened.as_ref().filter(|_| self.learns_columns)?;
        let mut columns = ResultColumns { types: types.clone(), ..self.columns.clone() };
        if !self.settings.rules.wanted.keep_all {
            return Some(Arc::new(Learnt { columns, carried: None }));
        }
        let mut headings = headings.as_deref()?.clone();
        for (heading, _) in &*status.label.fields {
            if !headings.iter().any(|own| own.name == heading.name) {
                headings.push(heading.clone());
            }
        }

        let carried = CarriedColumns::new(&headings, &columns.names());
        columns.kept.clone_from(&carried.names);
        Some(Arc::new(Learnt { columns, carried: Some(carried) }))
    }

    pub fn header(&self, learnt: Option<&Learnt>) -> Encoded {
        let columns = learnt.map_or(&self.columns, |learnt| &learnt.columns);
        self.encoder.as_ref().map(|encoder| encoder.header(columns)).unwrap_or_default()
    }
}
