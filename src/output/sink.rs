//! The seam between the run and an output.

use std::ops::ControlFlow;

use super::encoder::{Encoded, FileWriter};
use super::results::Scored;
use crate::error::Error;

/// Takes batches in order, on one thread at a time.
pub(crate) trait Output: Send {
    /// Takes the header, if the output has an encoder.
    fn start(&mut self, _header: &mut Encoded) -> Result<(), Error> {
        Ok(())
    }

    /// `encoded` holds the batch's rows if the output has an encoder. A break stops the run, and
    /// says how many of the batch's records were taken.
    fn take(&mut self, scored: Scored, encoded: &mut Encoded) -> Result<ControlFlow<usize>, Error>;

    /// Delivers all that has been taken.
    fn flush(&mut self) -> Result<(), Error> {
        Ok(())
    }

    fn finish(&mut self) -> Result<(), Error> {
        Ok(())
    }
}

impl Output for FileWriter<'_> {
    fn start(&mut self, header: &mut Encoded) -> Result<(), Error> {
        self.write(header)
    }

    fn take(&mut self, _: Scored, encoded: &mut Encoded) -> Result<ControlFlow<usize>, Error> {
        self.write(encoded).map(ControlFlow::Continue)
    }

    fn flush(&mut self) -> Result<(), Error> {
        FileWriter::flush(self)
    }

    fn finish(&mut self) -> Result<(), Error> {
        FileWriter::finish(self)
    }
}

/// An output that is a function.
pub(crate) struct Callback<F>(pub F);

impl<F: FnMut(Scored) -> ControlFlow<usize> + Send> Output for Callback<F> {
    fn take(&mut self, scored: Scored, _: &mut Encoded) -> Result<ControlFlow<usize>, Error> {
        Ok(self.0(scored))
    }
}
