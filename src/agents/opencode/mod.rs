//! OpenCode has no hooks, and a plugin can hold up its start. All its clients share one database and one log, and between
//! them those say what each conversation is doing. The events are made here, from how that differs from what is known.

pub mod command;
pub mod conversation;
mod dialect;
#[cfg(feature = "host")]
pub mod host;
pub mod log;
pub mod news;
pub mod rows;

pub use dialect::DIALECT;
