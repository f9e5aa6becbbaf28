//! One home that is shared: with clients in boxes, with other machines, and with root.

mod decisions;

#[cfg(target_os = "linux")]
mod boxes;
#[cfg(target_os = "linux")]
mod machines;
#[cfg(target_os = "linux")]
mod shell;
#[cfg(target_os = "linux")]
mod users;
