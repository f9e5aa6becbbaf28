//! claude-watchdog's files.

pub mod hooks;
