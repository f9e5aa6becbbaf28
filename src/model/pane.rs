//! Where in a terminal multiplexer a session lives.

use crate::base::text::Text;
use alloc::string::String;
use serde::{Deserialize, Serialize};

pub const TMUX: &str = "tmux";
pub const WEZTERM: &str = "wez";

/// Each terminal, and the environment variables that name its pane and its server.
pub const VARIABLES: [(&str, &str, &str); 2] =
    [(TMUX, "TMUX_PANE", "TMUX"), (WEZTERM, "WEZTERM_PANE", "WEZTERM_UNIX_SOCKET")];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Pane {
    /// [`TMUX`], [`WEZTERM`], or any other word given to `andon update`.
    pub terminal: Text,
    /// Such as `%3` or `7`.
    pub id: Text,
    /// The value of `TMUX` or `WEZTERM_UNIX_SOCKET`, since pane ids repeat between servers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub server: Option<String>,
}

impl Pane {
    /// Reads the pane from a session's environment. tmux wins, as it runs inside the other.
    pub fn from_variables(variable: impl Fn(&str) -> Option<String>) -> Option<Self> {
        VARIABLES.into_iter().find_map(|(terminal, pane, server)| {
            Some(Self { id: variable(pane)?.into(), terminal: terminal.into(), server: variable(server) })
        })
    }

    /// The path of the server's socket. `TMUX` also holds the server's pid and a session number.
    pub fn socket(&self) -> Option<&str> {
        let server = self.server.as_deref()?;
        Some(if self.terminal.as_str() == TMUX { server.rsplitn(3, ',').last()? } else { server })
    }
}
