//! Codex CLI. The files here are pure: they read its formats and say what they mean.
//!
//! Codex calls a session a thread, and its record of one a rollout. By default one server runs every thread, and each
//! terminal only shows one. andon never connects to that server, since a client's name goes into the user's requests.

pub mod command;
mod dialect;
pub mod hook;
#[cfg(feature = "host")]
pub mod host;
pub mod limits;
pub mod pairing;
pub mod rollout;
pub mod survey;
pub mod title;

pub use dialect::DIALECT;
