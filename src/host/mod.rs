//! Connects the model and the device to the operating system: `sources` bring inputs, `store` keeps them, and `outputs`
//! show the result. It names no agent, and the daemon puts its parts together.

pub mod agent;
pub mod agent_setup;
pub mod config;
pub mod demo;
#[cfg(feature = "flash")]
pub mod flash;
pub mod http;
pub mod ipc;
pub mod json;
pub mod json_lines;
pub mod log;
pub mod looking;
pub mod machine;
pub mod os;
pub mod outputs;
pub mod panics;
pub mod paths;
pub mod program_copy;
pub mod scenario;
pub mod setup;
pub mod shell;
pub mod simulator;
pub mod sources;
pub mod ssh_agents;
pub mod store;
mod syntax_hints;
pub mod terminals;
pub mod text_file;
pub mod transcripts;
pub mod uninstalled;

pub use os::clock;

/// Everything asynchronous runs on the calling thread.
pub fn runtime() -> std::io::Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()
}
