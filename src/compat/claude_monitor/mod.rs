//! claude-monitor's HTTP replies and files.

pub mod usage;
