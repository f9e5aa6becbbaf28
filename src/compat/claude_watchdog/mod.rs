//! claude-watchdog's commands and files.

pub mod edit;
pub mod hooks;
