//! Claude Code. The files here are pure: they read its formats and say what they mean.

pub mod cache;
mod dialect;
pub mod hook;
#[cfg(feature = "host")]
pub mod host;
mod limits;
pub mod prices;
pub mod proc_start;
pub mod session_file;
pub mod status_line;

pub use dialect::{DIALECT, EVENTS, TASK_REPORT};

/// The session id given to the client that andon runs to refresh usage, by which it is kept out of the sessions.
pub const PROBE_SESSION: &str = "a4d04000-0000-4000-8000-000000005a9e";
