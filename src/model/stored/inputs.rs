//! An input, as a row of the journal or a file of the inbox holds it.

use super::usage::{News, Report};
use crate::{
    base::{text::Text, time::Millis},
    model::{
        self,
        event::{self, Fields},
        input, self_report,
    },
};
use alloc::{boxed::Box, string::String, vec::Vec};
use core::time::Duration;

choice! {
    Input for input::Input {
        "hook" Event(event: Box<Event>, origin: Origin),
        "file" SelfReport(process: Process, report: SelfReport),
        "file_gone" SelfReportGone(process: Process),
        "file_outdated" SelfReportOutdated(process: Process),
        "closed" Closed(session: String),
        "exit" Exit(process: Process),
        "suspended" Suspended(process: Process, suspended: bool),
        "renumbered" Renumbered(changes: Vec<(Process, Process)>),
        "status_line" Vitals(line: Vitals),
        "usage" Usage { "account" account: String, "news" news: Box<News> },
        "sign" Clue { "session" session: String, "sign" clue: Clue },
        "located" Located { "root" root: String, "worktree" worktree: Option<Worktree> },
        "panes_closed" PanesClosed(panes: Vec<Pane>),
        "seen" Seen(key: String),
        "in_front" InFront(session: String, is_in_front: bool),
        "snooze" Snooze(key: String, span: Duration),
        "update" Update(update: Update),
        "delete" Delete(session: String),
        "account" Account(directory: String),
        "account_of" AccountOf(agent: Text, directory: String),
        "retired" Retired { "account" account: String, "is_watched" is_watched: bool },
        "renamed" Renamed { "from" from: String, "to" to: String },
        "clock_set_back" ClockSetBack,
        "slept" Slept(span: Duration),
        "tick" Tick,
    }
    unstored { Remote, Trouble } as Tick
}

record! {
    Event for event::Event;
    required { "session" session: String, "name" name: Text }
    optional {
        "kind" kind: Text,
        "tool" tool: Text,
        "text" text: Text,
        "call" call: Option<String>,
        "agent" subagent: Option<Subagent>,
        "turn" turn: Option<String>,
        "tasks" tasks: Option<Vec<Task>>,
        "launched" launched: Option<Task>,
        "wakeups" wakeups: Vec<Wakeup>,
        "role" role: Text,
        "moved_to" moved_to: Option<String>,
        "cwd" cwd: Option<String>,
        "transcript" transcript: Option<String>,
        "session_name" session_name: Option<Text>,
        "title" title: Option<Text>,
        "model" model: Option<Text>,
        "fields" fields: Fields,
    }
    unstored { whole }
}

record! {
    Subagent for event::Subagent;
    required { "id" id: String, "kind" kind: Text }
}

choice! {
    Task for event::Task {
        "subagent" Subagent(id: String),
        "shell" Shell(id: String),
        "teammate" Teammate,
        "pane_teammate" PaneTeammate(pane: Text),
        "workflow" Workflow,
    }
}

record! {
    Wakeup for event::Wakeup;
    optional { "at" at: Option<Millis>, "prompt" prompt: Text }
}

record! {
    Origin for event::Origin;
    required { "route" route: Route }
    optional {
        "agent" agent: Text,
        "attended" attended: Option<bool>,
        "process" process: Option<Process>,
        "root" root: Option<String>,
        "first_cwd" first_cwd: Option<String>,
        "pane" pane: Option<Pane>,
        "unplaced" unplaced: Option<Text>,
        "account" account: Option<String>,
    }
}

choice! {
    Route for event::Route { "command" Command, "plugin" Plugin, "http" Http }
}

record! {
    Process for model::process::Process;
    required { "pid" pid: u32, "start" start: u64 }
}

record! {
    Pane for model::pane::Pane;
    required { "terminal" terminal: Text, "id" id: Text }
    optional { "server" server: Option<String> }
}

record! {
    SelfReport for self_report::SelfReport;
    required { "pid" pid: u32, "session" session: String, "account" account: String }
    optional {
        "agent" agent: Text,
        "cwd" cwd: Option<String>,
        "name" name: Option<Text>,
        "title" title: Option<Text>,
        "scripted" scripted: bool,
        "status" status: Option<Status>,
        "status_at" status_at: Option<Millis>,
        "started_at" started_at: Option<Millis>,
        "proc_start" proc_start: Option<String>,
        "pane" pane: Option<Pane>,
        "unplaced" unplaced: Option<Text>,
        "spare" spare: bool,
        "background" background: bool,
        "job" job: Option<String>,
        "parked_for" parked_for: Option<String>,
        "blind_spot" blind_spot: Option<Text>,
        "hosted" hosted: Option<Box<Hosted>>,
    }
}

record! {
    Hosted for self_report::Hosted;
    optional {
        "terminal" terminal: Option<Process>,
        "on_show" on_show: bool,
        "unplaced" unplaced: Option<Text>,
        "blind" blind: bool,
        "outcome" outcome: Option<Outcome>,
        "text" text: Text,
        "subagents" subagents: Vec<String>,
    }
}

choice! {
    Outcome for self_report::Outcome {
        "done" Done,
        "quiet" Quiet,
        "stopped" Stopped,
        "plan" Plan,
        "failed" Failed,
        "plan_limit" PlanLimit,
    }
}

choice! {
    Status for self_report::Status {
        "busy" Busy,
        "permission" Permission,
        "question" Question,
        "menu" Menu,
        "idle" Idle,
        "shell" Shell,
    }
}

record! {
    Vitals for model::vitals::Vitals;
    required { "session" session: String }
    optional {
        "client" client: Option<u32>,
        "account" account: Option<String>,
        "model" model: Option<Text>,
        "context_percent" context_percent: Option<f64>,
        "cache_expires_at" cache_expires_at: Option<Millis>,
        "usage" usage: Report,
    }
}

choice! {
    Clue for input::Clue {
        "tool_processes" ToolProcesses(count: usize),
        "call_started" CallStarted(id: String),
        "interrupted" Interrupted(at: Millis),
        "written" Written,
        "written_at" WrittenAt(at: Millis),
    }
}

record! {
    Worktree for model::names::Worktree;
    required { "repository" repository: String, "branch" branch: Text }
}

record! {
    Update for input::Update;
    required { "session" session: String, "cwd" cwd: String, "state" state: State }
    optional { "name" name: Option<Text>, "pane" pane: Option<Pane> }
}

choice! {
    State for model::state::State {
        "error" Error,
        "waiting_permission" WaitingPermission,
        "waiting_approval" WaitingApproval,
        "waiting_question" WaitingQuestion,
        "paused" Paused,
        "compacting" Compacting,
        "running" Running,
        "waiting_input" WaitingInput,
    }
}
