//! What is the same for every batch that goes to one output.

use std::sync::Arc;

use super::probe::Stage;
use crate::batch::Schema;
use crate::dispatch::Columns;
use crate::error::Error;
use crate::format::Compression;
use crate::input::{Depth, ReadSettings, Survey};
use crate::output::{Encoder, OutputSettings, Table};

#[derive(Clone)]
pub(super) struct Plan {
    pub settings: ReadSettings,
    pub schema: Arc<Schema>,
    pub product: Product,
    /// The compression of the rejects, if they are wanted.
    pub rejects: Option<Compression>,
    pub last_stage: Stage,
}

/// What the workers make of each batch.
#[derive(Clone)]
pub(super) enum Product {
    /// Nothing, because the batch itself goes to the caller.
    Sets,
    Survey(Depth),
    Rows(Arc<Encoding>),
}

pub(super) struct Encoding {
    pub table: Arc<Table>,
    pub encoder: Box<dyn Encoder>,
    pub compression: Compression,
}

impl Plan {
    /// A plan that hands on the batches as they are.
    pub fn new(settings: ReadSettings, schema: Schema) -> Self {
        Self {
            settings,
            schema: Arc::new(schema),
            product: Product::Sets,
            rejects: None,
            last_stage: Stage::Write,
        }
    }

    /// Makes it write a `file` with these `columns`, for the inputs of this `survey`.
    pub fn write(
        &mut self,
        columns: &Columns,
        file: &OutputSettings,
        survey: &Survey,
    ) -> Result<(), Error> {
        self.schema = Arc::clone(&columns.schema);
        self.product = Product::Rows(Arc::new(Encoding {
            table: Arc::clone(&columns.table),
            encoder: columns.encoder(file, survey)?,
            compression: file.compression,
        }));
        Ok(())
    }

    pub fn write_rejects(&mut self, compression: Compression) {
        self.settings.rules.skip_bad = true;
        self.rejects = Some(compression);
    }

    pub fn stop_after(&mut self, stage: Stage) {
        self.last_stage = stage;
        self.settings.parses = stage > Stage::Read;
    }

    pub fn encoding(&self) -> Option<&Encoding> {
        if let Product::Rows(encoding) = &self.product { Some(encoding) } else { None }
    }
}
