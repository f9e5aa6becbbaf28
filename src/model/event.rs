//! An event as it is kept: what the agent said, in its own words, with nothing decided yet.
//!
//! Most come from hooks. An agent that has none is watched instead, and its watcher makes the events.

use super::{dialect::AgentName, pane::Pane, process::Process};
use crate::base::{
    text::{Passage, Text},
    time::Millis,
};
use alloc::{format, string::String, sync::Arc, vec::Vec};

/// Tool results with images reach a few megabytes.
pub const LARGEST_PAYLOAD: usize = 64 << 20;

/// A payload's fields in its own order, objects expanded one level, as display text.
pub type Fields = Arc<[(Text, Text)]>;

#[derive(Clone, Debug, Default, PartialEq, Hash)]
pub struct Event {
    pub session: String,
    /// The event's name, which may be one that andon has never heard of.
    pub name: Text,
    /// What sort of that event it is: the notification type, error, trigger, source, reason or agent type.
    pub kind: Text,
    /// The tool, or the MCP server that asks something.
    pub tool: Text,
    /// The command, question, prompt or message that a person would want to see. [`Self::with_text`] sets it.
    pub text: Text,
    /// More of that text, if it has more. It is never written to disk.
    pub whole: Passage,
    /// The id of the tool call.
    pub call: Option<String>,
    /// Set when the event is a subagent's.
    pub subagent: Option<Subagent>,
    /// The id of the prompt whose turn this is.
    pub turn: Option<String>,
    /// The background work that remains, if the client lists it.
    pub tasks: Option<Vec<Task>>,
    /// The background work that this tool call began.
    pub launched: Option<Task>,
    /// The turns that the session has scheduled for itself, if the client lists them.
    pub wakeups: Vec<Wakeup>,
    /// The part that a whole session plays, if it may be another's teammate.
    pub role: Text,
    /// The directory that this call has made the session's project.
    pub moved_to: Option<String>,
    pub cwd: Option<String>,
    pub transcript: Option<String>,
    pub session_name: Option<Text>,
    /// The task, in the words that the client made up for it.
    pub title: Option<Text>,
    pub model: Option<Text>,
    pub fields: Fields,
}

impl Event {
    /// The name, and after a slash the tool or the kind.
    pub fn summary(&self) -> Text {
        match [&self.tool, &self.kind].into_iter().find(|detail| !detail.is_empty()) {
            Some(detail) => format!("{}/{detail}", self.name).into(),
            None => self.name.clone(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Subagent {
    pub id: String,
    /// Empty for the client's own helpers, such as the one that writes a compaction's summary.
    pub kind: Text,
}

#[derive(Clone, Debug, PartialEq, Hash)]
pub enum Task {
    Subagent(String),
    Shell(String),
    /// Listed while it exists, at work or not.
    Teammate,
    /// A teammate that is a client of its own, in the pane with this id.
    PaneTeammate(Text),
    Workflow,
}

#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Wakeup {
    pub at: Option<Millis>,
    pub prompt: Text,
}

/// What is known of an event besides its payload.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Origin {
    pub agent: AgentName,
    pub route: Route,
    /// Whether somebody attends the session, if its environment says.
    pub attended: Option<bool>,
    pub process: Option<Process>,
    /// The project's root directory.
    pub root: Option<String>,
    /// The first directory that the transcript names, which is the root unless something better says otherwise.
    pub first_cwd: Option<String>,
    pub pane: Option<Pane>,
    /// Why its process does not lead to its terminal, as words that follow its name.
    pub unplaced: Option<Text>,
    /// The agent's config directory, of which each account has its own.
    pub account: Option<String>,
}

/// How an event came. With two routes set up, each event comes once by each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Route {
    #[default]
    Command,
    Plugin,
    Http,
}
