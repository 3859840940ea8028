//! What a benchmark ran on.

use std::env::consts::{ARCH, OS};
use std::time::Duration;
use std::{fmt, fs};

use ellys_bounce::support::{counted, excerpt};
use ellys_bounce::{Error, kernel_name};
use serde::{Deserialize, Serialize};

use crate::flags::available_cores;

#[derive(Serialize, Deserialize, PartialEq)]
pub(super) struct Machine {
    processor: String,
    cores: u64,
    kernel: String,
    system: String,
}

impl Machine {
    pub fn this_one() -> Result<Self, Error> {
        Ok(Self {
            processor: linux_field("/proc/cpuinfo", "model name").unwrap_or(ARCH.into()),
            cores: available_cores().get() as u64,
            kernel: kernel_name()?.into(),
            system: OS.into(),
        })
    }
}

impl fmt::Display for Machine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [processor, system, kernel] =
            [&self.processor, &self.system, &self.kernel].map(excerpt);
        write!(f, "{processor}, {}, {system}, kernel {kernel}", counted(self.cores, "core"))
    }
}

/// The most memory that this process has held, in bytes.
pub(super) fn peak_memory() -> Option<u64> {
    let kibibytes: u64 =
        linux_field("/proc/self/status", "VmHWM")?.strip_suffix(" kB")?.parse().ok()?;
    Some(kibibytes * 1024)
}

/// The time for which this process has had a core, where the system tells.
pub(super) fn processor_time() -> Option<Duration> {
    #[cfg(unix)]
    return rustix::time::clock_gettime(rustix::time::ClockId::ProcessCPUTime).try_into().ok();
    #[cfg(not(unix))]
    None
}

fn linux_field(file: &str, name: &str) -> Option<String> {
    let text = fs::read_to_string(file).ok()?;
    let (_, value) = text.lines().find(|line| line.starts_with(name))?.split_once(':')?;
    Some(value.trim().to_owned())
}
