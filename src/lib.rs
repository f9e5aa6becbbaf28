//! andon shows what every coding agent's session is doing.
//!
//! Each layer uses only those before it: `base`, `device` (what a board runs), `model` (which decides every state),
//! `host` (the operating system), `agents`, `compat`, `daemon` and `cli`. The first three see no clock, file or thread.

#![cfg_attr(not(feature = "host"), no_std)]

extern crate alloc;

#[cfg(feature = "model")]
pub mod agents;
pub mod base;
#[cfg(feature = "host")]
pub mod cli;
#[cfg(feature = "host")]
pub mod compat;
#[cfg(feature = "host")]
pub mod daemon;
pub mod device;
#[cfg(feature = "host")]
pub mod host;
#[cfg(feature = "model")]
pub mod model;
