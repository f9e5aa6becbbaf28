//! Tells Claude Code's clients and their tools from other processes.

use crate::{
    agents::claude::proc_start,
    base::time::Millis,
    host::os::{
        process as system,
        process::{identify, is_alive, program_name, search::Variables},
    },
    model::process::Process,
};
use std::{env, iter, time::Duration};

/// A client notes `startedAt` after it starts. This allows for a clock that was corrected in between.
const CLOCK_SLACK: Duration = Duration::from_secs(10);

/// A hook may sit under a shell. Going further would only find a client that started this one.
const MOST_ANCESTORS: usize = 2;

/// The client ends this variable in `_agent` for what the model runs, and in `_harness` for its own helpers.
const ROLE: &str = "AI_AGENT";

/// The client names itself to its hooks and its status line.
pub fn named_client() -> Option<u32> {
    env::var("CLAUDE_PID").ok()?.parse().ok().filter(|pid| *pid != 0)
}

/// The client that ran this hook.
pub fn own_client() -> Option<Process> {
    match named_client() {
        // A client that has already gone is reported all the same, and the daemon finds it dead.
        Some(pid) => Some(identify(pid).unwrap_or(Process { pid, start: 0 })),
        None => system::parent_pid().and_then(|pid| nearest_client(pid).or(identify(pid))),
    }
}

/// Whether a session file with these fields is this process's, and not left by an earlier owner of its pid.
pub fn wrote_session_file(process: Process, proc_start: Option<&str>, started_at: Option<Millis>) -> bool {
    match (proc_start.and_then(|text| proc_start::matches(text, env::consts::OS, process.start)), started_at) {
        (Some(matches), _) => matches,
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
        .filter(|&pid| {
            is_tool_command(&system::arguments(pid), || Variables::of(pid, &[ROLE]).get(ROLE).map(String::from))
                || is_marked_as_tool(pid)
        })
        .filter_map(identify)
        .collect()
}

/// Finds a tool that has no shell snapshot to source, or whose shell has become the command that it ran.
fn is_marked_as_tool(pid: u32) -> bool {
    let variables = system::environment_of_leader(pid).unwrap_or_default();
    variables.split(|&byte| byte == 0).any(|pair| pair.starts_with(b"AI_AGENT=") && pair.ends_with(b"_agent"))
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

/// `role` gives the process's value of [`ROLE`].
pub fn is_tool_command(arguments: &[String], role: impl Fn() -> Option<String>) -> bool {
    arguments.iter().any(|script| {
        // The Bash tool first sources a snapshot of the user's shell. The helper that writes it names it too, further in.
        (script.starts_with("source ") && script.contains("shell-snapshots"))
            // The PowerShell tool ends by noting its directory in this file.
            || script.contains("claude-pwd-ps-")
            // Or its script is in a variable, and only a launcher is on the command line.
            || (script.contains("CLAUDE_CODE_SHELL_LAUNCHER_SCRIPT") && role().is_some_and(|role| role.ends_with("_agent")))
    })
}
