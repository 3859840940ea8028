//! A good record that the output's columns cannot hold.

use crate::error::{Error, Remark};
use crate::wording::excerpt;

const WAY_OUT: &str = "the columns are fixed once results are out, so name files as the input \
    and with -o, which lets bounce start again, or pass --to jsonl";

/// A misfit ends the run.
#[derive(Debug)]
pub(crate) struct Misfit {
    /// Counted from 0 in the batch.
    pub line: u64,
    message: String,
    /// Columns that were settled from the whole input would hold the record.
    is_late: bool,
}

impl Misfit {
    pub fn late_field(line: u64, name: &str) -> Self {
        let message = format!("the first records had no field `{}`; {WAY_OUT}", excerpt(name));
        Self { line, message, is_late: true }
    }

    pub fn late_type(line: u64, name: &str) -> Self {
        let name = excerpt(name);
        let message =
            format!("the field `{name}` needs a wider type than it did at first; {WAY_OUT}");
        Self { line, message, is_late: true }
    }

    pub fn unwritable(line: u64, name: &str, why: &str) -> Self {
        let message = format!("cannot write the column `{}` as Parquet: {why}", excerpt(name));
        Self { line, message, is_late: false }
    }

    pub fn error(&self, file: &str, line: Option<u64>) -> Error {
        let remark = Remark::new(file, line, &self.message);
        if self.is_late { Error::Misfit(remark) } else { Error::Input(remark) }
    }
}
