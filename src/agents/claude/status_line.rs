//! Reads the payload that the client hands to its status-line command.

use super::{
    PROBE_SESSION,
    limits::{self, SESSION, SPEND, WEEKLY},
};
use crate::model::{
    json::Object,
    secrets::display,
    usage::{SessionUsage, Spent},
    vitals::Vitals,
};
use alloc::string::String;

pub fn decode(payload: &str, account: Option<String>) -> Option<Vitals> {
    let payload = Object::parse(payload)?;
    Some(Vitals {
        session: Some(payload.string("session_id").unwrap_or_default()).filter(|id| id != PROBE_SESSION)?,
        client: None,
        account,
        model: payload.object("model").excerpt("display_name").map(|name| display(&name)),
        context_percent: payload.object("context_window").value("used_percentage").and_then(share),
        cache_expires_at: payload.object("prompt_cache").instant("expires_at"),
        usage: usage(&payload),
    })
}

fn usage(payload: &Object) -> SessionUsage {
    let (limits, cost) = (payload.object("rate_limits"), payload.object("cost"));
    let limit = |(key, name)| limits::decode(key, &limits.object(name), "used_percentage");
    let total = |key, scale: f64| libm::round(cost.value(key).unwrap_or(0.0) * scale) as u64;
    SessionUsage {
        limits: [(SESSION, "five_hour"), (WEEKLY, "seven_day"), (SPEND, SPEND)].into_iter().filter_map(limit).collect(),
        spent: Spent { microdollars: total("total_cost_usd", 1e6), api_ms: total("total_api_duration_ms", 1.0) },
    }
}

/// With so few digits that JSON carries it exactly. `None` if it is no share.
fn share(percent: f64) -> Option<f64> {
    (0.0..=100.0).contains(&percent).then(|| libm::round(percent * 100.0) / 100.0)
}
