//! Using a port from a command, without the daemon: to check a board, to flash it, or to send it one word.

use super::{
    Action, Outcome, Request,
    address::Address,
    port::{Fault, Port},
};
use crate::{
    device::protocol::{Command, Deframer, REPLY_LINE_LIMIT, Reply, SHORTEST_LINE_LIMIT, State, Version},
    host::{self, ipc::client, os, paths::Paths},
};
use anyhow::Context;
use std::{thread, time::Duration};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    time::{self, Instant, sleep},
};

/// The pause between tries at a port that is busy, or not back yet.
const RETRY_INTERVAL: Duration = Duration::from_millis(100);

/// A board that is starting misses the question, so it is put again this often.
const ASK_INTERVAL: Duration = Duration::from_millis(750);

/// A board that is running answers well within this.
pub const ANSWER_TIMEOUT: Duration = Duration::from_secs(1);

/// A Tab5 takes about 2.5 s to start, and opening its port may have restarted it.
pub const START_TIMEOUT: Duration = Duration::from_secs(5);

/// The system may take as long again to bring back the port of a board that has restarted.
const RESTART_TIMEOUT: Duration = Duration::from_secs(12);

/// Hooks that run together take turns at the port, for this long at most.
const SEND_TIMEOUT: Duration = Duration::from_millis(500);

/// The daemon tries the port again after this. A borrower that is still at work has it locked.
const LOAN: Duration = Duration::from_mins(10);

/// Asks the daemon that is running, and starts none.
pub fn ask_running(paths: &Paths, board: Option<&str>, action: Action) -> Result<Vec<Outcome>, client::Failure> {
    // Finding a board by name can take one wait, and the action another.
    let timeout = action.timeout() + Action::Look.timeout() + Duration::from_secs(1);
    client::ask_running(paths, &Request { board: board.map(Into::into), action }, timeout)
}

/// A port that the daemon leaves alone until this is dropped, or the process is killed.
pub struct Loan<'a> {
    paths: &'a Paths,
    /// How the daemon knows the boards that it let go of; the port's name may change meanwhile.
    released: Vec<String>,
}

impl<'a> Loan<'a> {
    /// Returns once the port is closed. Does nothing if no daemon is using it.
    pub fn of(paths: &'a Paths, port: &str) -> Self {
        let release = Action::Release(LOAN, os::process::identify(std::process::id()));
        let outcomes = ask_running(paths, Some(port), release).unwrap_or_default();
        Self { paths, released: outcomes.iter().map(|outcome| outcome.report.address.to_string()).collect() }
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        for board in &self.released {
            ask_running(self.paths, Some(board), Action::Reconnect).ok();
        }
    }
}

/// Asks the board on `port` what it is. `None` if nothing there answers within `timeout`.
pub fn identify(port: &str, timeout: Duration) -> anyhow::Result<Option<Version>> {
    let ask = async |port: &mut Port| {
        let (mut deframer, mut buffer, mut ask_at) = (Deframer::new(REPLY_LINE_LIMIT), [0; 1024], Instant::now());
        loop {
            if ask_at <= Instant::now() {
                port.0.write_all(b"\nversion\n").await?;
                ask_at = Instant::now() + ASK_INTERVAL;
            }
            let Ok(count) = time::timeout_at(ask_at, port.0.read(&mut buffer)).await else { continue };
            let mut bytes = &buffer[..count?];
            anyhow::ensure!(!bytes.is_empty(), "it was unplugged");
            while let Some(line) = deframer.next_line(&mut bytes) {
                if let Some(Reply::Version(version)) = Reply::decode(&line) {
                    return Ok(version);
                }
            }
        }
    };
    with_port(port, async |port| time::timeout(timeout, ask(port)).await.ok().transpose())
}

/// Waits for a board that is restarting. Returns its port, which may go and come back under another name.
pub fn await_restart(address: &Address) -> Option<(String, Version)> {
    let deadline = Instant::now() + RESTART_TIMEOUT;
    while Instant::now() < deadline {
        // The port stays open for as long as it is there, since another opening may be another restart.
        if let Some(port) = address.locate()
            && let Ok(Some(version)) = identify(&port, deadline.saturating_duration_since(Instant::now()))
        {
            return Some((port, version));
        }
        thread::sleep(RETRY_INTERVAL);
    }
    None
}

/// Takes every session off the board on `port`, in the words that it knows.
pub fn blank(port: &str) -> anyhow::Result<()> {
    let version = identify(port, ANSWER_TIMEOUT)?.unwrap_or_default();
    let mut commands = vec![Command::State(State::Off), Command::SessionClear, Command::Usage(None)];
    commands.retain(|command| version.accepts(command));
    send(port, &commands)
}

pub fn send(port: &str, commands: &[Command]) -> anyhow::Result<()> {
    let lines: String = commands.iter().map(|command| command.encode(SHORTEST_LINE_LIMIT)).collect();
    with_port(port, async |port| {
        Ok(time::timeout(SEND_TIMEOUT, port.0.write_all(lines.as_bytes()))
            .await
            .context("the board is not reading")??)
    })
}

fn with_port<T>(name: &str, work: impl AsyncFnOnce(&mut Port) -> anyhow::Result<T>) -> anyhow::Result<T> {
    let open_and_work = async {
        let began = Instant::now();
        loop {
            match Port::open(name) {
                Err(Fault::Busy) if began.elapsed() < SEND_TIMEOUT => sleep(RETRY_INTERVAL).await,
                opened => return work(&mut opened?).await,
            }
        }
    };
    host::runtime()?.block_on(open_and_work).with_context(|| format!("can't use {name}"))
}
