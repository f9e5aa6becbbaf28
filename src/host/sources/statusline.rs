//! `andon statusline`: tells the daemon a session's model and usage, and prints the client's status line.

use super::hook::{DAEMON_PATIENCE, leave_for_daemon, named_client, read_payload};
use crate::{
    device::text::Text,
    host::{client, clock, journal::inbox::Stamp, os, paths::Paths, wire::Request},
    model::{input::Input, monitor::Monitor, status_line::StatusLine},
};
use jiff::tz::TimeZone;
use std::{
    io::{self, Write},
    process::{ExitCode, Stdio},
    thread,
};

/// With `--wrap COMMAND`, the user's own status line gets the same input and prints instead.
pub fn print(arguments: &[String]) -> ExitCode {
    let payload = read_payload(io::stdin(), || ()).unwrap_or_default();
    let wrapped = arguments.iter().skip_while(|argument| *argument != "--wrap").nth(1);
    let Some(command) = wrapped else {
        // The client has stopped listening if this fails.
        io::stdout().write_all(report(&payload).unwrap_or_default().as_bytes()).ok();
        return ExitCode::SUCCESS;
    };
    thread::scope(|scope| {
        scope.spawn(|| report(&payload));
        run_wrapped(command, &payload).unwrap_or(ExitCode::FAILURE)
    })
}

fn report(payload: &str) -> Option<Text> {
    let paths = Paths::from_env().ok();
    let account = paths.as_ref().and_then(|paths| paths.claude_dir.to_str()).map(String::from);
    let status = StatusLine { client: named_client(), ..StatusLine::decode(payload, account)? };
    let Some(paths) = paths else { return Some(line_alone(&status)) };
    Some(client::ask_running(&paths, &Request::StatusLine(status.clone()), DAEMON_PATIENCE).unwrap_or_else(|failure| {
        leave_for_daemon(&paths, Stamp::now(), &Input::StatusLine(status.clone()), Some(&failure));
        line_alone(&status)
    }))
}

/// With no daemon to ask, the session's own word for the limits is all there is.
fn line_alone(status: &StatusLine) -> Text {
    let mut monitor = Monitor::default();
    monitor.handle(clock::now(), &Input::StatusLine(status.clone()));
    monitor.status_line(status, &TimeZone::system())
}

fn run_wrapped(command: &str, payload: &str) -> io::Result<ExitCode> {
    let mut child = os::spawn::status_line_shell(command).stdin(Stdio::piped()).spawn()?;
    if let Some(mut stdin) = child.stdin.take() {
        // A status line need not read its input.
        stdin.write_all(payload.as_bytes()).ok();
    }
    Ok(child.wait()?.code().and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, ExitCode::from))
}
