//! Gemini CLI. The files here are pure: they read its formats and say what they mean.

pub mod chat;
mod dialect;
pub mod hook;
#[cfg(feature = "host")]
pub mod host;
pub mod news;
pub mod pairing;

pub use dialect::{DIALECT, HOOKS};
