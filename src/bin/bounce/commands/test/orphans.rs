//! Ends the processes that solvers leave behind. On Linux, each becomes our child when its parent
//! ends, even if it has left its group.

use std::collections::{HashMap, HashSet};
use std::io;

use rustix::process::{Pid, Signal, WaitOptions, getpgrp, getpid, kill_process, waitpid};

pub(super) struct Orphans {
    /// The processes that were there before any solver. We may have inherited some as children.
    strangers: HashSet<Pid>,
    /// For each orphan, how many solvers had started when it was first seen. It is one of theirs.
    solvers_before: HashMap<Pid, u64>,
}

impl Orphans {
    pub fn new() -> io::Result<Self> {
        rustix::process::set_child_subreaper(Some(getpid()))?;
        Ok(Self { strangers: all_processes(), solvers_before: HashMap::new() })
    }

    /// Ends those that cannot belong to a `running` solver. Each of those is given as its process
    /// and its number, which counts from 0 up to the number that have `started`.
    pub fn end(&mut self, running: &[(u32, u64)], started: u64) {
        // Their own children are ours afterwards.
        while self.end_children(running, started) > 0 {}
    }

    fn end_children(&mut self, running: &[(u32, u64)], started: u64) -> usize {
        let processes = all_processes();
        self.strangers.retain(|stranger| processes.contains(stranger));
        let mut ended = 0;
        for &process in processes.difference(&self.strangers) {
            let is_solver = running.iter().any(|&(id, _)| pid(id) == Some(process));
            let is_orphan = parent_and_group(process).is_some_and(|[parent, group]| {
                parent == getpid() && group != getpgrp() && !self.strangers.contains(&group)
            });
            if is_solver || !is_orphan {
                continue;
            }
            let solvers_before = *self.solvers_before.entry(process).or_insert(started);
            let is_needed = running.iter().any(|&(_, number)| number < solvers_before);
            if !is_needed && kill_and_wait(process) {
                self.solvers_before.remove(&process);
                ended += 1;
            }
        }
        ended
    }
}

/// Ends a `solver`, and returns once its children are ours. [`Orphans::end`] would miss those of a
/// solver that ends while it searches, if the solver's own thread is the one to wait for it.
pub(super) fn adopt_children(solver: u32) {
    if let Some(solver) = pid(solver) {
        kill_and_wait(solver);
    }
}

/// Returns whether we could kill `child`.
fn kill_and_wait(child: Pid) -> bool {
    let is_killed = kill_process(child, Signal::KILL).is_ok();
    if is_killed {
        _ = waitpid(Some(child), WaitOptions::empty());
    }
    is_killed
}

fn pid(id: u32) -> Option<Pid> {
    Pid::from_raw(id.try_into().ok()?)
}

fn all_processes() -> HashSet<Pid> {
    let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| pid(entry.file_name().to_str()?.parse().ok()?)).collect()
}

fn parent_and_group(process: Pid) -> Option<[Pid; 2]> {
    let stat = std::fs::read(format!("/proc/{}/stat", process.as_raw_nonzero())).ok()?;
    // They follow the name, which may hold anything, and the state.
    let after_name = str::from_utf8(stat.rsplit(|&byte| byte == b')').next()?).ok()?;
    let mut ids = after_name.split_whitespace().skip(1).map(|id| pid(id.parse().ok()?));
    Some([ids.next().flatten()?, ids.next().flatten()?])
}
