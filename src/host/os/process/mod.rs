//! Other processes: which one a pid is, when it ends, and whether it is a client or one of its tools.

#[cfg(unix)]
mod exit_watch;
pub mod namespace;
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(windows, path = "windows.rs")]
pub(super) mod system;

use crate::{base::time::Millis, model::process::Process};
#[cfg(unix)]
use exit_watch::ExitWatch;
use std::{iter, time::Duration};
#[cfg(windows)]
use system::ExitWatch;

pub use system::start_time;

/// How often a process is checked when the system won't announce its exit.
const POLL_INTERVAL: Duration = Duration::from_secs(1);

/// A client notes `startedAt` after it starts. This allows for a clock that was corrected in between.
const CLOCK_SLACK: Duration = Duration::from_secs(10);

/// A hook may sit under a shell. Going further would only find a client that started this one.
const MOST_ANCESTORS: usize = 2;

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
    /// Pids that are reused during the walk could make a loop.
    const LONGEST_WALK: usize = 256;
    iter::successors(parent_pid(), |&pid| system::parent(pid).filter(|&parent| parent != 0)).take(LONGEST_WALK)
}

/// A process's command line. Empty if it can't be read.
pub fn arguments(pid: u32) -> Vec<String> {
    system::arguments(pid)
}

/// A process that can't be looked up just now, for want of a descriptor say, counts as alive.
pub fn is_alive(process: Process) -> bool {
    if process.local_pid().is_none() {
        return namespace::is_out_of_sight(process.pid);
    }
    system::start(process.pid).map_or(true, |start| start == Some(process.start))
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

/// Whether a session file with these fields is this process's, and not left by an earlier owner of its pid.
pub fn wrote_session_file(process: Process, proc_start: Option<&str>, started_at: Option<Millis>) -> bool {
    match (proc_start.and_then(system::parse_proc_start), started_at) {
        (Some(start), _) => start == process.start,
        (None, Some(started_at)) => system::start_time(process) <= started_at + CLOCK_SLACK,
        (None, None) => true,
    }
}

/// Whether the process is Claude Code, native or run by Node.
pub fn is_claude_client(pid: u32) -> bool {
    is_client_command(&system::arguments(pid))
}

/// The closest client among the process and its ancestors.
pub fn nearest_client(pid: u32) -> Option<Process> {
    iter::successors(Some(pid), |&pid| system::parent(pid))
        .take(MOST_ANCESTORS)
        .find(|&pid| is_claude_client(pid))
        .and_then(identify)
}

/// The client's children that run a shell tool: not hooks, status lines, MCP servers or helpers.
pub fn tool_processes(client: Process) -> Vec<Process> {
    if client.local_pid().is_none() || !is_alive(client) {
        return Vec::new();
    }
    system::children(client.pid)
        .into_iter()
        .filter(|&pid| is_tool_command(&system::arguments(pid)) || system::is_marked_as_tool(pid))
        .filter_map(identify)
        .collect()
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

fn is_client_command(arguments: &[String]) -> bool {
    let mut paths = arguments.iter().map(|argument| argument.to_lowercase().replace('\\', "/"));
    let Some(program) = paths.next() else { return false };
    match program_name(&program) {
        "claude" => true,
        "node" | "nodejs" | "bun" => paths.find(|argument| !argument.starts_with('-')).is_some_and(|script| {
            program_name(&script) == "claude"
                || ["/claude-code/cli.js", "/claude-agent-sdk/cli.js"].iter().any(|end| script.ends_with(end))
        }),
        // The native installer names each binary after its version.
        _ => program.contains("/claude/versions/"),
    }
}

fn program_name(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.strip_suffix(".exe").unwrap_or(name)
}

/// The tool's shell first sources a snapshot of the user's own. The helper that writes the snapshot names it too,
/// but further in.
fn is_tool_command(arguments: &[String]) -> bool {
    arguments.iter().any(|script| script.starts_with("source ") && script.contains("shell-snapshots"))
}
