//! Reads the files of JSON lines that agents append to, which can run to gigabytes.

mod follower;
pub mod json;
pub mod lines;
pub mod shapes;

pub use follower::Follower;
