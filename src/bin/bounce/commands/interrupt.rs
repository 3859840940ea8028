//! Work that must be done even if the user stops the program.

use std::io;

/// On Ctrl-C or a request to end, runs `clean_up`, and then ends as that signal would have.
/// What `clean_up` returns is held to the end.
#[cfg(unix)]
pub(crate) fn on_interrupt<T>(clean_up: impl FnOnce() -> T + Send + 'static) -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    let mut signals = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
    let wait = move || {
        if let Some(signal) = signals.forever().next() {
            let _held = clean_up();
            _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    };
    std::thread::Builder::new().spawn(wait).map(drop)
}

/// Windows sends Ctrl-C to every process of the console.
#[cfg(not(unix))]
pub(crate) fn on_interrupt<T>(_: impl FnOnce() -> T + Send + 'static) -> io::Result<()> {
    Ok(())
}
