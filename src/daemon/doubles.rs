//! Knows an event that has been entered before. A hook that gets no receipt in time also leaves its event in the
//! inbox, so one event can come by both ways, in either order.

use crate::host::store::inbox::Stamp;
use std::{collections::HashSet, mem};

/// A stamp is remembered until at least this many have come in later turns of the loop, so a backlog of any size is
/// still known whole when its doubles come out of the socket.
const REMEMBERED: usize = 4096;

pub struct Doubles {
    recent: HashSet<Stamp>,
    older: HashSet<Stamp>,
    /// The newest event of an inbox that had overflowed.
    overflowed_at: Option<Stamp>,
}

impl Doubles {
    pub fn knowing(journalled: HashSet<Stamp>) -> Self {
        Self { recent: HashSet::new(), older: journalled, overflowed_at: None }
    }

    /// Whether the event is to be entered. From now on it is known.
    pub fn admit(&mut self, stamp: Stamp, from_inbox: bool) -> bool {
        // The socket may still hold what a full inbox gave up, which would undo all that has happened since.
        let is_given_up = !from_inbox && Some(stamp) < self.overflowed_at;
        !is_given_up && !self.older.contains(&stamp) && self.recent.insert(stamp)
    }

    pub fn inbox_overflowed(&mut self, newest: Stamp) {
        self.overflowed_at = Some(newest);
    }

    /// New stamps no longer sort after old ones.
    pub fn clock_set_back(&mut self) {
        self.overflowed_at = None;
    }

    pub fn end_turn(&mut self) {
        if self.recent.len() >= REMEMBERED {
            self.older = mem::take(&mut self.recent);
        }
    }
}
