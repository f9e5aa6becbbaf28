//! Everything that differs between Linux, macOS and Windows, and the host's only unsafe code.
//!
//! Each module offers one interface on all three. None of them knows about sessions or states.

#![allow(unsafe_code)]

pub mod bounded;
pub mod channel;
pub mod clock;
pub mod desktop;
pub mod dirs;
pub mod draft;
pub mod files;
#[cfg(windows)]
mod foreground;
pub mod machine;
pub mod mounts;
pub mod notifications;
pub mod owner;
pub mod peer;
pub mod process;
pub mod pty;
pub mod serial;
pub mod service;
pub mod spawn;
pub mod stdin;
pub mod stdout;
pub mod ways;
#[cfg(windows)]
mod windows;
