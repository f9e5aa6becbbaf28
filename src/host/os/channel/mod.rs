//! The private channel to the daemon: a socket in the state directory, or an owner-only named pipe.
//!
//! Each end checks that the other belongs to the same user, or is root in that user's home. The calling end blocks and needs no runtime,
//! because every hook opens one. A read or write that outlasts the timeout fails with `TimedOut`.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

pub use system::{Connection, Listener, Stream, connect, is_deleted, peer};

/// The process at the other end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Peer {
    /// It is in our PID namespace, or in one inside it.
    pub is_visible: bool,
    /// We are root, and it is the user whose home this is.
    pub is_owner: bool,
    /// It is root, and we are the user whose home this is.
    pub is_guest: bool,
}

fn foreign_daemon() -> std::io::Error {
    std::io::Error::new(std::io::ErrorKind::PermissionDenied, "another user is listening where the daemon should be")
}
