//! How the other parts reach the daemon: a command over its private channel, a task through its handle.

pub mod client;
pub mod handle;
pub mod request;
pub mod wire;
