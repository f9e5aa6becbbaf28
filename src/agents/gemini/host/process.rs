//! Tells Gemini CLI's clients, and the commands that they run, from other processes.

use super::HOME;
use crate::{
    base::time::Millis,
    host::{
        os::{
            place, process as system,
            process::{arguments, program_name, search},
        },
        terminals,
    },
    model::{pane::Pane, process::Process},
};
use std::path::PathBuf;

/// A launcher sets the first of these for the client that it starts. With either, `gemini` is itself the client.
const CLIENT_VARIABLES: [&str; 2] = ["GEMINI_CLI_NO_RELAUNCH", "SANDBOX"];

/// A hook sits under a shell, and perhaps a wrapper. Going further would only find a client that started this one.
const MOST_ANCESTORS: usize = 3;

pub struct Client {
    pub process: Process,
    pub started_at: Millis,
    pub account: PathBuf,
    pub directory: PathBuf,
    pub pane: Option<Pane>,
    pub is_job: bool,
}

/// The running clients that use one of these directories, oldest first.
pub fn clients(accounts: &[PathBuf]) -> Vec<Client> {
    let mut all = search::named(|name| is_runtime(name) || name == "gemini");
    all.retain(|process| is_gemini(process.pid));
    let is_marked = |pid: u32| {
        let variables = search::Variables::of(pid, &CLIENT_VARIABLES);
        CLIENT_VARIABLES.iter().any(|name| variables.get(name).is_some())
    };
    let parents: Vec<_> = all.iter().map(|process| search::parent(process.pid)).collect();
    let client = |(&process, parent): (&Process, &Option<u32>)| {
        let pid = process.pid;
        let spelt = HOME.of_process(pid)?;
        let account = accounts.iter().find(|account| place::is_same(account, &spelt))?.clone();
        let is_launcher = parents.contains(&Some(pid)) && !is_marked(pid);
        // A child looks like its parent until it has run its own program.
        let is_fork = parent.is_some_and(|parent| is_marked(parent) && arguments(parent) == arguments(pid));
        (!is_launcher && !is_fork).then_some(Client {
            process,
            started_at: system::start_time(process),
            account,
            directory: search::directory(pid)?,
            pane: terminals::pane_of(pid),
            is_job: is_job(pid),
        })
    };
    all.iter().zip(&parents).filter_map(client).collect()
}

/// The client that ran this hook.
pub fn own_client() -> Option<Process> {
    system::ancestors().take(MOST_ANCESTORS).find(|&pid| is_gemini(pid)).and_then(system::identify)
}

/// Whether the process is a client or its launcher.
pub fn is_gemini(pid: u32) -> bool {
    let arguments = arguments(pid);
    let mut paths = arguments.iter().map(|argument| argument.to_lowercase().replace('\\', "/"));
    let Some(program) = paths.next() else { return false };
    let is_script = |script: String| {
        program_name(&script) == "gemini" || (script.contains("/gemini-cli/") && script.ends_with(".js"))
    };
    program_name(&program) == "gemini"
        || (is_runtime(program_name(&program))
            && paths.find(|argument| !argument.starts_with('-')).is_some_and(is_script))
}

/// Whether the client was given its prompt or a pipe, and ends with its answer. An editor that drives it is attended.
pub fn is_job(pid: u32) -> bool {
    let arguments = arguments(pid);
    let has = |flags: [&str; 2]| {
        arguments.iter().any(|word| word.split('=').next().is_some_and(|flag| flags.contains(&flag)))
    };
    !has(["--acp", "--experimental-acp"]) && (has(["-p", "--prompt"]) || !search::is_interactive(pid))
}

/// When the newest of the client's running shell commands started. On Windows they carry no mark, and are not found.
pub fn newest_command(client: Process) -> Option<Millis> {
    let is_command = |pid: &u32| arguments(*pid).iter().any(|script| script.contains("gemini-shell-"));
    search::children(client.local_pid()?)
        .into_iter()
        .filter(is_command)
        .filter_map(system::identify)
        .map(system::start_time)
        .max()
}

fn is_runtime(name: &str) -> bool {
    matches!(name, "node" | "nodejs" | "bun")
}
