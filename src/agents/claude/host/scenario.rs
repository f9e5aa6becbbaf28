//! Claude Code's part of scenario files. Hooks and files are made as JSON, so that they go through the real decoders.

use crate::{
    agents::claude::{self, EVENTS, TASK_REPORT, hook::Defaults},
    base::time::Millis,
    host::scenario::{Action, Grammar, Tokens, directory, span},
    model::{
        event::{Event, Origin, Route},
        input::Input,
        pane::Pane,
        process::Process,
        self_report::SelfReport,
        state::State,
    },
};
use anyhow::{Context, bail};
use serde_json::{Map, Value, json};
use std::time::Duration;

pub const GRAMMAR: Grammar = Grammar { event: hook, self_report: file, vitals: status_line, event_words };

/// The config directory that every scenario's sessions are in.
const ACCOUNT: &str = "/home/me/.claude";

fn hook(mut action: Action, process: Option<Process>, at: Millis) -> anyhow::Result<Input> {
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
    for (option, key) in
        [("call", "tool_use_id"), ("turn", "prompt_id"), ("helper", "agent_id"), ("role", "agent_type")]
    {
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
        Some(("pane", id)) => {
            set("tool_response", json!({ "status": "teammate_spawned", "is_splitpane": true, "tmux_pane_id": id }));
        }
        Some(("workflow", _)) => set("tool_response", json!({ "taskType": "local_workflow" })),
        Some((_, id)) => set("tool_response", json!({ "backgroundTaskId": id })),
        None => {}
    }
    if let Some((after, prompt)) = action.take("wakes").as_deref().and_then(|wakeup| wakeup.split_once(':')) {
        set("session_crons", json!([{ "next_fire_at": (at + span(after)?).0, "prompt": prompt }]));
    }
    if action.word(5) == "interrupt" {
        set("is_interrupt", json!(true));
    }
    let route = action.take("route").map_or(Ok(Route::Command), |route| serde_json::from_value(json!(route)))?;
    let pane = action.take("pane").map(|id| Pane { terminal: "tmux".into(), id: id.into(), server: None });
    let origin =
        Origin { route, process, pane, root: action.take("root"), account: Some(ACCOUNT.into()), ..Origin::default() };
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
        "entrypoint": action.take("scripted").map(|_| "sdk-cli"),
        "jobId": action.take("job"),
        "parkedJobId": action.take("parked"),
        "spare": action.word(4) == "spare",
    });
    claude::session_file::decode(&file.to_string(), process.pid, ACCOUNT).context("the line names no session")
}

fn status_line(mut action: Action) -> anyhow::Result<Input> {
    let context = action.take("context").map(|percent| percent.parse::<f64>()).transpose()?;
    let payload = json!({ "session_id": action.word(2), "model": { "display_name": action.take("model") }, "context_window": { "used_percentage": context } });
    claude::status_line::decode(&payload.to_string(), Some(ACCOUNT.into()))
        .map(Input::Vitals)
        .context("bad status line")
}

fn event_words(hook: &Event, state: Option<State>, tokens: &mut Tokens) -> Vec<String> {
    // Claude Code's own words are plain; anything else could be the name of a private server.
    let mut word = |sort, word: &str| match word.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_')
        && !word.starts_with("mcp__")
    {
        true => word.to_owned(),
        false => tokens.of(sort, word),
    };
    let mut words = vec![word("Event", &hook.name)];
    if hook.name.starts_with("Elicitation") {
        words.push(tokens.of("server", &hook.tool));
    } else if EVENTS.contains(&hook.name.as_str()) {
        words.extend(
            [word("mcp__tool", &hook.tool), word("kind", &hook.kind)].into_iter().filter(|word| !word.is_empty()),
        );
    }
    if hook.name.as_str() == "StopFailure" && state == Some(State::Paused) {
        words.push(r#"text="You've hit your limit""#.into());
    } else if !hook.text.is_empty() {
        let report = if hook.text.starts_with(TASK_REPORT) { TASK_REPORT } else { "" };
        words.push(format!("text={report}{}", tokens.of("x", &hook.text)));
    }
    words
}
