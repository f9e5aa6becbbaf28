//! Everything that differs between Linux, macOS and Windows, and the host's only unsafe code.
//!
//! Each module offers one interface on all three. None of them knows about sessions or states.

#![allow(unsafe_code)]

pub mod bounded;
#[cfg(target_os = "linux")]
pub mod bus;
pub mod channel;
pub mod clock;
pub mod desktop;
pub mod desktop_env;
pub mod dirs;
pub mod draft;
pub mod files;
pub mod login;
pub mod machine;
pub mod mounts;
pub mod notifications;
pub mod owner;
pub mod peer;
pub mod place;
pub mod process;
pub mod pty;
pub mod serial;
pub mod service;
pub mod spawn;
pub mod stdin;
pub mod stdout;
pub mod tty;
#[cfg(windows)]
mod user32;
pub mod ways;
pub mod window;
#[cfg(windows)]
mod windows;
