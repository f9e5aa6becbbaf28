//! A self-report is what a live client says about itself, as opposed to the events that it sends: which session it has
//! open, and whether that is at work. It can be read at any time, so it works before any set-up and corrects the events.

use super::{dialect::AgentName, pane::Pane, process::Process};
use crate::base::{text::Text, time::Millis};
use alloc::{boxed::Box, string::String, vec::Vec};
use core::time::Duration;

/// How long the self-report may take to follow an event. It is usually under 150 ms, and this stays below the
/// second after which a wait sounds an alert.
pub const LAG: Duration = Duration::from_millis(600);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SelfReport {
    pub agent: AgentName,
    pub pid: u32,
    pub session: String,
    /// The config directory that the self-report is in.
    pub account: String,
    /// The directory that the client was started in.
    pub cwd: Option<String>,
    /// The name that the user gave, as opposed to one that the client made up.
    pub name: Option<Text>,
    /// The task, in the words that the client made up for it.
    pub title: Option<Text>,
    /// A program started it, not a person.
    pub scripted: bool,
    pub status: Option<Status>,
    pub status_at: Option<Millis>,
    pub started_at: Option<Millis>,
    pub proc_start: Option<String>,
    pub pane: Option<Pane>,
    /// Why its process does not lead to its terminal, as words that follow its name.
    pub unplaced: Option<Text>,
    /// Started ahead of need by the agent; nobody is using it.
    pub spare: bool,
    /// Runs without a terminal, though it may have inherited some terminal's variables.
    pub background: bool,
    /// The id of the background job that it is.
    pub job: Option<String>,
    /// The job that its conversation has moved to. The client now only shows that job, and its status stands still.
    pub parked_for: Option<String>,
    /// What can't be seen of the session unless it sends events, and what would mend that.
    pub blind_spot: Option<Text>,
    pub hosted: Option<Box<Hosted>>,
}

/// What a self-report adds when its process can have several sessions open, which terminals of their own only show.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hosted {
    /// The client that shows the session, or that last did.
    pub terminal: Option<Process>,
    pub on_show: bool,
    /// Why there is no going to it, as words that follow its name.
    pub unplaced: Option<Text>,
    /// The status can't tell a permission dialog from work. Otherwise it is sure, and no event opens one without it.
    pub blind: bool,
    /// How the last turn ended, once the session rests.
    pub outcome: Option<Outcome>,
    /// What it waits for, is doing or last said.
    pub text: Text,
    /// The ids of the subagents at work.
    pub subagents: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Done,
    /// It did what was asked, but has no result to tell of, as after compacting.
    Quiet,
    /// It was interrupted.
    Stopped,
    /// A plan awaits approval.
    Plan,
    Failed,
    PlanLimit,
}

impl Hosted {
    /// The client that shows the session now.
    pub fn shown_by(&self) -> Option<Process> {
        self.terminal.filter(|_| self.on_show)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Busy,
    /// A permission or plan dialog.
    Permission,
    /// A question from the model or from a server.
    Question,
    /// A menu that the user opened. During a turn the self-report says `busy` instead.
    Menu,
    Idle,
    /// Idle, with a background shell still running.
    Shell,
}

impl Status {
    pub fn is_dialog(self) -> bool {
        matches!(self, Self::Permission | Self::Question)
    }

    pub fn is_resting(self) -> bool {
        matches!(self, Self::Idle | Self::Shell | Self::Menu)
    }
}

impl SelfReport {
    /// Whether `other` is the same word on the same session, whatever else was rewritten.
    pub fn has_status_of(&self, other: &Self) -> bool {
        (self.status, self.status_at, &self.session) == (other.status, other.status_at, &other.session)
    }
}
