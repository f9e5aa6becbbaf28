//! Turns what was observed into what is shown. Time is always an argument.

pub mod alert;
pub mod detail;
pub mod dialect;
pub mod event;
pub mod hiding;
pub mod input;
pub mod json;
pub mod monitor;
pub mod names;
pub mod pane;
pub mod problem;
pub mod process;
pub mod queue;
pub mod remark;
pub mod remote;
pub mod secrets;
pub mod self_report;
pub mod session;
pub mod settings;
pub mod state;
mod stored;
pub mod turns;
pub mod usage;
pub mod view;
pub mod vitals;
