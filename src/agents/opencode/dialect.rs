//! The events that [`news`](super::news) makes, and what they and OpenCode's tools mean.

use crate::model::{
    dialect::{Dialect, Failure, Signal, Tool},
    event::Event,
    state::State,
};

pub static DIALECT: Dialect = Dialect {
    name: "opencode",
    title: "OpenCode",
    events: &[
        OPENED,
        UPDATED,
        CLOSED,
        PROMPTED,
        RESUMED,
        LIMITED,
        DONE,
        STOPPED,
        FAILED,
        CALL_BEGAN,
        CALL_ENDED,
        ASKED,
        SUBAGENT_BEGAN,
        SUBAGENT_ENDED,
        COMPACTING,
        COMPACTED,
    ],
    end_event: CLOSED,
    signal,
    tool,
    report_source: "OpenCode's database",
    resume: Some("opencode --session"),
    ..Dialect::SILENT
};

pub const OPENED: &str = "session-opened";
pub const UPDATED: &str = "session-updated";
pub const CLOSED: &str = "session-closed";
pub const PROMPTED: &str = "turn-began";
pub const RESUMED: &str = "turn-resumed";
pub const LIMITED: &str = "turn-limited";
pub const DONE: &str = "turn-done";
pub const STOPPED: &str = "turn-stopped";
pub const FAILED: &str = "turn-failed";
pub const CALL_BEGAN: &str = "tool-began";
pub const CALL_ENDED: &str = "tool-ended";
pub const ASKED: &str = "permission-asked";
pub const SUBAGENT_BEGAN: &str = "subagent-began";
pub const SUBAGENT_ENDED: &str = "subagent-ended";
pub const COMPACTING: &str = "compaction-began";
pub const COMPACTED: &str = "compaction-ended";

/// The kind of a turn whose prompt OpenCode wrote itself.
pub const SYNTHETIC: &str = "synthetic";

fn signal(event: &Event) -> Option<Signal> {
    Some(match event.name.as_str() {
        OPENED => Signal::Started,
        UPDATED => Signal::Alive,
        CLOSED => Signal::Ended,
        PROMPTED => Signal::Prompted { by_user: event.kind.as_str() != SYNTHETIC },
        RESUMED => Signal::Resumed,
        LIMITED => Signal::Halted(State::Paused),
        DONE => Signal::TurnDone,
        STOPPED => Signal::TurnInterrupted,
        FAILED => Signal::TurnFailed(Failure::Other),
        CALL_BEGAN => Signal::CallBegan { changes: edits(&event.tool) },
        CALL_ENDED => Signal::CallEnded { interrupted: false },
        ASKED => Signal::Asked(State::WaitingPermission),
        SUBAGENT_BEGAN => Signal::SubagentBegan,
        SUBAGENT_ENDED => Signal::SubagentEnded,
        COMPACTING => Signal::CompactionBegan,
        // One that OpenCode began itself is ended by the turn that follows it.
        COMPACTED => Signal::CompactionEnded { by_user: true },
        _ => return None,
    })
}

fn tool(name: &str) -> Tool {
    match name {
        "bash" => Tool::Shell,
        "question" | "plan_enter" => Tool::Dialog(State::WaitingQuestion),
        "plan_exit" => Tool::Dialog(State::WaitingApproval),
        "task" => Tool::Delegation,
        _ => Tool::Other,
    }
}

fn edits(tool: &str) -> bool {
    matches!(tool, "edit" | "multiedit" | "write" | "apply_patch")
}

/// Whether a call of `tool` can be what asks for the permission with this name.
pub fn can_ask(tool: &str, permission: &str) -> bool {
    match permission {
        "edit" => edits(tool),
        "external_directory" => edits(tool) || matches!(tool, "bash" | "read" | "glob" | "grep" | "list" | "lsp"),
        // The same call has been made several times over.
        "doom_loop" => true,
        _ => permission == tool,
    }
}
