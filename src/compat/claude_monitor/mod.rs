//! claude-monitor's HTTP API, its sender's words and its files.

mod boards;
mod events;
pub mod history;
pub mod project_names;
pub mod send;
mod status;
pub mod usage;

use crate::{
    base::time::Millis,
    host::{
        http::{Json, Route},
        outputs::boards::status::{BoardStatus, Condition},
    },
    model::usage::timestamp,
};
use axum::routing::get;
use jiff::tz::TimeZone;

/// The handlers take the daemon's `Boards` as an extension.
pub fn routes() -> Vec<Route> {
    vec![
        ("/events", get(events::recent)),
        ("/usage", get(status::usage)),
        ("/status", get(status::all)),
        // claude-monitor checks no method, and scripts use both.
        ("/version", get(boards::version).post(boards::version)),
        ("/state/{state}", get(boards::state).post(boards::state)),
        ("/serial/{word}", get(boards::serial).post(boards::serial)),
        ("/calibrate", get(boards::calibrate).post(boards::calibrate)),
        ("/release", get(boards::release).post(boards::release)),
        ("/reconnect", get(boards::reconnect).post(boards::reconnect)),
        ("/health", get(async || Json(serde_json::json!({ "ok": true })))),
    ]
}

/// claude-monitor knew one board. The first that is connected stands for all, or else the first.
fn principal<'a>(reports: impl IntoIterator<Item = &'a BoardStatus>) -> Option<&'a BoardStatus> {
    reports.into_iter().min_by_key(|report| report.condition != Condition::Connected)
}

fn local_time(at: Millis) -> String {
    timestamp(at).to_zoned_datetime(TimeZone::system()).strftime("%Y-%m-%dT%H:%M:%S").to_string()
}
