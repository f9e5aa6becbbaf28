//! Turns a hook's payload into an [`Event`]. Only named fields are read, so the conversation that comes with
//! `BeforeModel`, a tool's output and a file's content are never kept.

use super::dialect::{DIALECT, SHELL};
use crate::{
    base::text::Text,
    model::{
        event::Event,
        json::Object,
        secrets::{display, display_field},
    },
};
use alloc::{borrow::Cow, format, string::String, vec::Vec};

/// Names of events, tools and models are cut here; an MCP tool's is at most 64 characters.
const NAME_CHARACTERS: usize = 80;

/// The fields that an inspector lists.
#[rustfmt::skip]
const LISTED: [&str; 12] = [
    "session_id", "hook_event_name", "transcript_path", "cwd", "timestamp", "source", "reason", "trigger", "prompt",
    "tool_name", "notification_type", "message",
];

/// The arguments that say best what a call does, in order of preference.
#[rustfmt::skip]
const TELLING_ARGUMENTS: [&str; 10] = [
    "command", "file_path", "query", "pattern", "plan_filename", "prompt", "url", "dir_path", "name", "description",
];

/// `None` unless the payload names its event and its session.
pub fn decode(payload: &str) -> Option<Event> {
    let payload = Object::parse_keeping(payload, &["session_id", "hook_event_name"])?;
    let field = |key: &&str| Some((Text::new(key), display_field(key, &payload.excerpt(key)?)));
    let word = |key: &str| payload.excerpt(key).map(|word| name(&word));
    let mut event = Event {
        session: payload.string("session_id")?,
        name: word("hook_event_name")?,
        kind: ["source", "reason", "trigger", "notification_type"].into_iter().find_map(word).unwrap_or_default(),
        tool: word("tool_name").unwrap_or_default(),
        cwd: payload.string("cwd"),
        transcript: payload.string("transcript_path"),
        fields: LISTED.iter().filter_map(field).collect(),
        ..Event::default()
    };
    let text: Cow<str> = match (event.name.as_str(), event.kind.as_str()) {
        ("BeforeAgent", _) => payload.excerpt("prompt").unwrap_or_default(),
        ("AfterAgent", _) => payload.value::<String>("prompt_response").unwrap_or_default().into(),
        ("Notification", "ToolPermission") => read_dialog(&payload.object("details"), &mut event),
        _ => describe_call(&payload.object("tool_input")),
    };
    Some(event.with_text(&text, &DIALECT))
}

pub fn name(word: &str) -> Text {
    display(word).cut(NAME_CHARACTERS)
}

/// Not yet masked.
pub fn describe_call<'a>(arguments: &Object<'a>) -> Cow<'a, str> {
    let question = || arguments.value::<Vec<Object>>("questions")?.first()?.excerpt("question");
    TELLING_ARGUMENTS.iter().find_map(|key| arguments.excerpt(key)).or_else(question).unwrap_or_default()
}

/// A dialog names no tool, but its sort tells which. Returns its text.
fn read_dialog<'a>(details: &Object<'a>, event: &mut Event) -> Cow<'a, str> {
    let get = |key: &str| details.excerpt(key).unwrap_or_default();
    let sort = get("type");
    let (tool, text): (Cow<str>, _) = match &*sort {
        "ask_user" | "exit_plan_mode" => {
            event.kind = name(&sort);
            return "".into();
        }
        "exec" => (SHELL.into(), get("command")),
        "edit" if get("title").starts_with("Confirm Write") => ("write_file".into(), get("fileName")),
        "edit" => ("replace".into(), get("fileName")),
        "mcp" => (format!("mcp_{}_{}", get("serverName"), get("toolName")).into(), "".into()),
        _ => ("".into(), details.excerpt("prompt").unwrap_or_else(|| get("title"))),
    };
    (event.kind, event.tool) = ("permission".into(), name(&tool));
    text
}
