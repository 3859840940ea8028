//! What the user sees of a run: progress, messages and the exit code.

pub(crate) mod exit;
mod progress;
pub(crate) mod units;

pub(crate) use progress::{Console, Goal, error, say_remark, warn};
