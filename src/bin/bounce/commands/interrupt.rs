//! Work that must be done even if the user stops the program.

use std::io;

/// On Ctrl-C or a request to end, runs `clean_up`, and then ends as that signal would have.
/// A signal that is ignored, as under `nohup`, stays so.
#[cfg(unix)]
pub(crate) fn on_interrupt<T>(clean_up: impl FnOnce() -> T + Send + 'static) -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    let ignored = ignored_signals().unwrap_or(0);
    let heeded = [SIGHUP, SIGINT, SIGQUIT, SIGTERM]
        .into_iter()
        .filter(|signal| ignored >> (signal - 1) & 1 == 0);
    let mut signals = signal_hook::iterator::Signals::new(heeded)?;
    let wait = move || {
        if let Some(signal) = signals.forever().next() {
            clean_up();
            _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    };
    std::thread::Builder::new().spawn(wait).map(drop)
}

/// A bit for each signal, where the system tells that without `unsafe` code.
#[cfg(unix)]
fn ignored_signals() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let bits = status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?;
    u64::from_str_radix(bits.trim(), 16).ok()
}

/// Windows sends Ctrl-C to every process of the console.
#[cfg(not(unix))]
pub(crate) fn on_interrupt<T>(_: impl FnOnce() -> T + Send + 'static) -> io::Result<()> {
    Ok(())
}
