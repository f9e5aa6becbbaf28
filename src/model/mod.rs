//! Turns what was observed into what is shown. Time is always an argument.

mod activity;
pub mod alert;
pub mod dialect;
pub mod feed;
pub mod hiding;
mod history;
pub mod hook;
pub mod input;
pub mod json;
pub mod monitor;
pub mod names;
pub mod pane;
pub mod process;
pub mod secrets;
mod session;
pub mod session_file;
pub mod settings;
pub mod state;
pub mod status_line;
mod stored;
pub mod time;
pub mod usage;
pub mod view;
