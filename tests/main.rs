//! The one test binary. Each module covers one part of the product.

// What the tests stand on. Only Unix's use all of it.
#[cfg_attr(not(unix), allow(dead_code))]
mod home;
#[cfg(target_os = "linux")]
mod screen;
mod secrets;
mod seeded;
#[cfg(unix)]
mod tmux;

mod another_agent;
mod backlog;
mod codex;
mod commands;
mod config;
mod daemon;
mod decoding;
mod desktop;
mod details;
mod device;
mod gemini;
mod hook;
mod http;
mod layers;
mod manuals;
mod marks;
mod monitor;
mod opencode;
mod os;
mod panics;
mod remotes;
mod scenarios;
mod setup;
mod sharing;
mod stored;
mod terminal_picture;
mod terminal_view;
mod turns;
mod usage;
mod wait;

#[cfg(unix)]
mod alerts;
#[cfg(unix)]
mod boards;
#[cfg(unix)]
mod deletion;
#[cfg(unix)]
mod jump;
#[cfg(unix)]
mod menu;
#[cfg(unix)]
mod moved;
#[cfg(unix)]
mod privacy;
#[cfg(unix)]
mod pulses;
#[cfg(target_os = "linux")]
mod stalls;
#[cfg(target_os = "linux")]
mod stress;

#[cfg(feature = "chips")]
mod firmware;
#[cfg(all(feature = "flash", unix))]
mod flash;
