//! How a board is found.

use super::port;
use crate::host::os;
use serde::{Deserialize, Serialize};
use std::fmt;

/// `boards.json` is a list of these.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Address {
    /// The chip's USB serial number, which stays the same whatever its port is called.
    #[serde(rename = "serial")]
    Serial(String),
    #[serde(rename = "port")]
    Port(String),
}

impl Address {
    /// The surest way to find again what is on `port` now.
    pub fn of(port: &str) -> Self {
        let plugged = port::plugged_in().into_iter().find(|plugged| os::serial::is_same_port(&plugged.port, port));
        plugged.map_or_else(|| Self::Port(port.into()), |plugged| plugged.address())
    }

    /// The port to open. `None` if nothing with this serial number is plugged in.
    pub fn locate(&self) -> Option<String> {
        match self {
            Self::Port(port) => Some(port.clone()),
            Self::Serial(_) => {
                port::plugged_in().into_iter().find(|plugged| plugged.address().is_same(self)).map(|found| found.port)
            }
        }
    }

    pub fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Serial(one), Self::Serial(other)) => one.eq_ignore_ascii_case(other),
            (Self::Port(one), Self::Port(other)) => os::serial::is_same_port(one, other),
            _ => false,
        }
    }

    /// Whether the user means this address by `name`.
    pub fn answers_to(&self, name: &str) -> bool {
        self.is_same(&Self::Serial(name.into())) || self.is_same(&Self::Port(name.into()))
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Serial(name) | Self::Port(name)) = self;
        crate::base::text::Text::new(name).fmt(formatter)
    }
}
