//! What a session says about its plan.

use super::limit::Limit;
use alloc::vec::Vec;

/// The limits as of a session's last response, which may have been hours ago.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SessionUsage {
    pub limits: Vec<Limit>,
    pub spent: Spent,
}

/// The session's totals that move only with a response. Its duration, for one, moves on every redraw.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Spent {
    pub microdollars: u64,
    pub api_ms: u64,
}

impl SessionUsage {
    /// Whether the session has had a response since it reported `earlier`.
    pub(super) fn follows_response(&self, earlier: &Self) -> bool {
        self.spent.microdollars > earlier.spent.microdollars || self.spent.api_ms > earlier.spent.api_ms
    }
}
