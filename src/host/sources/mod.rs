//! What comes in. Each source turns something that it observes into `Input`s, and decides nothing.

pub mod accounts;
pub mod folders;
pub mod hook;
pub mod panes;
pub mod pids;
pub mod project_sums;
pub mod projects;
pub mod pulses;
pub mod relinked;
pub mod remotes;
pub mod tokens;
