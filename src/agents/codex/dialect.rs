//! What Codex's hook events and tools mean. No hook tells of an error, a limit or a plan: those are in the rollout.

use crate::model::{
    dialect::{Dialect, Signal, Tool},
    event::Event,
    state::State,
};

pub const DIALECT: Dialect = Dialect {
    name: "codex",
    title: "Codex",
    events: EVENTS,
    end_event: "SessionEnd",
    signal,
    tool,
    routine_fields: &["session_id", "hook_event_name", "transcript_path", "cwd", "turn_id", "permission_mode"],
    report_source: "the rollout or the pane's title",
    app: "codex",
    resume: Some("codex resume"),
    ..Dialect::SILENT
};

/// The events that `andon setup` hooks.
#[rustfmt::skip]
const EVENTS: &[&str] = &[
    "SessionStart", "SessionEnd", "UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse", "Stop",
    "Interrupt", "SubagentStart", "SubagentStop", "PreCompact", "PostCompact",
];

/// The tool that asks a question and waits for the answer.
pub const QUESTION_TOOL: &str = "request_user_input";

fn signal(hook: &Event) -> Option<Signal> {
    Some(match hook.name.as_str() {
        // It fires only once a turn has begun.
        "SessionStart" => Signal::Alive,
        "SessionEnd" => Signal::Ended,
        "UserPromptSubmit" => Signal::Prompted { by_user: true },
        "PreToolUse" => Signal::CallBegan { changes: false },
        "PermissionRequest" => Signal::Asked(State::WaitingPermission),
        "PostToolUse" => Signal::CallEnded { interrupted: false },
        "Stop" => Signal::TurnDone,
        "Interrupt" => Signal::TurnInterrupted,
        "SubagentStart" => Signal::SubagentBegan,
        "SubagentStop" => Signal::SubagentEnded,
        "PreCompact" => Signal::CompactionBegan,
        "PostCompact" => Signal::CompactionEnded { by_user: hook.kind.as_str() == "manual" },
        _ => return None,
    })
}

fn tool(name: &str) -> Tool {
    match name {
        "Bash" => Tool::Shell,
        QUESTION_TOOL => Tool::Dialog(State::WaitingQuestion),
        _ if name.starts_with("mcp__") => Tool::External,
        _ => Tool::Other,
    }
}
