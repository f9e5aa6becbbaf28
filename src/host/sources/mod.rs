//! What comes in. Each source turns something that it observes into `Input`s, and decides nothing.

pub mod desktop;
pub mod folders;
pub mod hook;
pub mod other_clients;
pub mod panes;
pub mod pids;
pub mod projects;
pub mod relinked;
pub mod remotes;
pub mod session_files;
pub mod signs;
pub mod statusline;
pub mod transcripts;
pub mod usage_cache;
pub mod usage_probe;
