//! The host's side of the desk displays.

mod commands;
mod conversation;
mod demo;
mod faults;
#[allow(dead_code)]
pub mod firmware;
mod http;
mod original;
#[allow(dead_code)]
pub mod plug;
mod simulated;
#[cfg(target_os = "linux")]
mod usb;
