//! What commands and the daemon say to each other on the private channel: one JSON line each way.

use serde::{Deserialize, Serialize};
use std::fmt;

/// A request is at most one masked event or a list of panes.
pub const LONGEST_REQUEST: u64 = 4 << 20;

/// A version, in the order in which daemons replace each other: major, minor, patch, and then 0 for a pre-release or 1
/// for a release. A daemon of any version must be able to read it, so it stays four numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Build(pub [u64; 4]);

impl Build {
    pub const OWN: Self = Self([
        number(env!("CARGO_PKG_VERSION_MAJOR")),
        number(env!("CARGO_PKG_VERSION_MINOR")),
        number(env!("CARGO_PKG_VERSION_PATCH")),
        env!("CARGO_PKG_VERSION_PRE").is_empty() as u64,
    ]);
}

const fn number(digits: &str) -> u64 {
    match u64::from_str_radix(digits, 10) {
        Ok(number) => number,
        Err(_) => panic!("a part of the version is not a number"),
    }
}

impl fmt::Display for Build {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [major, minor, patch, released] = self.0;
        write!(formatter, "{major}.{minor}.{patch}{}", if released == 0 { "-dev" } else { "" })
    }
}

/// The one part that every release must be able to read, along with the request to yield and [`Refusal`].
#[derive(Serialize, Deserialize)]
pub struct Envelope<R> {
    pub build: Build,
    /// The caller is in a PID namespace from which the daemon can't be seen.
    #[serde(default)]
    pub boxed: bool,
    pub request: R,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Receipt {
    /// If not, the sender leaves the event in the inbox.
    pub journalled: bool,
    /// `log_events` is on, and only the sender has the whole payload.
    pub log_payload: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct About {
    pub build: Build,
    pub pid: u32,
    /// Started with `andon daemon` or by the service, as opposed to on demand.
    pub foreground: bool,
    /// The loopback port of the dashboard and the HTTP API, unless none could be had.
    pub http_port: Option<u16>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Refusal {
    /// The caller is newer or better placed, and should start its own daemon.
    Outdated,
    Failed(String),
}

/// `value` as one line.
pub fn line(value: &impl Serialize) -> Vec<u8> {
    let mut line = serde_json::to_vec(value).expect("wire types have only string keys");
    line.push(b'\n');
    line
}

/// How far a remote got with a jump to one of its sessions.
#[derive(Debug, Serialize, Deserialize)]
pub struct Arrival {
    /// The session's pane there is on show.
    pub selected: bool,
    /// An editor that is connected there has raised its own window here.
    pub raised: bool,
    /// The local process with the login that shows it, such as an `ssh`.
    pub holder: Option<u32>,
    /// Another login there has been used since that one.
    #[serde(default)]
    pub has_later_login: bool,
}
