//! The parts of the user's configuration that decisions depend on.

use super::{alert::Trigger, dialect::Dialects, hiding::Hider, names::Nicknames};
use alloc::{string::String, vec::Vec};
use core::time::Duration;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    pub timeouts: Timeouts,
    pub nicknames: Nicknames,
    /// The directories in and under which no session is shown.
    pub ignored: Vec<String>,
    pub dialects: Dialects,
    /// Set while no prompt or command may be kept or shown.
    pub hider: Option<Hider>,
    /// Whether the monitor makes entries for the log of turns.
    pub logs_turns: bool,
    /// An [`Alert`](super::alert::Alert) names its trigger by its place in this list.
    pub triggers: Vec<Trigger>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Timeouts {
    /// A session with no known process or pane is dropped after this long without an event.
    pub session: Duration,
    /// A working session with no known process is dropped after this long without a sign of life.
    pub working: Duration,
    /// A compaction whose end was missed is taken to be over.
    pub compaction: Duration,
    /// An error stops needing you.
    pub error: Duration,
}

impl Default for Timeouts {
    fn default() -> Self {
        Self {
            session: Duration::from_hours(24),
            working: Duration::from_mins(15),
            compaction: Duration::from_mins(10),
            error: Duration::from_mins(10),
        }
    }
}
