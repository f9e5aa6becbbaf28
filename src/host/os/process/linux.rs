//! Processes on Linux, from `/proc` and pidfds. A start time is in clock ticks since boot.

use crate::{
    base::time::Millis,
    host::os::clock,
    model::process::{Namespace, Process},
};
use rustix::{
    io::Errno,
    process::{Pid, PidfdFlags},
    time::{ClockId, clock_gettime},
};
use std::{
    fs::{self, File},
    io::{self, Read},
    os::fd::OwnedFd,
    path::{Path, PathBuf},
    time::Duration,
};

/// The fields that we read are in the first few hundred bytes of `stat`.
const STAT_BYTES: usize = 1024;

struct Stat {
    stopped: bool,
    parent: u32,
    session: u32,
    terminal: i32,
    start: u64,
}

impl Stat {
    fn read(pid: u32) -> io::Result<Option<Self>> {
        let mut buffer = [0; STAT_BYTES];
        match File::open(format!("/proc/{pid}/stat")).and_then(|mut file| file.read(&mut buffer)) {
            Ok(length) => Ok(Self::parse(&buffer[..length])),
            Err(error) => match Errno::from_io_error(&error) {
                Some(Errno::MFILE | Errno::NFILE | Errno::NOMEM) => Err(error),
                _ => Ok(None),
            },
        }
    }

    fn parse(line: &[u8]) -> Option<Self> {
        // The second field is the program's name in brackets, and may itself hold brackets and spaces.
        let mut fields = str::from_utf8(&line[memchr::memrchr(b')', line)? + 1..]).ok()?.split_ascii_whitespace();
        let state = fields.next()?;
        if matches!(state, "Z" | "X") {
            return None;
        }
        Some(Self {
            stopped: state == "T",
            parent: fields.next()?.parse().ok()?,
            session: fields.nth(1)?.parse().ok()?,
            terminal: fields.next()?.parse().ok()?,
            start: fields.nth(14)?.parse().ok()?,
        })
    }
}

pub fn start(pid: u32) -> io::Result<Option<u64>> {
    Ok(Stat::read(pid)?.map(|stat| stat.start))
}

pub fn is_stopped(pid: u32) -> bool {
    Stat::read(pid).ok().flatten().is_some_and(|stat| stat.stopped)
}

pub fn start_time(process: Process) -> Millis {
    let since_boot = Duration::try_from(clock_gettime(ClockId::Boottime)).unwrap_or_default();
    let after_boot = process.start.saturating_mul(1000) / rustix::param::clock_ticks_per_second().max(1);
    clock::now() - since_boot + Duration::from_millis(after_boot)
}

pub fn parent(pid: u32) -> Option<u32> {
    Some(Stat::read(pid).ok()??.parent)
}

pub fn arguments(pid: u32) -> Vec<String> {
    strings(pid, "cmdline")
}

/// Each variable as `NAME=value`.
pub fn environment(pid: u32) -> Vec<String> {
    strings(pid, "environ")
}

fn strings(pid: u32, file: &str) -> Vec<String> {
    let bytes = fs::read(format!("/proc/{pid}/{file}")).unwrap_or_default();
    String::from_utf8_lossy(&bytes).split_terminator('\0').map(str::to_owned).collect()
}

/// Every process, with its program's name.
pub fn names() -> Vec<(u32, String)> {
    all().filter_map(|pid| Some((pid, name(pid)?))).collect()
}

pub fn name(pid: u32) -> Option<String> {
    let name = fs::read_to_string(format!("/proc/{pid}/comm")).ok()?;
    // A process goes by the name of its first thread, and Node 24 renames that.
    if !name.contains("MainThread") {
        return Some(name.trim_end().to_owned());
    }
    let program = fs::read_link(format!("/proc/{pid}/exe")).ok()?;
    Some(program.file_name()?.to_str()?.trim_end_matches(" (deleted)").to_owned())
}

/// Whether the process has the file open. `file` has no links in it.
pub fn has_open(pid: u32, file: &Path) -> bool {
    let mut descriptors = fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten();
    descriptors.any(|descriptor| fs::read_link(descriptor.path()).is_ok_and(|open| open == file))
}

/// The process's working directory.
pub fn directory(pid: u32) -> Option<PathBuf> {
    fs::read_link(format!("/proc/{pid}/cwd")).ok()
}

/// Where the process stands in each file of this name that it has open. Empty on the other systems.
pub fn positions_in(pid: u32, name: &str) -> Vec<u64> {
    let is_it = |number: &u32| fs::read_link(format!("/proc/{pid}/fd/{number}")).is_ok_and(|path| path.ends_with(name));
    let position = |number: u32| {
        let about = fs::read_to_string(format!("/proc/{pid}/fdinfo/{number}")).ok()?;
        about.lines().find_map(|line| line.strip_prefix("pos:"))?.trim().parse().ok()
    };
    numbered_entries(&format!("/proc/{pid}/fd")).filter(is_it).filter_map(position).collect()
}

/// The device number of the process's terminal, if it has one.
pub fn terminal(pid: u32) -> Option<u64> {
    Some(Stat::read(pid).ok()??.terminal.cast_unsigned().into()).filter(|&device| device != 0)
}

pub fn children(pid: u32) -> Vec<u32> {
    // The lists of children are an option of the kernel's.
    if !fs::exists(format!("/proc/{pid}/task/{pid}/children")).unwrap_or(false) {
        return numbered_entries("/proc").filter(|&other| parent(other) == Some(pid)).collect();
    }
    let mut children = Vec::new();
    for thread in numbered_entries(&format!("/proc/{pid}/task")) {
        let list = fs::read_to_string(format!("/proc/{pid}/task/{thread}/children")).unwrap_or_default();
        children.extend(list.split_ascii_whitespace().filter_map(|child| child.parse::<u32>().ok()));
    }
    children
}

pub fn environment_of_leader(pid: u32) -> Option<Vec<u8>> {
    Stat::read(pid).ok()?.filter(|stat| stat.session == pid)?;
    fs::read(format!("/proc/{pid}/environ")).ok()
}

/// The PID namespace of the process with this entry in `/proc`. `None` for another user's.
pub fn namespace(entry: &str) -> Option<Namespace> {
    Namespace::parse(fs::read_link(format!("/proc/{entry}/ns/pid")).ok()?.to_str()?)
}

pub fn all() -> impl Iterator<Item = u32> {
    numbered_entries("/proc")
}

/// The process's pid in each namespace inside ours, from the outermost in.
pub fn inner_pids(pid: u32) -> Vec<u32> {
    let status = fs::read(format!("/proc/{pid}/status")).unwrap_or_default();
    let status = String::from_utf8_lossy(&status);
    let pids = status.lines().find_map(|line| line.strip_prefix("NSpid:")).unwrap_or_default();
    pids.split_ascii_whitespace().skip(1).filter_map(|pid| pid.parse().ok()).collect()
}

/// The pids in `/proc`, or the threads of one process.
pub fn numbered_entries(directory: &str) -> impl Iterator<Item = u32> + use<> {
    fs::read_dir(directory).into_iter().flatten().filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok())
}

/// A descriptor that becomes readable when the process exits.
pub fn exit_descriptor(pid: Pid) -> io::Result<OwnedFd> {
    Ok(rustix::process::pidfd_open(pid, PidfdFlags::empty())?)
}
