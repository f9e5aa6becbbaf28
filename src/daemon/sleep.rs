//! Notices that the machine has slept: the wall clock has run on while a clock that stops in sleep has not. A wall
//! clock that is set forward looks the same, and is best treated the same.

use crate::{
    base::time::Millis,
    host::{clock, os::clock::time_awake},
};
use std::time::Duration;

/// Less than this is a clock being corrected.
const SHORTEST_SLEEP: Duration = Duration::from_secs(2);

/// Both clocks at one moment.
#[derive(Clone, Copy)]
pub struct Clocks {
    awake: Duration,
    pub wall: Millis,
}

impl Clocks {
    pub fn read() -> Self {
        Self { awake: time_awake(), wall: clock::now() }
    }

    /// How long the machine has slept since `earlier`, if it has.
    pub fn slept_since(self, earlier: Self) -> Option<Duration> {
        // Read anew, so that being held up between two readings never counts as sleep.
        let awake = time_awake().saturating_sub(earlier.awake);
        self.wall.since(earlier.wall).checked_sub(awake).filter(|slept| *slept >= SHORTEST_SLEEP)
    }
}
