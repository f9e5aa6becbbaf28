//! Turns a hook's payload into a [`Event`]. Unknown events and fields are data, not errors.

use super::{
    PROBE_SESSION,
    dialect::{DIALECT, PROGRESS},
};
use crate::{
    base::{text::Text, time::Millis},
    model::{
        event::{Event, Fields, Subagent, Task, Wakeup},
        json::{Object, excerpt},
        secrets::{display, display_field},
    },
};
use alloc::{borrow::Cow, format, string::String, vec::Vec};
use core::fmt;

/// More than an inspector has room for.
const MOST_FIELDS: usize = 32;

/// More background tasks than one client runs.
const MOST_TASKS: usize = 256;

/// Names of events, tools, models and fields are cut here; an MCP tool's is at most 64 characters.
const NAME_CHARACTERS: usize = 80;

/// The keys of `tool_input` that say best what a call does, in order of preference.
const TELLING_INPUTS: [&str; 10] =
    ["command", "file_path", "notebook_path", "url", "query", "pattern", "plan", "skill", "description", "path"];

/// What stands in for fields that a payload lacks: the event and tool from a hook's arguments, and a name for a
/// posted session that has no id.
#[derive(Default)]
pub struct Defaults<'a> {
    pub event: Option<&'a str>,
    pub tool: Option<&'a str>,
    pub session: Option<&'a str>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Undecodable {
    NotAnObject,
    NoEvent,
    NoSession,
}

impl fmt::Display for Undecodable {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::NotAnObject => "the payload is not a JSON object",
            Self::NoEvent => "the payload has no hook_event_name",
            Self::NoSession => "the payload has no session_id",
        })
    }
}

impl core::error::Error for Undecodable {}

pub fn decode(payload: &str, defaults: &Defaults) -> Result<Event, Undecodable> {
    let payload = Object::parse_keeping(payload, &["session_id", "hook_event_name"]).ok_or(Undecodable::NotAnObject)?;
    // Each nested object is read once, since a tool's input or result is most of a large payload.
    let nested: Vec<_> = payload.0.iter().map(|(_, value)| Object::parse(value.get())).collect();
    let none = Object::default();
    let object = |key: &str| {
        payload.0.iter().position(|(name, _)| name == key).and_then(|at| nested[at].as_ref()).unwrap_or(&none)
    };
    let first = |keys: &[&str]| keys.iter().find_map(|key| payload.excerpt(key));
    let name = |text: Cow<str>| display(&text).cut(NAME_CHARACTERS);

    let event = first(&["hook_event_name"]).or(defaults.event.map(Cow::from)).ok_or(Undecodable::NoEvent)?;
    let session = payload.string("session_id").or(defaults.session.map(String::from));
    let tool = first(&["tool_name", "mcp_server_name"]).or(defaults.tool.map(Cow::from));
    let kind = match payload.value("is_interrupt") {
        Some(true) => Some("interrupt".into()),
        // A round of a loop says so when it has got somewhere.
        _ if tool.as_deref() == Some("ScheduleWakeup") && object("tool_input").value("noop") == Some(false) => {
            Some(PROGRESS.into())
        }
        // A failed tool's `error` is its output rather than a kind of error.
        _ if tool.is_some() => None,
        _ => first(&["notification_type", "error_type", "error", "trigger", "compact_reason", "reason", "source"]),
    };
    let text = describe_call(object("tool_input"))
        .or_else(|| first(&["message", "prompt", "last_assistant_message", "error_details"]));
    let moved_to = match tool.as_deref() {
        Some("EnterWorktree") => Some("worktreePath"),
        Some("ExitWorktree") => Some("originalCwd"),
        _ => None,
    };
    let event = Event {
        session: session.filter(|id| id != PROBE_SESSION).ok_or(Undecodable::NoSession)?,
        name: name(event),
        kind: kind.map(name).unwrap_or_default(),
        tool: tool.map(name).unwrap_or_default(),
        call: payload.string("tool_use_id"),
        subagent: payload
            .string("agent_id")
            .map(|id| Subagent { id, kind: first(&["agent_type"]).map(name).unwrap_or_default() }),
        turn: payload.string("prompt_id"),
        tasks: payload.value("background_tasks").map(remaining_tasks),
        launched: launched_task(object("tool_response")),
        wakeups: payload.value("session_crons").map(wakeups).unwrap_or_default(),
        role: first(&["agent_type"]).filter(|_| payload.raw("agent_id").is_none()).map(name).unwrap_or_default(),
        moved_to: moved_to.and_then(|key| object("tool_response").string(key)),
        cwd: payload.string("cwd"),
        transcript: payload.string("transcript_path"),
        session_name: first(&["session_name", "session_title"]).map(|text| display(&text)),
        title: None,
        model: first(&["model"]).map(name),
        fields: fields(&payload, &nested),
        ..Event::default()
    };
    Ok(event.with_text(&text.unwrap_or_default(), &DIALECT))
}

fn describe_call<'a>(input: &Object<'a>) -> Option<Cow<'a, str>> {
    let question = || input.value::<Vec<Object>>("questions")?.first()?.excerpt("question");
    TELLING_INPUTS.iter().find_map(|key| input.excerpt(key)).or_else(question)
}

fn remaining_tasks(tasks: Vec<Object>) -> Vec<Task> {
    let task = |task: &Object| {
        let ended = task.string("status").is_some_and(|status| !matches!(&*status, "running" | "pending"));
        match task.string("type").filter(|_| !ended)?.as_str() {
            "subagent" => task.string("id").map(Task::Subagent),
            "shell" | "monitor" => task.string("id").map(Task::Shell),
            "teammate" => Some(Task::Teammate),
            "workflow" => Some(Task::Workflow),
            _ => None,
        }
    };
    tasks.iter().filter_map(task).take(MOST_TASKS).collect()
}

fn launched_task(response: &Object) -> Option<Task> {
    match (response.string("status").as_deref(), response.string("taskType").as_deref()) {
        (Some("teammate_spawned"), _) if response.value("is_splitpane") == Some(true) => {
            Some(Task::PaneTeammate(Text::from(response.string("tmux_pane_id")?).cut(NAME_CHARACTERS)))
        }
        (Some("teammate_spawned"), _) => response.string("agentId").map(Task::Subagent),
        (_, Some("local_workflow")) => Some(Task::Workflow),
        _ if response.value("isAsync") == Some(true) => response.string("agentId").map(Task::Subagent),
        _ => response.string("backgroundTaskId").map(Task::Shell),
    }
}

fn wakeups(crons: Vec<Object>) -> Vec<Wakeup> {
    let wakeup = |cron: &Object| Wakeup {
        at: cron.value::<f64>("next_fire_at").map(|at| Millis(at as i64)),
        prompt: display(&cron.excerpt("prompt").unwrap_or_default()),
    };
    crons.iter().map(wakeup).take(MOST_TASKS).collect()
}

fn fields(payload: &Object, nested: &[Option<Object>]) -> Fields {
    let mut fields = Vec::new();
    let mut add = |key: &str, value| {
        if fields.len() < MOST_FIELDS {
            fields.push((Text::cut(display(key), NAME_CHARACTERS), display_field(key, &excerpt(value))));
        }
    };
    for ((key, value), children) in payload.0.iter().zip(nested) {
        match children {
            Some(children) => children.0.iter().for_each(|(child, value)| add(&format!("{key}.{child}"), *value)),
            None => add(key, *value),
        }
    }
    fields.into()
}
