//! `andon hook`: hands one event to the daemon and gets out of the agent's way.
//!
//! Output could become model context and exit status 2 blocks a tool, so whatever happens this prints
//! nothing and exits 0. It runs on every tool call, so it loads no parser or runtime, and the config only
//! when the daemon has not taken the event.

use crate::{
    host::{
        agent::Agents,
        ipc::{
            client::{self, Failure},
            request,
        },
        log, os,
        paths::Paths,
        ssh_agents,
        store::inbox::{Inbox, Stamp},
        terminals, uninstalled,
    },
    model::{event::LARGEST_PAYLOAD, hiding::Hider, input::Input, process::Process},
};
use serde_json::value::RawValue;
use std::{
    env,
    io::{self, BufRead, BufReader, Read},
    time::{Duration, Instant},
};

/// The promise is 250 ms, and the process has to start and end as well.
const TIME_LIMIT: Duration = Duration::from_millis(225);

/// Anything smaller is read and decoded in a few milliseconds.
const LARGE_PAYLOAD: u64 = 1 << 20;

/// For a disk that has stopped answering.
const BACKSTOP: Duration = Duration::from_secs(3);

/// How long each step with the daemon may take, which leaves time to use the inbox instead.
pub const DAEMON_TIMEOUT: Duration = Duration::from_millis(60);

/// `--agent NAME` says whose event it is, if not the default agent's. The agent reads the words before any option.
pub fn forward(agents: Agents, arguments: &[String]) {
    let (stamp, deadline) = (Stamp::now(), Instant::now() + TIME_LIMIT);
    std::panic::set_hook(Box::new(|_| std::process::exit(0)));
    // A timer would also fire on a machine that is merely starved, and lose the event. So waits have
    // bounds of their own, and only work that could itself overrun is cut short.
    let time_left = || deadline.saturating_duration_since(Instant::now());
    let Some(payload) = read_payload(os::stdin::Until::new(deadline), || os::spawn::exit_after(time_left())) else {
        return;
    };
    let Some(agent) = agents.named(agent_named_in(arguments)) else { return };
    let words: Vec<_> = arguments.iter().map(String::as_str).take_while(|word| !word.starts_with('-')).collect();
    let (Some((event, mut origin)), Ok(paths)) = (agent.read_hook(&payload, &words), agents.paths()) else { return };
    let (name, may_log) = (agent.dialect().name, agent.may_log_payload(&event));
    origin.agent = if name == agents.first().dialect().name { "" } else { name }.into();
    origin.account = paths.account(name);
    origin.pane = terminals::locate(variable).filter(|_| agent.runs_hooks_in_terminal(origin.process));
    origin.process =
        origin.process.map(|client| Process { pid: os::process::namespace::qualified(client.pid), ..client });
    let request = request::Event(stamp, Input::Event(Box::new(event), origin));

    os::spawn::exit_after(BACKSTOP);
    let receipt = client::ask_running(&paths, &request, DAEMON_TIMEOUT.min(time_left()));
    if !receipt.as_ref().is_ok_and(|receipt| receipt.journalled) {
        leave_for_daemon(agents, &paths, stamp, &request.1, receipt.as_ref().err());
    }
    // A daemon that this hook has started has its agent already.
    if !matches!(receipt, Err(Failure::Absent)) {
        ssh_agents::note(&paths);
    }
    if may_log && receipt.map_or_else(|_| agents.config(&paths).log_events, |receipt| receipt.log_payload) {
        log::payload(&paths, &payload);
    }
}

/// Stores what the daemon has not, and starts one if there is none. After `uninstall` it does neither.
pub fn leave_for_daemon(agents: Agents, paths: &Paths, stamp: Stamp, input: &Input, failure: Option<&Failure>) {
    let is_absent = matches!(failure, Some(Failure::Absent));
    if is_absent && uninstalled::is_marked(paths) {
        return;
    }
    let leave = if is_absent { Inbox::leave_for_next } else { Inbox::leave };
    // With a full disk or a read-only home there is nowhere left to put it, and nobody to tell.
    leave(&Inbox::of(paths), stamp, &Hider::input(agents.config(paths).hider(), input)).ok();
    if is_absent {
        client::start_daemon(paths).ok();
    }
}

/// The input as text. `None` if it fails or is past the limit. `on_large` is called before most of a large one is read.
pub fn read_payload(input: impl Read, on_large: impl FnOnce()) -> Option<String> {
    let (mut input, mut bytes) = (BufReader::new(input), Vec::new());
    // A busy client may be slow to close the pipe, so a payload that has come whole is not kept waiting.
    if let Ok(first) = str::from_utf8(input.fill_buf().ok()?)
        && first.trim_end().ends_with('}')
        && serde_json::from_str::<&RawValue>(first).is_ok()
    {
        return Some(first.into());
    }
    if input.by_ref().take(LARGE_PAYLOAD).read_to_end(&mut bytes).ok()? as u64 == LARGE_PAYLOAD {
        on_large();
        input.by_ref().take(LARGEST_PAYLOAD as u64 + 1 - LARGE_PAYLOAD).read_to_end(&mut bytes).ok()?;
    }
    if bytes.len() > LARGEST_PAYLOAD {
        // The client should not meet a closed pipe.
        io::copy(&mut input, &mut io::sink()).ok();
        return None;
    }
    Some(into_text(bytes))
}

/// A stray byte costs one character rather than the event.
pub fn into_text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}

/// One variable of a hook's environment, most of which holds secrets and is never read.
pub fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn agent_named_in(arguments: &[String]) -> &str {
    let apart = arguments.iter().skip_while(|argument| *argument != "--agent").nth(1).map(String::as_str);
    apart.or_else(|| arguments.iter().find_map(|argument| argument.strip_prefix("--agent="))).unwrap_or_default()
}
