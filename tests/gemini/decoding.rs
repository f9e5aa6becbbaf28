//! The decoders take anything, and keep only short, masked text.

use super::{NO_CALLS, header, note, prompt, reply};
use crate::{scenarios::START, seeded};
use andon::{
    agents::{
        self,
        gemini::{DIALECT, chat::Chat, hook, news::Seen, pairing},
    },
    base::{text::is_unprintable, time::Millis},
    model::{
        event::{Event, Origin},
        input::Input,
        monitor::Monitor,
        process::Process,
        secrets::DISPLAY_CHARACTERS,
        self_report::SelfReport,
    },
};
use proptest::prelude::*;
use serde_json::{Value, json};
use std::time::Duration;

const SECRET: &str = "Zq8x7Vb2Nm4Lk9Jh6Gf3";

#[rustfmt::skip]
const KEYS: &[&str] = &[
    "id", "type", "content", "text", "toolCalls", "status", "name", "args", "tokens", "input", "cached", "timestamp",
    "$set", "summary", "sessionId", "startTime", "details", "command", "tool_input", "questions", "question", "prompt",
    "prompt_response", "message", "model",
];

/// Any JSON made of the client's own keys.
fn anything() -> impl Strategy<Value = Value> {
    let words = prop::sample::select(&["user", "gemini", "error", "scheduled", "exec", "2027-01-02T03:04:05Z"][..]);
    let leaf = prop_oneof![
        words.prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        any::<u64>().prop_map(Value::from),
        ".{0,300}".prop_map(Value::from),
        Just(json!(format!("API_TOKEN={SECRET}"))),
    ];
    leaf.prop_recursive(3, 40, 8, |inner| {
        let members = prop::collection::vec((prop::sample::select(KEYS), inner.clone()), 0..8);
        prop_oneof![members.prop_map(Value::from_iter), prop::collection::vec(inner, 0..3).prop_map(Value::from)]
    })
}

fn overlaid(mut base: Value, more: &Value) -> String {
    base.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
    base.to_string()
}

fn is_fit(text: &str) -> bool {
    text.chars().count() <= DISPLAY_CHARACTERS && !text.contains(is_unprintable) && !text.contains(SECRET)
}

fn line(sort: u8, at: Millis) -> Value {
    match sort {
        0 => prompt("Go", at),
        1 => reply(&at.0.to_string(), "Done", NO_CALLS, at),
        2 => reply(&at.0.to_string(), "", &["run_shell_command:scheduled", "ask_user:scheduled"], at),
        3 => reply(&at.0.to_string(), "", &["run_shell_command:success"], at),
        4 => note("info", "Request cancelled.", at),
        5 => note("error", "[API Error: 500]", at),
        _ => header("s", at),
    }
}

proptest! {
    #![proptest_config(seeded::cases(200))]

    #[test]
    fn any_hook_leaves_fit_text(name in prop::sample::select(DIALECT.events), more in anything()) {
        let base = json!({ "session_id": "s", "hook_event_name": name, "notification_type": "ToolPermission" });
        let event = hook::decode(&overlaid(base, &more)).unwrap();
        prop_assert!(is_fit(&event.text) && is_fit(&event.tool) && event.fields.iter().all(|(_, text)| is_fit(text)));
    }

    #[test]
    fn any_lines_leave_fit_text(lines in prop::collection::vec((0..7_u8, anything()), 0..8)) {
        let mut chat = Chat::default();
        for (sort, more) in &lines {
            chat.read(&overlaid(line(*sort, START), more), START);
            chat.read(&more.to_string(), START);
            pairing::switches(&more.to_string());
            let texts = chat.turn.iter().flat_map(|turn| turn.calls.iter().map(|call| &call.text).chain([&turn.prompt]));
            prop_assert!(texts.chain(&chat.title).chain(&chat.model).all(|text| is_fit(text)));
        }
    }

    /// Whichever lines a look finds, the next look has nothing to add, even if the clock was set back after them.
    #[test]
    fn nothing_is_told_twice(steps in prop::collection::vec((0..7_u8, any::<bool>()), 1..30), set_back: bool) {
        let (mut monitor, mut chat, mut now) = (Monitor::new(agents::settings()), Chat::default(), START);
        let report = SelfReport { agent: DIALECT.name.into(), session: "s".into(), ..SelfReport::default() };
        monitor.handle(now, &Input::SelfReport(Process { pid: 1, start: 1 }, report));
        for (sort, looks) in steps {
            now = now + Duration::from_secs(5);
            let written_at = if set_back { now + Duration::from_hours(1) } else { now - Duration::from_secs(1) };
            chat.read(&line(sort, written_at).to_string(), now);
            let seen = Seen { chat: Some(&chat), ..Seen::default() };
            let news = |monitor: &Monitor| seen.news(monitor.known(&DIALECT).session("s").unwrap(), now);
            if looks {
                for event in news(&monitor) {
                    let origin = Origin { agent: DIALECT.name.into(), ..Origin::default() };
                    monitor.handle(now, &Input::Event(Box::new(Event { session: "s".into(), ..event }), origin));
                }
                prop_assert_eq!(news(&monitor), []);
                // Nor is a failure news again when the clock has caught up with it.
                let later = seen.news(monitor.known(&DIALECT).session("s").unwrap(), now + Duration::from_hours(2));
                prop_assert!(later.iter().all(|event| event.name.as_str() != "ChatError"));
            }
        }
    }
}

#[test]
fn an_unknown_line_is_skipped_and_a_changed_one_is_noticed() {
    let read = |lines: &[Value]| {
        let mut chat = Chat::default();
        lines.iter().for_each(|line| chat.read(&line.to_string(), START));
        chat
    };
    let novel = json!({ "type": "novel" });
    let chat =
        read(&[prompt("Go", START), novel.clone(), novel.clone(), novel.clone(), json!({ "$new": 1 }), json!(7)]);
    assert!(!chat.has_changed_shape() && chat.turn.unwrap().end.is_none());
    assert!(read(&[novel.clone(), novel.clone(), novel]).has_changed_shape());
    assert!(read(&[json!({ "type": "user", "parts": [] })]).has_changed_shape());
    let mut renamed = reply("r", "", NO_CALLS, START);
    renamed["toolCalls"] = json!([{ "id": "c", "tool": "run_shell_command", "state": "open" }]);
    assert!(read(&[prompt("Go", START), renamed]).has_changed_shape());
}
