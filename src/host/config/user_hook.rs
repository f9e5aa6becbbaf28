//! One `[[hooks]]` entry: a command of the user's, and when to run it.

use super::duration;
use crate::model::{alert::Trigger, dialect::Dialects, state::State};
use serde::Deserialize;
use std::{slice, time::Duration};

/// Enough for a sound or a web request. After it the command and its children are killed.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Clone, Debug, PartialEq)]
pub struct UserHook {
    pub trigger: Trigger,
    pub command: String,
    pub timeout: Duration,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    command: String,
    on_event: Option<String>,
    on_state_change: Option<Sides>,
    on_status: Option<Empty>,
    on_usage: Option<Threshold>,
    after: Option<Span>,
    timeout: Option<Span>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Sides {
    from: Option<toml::Value>,
    to: Option<toml::Value>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Threshold {
    above: f32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an empty table")]
struct Empty {}

#[derive(Deserialize)]
struct Span(#[serde(deserialize_with = "duration")] Duration);

/// One side of `on_state_change`: a state, `needs_you`, or a list of them.
fn states(side: toml::Value) -> Result<Vec<State>, String> {
    let mut states = Vec::new();
    for word in side.as_array().filter(|words| !words.is_empty()).map_or(slice::from_ref(&side), Vec::as_slice) {
        match word.as_str().unwrap_or_default() {
            "needs_you" => states.extend(State::ALL.into_iter().filter(|state| state.needs_you())),
            name => states.push(
                name.parse()
                    .map_err(|choices| format!("in `on_state_change`, {word} is no state: {choices}, or needs_you"))?,
            ),
        }
    }
    Ok(states)
}

impl UserHook {
    pub(super) fn read(entry: toml::Value, dialects: Dialects) -> Result<Self, String> {
        let entry: Entry = entry.try_into().map_err(|error| error.to_string())?;
        if entry.command.trim().is_empty() {
            return Err("`command` is empty".into());
        }
        if entry.after.is_some() && entry.on_state_change.is_none() {
            return Err("`after` goes with `on_state_change`".into());
        }
        let trigger = match (entry.on_event, entry.on_state_change, entry.on_status, entry.on_usage) {
            (Some(name), None, None, None) => {
                let events: Vec<&str> = dialects.0.iter().flat_map(|dialect| dialect.events).copied().collect();
                if !events.contains(&name.as_str()) {
                    return Err(format!("`on_event` is `{name}`, not one of {}", events.join(", ")));
                }
                Trigger::Event(name.as_str().into())
            }
            (None, Some(Sides { from, to }), None, None) => {
                let (from, to) = (from.map(states).transpose()?, to.map(states).transpose()?);
                Trigger::Change { from, to, after: entry.after.map_or(Duration::ZERO, |after| after.0) }
            }
            (None, None, Some(Empty {}), None) => Trigger::Status,
            (None, None, None, Some(Threshold { above })) if (0.0..=100.0).contains(&above) => Trigger::Usage { above },
            (None, None, None, Some(_)) => return Err("`above` is a percent, from 0 to 100".into()),
            _ => return Err("it needs exactly one of `on_event`, `on_state_change`, `on_status` and `on_usage`".into()),
        };
        Ok(Self {
            trigger,
            command: entry.command,
            timeout: entry.timeout.map_or(DEFAULT_TIMEOUT, |timeout| timeout.0),
        })
    }
}
