//! What `--check` makes of a finished run.

use ellys_bounce::Summary;
use ellys_bounce::support::grouped;

use crate::arguments::flags::Checked;
use crate::console::exit::Exit;

/// `rows` says where the results are.
pub(super) fn verdict(summary: &Summary, check: Option<Checked>, rows: &str) -> Result<(), Exit> {
    let unchecked = summary.scored - summary.checked;
    match summary.mismatched {
        0 if unchecked > 0 && check == Some(Checked::All) => Err(Exit::Check(format!(
            "{} of {} scored records have no expected score; pass --check=some to allow that",
            grouped(unchecked),
            grouped(summary.scored)
        ))),
        0 => Ok(()),
        count => Err(Exit::Check(format!(
            "{} of {} checked scores mismatched; see {rows} where `match` is false",
            grouped(count),
            grouped(summary.checked)
        ))),
    }
}
