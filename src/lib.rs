//! andon shows what every Claude Code session is doing.
//!
//! Three tiers, each using only those before it: [`device`] is what a board runs, `model` decides
//! every state, and `host` connects both to the operating system. The first two see no clock, file
//! or thread.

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
