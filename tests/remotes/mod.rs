//! Other machines: the stream, the monitor's side of it, and real links between real daemons.

mod config;
#[cfg(unix)]
pub mod far;
#[cfg(target_os = "linux")]
mod going;
#[cfg(unix)]
mod links;
mod monitor;
#[cfg(unix)]
mod ssh;
mod stream;

use andon::{
    agents::claude::{self, hook::Defaults},
    model::{event::Origin, input::Input},
};
use serde_json::{Value, json};

/// An event of the session `<project>-id`.
pub fn hook(project: &str, event: &str, mut fields: Value) -> Input {
    let base =
        json!({ "session_id": format!("{project}-id"), "cwd": format!("/work/{project}"), "hook_event_name": event });
    fields.as_object_mut().unwrap().extend(base.as_object().unwrap().clone());
    Input::Event(Box::new(claude::hook::decode(&fields.to_string(), &Defaults::default()).unwrap()), Origin::default())
}

pub fn bash(command: &str) -> Value {
    json!({ "tool_name": "Bash", "tool_input": { "command": command } })
}
