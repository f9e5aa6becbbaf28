//! What several fuzz targets need: ways to split bytes, a plain reading of JSON, and a monitor to feed.

mod feed;
mod mutation;

pub use feed::{Feed, SECRET, assert_masked, lines};
pub use mutation::mutate;

use andon::{
    agents,
    base::{text::is_unprintable, time::Millis},
    model::{alert::Trigger, input::Input, monitor::Monitor, settings::Settings, view::View},
};
use serde_json::{Value, json};
use std::{
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    time::Duration,
};

pub const START: Millis = Millis(1_800_000_000_000);

/// A number that the input decides, for choices that are not worth a byte of their own.
pub fn dice(bytes: &[u8]) -> usize {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(bytes) as usize
}

/// The same bytes, as a slow link would deliver them.
pub fn pieces(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.chunks(1 + dice(bytes) % 61)
}

#[track_caller]
pub fn assert_shown(text: &str, most_characters: usize) {
    assert!(text.chars().count() <= most_characters && !text.contains(is_unprintable), "{text:?}");
}

/// JSON with its strings emptied and each run of digits made a `1`, which leaves only its structure.
pub fn skeleton(json: &[u8]) -> Vec<u8> {
    let (mut kept, mut in_string, mut bytes) = (Vec::new(), false, json.iter());
    while let Some(&byte) = bytes.next() {
        in_string ^= byte == b'"';
        match byte {
            b'\\' if in_string => _ = bytes.next(),
            b'"' => kept.push(byte),
            _ if in_string => {}
            b'0'..=b'9' if kept.last() == Some(&b'1') => {}
            b'0'..=b'9' => kept.push(b'1'),
            _ => kept.push(byte),
        }
    }
    kept
}

/// serde's reading of an object, unless a key is repeated, for which JSON gives no one meaning.
pub fn plain_object(json: &[u8]) -> Option<Value> {
    fn members(value: &Value) -> usize {
        match value {
            Value::Object(object) => object.len() + object.values().map(members).sum::<usize>(),
            Value::Array(items) => items.iter().map(members).sum(),
            _ => 0,
        }
    }
    let value = serde_json::from_slice(json).ok().filter(Value::is_object)?;
    (members(&value) == skeleton(json).iter().filter(|&&byte| byte == b':').count()).then_some(value)
}

/// An empty list of hooks means the same as none, and without the backup the two can't be told apart.
pub fn without_empty_lists(mut settings: Value) -> Value {
    if let Some(Value::Object(events)) = settings.get_mut("hooks") {
        events.retain(|_, groups| *groups != json!([]));
    }
    settings.as_object_mut().unwrap().retain(|key, value| key != "hooks" || *value != json!({}));
    settings
}

/// With a trigger of each kind.
pub fn settings() -> Settings {
    let triggers = vec![
        Trigger::Event("Stop".into()),
        Trigger::Change { from: None, to: None, after: Duration::ZERO },
        Trigger::NeedsYou { after: Duration::from_secs(30) },
        Trigger::Finished { worked: Duration::from_secs(1) },
    ];
    Settings { triggers, ..agents::settings() }
}

pub fn monitor() -> Monitor {
    let mut monitor = Monitor::new(agents::settings());
    monitor.configure(settings());
    monitor
}

/// Meets the next deadlines as the daemon would, which spins for ever on one that a tick doesn't clear.
pub fn meet_deadlines(monitor: &mut Monitor) {
    for _ in 0..12 {
        let Some(due) = monitor.next_deadline() else { break };
        monitor.handle(due, &Input::Tick);
        assert!(monitor.next_deadline().is_none_or(|next| next > monitor.now()), "stuck at {due:?}");
    }
}

/// What every surface relies on.
pub fn check_view(view: &View) {
    for session in &view.sessions {
        assert!(!session.needs_you || session.state.needs_you(), "{session:?}");
        assert!(view.sessions.iter().filter(|other| other.key == session.key).count() == 1, "{session:?}");
        assert!(session.events.len() <= 8 && session.fields.len() <= 32, "{session:?}");
        assert_shown(&session.label, 200);
        assert_shown(&session.detail, 250);
    }
    let sent = serde_json::from_slice::<View>(&serde_json::to_vec(view).unwrap());
    assert_eq!(sent.expect("a client can read the view").sessions.len(), view.sessions.len());
}
