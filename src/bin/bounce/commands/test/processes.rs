//! Starts solvers in such a way that neither they nor their children outlive their board.

use std::io;
use std::process::{Child, Command};
use std::sync::Arc;

use parking_lot::Mutex;

#[cfg(target_os = "linux")]
use super::orphans::{self, Orphans};

/// No solver can start or be reported while its state is locked.
#[derive(Clone)]
pub(super) struct Processes(Arc<Mutex<State>>);

struct State {
    /// The process of each running solver, and its number among those that have started.
    running: Vec<(u32, u64)>,
    started: u64,
    #[cfg(target_os = "linux")]
    orphans: Orphans,
}

impl Processes {
    pub fn new() -> io::Result<Self> {
        let state = State {
            running: Vec::new(),
            started: 0,
            #[cfg(target_os = "linux")]
            orphans: Orphans::new()?,
        };
        Ok(Self(Arc::new(Mutex::new(state))))
    }

    pub fn start(&self, command: &mut Command) -> io::Result<Process<'_>> {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        let state = &mut *self.0.lock();
        let child = command.spawn()?;
        state.running.push((child.id(), state.started));
        state.started += 1;
        Ok(Process { child, all: self })
    }

    /// Ends them all for good. The state stays locked, so that a killed solver is not reported.
    pub fn end_all(&self) {
        let mut state = self.0.lock();
        for (leader, _) in state.running.drain(..) {
            kill_group(leader);
            #[cfg(target_os = "linux")]
            orphans::adopt_children(leader);
        }
        state.end_orphans();
        std::mem::forget(state);
    }
}

impl State {
    fn end_orphans(&mut self) {
        #[cfg(target_os = "linux")]
        self.orphans.end(&self.running, self.started);
    }
}

/// One solver. Dropping it ends it and its children.
pub(super) struct Process<'a> {
    pub child: Child,
    all: &'a Processes,
}

impl Drop for Process<'_> {
    fn drop(&mut self) {
        let mut state = self.all.0.lock();
        kill_group(self.child.id());
        _ = self.child.kill();
        _ = self.child.wait();
        state.running.retain(|&(id, _)| id != self.child.id());
        state.end_orphans();
    }
}

#[cfg(unix)]
fn kill_group(leader: u32) {
    use rustix::process::{Pid, Signal, kill_process_group};
    _ = Pid::from_raw(leader as i32).map(|group| kill_process_group(group, Signal::KILL));
}

#[cfg(not(unix))]
fn kill_group(_: u32) {}
