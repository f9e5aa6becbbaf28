//! Connects the agents to andon and disconnects them again, and holds the tools that their own steps use.

pub mod backup;
pub mod call;
pub mod doctor;
pub mod document;
pub mod hooks;
mod install;
pub mod json;
mod program;
pub mod sharing;
mod uninstall;

pub use install::{Options, install};
pub use uninstall::uninstall;

use std::time::Duration;

/// How long a daemon has to answer, and then to exit.
const DAEMON_TIMEOUT: Duration = Duration::from_secs(2);
