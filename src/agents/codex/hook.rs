//! Turns a hook's payload into an [`Event`]. Only named fields are read, so a tool's output is never kept.

use super::{DIALECT, rollout::first_question};
use crate::{
    base::text::Text,
    model::{
        event::{Event, Subagent, Task},
        json::Object,
        secrets::{display, display_field},
    },
};
use alloc::borrow::Cow;

/// Names of events, tools and models are cut here.
const NAME_CHARACTERS: usize = 80;

/// The fields that an inspector lists.
#[rustfmt::skip]
const LISTED: [&str; 15] = [
    "session_id", "hook_event_name", "transcript_path", "cwd", "turn_id", "permission_mode", "model", "source", "reason",
    "trigger", "prompt", "tool_name", "agent_id", "agent_type", "last_assistant_message",
];

/// `None` unless the payload names its event and its session.
pub fn decode(payload: &str) -> Option<Event> {
    let payload = Object::parse_keeping(payload, &["session_id", "hook_event_name"])?;
    let word = |key: &str| payload.excerpt(key).map(|word| display(&word).cut(NAME_CHARACTERS));
    let field = |key: &&str| Some((Text::new(key), display_field(key, &payload.excerpt(key)?)));
    let (name, tool) = (word("hook_event_name")?, word("tool_name").unwrap_or_default());
    let subagent = payload.string("agent_id");
    let text = describe_call(&tool, &payload.object("tool_input"))
        .or_else(|| payload.excerpt("prompt").or(payload.excerpt("last_assistant_message")));
    let event = Event {
        session: payload.string("session_id")?,
        kind: ["source", "reason", "trigger"].into_iter().find_map(word).unwrap_or_default(),
        call: payload.string("tool_use_id"),
        // A prompt that comes during a turn joins it, and with that turn's id would be taken for a queued one.
        turn: payload.string("turn_id").filter(|_| name.as_str() != "UserPromptSubmit"),
        // Every subagent can outlive the turn that began it.
        launched: subagent.clone().filter(|_| name.as_str() == "SubagentStart").map(Task::Subagent),
        subagent: subagent.map(|id| Subagent { id, kind: word("agent_type").unwrap_or_default() }),
        cwd: payload.string("cwd"),
        transcript: payload.string("transcript_path"),
        model: word("model"),
        fields: LISTED.iter().filter_map(field).collect(),
        name,
        tool,
        ..Event::default()
    };
    Some(event.with_text(&text.unwrap_or_default(), &DIALECT))
}

fn describe_call<'a>(tool: &str, input: &Object<'a>) -> Option<Cow<'a, str>> {
    let telling = ["command", "path", "url", "query", "task_name"].into_iter().find_map(|key| input.excerpt(key));
    match telling {
        // The command is the patch itself, in which a line such as `*** Update File: a.rs` names each file.
        Some(patch) if tool == "apply_patch" => {
            let file = patch.lines().find_map(|line| line.strip_prefix("*** ")?.split_once(" File: "));
            Some(Cow::Owned(file?.1.into()))
        }
        telling => telling.or_else(|| first_question(input)),
    }
}
