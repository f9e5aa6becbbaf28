//! How a board stands, for commands and scripts.

use super::address::Address;
use crate::{
    base::{format, text::Text, time::Millis},
    device::protocol::{Pairs, Reply, Version},
    host::{clock, os},
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::fmt;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BoardStatus {
    pub address: Address,
    /// Where it is, or was last seen.
    pub port: Option<String>,
    pub condition: Condition,
    /// Its latest `VERSION` line.
    pub banner: Option<Text>,
    pub told: Told,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Condition {
    /// The port is being opened, or the board's first answer is not yet overdue.
    Connecting,
    Connected,
    /// The port is there, but the board has stopped reading or answering.
    Unresponsive,
    Unplugged,
    /// Why the port can't be opened.
    Unusable(Text),
    /// Until when the port is left to other programs.
    Released(Millis),
    /// It is paired, but is on a port that the user also named, whose link drives it. Never shown.
    Named,
}

/// What a board was last sent.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Told {
    pub state: Option<String>,
    pub subagents: u32,
    pub codes: Option<String>,
    pub tool: bool,
    pub events: u64,
    pub pinged_at: Option<Millis>,
}

impl BoardStatus {
    pub fn of(address: Address) -> Self {
        let port = if let Address::Port(port) = &address { Some(port.clone()) } else { None };
        Self { address, port, condition: Condition::Connecting, banner: None, told: Told::default() }
    }

    pub fn version(&self) -> Option<Version> {
        if let Reply::Version(version) = Reply::decode(self.banner.as_ref()?)? { Some(version) } else { None }
    }

    /// Whether the user means this board by `name`: its serial number, its port or its kind.
    pub fn answers_to(&self, name: &str) -> bool {
        self.address.answers_to(name)
            || self.port.as_ref().is_some_and(|port| os::serial::is_same_port(port, name))
            || self
                .version()
                .is_some_and(|version| version.get("board").is_some_and(|kind| kind.eq_ignore_ascii_case(name)))
    }

    /// The public form, which stays the same when this type changes.
    pub fn json(&self) -> Value {
        let version = self.version();
        json!({
            "board": version.as_ref().and_then(|version| version.get("board")),
            "port": self.port,
            "serial": if let Address::Serial(serial) = &self.address { Some(serial) } else { None },
            "link": self.condition.word(),
            "problem": if let Condition::Unusable(reason) = &self.condition { Some(reason) } else { None },
            "version": version.as_deref().map(pairs_json),
        })
    }
}

/// The values stay strings, as on the wire.
pub fn pairs_json(pairs: &Pairs) -> Value {
    pairs.iter().collect()
}

/// Such as `tab5 on /dev/ttyACM0`.
impl fmt::Display for BoardStatus {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let version = self.version().unwrap_or_default();
        write!(formatter, "{} ", version.get("board").unwrap_or("board"))?;
        match &self.port {
            Some(port) => write!(formatter, "on {}", Text::new(port)),
            None => self.address.fmt(formatter),
        }
    }
}

impl Condition {
    pub fn word(&self) -> &'static str {
        match self {
            Self::Connecting => "connecting",
            Self::Connected | Self::Named => "connected",
            Self::Unresponsive => "unresponsive",
            Self::Unplugged => "unplugged",
            Self::Unusable(_) => "unusable",
            Self::Released(_) => "released",
        }
    }

    pub fn is_open(&self) -> bool {
        matches!(self, Self::Connected | Self::Unresponsive)
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.word())?;
        match self {
            Self::Unusable(reason) => write!(formatter, ": {reason}"),
            Self::Released(until) => {
                write!(formatter, " for {}", format::stopwatch(until.since(clock::now()).as_secs()))
            }
            _ => Ok(()),
        }
    }
}
