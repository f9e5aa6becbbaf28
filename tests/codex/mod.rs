//! Codex: its formats, its rules on a fake clock, and the real binary beside stand-ins for its processes.

mod decoding;
mod desk;
mod pairing;
#[cfg(target_os = "linux")]
mod processes;
mod scenarios;
mod setup;
mod usage;

use andon::{base::time::Millis, model::usage::timestamp};
use serde_json::{Value, json};

/// A line of a rollout, without its newline.
fn line(at: Millis, kind: &str, payload: &Value) -> String {
    format!(r#"{{"timestamp":"{}","type":"{kind}","payload":{payload}}}"#, timestamp(at))
}

fn event(at: Millis, payload: &Value) -> String {
    line(at, "event_msg", payload)
}

fn meta(at: Millis, id: &str, cwd: &str) -> String {
    line(
        at,
        "session_meta",
        &json!({ "id": id, "session_id": id, "cwd": cwd, "originator": "codex-tui", "source": "vscode" }),
    )
}

/// The limits after a reply. The five hours reset in two, and the week in three days.
fn limits(at: Millis, five_hours: f32, week: f32) -> String {
    let limit = |percent, minutes, left| json!({ "used_percent": percent, "window_minutes": minutes, "resets_at": at.seconds() + left });
    let (primary, secondary) = (limit(five_hours, 300, 7200), limit(week, 10_080, 259_200));
    let limits = json!({ "limit_id": "codex", "primary": primary, "secondary": secondary, "plan_type": "plus" });
    event(at, &json!({ "type": "token_count", "info": null, "rate_limits": limits }))
}
