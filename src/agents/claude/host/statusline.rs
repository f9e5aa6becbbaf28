//! `andon statusline`: tells the daemon a session's model and usage, and prints the client's status line.

use super::{
    process::named_client,
    setup::{self, settings::Wrap},
};
use crate::{
    agents::{self, claude},
    base::text::Text,
    host::{
        clock,
        ipc::{client, request},
        os,
        sources::hook::{DAEMON_TIMEOUT, leave_for_daemon, read_payload},
        store::inbox::Stamp,
    },
    model::{input::Input, monitor::Monitor, vitals::Vitals},
};
use jiff::tz::TimeZone;
use std::{
    cmp, env,
    io::{self, Write},
    process::{Command, ExitCode, Stdio},
    thread,
};

/// Holds the commands that the andons above this one were asked to wrap, as a JSON array.
const WRAPPING: &str = "WRAPPED_BY_ANDON";

/// Ends a chain of wrappers that grows without repeating a command.
const MOST_WRAPPERS: usize = 8;

/// With `--wrap COMMAND`, the user's own status line gets the same input and prints instead.
pub fn print(arguments: &[String]) -> ExitCode {
    let payload = read_payload(io::stdin(), || ()).unwrap_or_default();
    let wrapping = wrapped(arguments).map(|command| (command, wrapped_above()));
    let is_outermost = wrapping.as_ref().is_some_and(|(_, above)| above.is_empty());
    let Some(mut shell) = wrapping.and_then(|(command, above)| shell_for(&command, above)) else {
        // The client has stopped listening if this fails.
        io::stdout().write_all(report(&payload).unwrap_or_default().as_bytes()).ok();
        return ExitCode::SUCCESS;
    };
    thread::scope(|scope| {
        if is_outermost {
            scope.spawn(|| report(&payload));
        }
        run_wrapped(&mut shell, &payload).unwrap_or(ExitCode::FAILURE)
    })
}

fn wrapped(arguments: &[String]) -> Option<String> {
    arguments.windows(2).find_map(|pair| Wrap::read(&pair[0], &pair[1]))
}

/// Another program's wrapper may lead back to us. Then the line that the user had before set-up is run in its place,
/// since the two have lost it between them. `None` if there is nothing left to run.
fn shell_for(command: &String, mut above: Vec<String>) -> Option<Command> {
    let line = match above.iter().filter(|earlier| *earlier == command).count() {
        _ if above.len() >= MOST_WRAPPERS => return None,
        0 => command.clone(),
        1 => setup::original_status_line(&crate::agents::AGENTS.paths().ok()?)
            .filter(|original| !above.contains(original))?,
        _ => return None,
    };
    above.push(command.clone());
    let mut shell = os::spawn::status_line_shell(&line);
    shell.env(WRAPPING, serde_json::to_string(&above).ok()?);
    Some(shell)
}

/// A wrapper may clear the environment or detach its child, so both the variable and the process tree are asked.
fn wrapped_above() -> Vec<String> {
    let inherited: Vec<String> =
        env::var(WRAPPING).ok().and_then(|list| serde_json::from_str(&list).ok()).unwrap_or_default();
    // The client started this redraw, so nothing above it is part of it.
    let client = named_client();
    let ancestors = os::process::ancestors().take_while(|pid| Some(*pid) != client).map(os::process::arguments);
    let andons = ancestors.filter(|arguments| arguments.get(1).is_some_and(|verb| verb == "statusline"));
    cmp::max_by_key(inherited, andons.filter_map(|arguments| wrapped(&arguments)).collect(), Vec::len)
}

fn report(payload: &str) -> Option<Text> {
    let paths = crate::agents::AGENTS.paths().ok();
    let account = paths.as_ref().and_then(|paths| paths.account(super::HOME.agent));
    let client = named_client().map(os::process::namespace::qualified);
    let status = Vitals { client, ..claude::status_line::decode(payload, account)? };
    let Some(paths) = paths else { return Some(line_alone(&status)) };
    Some(client::ask_running(&paths, &request::StatusLine(status.clone()), DAEMON_TIMEOUT).unwrap_or_else(|failure| {
        leave_for_daemon(agents::AGENTS, &paths, Stamp::now(), &Input::Vitals(status.clone()), Some(&failure));
        line_alone(&status)
    }))
}

/// With no daemon to ask, the session's own word for the limits is all there is.
fn line_alone(status: &Vitals) -> Text {
    let mut monitor = Monitor::new(agents::settings());
    monitor.handle(clock::now(), &Input::Vitals(status.clone()));
    monitor.status_line(status, &TimeZone::system())
}

fn run_wrapped(shell: &mut Command, payload: &str) -> io::Result<ExitCode> {
    let mut child = shell.stdin(Stdio::piped()).spawn()?;
    if let Some(mut stdin) = child.stdin.take() {
        // A status line need not read its input.
        stdin.write_all(payload.as_bytes()).ok();
    }
    Ok(child.wait()?.code().and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, ExitCode::from))
}
