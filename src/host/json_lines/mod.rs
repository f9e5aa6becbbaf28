//! Reads the files of JSON lines that agents append to, which can run to gigabytes.

mod follower;
pub mod json;
pub mod lines;

pub use follower::Follower;
