//! The part of a status-line payload that is about the plan.

use super::limit::{Limit, SESSION, WEEKLY};
use crate::model::json::Object;
use alloc::vec::Vec;

/// The limits as of a session's last response, which may have been hours ago.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    pub limits: Vec<Limit>,
    pub spent: Spent,
}

/// The session's totals that move only with a response. Its duration, for one, moves on every redraw.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Spent {
    pub microdollars: u64,
    pub api_ms: u64,
}

impl Report {
    pub fn decode(payload: &Object) -> Self {
        let (limits, cost) = (payload.object("rate_limits"), payload.object("cost"));
        let limit = |(key, name)| Limit::decode(key, &limits.object(name), "used_percentage");
        let total = |key, scale: f64| libm::round(cost.value(key).unwrap_or(0.0) * scale) as u64;
        Self {
            limits: [(SESSION, "five_hour"), (WEEKLY, "seven_day")].into_iter().filter_map(limit).collect(),
            spent: Spent { microdollars: total("total_cost_usd", 1e6), api_ms: total("total_api_duration_ms", 1.0) },
        }
    }

    /// Whether the session has had a response since it reported `earlier`.
    pub(super) fn follows_response(&self, earlier: &Self) -> bool {
        self.spent.microdollars > earlier.spent.microdollars || self.spent.api_ms > earlier.spent.api_ms
    }
}
