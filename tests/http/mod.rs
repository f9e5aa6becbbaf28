//! The daemon's HTTP server, through the real binary. `tests/browser` drives the dashboard itself.

mod api;
pub mod caller;
pub mod feed;
mod limits;
mod port;
mod trust;
