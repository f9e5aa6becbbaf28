//! The whole monitor, as the journal's checkpoint holds it.

use super::{
    inputs::{Pane, Process, SelfReport, State, Status, Worktree},
    usage::Usage,
};
use crate::{
    base::{text::Text, time::Millis},
    model::{
        self, alert,
        event::Fields,
        monitor,
        session::{activity, event_log},
    },
};
use alloc::{boxed::Box, collections::BTreeMap, string::String, vec::Vec};
use core::time::Duration;

record! {
    Monitor for monitor::Monitor;
    optional {
        "now" now: Millis,
        "sessions" sessions: BTreeMap<String, Session>,
        "files" reports: BTreeMap<u32, (Process, SelfReport)>,
        "hosted" hosted: BTreeMap<String, (Process, SelfReport)>,
        "ended" ended: Vec<Ended>,
        "worktrees" worktrees: BTreeMap<String, Worktree>,
        "accounts" accounts: Vec<String>,
        "visitors" visitors: Vec<String>,
        "retired" retired: Vec<String>,
        "account_agents" account_agents: BTreeMap<String, Text>,
        "recent" recent: Vec<RecentEvent>,
        "feeds" remotes: Remotes,
        "usage" usage: Usage,
        "active_at" active_at: Millis,
        "usage_as_of" usage_as_of: Millis,
    }
    unstored { problems, usage_view, usage_due, settings, deadlines, roster, effects }
}

record! {
    Ended for monitor::Ended;
    required { "session" session: String, "at" at: Millis }
    optional { "process" process: Option<Process>, "died" died: bool, "numbered_as" numbered_as: Text, "number" number: Option<u32> }
}

record! {
    RecentEvent for monitor::RecentEvent;
    required { "session" session: String, "event" event: Box<ListedEvent>, "fields" fields: Fields }
}

record! {
    ListedEvent for model::view::EventView;
    required { "number" number: u64, "at" at: Millis, "name" name: Text, "summary" summary: Text }
}

record! {
    #[derive(Default)]
    Remotes for monitor::Remotes;
    optional { "seen" seen: BTreeMap<String, Millis> }
    unstored { by_host }
}

record! {
    Session for model::session::Session;
    optional {
        "agent" agent: Text,
        "activity" activity: Activity,
        "standing" tracker: Tracker,
        "history" history: History,
        "process" process: Option<Process>,
        "former_process" former_process: Option<Process>,
        "account" account: Option<String>,
        "root" root: Option<String>,
        "rooted" rooted: bool,
        "cwd" cwd: String,
        "transcript" transcript: Option<String>,
        "name" name: Option<Text>,
        "pane" pane: Option<Pane>,
        "unplaced" unplaced: Option<Text>,
        "model" model: Option<Text>,
        "model_name" model_name: Option<Text>,
        "context_percent" context_percent: Option<f64>,
        "created_at" created_at: Millis,
        "updated_at" updated_at: Millis,
        "probation_until" probation_until: Option<Millis>,
        "blind_spot" blind_spot: Option<Text>,
        "spare" spare: bool,
        "background" background: bool,
        "unseen" unseen: bool,
        "faded" faded: bool,
        "worked" worked: Duration,
        "working_since" working_since: Option<Millis>,
        "woke_at" woke_at: Millis,
        "moved" moved: bool,
        "title" title: Option<Text>,
        "numbered_as" numbered_as: Text,
        "number" number: Option<u32>,
        "cache_expires_at" cache_expires_at: Option<Millis>,
        "scripted" scripted: bool,
        "attended" attended: bool,
        "suspended" suspended: bool,
        "quiet" quiet: bool,
        "visited_at" visited_at: Option<Millis>,
        "in_turn" in_turn: bool,
        "turns_ended" turns_ended: u64,
        "interrupted" interrupted: bool,
    }
}

record! {
    #[derive(Default)]
    Tracker for alert::Tracker;
    optional {
        "state" state: Option<State>,
        "previous" previous: Option<State>,
        "since" since: Millis,
        "cause" cause: Cause,
        "announced" announced: Option<Duration>,
        "calm" calm: bool,
        "snoozed_until" snoozed_until: Option<Millis>,
        "watched_until" watched_until: Option<Millis>,
    }
}

record! {
    #[derive(Default)]
    Cause for alert::Cause;
    required { "event" event: Text, "tool" tool: Text }
}

record! {
    #[derive(Default)]
    History for event_log::EventLog;
    optional { "events" events: Vec<Box<ListedEvent>>, "fields" fields: Fields, "arrivals" arrivals: Vec<Arrival> }
}

record! {
    Arrival for event_log::Arrival;
    required { "digest" digest: u64, "at" at: Millis, "routes" routes: u8 }
}

record! {
    #[derive(Default)]
    Activity for activity::Activity;
    optional {
        "working" working: bool,
        "claimed_at" claimed_at: Millis,
        "ending" ending: Option<(Ending, Millis)>,
        "turn" turn: Option<String>,
        "text" text: Text,
        "queued" queued: bool,
        "completed" completed: bool,
        "halt" halt: Option<Halt>,
        "compacting_since" compacting_since: Option<Millis>,
        "compacted_at" compacted_at: Option<Millis>,
        "dialogs" dialogs: Vec<Dialog>,
        "answered_at" answered_at: Millis,
        "calls" calls: Vec<Call>,
        "subagents" subagents: Vec<Subagent>,
        "handover_since" handover_since: Option<Millis>,
        "shells" shells: Vec<String>,
        "ended" ended: Vec<String>,
        "file" report: Option<Reading>,
        "hooked" has_events: bool,
        "has_team" has_team: bool,
        "teammates" teammates: Vec<Teammate>,
        "has_workflow" has_workflow: bool,
        "schedule" schedule: Schedule,
        "prompt" prompt: Text,
    }
    unstored { whole, whole_prompt }
}

record! {
    Teammate for activity::Teammate;
    required { "pane" pane: Text }
    optional { "session" session: Option<String>, "process" process: Option<Process> }
}

record! {
    #[derive(Default)]
    Schedule for activity::Schedule;
    optional {
        "wakes_at" wakes_at: Option<Millis>,
        "prompts" prompts: Vec<Text>,
        "in_round" in_round: bool,
        "changed" changed: bool,
    }
}

choice! {
    Ending for activity::Ending { "Stopped" Stopped, "Cut" Cut }
}

record! {
    Halt for activity::Halt;
    required { "state" state: State, "text" text: Text, "rate_limited" rate_limited: bool, "told" told: bool }
    optional { "resets_at" resets_at: Option<Millis> }
    unstored { whole }
}

record! {
    Dialog for activity::Dialog;
    required {
        "state" state: State,
        "call" call: Call,
        "opened_at" opened_at: Millis,
        "proof" proof: Proof,
        "other_shells" other_shells: usize,
    }
}

choice! {
    Proof for activity::Proof { "Requested" Requested, "Doubted" Doubted, "Shown" Shown, "FileOnly" ReportOnly }
}

record! {
    Call for activity::Call;
    required { "tool" tool: Text, "text" text: Text }
    optional { "id" id: Option<String>, "agent" subagent: Option<String> }
    unstored { kind, whole }
}

record! {
    Subagent for activity::Subagent;
    required { "id" id: String, "background" background: bool }
}

record! {
    Reading for activity::Reading;
    required { "status" status: Status, "at" at: Millis }
    optional {
        "began_at" began_at: Option<Millis>,
        "dialog_closed_at" dialog_closed_at: Option<Millis>,
        "outdated" outdated: bool,
        "blind" blind: bool,
        "sure" sure: bool,
    }
}
