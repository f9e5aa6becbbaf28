//! Reads a scenario. Hooks and files are made as JSON, so that they go through the real decoders.

use crate::{
    agents::claude::{self, hook::Defaults},
    base::time::Millis,
    host::config::parse_duration,
    model::{
        event::{Origin, Route},
        input::{Clue, Input, Update},
        pane::Pane,
        process::Process,
        self_report::SelfReport,
    },
};
use anyhow::{Context, anyhow, bail};
use serde_json::{Map, Value, json};
use std::{collections::BTreeMap, time::Duration};

/// The config directory that every scenario's sessions are in.
const ACCOUNT: &str = "/home/me/.claude";

#[derive(Clone, Debug)]
pub struct Line {
    /// From 1, for messages.
    pub number: usize,
    pub at: Millis,
    pub input: Input,
    /// What follows `=>`.
    pub expected: Option<String>,
}

/// `start` is the instant that the scenario's times count from.
pub fn parse(text: &str, start: Millis) -> anyhow::Result<Vec<Line>> {
    let mut pids = BTreeMap::new();
    let lines = text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty() && !line.trim().starts_with('#'));
    lines
        .map(|(line, number)| parse_line(line, number, start, &mut pids).with_context(|| format!("line {number}")))
        .collect()
}

fn parse_line(line: &str, number: usize, start: Millis, pids: &mut BTreeMap<String, u32>) -> anyhow::Result<Line> {
    let (action, expected) =
        line.split_once("=>").map_or((line, None), |(action, expected)| (action, Some(expected.trim().into())));
    let mut action = Action::parse(action)?;
    let at = start + span(&action.word(0))?;
    let session = action.word(2);
    // Each session has a client of its own, unless a line says `pid=`.
    let next_pid = 1000 + pids.len() as u32;
    let own_pid = *pids.entry(session.clone()).or_insert(next_pid);
    let process = match action.take("pid").as_deref() {
        Some("none") => None,
        Some(pid) => Some(Process { pid: pid.parse()?, start: 1 }),
        None => Some(Process { pid: own_pid, start: 1 }),
    };
    let client = || process.context("this needs a process");
    let input = match (action.word(1).as_str(), action.word(3).as_str()) {
        ("hook", _) => hook(action, process)?,
        ("file", "gone") => Input::SelfReportGone(client()?),
        ("file", "outdated") => Input::SelfReportOutdated(client()?),
        ("file", _) => Input::SelfReport(client()?, file(action, client()?, at)?),
        ("exit", _) => Input::Exit(client()?),
        ("sign", "tools") => Input::Clue { session, clue: Clue::ToolProcesses(action.word(4).parse()?) },
        ("sign", "started") => Input::Clue { session, clue: Clue::CallStarted(action.word(4)) },
        ("sign", "interrupted") => Input::Clue { session, clue: Clue::Interrupted(at) },
        ("sign", "written") => Input::Clue { session, clue: Clue::Written },
        ("statusline", _) => {
            let context = action.take("context").map(|percent| percent.parse::<f64>()).transpose()?;
            let payload = json!({ "session_id": session, "model": { "display_name": action.take("model") }, "context_window": { "used_percentage": context } });
            Input::Vitals(
                claude::status_line::decode(&payload.to_string(), Some(ACCOUNT.into())).context("bad status line")?,
            )
        }
        ("update", state) => Input::Update(Update {
            cwd: directory(&session),
            session,
            state: state.parse().map_err(anyhow::Error::msg)?,
            name: None,
            pane: None,
        }),
        ("delete", _) => Input::Delete(session),
        ("seen", _) => Input::Seen(session),
        ("wait", _) => Input::Tick,
        (verb, _) => bail!("`{verb}` is not something that can happen in a scenario"),
    };
    Ok(Line { number, at, input, expected })
}

fn span(text: &str) -> anyhow::Result<Duration> {
    parse_duration(text).map_err(|reason| anyhow!("`{text}`: {reason}"))
}

fn directory(session: &str) -> String {
    format!("/home/me/{session}")
}

