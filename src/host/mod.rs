//! Connects the model and the device to the operating system: `sources` bring inputs to the `daemon`,
//! which keeps them in the `journal`, and `outputs` show the result.

pub mod cli;
pub mod client;
pub mod clock;
pub mod config;
pub mod daemon;
pub mod demo;
#[cfg(feature = "flash")]
pub mod flash;
pub mod http;
pub mod journal;
pub mod log;
pub mod machine;
mod markup;
pub mod multiplexer;
pub mod os;
pub mod outputs;
pub mod panics;
pub mod paths;
pub mod scenario;
pub mod setup;
pub mod simulator;
mod slips;
pub mod snapshot;
pub mod sources;
pub mod text_file;
pub mod wire;

/// Everything asynchronous runs on the calling thread.
pub fn runtime() -> std::io::Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()
}
