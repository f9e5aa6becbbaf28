//! One connection to another machine: its command, read at a bounded pace until it ends or falls silent.

use super::{
    command::{self, Sharing},
    failure::Failure,
};
use crate::{
    host::{config::Route, json, os, ssh_agents},
    model::remote::{
        Batch,
        stream::{Ask, Decoder, Fault, Went},
    },
};
use std::{collections::VecDeque, path::Path, process::Stdio, time::Duration};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    process::{Child, ChildStderr, ChildStdin, ChildStdout},
    time::{Instant, sleep_until, timeout},
};

/// Sent on the command's input, after which the end of that input tells `andon stream` that we have gone.
/// `docker exec` would otherwise leave it running.
pub const READER_GREETING: &str = "andon is reading\n";

/// Time to log in and start a daemon there. It is longer than ssh's own limit, whose message says more.
const CONNECTING: Duration = Duration::from_secs(20);

/// A link is lost after this many heartbeats and a second more.
const MISSED_BEATS: u32 = 3;

/// A sender can't buy itself a longer timeout than this by promising a slower heartbeat.
const SLOWEST_HEARTBEAT: Duration = Duration::from_mins(1);

/// Time for a command that has closed its output to say why and exit.
const LAST_WORDS: Duration = Duration::from_secs(1);

/// The end of its complaints, which is where the cause is.
const KEPT_COMPLAINT: usize = 2048;

/// Reading pauses once a link is ahead of 1 MB or 1,000 lines a second by more than the burst, which is room
/// for the largest first batch. An honest sender that is held back skips to its latest state.
const TIME_PER_BYTE: Duration = Duration::from_micros(1);
const TIME_PER_LINE: Duration = Duration::from_millis(1);
const BURST: Duration = Duration::from_secs(4);

/// Writing waits only if the command reads no input and has let its pipe fill.
const ASKING: Duration = Duration::from_millis(100);

const CHUNK: usize = 8 << 10;

pub struct RemoteLink {
    child: Child,
    input: ChildStdin,
    output: ChildStdout,
    /// `None` once it has ended.
    errors: Option<ChildStderr>,
    complaint: Vec<u8>,
    decoder: Decoder,
    heard: VecDeque<Result<Batch, Fault>>,
    heard_at: Instant,
    /// When all that has been read would have come at the steady pace.
    paid_until: Instant,
}

impl RemoteLink {
    /// `agent` is the socket of an SSH agent to use in place of our own.
    pub async fn open(route: &Route, sharing: Sharing, agent: Option<&Path>) -> Result<Self, Failure> {
        let words = command::words(route, sharing);
        let mut command = tokio::process::Command::from(os::spawn::unattended(words[0]));
        // A jump host's ssh does not inherit `BatchMode`, and would ask in a window.
        command.args(&words[1..]).env("SSH_ASKPASS_REQUIRE", "never");
        command.envs(agent.map(|socket| (ssh_agents::VARIABLE, socket)));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child =
            command.spawn().map_err(|error| Failure::Unstarted(format!("can't run {}: {error}", words[0]).into()))?;
        let (mut input, output) = child.stdin.take().zip(child.stdout.take()).expect("both were piped");
        // If it has already ended, its output says why.
        input.write_all(READER_GREETING.as_bytes()).await.ok();
        Ok(Self {
            errors: child.stderr.take(),
            child,
            input,
            output,
            complaint: Vec::new(),
            decoder: Decoder::default(),
            heard: VecDeque::new(),
            heard_at: Instant::now(),
            paid_until: Instant::now(),
        })
    }

    /// The first batch has every session. After a failure, open a new link. Safe to cancel.
    pub async fn next(&mut self) -> Result<Batch, Failure> {
        loop {
            match self.heard.pop_front() {
                Some(heard) => return heard.map_err(Failure::Stream),
                None => self.read().await?,
            }
        }
    }

    /// If it can't be written, there will be no answer.
    pub async fn ask(&mut self, ask: &Ask) {
        timeout(ASKING, self.input.write_all(json::compact(ask).as_bytes())).await.ok();
    }

    /// The answer that came with the latest batch.
    pub fn answer(&mut self) -> Option<Went> {
        self.decoder.went.take()
    }

    /// The release of andon on the far side, once it has said.
    pub fn release(&self) -> Option<&str> {
        Some(&self.decoder.greeting.as_ref()?.andon)
    }

    async fn read(&mut self) -> Result<(), Failure> {
        if self.paid_until > Instant::now() + BURST {
            sleep_until(self.paid_until - BURST).await;
        }
        let timeout = self.decoder.greeting.as_ref().map_or(CONNECTING, |greeting| {
            Duration::from_millis(greeting.heartbeat_ms).min(SLOWEST_HEARTBEAT) * MISSED_BEATS + Duration::from_secs(1)
        });
        let (mut chunk, lines_before) = ([0; CHUNK], self.decoder.lines);
        // What is waiting is read first: if we were the ones held up, the link was not silent.
        let bytes = tokio::select! {
            biased;
            read = self.output.read(&mut chunk) => match read {
                Ok(0) | Err(_) => return Err(self.ending().await),
                Ok(length) => {
                    self.heard.extend(self.decoder.take(&chunk[..length]));
                    length
                }
            },
            () = sleep_until(self.heard_at + timeout) => return Err(Failure::Silent(timeout)),
            length = complaints(&mut self.errors, &mut self.complaint), if self.errors.is_some() => length,
        };
        let lines = self.decoder.lines - lines_before;
        if lines > 0 {
            self.heard_at = Instant::now();
            // A banner or a warning from before the link worked does not explain its end.
            self.complaint.clear();
        }
        self.paid_until =
            self.paid_until.max(Instant::now()) + TIME_PER_BYTE * bytes as u32 + TIME_PER_LINE * lines as u32;
        Ok(())
    }

    async fn ending(&mut self) -> Failure {
        let drained = async {
            while self.errors.is_some() {
                complaints(&mut self.errors, &mut self.complaint).await;
            }
        };
        timeout(LAST_WORDS, drained).await.ok();
        let status = timeout(LAST_WORDS, self.child.wait()).await.ok().and_then(Result::ok);
        self.decoder.take(b"\n");
        let complaint = String::from_utf8_lossy(&self.complaint).replace('\0', "");
        let stray = self.decoder.stray();
        Failure::of_exit(status, if complaint.trim().is_empty() { &stray } else { &complaint }).on(std::env::consts::OS)
    }
}

/// Reads some of the command's error output, and returns how much. Safe to cancel.
async fn complaints(errors: &mut Option<ChildStderr>, kept: &mut Vec<u8>) -> usize {
    let mut chunk = [0; KEPT_COMPLAINT];
    let Some(open) = errors else { return 0 };
    let length = open.read(&mut chunk).await.unwrap_or(0);
    if length == 0 {
        *errors = None;
    }
    kept.extend(&chunk[..length]);
    kept.drain(..kept.len().saturating_sub(KEPT_COMPLAINT));
    length
}

impl Drop for RemoteLink {
    fn drop(&mut self) {
        // A child that has been waited for has no id, so this can't reach a process that took it over.
        self.child.id().into_iter().for_each(os::spawn::kill_group);
    }
}