fn hook(mut action: Action, process: Option<Process>) -> anyhow::Result<Input> {
    let (session, event, qualifier) = (action.word(2), action.word(3), action.word(4));
    let mut payload = Map::new();
    let mut set = |key: &str, value: Value| drop(payload.insert(key.into(), value));
    set("session_id", json!(session));
    set("hook_event_name", json!(event));
    set("cwd", json!(action.take("cwd").unwrap_or_else(|| directory(&session))));
    let (qualifier_key, text_key) = match event.as_str() {
        "Notification" => ("notification_type", "message"),
        "Elicitation" | "ElicitationResult" => ("mcp_server_name", "message"),
        "StopFailure" => ("error", "last_assistant_message"),
        "PreCompact" | "PostCompact" => ("trigger", "message"),
        "SessionStart" => ("source", "message"),
        "UserPromptSubmit" => ("source", "prompt"),
        "SessionEnd" | "Interrupt" | "Stop" | "SubagentStop" => ("reason", "last_assistant_message"),
        _ => ("tool_name", "tool_input"),
    };
    if !qualifier.is_empty() {
        set(qualifier_key, json!(qualifier));
    }
    match (action.take("text"), text_key, qualifier.as_str()) {
        (None, ..) => {}
        (Some(text), "tool_input", "AskUserQuestion") => set(text_key, json!({ "questions": [{ "question": text }] })),
        (Some(text), "tool_input", "ExitPlanMode") => set(text_key, json!({ "plan": text })),
        (Some(text), "tool_input", "Read" | "Edit" | "Write") => set(text_key, json!({ "file_path": text })),
        (Some(text), "tool_input", _) => set(text_key, json!({ "command": text })),
        (Some(text), ..) => set(text_key, json!(text)),
    }
    for (option, key) in [("call", "tool_use_id"), ("turn", "prompt_id"), ("helper", "agent_id")] {
        action.take(option).into_iter().for_each(|id| set(key, json!(id)));
    }
    if let Some(id) = action.take("agent") {
        set("agent_id", json!(id));
        set("agent_type", json!("general-purpose"));
    }
    if let Some(tasks) = action.take("tasks") {
        let tasks = tasks.split(',').filter_map(|task| task.split_once(':'));
        set(
            "background_tasks",
            tasks.map(|(kind, id)| json!({ "id": id, "type": kind, "status": "running" })).collect(),
        );
    }
    match action.take("launched").as_deref().and_then(|task| task.split_once(':')) {
        Some(("subagent", id)) => set("tool_response", json!({ "isAsync": true, "agentId": id })),
        Some((_, id)) => set("tool_response", json!({ "backgroundTaskId": id })),
        None => {}
    }
    if action.word(5) == "interrupt" {
        set("is_interrupt", json!(true));
    }
    let route = action.take("route").map_or(Ok(Route::Command), |route| serde_json::from_value(json!(route)))?;
    let pane = action.take("pane").map(|id| Pane { terminal: "tmux".into(), id: id.into(), server: None });
    let origin = Origin { route, process, pane, account: Some(ACCOUNT.into()), ..Origin::default() };
    // Any other option is a field of the payload.
    payload.extend(action.options.into_iter().map(|(key, value)| (key, json!(value))));
    Ok(Input::Event(Box::new(claude::hook::decode(&Value::from(payload).to_string(), &Defaults::default())?), origin))
}

fn file(mut action: Action, process: Process, at: Millis) -> anyhow::Result<SelfReport> {
    let (status, waiting_for) = match action.word(3).as_str() {
        "permission" => ("waiting".into(), "permission prompt"),
        "question" => ("waiting".into(), "input needed"),
        "menu" => ("waiting".into(), "dialog open"),
        word @ ("busy" | "idle" | "shell" | "none") => (word.to_owned(), ""),
        word => bail!("`{word}` is not a status of the session file"),
    };
    let written_at = at - action.take("age").map_or(Ok(Duration::ZERO), |age| span(&age))?;
    let file = json!({
        "sessionId": action.word(2),
        "cwd": action.take("cwd").unwrap_or_else(|| directory(&action.word(2))),
        "status": status,
        "waitingFor": waiting_for,
        "statusUpdatedAt": written_at.0,
        "name": action.take("name"),
        "nameSource": "user",
        "jobId": action.take("job"),
        "parkedJobId": action.take("parked"),
        "spare": action.word(4) == "spare",
    });
    claude::session_file::decode(&file.to_string(), process.pid, ACCOUNT).context("the line names no session")
}

/// Words, and `key=value` options whose value may be a JSON string.
struct Action {
    words: Vec<String>,
    options: BTreeMap<String, String>,
}

impl Action {
    fn parse(mut rest: &str) -> anyhow::Result<Self> {
        let mut action = Self { words: Vec::new(), options: BTreeMap::new() };
        while let Some(token) = rest.split_whitespace().next() {
            rest = rest.trim_start();
            let mut length = token.len();
            match token.split_once('=') {
                Some((key, value)) if value.starts_with('"') => {
                    let mut strings = serde_json::Deserializer::from_str(&rest[key.len() + 1..]).into_iter();
                    action.options.insert(key.into(), strings.next().context("a string is missing")??);
                    length = key.len() + 1 + strings.byte_offset();
                }
                Some((key, value)) => drop(action.options.insert(key.into(), value.into())),
                None => action.words.push(token.into()),
            }
            rest = &rest[length..];
        }
        Ok(action)
    }

    fn word(&self, index: usize) -> String {
        self.words.get(index).cloned().unwrap_or_default()
    }

    fn take(&mut self, key: &str) -> Option<String> {
        self.options.remove(key)
    }
}
