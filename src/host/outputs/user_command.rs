//! Runs a command from the user's config. A session's text reaches it only as environment
//! variables, never as part of the command line.

use crate::{
    host::{
        os::{self, bounded},
        terminals::{self, Variables},
    },
    model::{alert::Cause, state::State, usage::Limit, view::SessionView},
};
use anyhow::ensure;
use std::{
    env,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::Duration,
};
use tokio::{sync::Mutex, time::Instant};

/// How `sh` ends when a program is not on its `PATH`, which in the daemon may be shorter than the user's.
const NOT_FOUND: i32 = 127;

/// Commands queue for this, and so start in the order that they were asked for.
static TURN: Mutex<()> = Mutex::const_new(());

/// A command whose directory has not answered in this long lets later ones start before it.
const TURN_TIMEOUT: Duration = Duration::from_millis(250);

/// The command, with the session's variables. Each is always set, if only to nothing.
pub fn about(command: &str, session: &SessionView, states: [Option<State>; 2], cause: &Cause) -> Command {
    let [previous, state] = states.map(|state| state.map_or("", State::name));
    let pane = session.pane.as_ref();
    let variables = [
        ("MONITOR_SESSION_ID", session.id.as_str()),
        ("MONITOR_CWD", &session.cwd),
        ("MONITOR_EVENT", &cause.event),
        ("MONITOR_TOOL_NAME", &cause.tool),
        ("MONITOR_SESSION_NAME", session.name.as_deref().unwrap_or_default()),
        ("MONITOR_STATE", state),
        ("MONITOR_PREV_STATE", previous),
        ("MONITOR_PANE_ID", pane.map_or("", |pane| &pane.id)),
        ("MONITOR_PANE_TERMINAL", pane.map_or("", |pane| &pane.terminal)),
        ("MONITOR_LABEL", &session.label),
        ("MONITOR_AGENT", &session.agent),
        ("MONITOR_TITLE", session.task.as_deref().unwrap_or_default()),
        ("MONITOR_JOB", if session.job { "1" } else { "" }),
        ("MONITOR_DETAIL", &session.detail),
        ("MONITOR_ROOT", &session.root),
        ("MONITOR_HOST", session.host.as_deref().unwrap_or_default()),
        ("MONITOR_PID", &session.pid.map(|pid| pid.to_string()).unwrap_or_default()),
    ];
    let mut shell = os::spawn::shell(command);
    // No variable can hold a NUL, and a path is otherwise passed whole.
    shell.envs(variables.map(|(name, value)| (name, value.replace('\0', ""))));
    if session.host.is_none() && Path::new(&session.cwd).is_absolute() {
        shell.current_dir(&session.cwd);
    }
    // So that `tmux display-message` reaches the session's own server. Another machine's is out of reach.
    for terminal in terminals::multiplexers() {
        let Variables { pane: id, server, .. } = terminal.variables();
        shell.env_remove(id).env_remove(server);
        if let Some(pane) = pane.filter(|pane| session.host.is_none() && pane.terminal.as_str() == terminal.name()) {
            shell.env(id, pane.id.as_str()).envs(pane.server.iter().map(|value| (server, value)));
        }
    }
    shell
}

/// The command, told what the overall state was and is. With no live session there is none.
pub fn about_status(command: &str, states: [Option<State>; 2]) -> Command {
    let [previous, state] = states.map(|state| state.map_or("", State::name));
    let mut shell = os::spawn::shell(command);
    shell.envs([("MONITOR_EVENT", "Status"), ("MONITOR_STATE", state), ("MONITOR_PREV_STATE", previous)]);
    shell
}

/// The command, told about a plan limit.
pub fn about_limit(command: &str, account: &str, limit: &Limit) -> Command {
    let mut shell = os::spawn::shell(command);
    shell.envs([
        ("MONITOR_EVENT", "Usage"),
        ("MONITOR_ACCOUNT", account),
        ("MONITOR_LIMIT", &limit.key),
        ("MONITOR_LABEL", &limit.label()),
        ("MONITOR_PERCENT", &limit.percent.round().to_string()),
        ("MONITOR_RESETS_AT", &limit.resets_at.map(|at| at.seconds().to_string()).unwrap_or_default()),
    ]);
    shell
}

/// Waits for `command`, killing it and its children after `timeout`. With no directory of its own it runs in
/// ours. If the directory is gone or does not answer, it runs at the root.
pub async fn run(mut command: Command, timeout: Duration) -> anyhow::Result<()> {
    let answers = |directory: &PathBuf| bounded::within(bounded::TIMEOUT, directory, Path::is_dir).unwrap_or(false);
    let directory = command.get_current_dir().map(PathBuf::from).or_else(|| env::current_dir().ok());
    let mut look = tokio::task::spawn_blocking(move || directory.filter(answers));
    let (deadline, turn) = (Instant::now() + TURN_TIMEOUT, TURN.lock().await);
    let in_time = tokio::time::timeout_at(deadline, &mut look).await;
    // Whoever is next can't run before this task waits again.
    drop(turn);
    let directory = match in_time {
        Ok(directory) => directory?,
        Err(_) => look.await?,
    };
    os::spawn::start_shell_in(&mut command, directory.as_deref());
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let status = os::spawn::finish_within(command, timeout).await?.status;
    ensure!(status.code() != Some(NOT_FOUND), "the shell can't find a program that it names");
    ensure!(status.success(), "it ended with {status}");
    Ok(())
}
