//! Starts solvers in such a way that neither they nor their children outlive the run.

use std::io;
use std::process::{Child, Command};

use parking_lot::{Mutex, MutexGuard};

use crate::commands::interrupt::on_interrupt;

/// The solvers that are running. No other can start while this is locked.
static RUNNING: Mutex<Vec<u32>> = Mutex::new(Vec::new());

/// Dropping it ends whatever the solvers have left behind.
pub(super) struct Processes(());

impl Processes {
    pub fn new() -> io::Result<Self> {
        // A process whose parent ends then becomes our child, even if it has left its group.
        #[cfg(target_os = "linux")]
        rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
        on_interrupt(end_all).map(Self)
    }

    pub fn start(&self, command: &mut Command) -> io::Result<Process> {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        let mut running = RUNNING.lock();
        let child = command.spawn()?;
        running.push(child.id());
        Ok(Process(child))
    }
}

impl Drop for Processes {
    fn drop(&mut self) {
        drop(end_all());
    }
}

/// One solver. Dropping it ends it and its children.
pub(super) struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        // After an interrupt this waits for the end, so a killed solver is not reported.
        let mut running = RUNNING.lock();
        running.retain(|&id| id != self.0.id());
        kill_group(self.0.id());
        _ = self.0.kill();
        drop(running);
        _ = self.0.wait();
    }
}

fn end_all() -> MutexGuard<'static, Vec<u32>> {
    let running = RUNNING.lock();
    running.iter().copied().for_each(kill_group);
    #[cfg(target_os = "linux")]
    while end_children() > 0 {}
    running
}

#[cfg(unix)]
fn kill_group(leader: u32) {
    use rustix::process::{Pid, Signal, kill_process_group};
    _ = Pid::from_raw(leader as i32).map(|group| kill_process_group(group, Signal::KILL));
}

#[cfg(not(unix))]
fn kill_group(_: u32) {}

/// Returns how many there were. Their own children are ours afterwards.
#[cfg(target_os = "linux")]
fn end_children() -> usize {
    use rustix::process::{Pid, Signal, WaitOptions, kill_process, waitpid};
    let ours = std::process::id().to_string();
    let child = |entry: std::fs::DirEntry| {
        let stat = std::fs::read(entry.path().join("stat")).ok()?;
        // The state and the parent follow the name, which may hold anything.
        let after_name = stat.rsplit(|&byte| byte == b')').next()?;
        if after_name.split(|&byte| byte == b' ').nth(2)? != ours.as_bytes() {
            return None;
        }
        let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        kill_process(pid, Signal::KILL).ok()?;
        Some(waitpid(Some(pid), WaitOptions::empty()))
    };
    std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(child).count()
}
