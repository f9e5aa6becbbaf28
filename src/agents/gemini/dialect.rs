//! What Gemini CLI's hooks and tools mean, and the events that [`news`](super::news) makes where hooks are silent.

use crate::model::{
    dialect::{Dialect, Failure, Signal, Tool},
    event::Event,
    state::State,
};

pub const DIALECT: Dialect = Dialect {
    name: "gemini",
    title: "Gemini CLI",
    events: HOOKS,
    end_event: "SessionEnd",
    signal,
    tool,
    routine_fields: &["session_id", "hook_event_name", "transcript_path", "cwd", "timestamp"],
    report_source: "the chat file",
    resume: Some("gemini --resume"),
    titles_with_prompt: true,
    ..Dialect::SILENT
};

/// The events that `andon setup` hooks.
#[rustfmt::skip]
pub const HOOKS: &[&str] = &[
    "SessionStart", "SessionEnd", "BeforeAgent", "AfterAgent", "BeforeModel", "BeforeTool", "AfterTool", "Notification",
    "PreCompress",
];

pub const SHELL: &str = "run_shell_command";

/// The kind of a `ChatError` that is an exhausted quota.
pub const QUOTA: &str = "quota";

fn signal(event: &Event) -> Option<Signal> {
    let kind = event.kind.as_str();
    Some(match event.name.as_str() {
        "SessionStart" => Signal::Started,
        "SessionEnd" => Signal::Ended,
        "BeforeAgent" | "ChatPrompt" => Signal::Prompted { by_user: true },
        // It also follows an error.
        "AfterAgent" => Signal::TurnOver,
        "BeforeModel" => Signal::ModelAsked,
        "BeforeTool" | "ChatCall" => Signal::CallBegan { changes: false },
        // It also follows Esc, and doesn't say so. If the turn does go on, the model is asked next.
        "AfterTool" | "ChatResult" => Signal::CallEnded { interrupted: true },
        "Notification" => match kind {
            // These two calls opened their dialogs as they began, and with more to say.
            "ask_user" => Signal::Reminded(State::WaitingQuestion),
            "exit_plan_mode" => Signal::Reminded(State::WaitingApproval),
            "permission" => Signal::Asked(State::WaitingPermission),
            _ => return None,
        },
        // An automatic one is announced before every request, whether or not anything is compressed.
        "PreCompress" if kind == "manual" => Signal::CompactionBegan,
        "ChatNote" => Signal::CompactionEnded { by_user: true },
        "ChatReply" => Signal::TurnDone,
        "ChatCancelled" | "TitleReady" => Signal::TurnInterrupted,
        "ChatError" => Signal::TurnFailed(if kind == QUOTA { Failure::PlanLimit } else { Failure::Other }),
        "TitleWaiting" => match tool(&event.tool) {
            Tool::Dialog(dialog) => Signal::Asked(dialog),
            _ => Signal::Asked(State::WaitingPermission),
        },
        "TitleWorking" | "ShellStarted" => Signal::AllAnswered,
        _ => return None,
    })
}

fn tool(name: &str) -> Tool {
    match name {
        SHELL => Tool::Shell,
        "ask_user" => Tool::Dialog(State::WaitingQuestion),
        "exit_plan_mode" => Tool::Dialog(State::WaitingApproval),
        "invoke_agent" => Tool::Delegation,
        _ => Tool::Other,
    }
}
