//! What the user should know of, or mend.

use crate::base::text::Text;
use core::fmt;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Problem {
    /// A mistake in one of the user's own files.
    Config(Text),
    /// Stored data could not be read, and has been set aside.
    SetAside(Text),
    /// The link to another machine is down. There is no reason until the first try has ended.
    OutOfReach { host: Text, reason: Option<Text> },
    /// Anything else, such as a full disk.
    Other(Text),
}

impl Problem {
    pub fn out_of_reach(host: &Text, reason: &impl fmt::Display) -> Self {
        Self::OutOfReach { host: host.clone(), reason: Some(alloc::format!("{reason}").into()) }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Config(text) | Self::SetAside(text) | Self::Other(text) => formatter.write_str(text),
            Self::OutOfReach { host, reason } => {
                write!(formatter, "{host} is out of reach: {}", reason.as_deref().unwrap_or("it has not answered yet"))
            }
        }
    }
}
