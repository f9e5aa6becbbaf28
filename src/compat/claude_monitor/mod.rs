//! claude-monitor's HTTP replies and files.

pub mod project_names;
pub mod usage;
