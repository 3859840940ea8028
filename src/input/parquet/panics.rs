//! Arrow's reader panics on a few damaged files, and those are bad input like any other.

use std::cell::Cell;
use std::fmt::Display;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

thread_local!(static IS_DECODING: Cell<bool> = const { Cell::new(false) });

/// Runs `decode`, and words its error or its panic. Other panics are still reported as before.
pub(super) fn contained<T, E: Display>(decode: impl FnOnce() -> Result<T, E>) -> Result<T, String> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_DECODING.get() {
                report(panic);
            }
        }));
    });
    IS_DECODING.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(decode));
    IS_DECODING.set(false);
    outcome
        .map_err(|_| "its contents contradict each other".to_owned())?
        .map_err(|error| error.to_string())
}
