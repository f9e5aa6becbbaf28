//! What Claude Code's hook events and tools mean.

use crate::model::{
    dialect::{Dialect, Failure, Signal, Tool},
    event::Event,
    hiding::PLAN_LIMIT,
    state::State,
};

pub const DIALECT: Dialect = Dialect {
    name: "claude",
    title: "Claude Code",
    events: EVENTS,
    end_event: "SessionEnd",
    signal,
    tool,
    gist,
    routine_fields: &["session_id", "hook_event_name", "transcript_path", "cwd", "prompt_id", "permission_mode"],
    report_source: "the session file",
    app: "claude_code",
    attach_command: "claude attach",
    resume: Some("claude --resume"),
    titles_with_prompt: false,
};

/// The events that `andon setup` hooks.
#[rustfmt::skip]
pub const EVENTS: &[&str] = &[
    "SessionStart", "SessionEnd", "UserPromptSubmit", "PreToolUse", "PermissionRequest", "PermissionDenied",
    "PostToolUse", "PostToolUseFailure", "PostToolBatch", "Notification", "Stop", "StopFailure", "Interrupt",
    "SubagentStart", "SubagentStop", "PreCompact", "PostCompact", "Elicitation", "ElicitationResult",
];

/// How the prompt begins with which the client tells Claude that a background task has ended.
pub const TASK_REPORT: &str = "<task-notification>";

/// The kind that the decoder gives a call in which a loop says that its round got somewhere.
pub const PROGRESS: &str = "progress";

fn signal(hook: &Event) -> Option<Signal> {
    let kind = hook.kind.as_str();
    Some(match hook.name.as_str() {
        "SessionStart" if kind == "compact" => Signal::Alive,
        "SessionStart" => Signal::Started,
        "SessionEnd" => Signal::Ended,
        "UserPromptSubmit" => Signal::Prompted { by_user: !hook.text.starts_with(TASK_REPORT) },
        "PreToolUse" => Signal::CallBegan {
            changes: kind == PROGRESS || matches!(hook.tool.as_str(), "Edit" | "MultiEdit" | "Write" | "NotebookEdit"),
        },
        "PermissionRequest" => match tool(&hook.tool) {
            Tool::Dialog(dialog) => Signal::Asked(dialog),
            _ => Signal::Asked(State::WaitingPermission),
        },
        "PostToolUse" | "PostToolUseFailure" | "PermissionDenied" => {
            Signal::CallEnded { interrupted: kind == "interrupt" }
        }
        "PostToolBatch" => Signal::AllCallsEnded,
        "Elicitation" => Signal::Asked(State::WaitingQuestion),
        "ElicitationResult" => Signal::FormAnswered,
        "Notification" => return notified(kind),
        "Stop" => Signal::TurnDone,
        "Interrupt" => Signal::TurnInterrupted,
        "StopFailure" if kind != "rate_limit" || names_cap(&hook.text) => Signal::TurnFailed(Failure::Other),
        "StopFailure" if names_plan_limit(&hook.text) => Signal::TurnFailed(Failure::PlanLimit),
        "StopFailure" => Signal::TurnFailed(Failure::Throttled),
        "SubagentStart" => Signal::SubagentBegan,
        "SubagentStop" => Signal::SubagentEnded,
        "PreCompact" => Signal::CompactionBegan,
        "PostCompact" => Signal::CompactionEnded { by_user: kind == "manual" },
        _ => return None,
    })
}

/// Decided by type, never by text: `idle_prompt` also speaks of waiting.
fn notified(kind: &str) -> Option<Signal> {
    Some(match kind {
        // Questions and plans are reminded of this way too.
        "permission_prompt" => Signal::Reminded(State::WaitingPermission),
        "worker_permission_prompt" => Signal::TeammateAsked,
        "elicitation_dialog" | "elicitation_url_dialog" => Signal::Reminded(State::WaitingQuestion),
        "elicitation_response" | "elicitation_complete" => Signal::FormClosed,
        // Agent view says this of any background session, under an id of its own.
        "agent_needs_input" => Signal::SomeoneWaits,
        "idle_prompt" => Signal::StillAtRest,
        "quota_auto_resume_fired" => Signal::Resumed,
        "quota_auto_resume_stale" => Signal::Halted(State::WaitingPermission),
        "quota_auto_resume_disabled" => Signal::Halted(State::Error),
        _ => return None,
    })
}

fn tool(name: &str) -> Tool {
    match name {
        "Bash" | "PowerShell" => Tool::Shell,
        "AskUserQuestion" => Tool::Dialog(State::WaitingQuestion),
        "ExitPlanMode" => Tool::Dialog(State::WaitingApproval),
        "Agent" | "Task" => Tool::Delegation,
        "CronCreate" | "ScheduleWakeup" => Tool::Scheduler,
        "WebFetch" | "WebSearch" => Tool::External,
        _ if name.starts_with("mcp__") => Tool::External,
        _ => Tool::Other,
    }
}

fn gist(hook: &Event) -> Option<&'static str> {
    match signal(hook)? {
        Signal::Prompted { by_user: false } => Some(TASK_REPORT),
        Signal::TurnFailed(Failure::PlanLimit) => Some(PLAN_LIMIT),
        Signal::TurnFailed(_) => Some(if names_cap(&hook.text) { "spend_cap" } else { "" }),
        _ => None,
    }
}

/// A cap on spending is sent as a plan limit is, but no reset is coming, and somebody has to raise it.
fn names_cap(message: &str) -> bool {
    let message = message.to_lowercase();
    let words = ["spend", "monthly", "budget", "credit", "extra usage"];
    words.iter().any(|word| message.contains(word)) && !message.contains("resets")
}

/// A plan limit and a plain 429 are the same `rate_limit` error; only a limit speaks of the plan or its reset.
fn names_plan_limit(message: &str) -> bool {
    let message = message.to_lowercase();
    let yours = ["hit your", "reached your", "limit reached"].iter().any(|phrase| message.contains(phrase));
    !message.starts_with("api error") && (message.contains("resets") || (yours && message.contains("limit")))
}
