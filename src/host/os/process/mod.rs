//! Other processes: which one a pid is, what it runs, and when it ends.

#[cfg(unix)]
mod exit_watch;
pub mod namespace;
pub mod search;
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(windows, path = "windows.rs")]
pub(super) mod system;

use crate::model::process::Process;
#[cfg(unix)]
use exit_watch::ExitWatch;
use std::{iter, time::Duration};
#[cfg(windows)]
use system::ExitWatch;

#[cfg(windows)]
pub use system::listed_start;
pub use system::{children, parent, start_time};

/// How often a process is checked when the system won't announce its exit.
const POLL_INTERVAL: Duration = Duration::from_secs(1);

/// `None` if no such process runs. A zombie doesn't.
pub fn identify(pid: u32) -> Option<Process> {
    system::start(pid).ok().flatten().map(|start| Process { pid, start })
}

pub fn parent_pid() -> Option<u32> {
    #[cfg(unix)]
    // Process 1 may be a container's client, but zero is a parent outside our namespace.
    return Some(std::os::unix::process::parent_id()).filter(|&pid| pid != 0);
    #[cfg(windows)]
    return system::parent(std::process::id());
}

/// This process's parent, that one's parent, and so on.
pub fn ancestors() -> impl Iterator<Item = u32> {
    upwards_from(parent_pid())
}

/// The same of another process.
pub fn ancestors_of(pid: u32) -> impl Iterator<Item = u32> {
    upwards_from(system::parent(pid).filter(|&parent| parent != 0))
}

fn upwards_from(first: Option<u32>) -> impl Iterator<Item = u32> {
    /// Pids that are reused during the walk could make a loop.
    const LONGEST_WALK: usize = 256;
    iter::successors(first, |&pid| system::parent(pid).filter(|&parent| parent != 0)).take(LONGEST_WALK)
}

/// The name of a process's program, in lower case, with no directory or `.exe`. It may be cut to 15 bytes.
pub fn name(pid: u32) -> Option<String> {
    Some(program_name(&system::name(pid)?.to_lowercase().replace('\\', "/")).into())
}

/// A process's command line. Empty if it can't be read.
pub fn arguments(pid: u32) -> Vec<String> {
    system::arguments(pid)
}

/// The last part of a path written with `/`, without `.exe`.
pub fn program_name(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.strip_suffix(".exe").unwrap_or(name)
}

/// The environment of a process that leads its own session, each variable ending in a NUL. Only Linux shows it.
pub fn environment_of_leader(
    #[cfg_attr(not(target_os = "linux"), expect(unused_variables))] pid: u32,
) -> Option<Vec<u8>> {
    #[cfg(target_os = "linux")]
    return system::environment_of_leader(pid);
    #[cfg(not(target_os = "linux"))]
    return None;
}

/// A process that can't be looked up just now, for want of a descriptor say, counts as alive.
pub fn is_alive(process: Process) -> bool {
    if process.local_pid().is_none() {
        return namespace::is_out_of_sight(process.pid);
    }
    #[cfg(windows)]
    if system::refuses_us(process.pid) {
        return listed_start(process.pid) == Some(process.start);
    }
    system::start(process.pid).map_or(true, |start| start == Some(process.start))
}

/// Whether a signal has stopped the process, as Ctrl-Z does. Windows has no such thing.
pub fn is_stopped(#[cfg_attr(windows, expect(unused_variables))] pid: u32) -> bool {
    #[cfg(unix)]
    return system::is_stopped(pid);
    #[cfg(windows)]
    return false;
}

/// Ends when the process does.
pub async fn exited(process: Process) {
    // The pid is checked once the watch exists, or the watch could be on a later owner of that pid.
    if let Ok(watch) = ExitWatch::new(process.pid)
        && (!is_alive(process) || watch.wait().await.is_ok())
    {
        return;
    }
    while is_alive(process) {
        tokio::time::sleep(POLL_INTERVAL).await;
    }
}

/// The limit that andon was started with, which the user's own commands get back.
#[cfg(unix)]
pub(super) static USERS_DESCRIPTOR_LIMIT: std::sync::OnceLock<rustix::process::Rlimit> = std::sync::OnceLock::new();

/// Each watched process takes a descriptor, and the usual limit is 256 or 1,024. Call this before starting a thread.
pub fn raise_descriptor_limit() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
        /// The most that macOS grants.
        const WANTED: u64 = 10_240;
        let limit = *USERS_DESCRIPTOR_LIMIT.get_or_init(|| getrlimit(Resource::Nofile));
        let current = limit.current.map(|current| current.max(WANTED.min(limit.maximum.unwrap_or(WANTED))));
        // With fewer descriptors, some processes are polled instead.
        setrlimit(Resource::Nofile, Rlimit { current, ..limit }).ok();
    }
    // Linux enlarges its table of descriptors by doubling, and once a process has threads each time stalls it for some
    // ten milliseconds. Asking for a high number has that done now, for a thousand sessions.
    #[cfg(target_os = "linux")]
    rustix::io::fcntl_dupfd_cloexec(std::io::stderr(), 2047).ok();
}

/// Hands freed memory back to the system. glibc's allocator would otherwise keep what a burst of events took.
pub fn release_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: The call has no preconditions.
    unsafe {
        libc::malloc_trim(0);
    }
}
