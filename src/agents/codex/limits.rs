//! The plan's limits, which Codex copies from each reply into the rollout.

use crate::{
    base::{format::capitalised, time::Millis},
    model::{
        json::Object,
        secrets::display,
        usage::{Cache, Limit, Plan},
    },
};
use alloc::vec::Vec;
use core::time::Duration;

/// `rate_limits` as written `at` this time. `None` with an API key, and for the limits of a single model.
pub fn decode(limits: &Object, at: Millis) -> Option<Cache> {
    if limits.string("limit_id").is_some_and(|id| id != "codex") {
        return None;
    }
    let limit = |key: &str| {
        let entry = limits.object(key);
        let minutes = entry.value::<u32>("window_minutes").filter(|minutes| *minutes > 0);
        Some(Limit {
            key: key.into(),
            window: minutes.map(window),
            part: None,
            percent: entry.percent("used_percent")?,
            resets_at: entry.instant("resets_at"),
            severity: None,
        })
    };
    let plan = limits.string("plan_type").map(|name| Plan { name: display(&capitalised(&name)).cut(32), since: None });
    let limits: Vec<_> = ["primary", "secondary"].into_iter().filter_map(limit).collect();
    (!limits.is_empty()).then(|| Cache { plan, fetched_at: Some(at), limits, ..Cache::default() })
}

/// Older clients wrote a window a minute short, such as 299 for five hours.
fn window(minutes: u32) -> Duration {
    Duration::from_mins(u64::from(minutes) + u64::from(minutes % 60 == 59))
}
