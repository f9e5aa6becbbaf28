//! The formats of the two programs that andon replaces, a folder for each.

pub mod claude_monitor;
pub mod claude_watchdog;
pub mod import;
