//! The identity of an operating-system process.

/// A pid is reused, so a process is its pid and its start time together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Process {
    pub pid: u32,
    /// In the system's own unit; only ever compared for equality.
    pub start: u64,
}
