//! Everything that can be observed. The journal is a list of these.

use super::{
    dialect::AgentName,
    event::{Event, Origin},
    names::Worktree,
    pane::Pane,
    process::Process,
    remote,
    self_report::SelfReport,
    state::State,
    usage::News,
    vitals::Vitals,
};
use crate::base::{text::Text, time::Millis};
use alloc::{boxed::Box, string::String, vec::Vec};
use core::time::Duration;

#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    Event(Box<Event>, Origin),
    /// A live process wrote its self-report.
    SelfReport(Process, SelfReport),
    SelfReportGone(Process),
    /// The self-report's status changed while nobody watched. What it says now follows the events of that time.
    SelfReportOutdated(Process),
    /// The process that hosted this session no longer has it open.
    Closed(String),
    Exit(Process),
    /// A client has been stopped, as by Ctrl-Z, or goes on again.
    Suspended(Process, bool),
    /// A daemon in another PID namespace has taken over, and knows the first of each pair as the second.
    Renumbered(Vec<(Process, Process)>),
    Vitals(Vitals),
    /// Something learnt about the plan of the account with this config directory.
    Usage {
        account: String,
        news: Box<News>,
    },
    /// Something noticed about a session that has no usable report.
    Clue {
        session: String,
        clue: Clue,
    },
    /// Whether a project's root is in a git worktree.
    Located {
        root: String,
        worktree: Option<Worktree>,
    },
    /// These panes were found to be closed. Also settles which session owns a shared pane.
    PanesClosed(Vec<Pane>),
    /// News from a source that decides its sessions' states itself: the machine with this name, or else an app here.
    Remote {
        host: Option<Text>,
        news: remote::News,
    },
    /// What the user should know of the part of the daemon with this name. `None` once that is over.
    Trouble {
        source: Text,
        problem: Option<Text>,
    },
    /// The user went to the session with this key.
    Seen(String),
    /// Whether this local session's pane is in front of the user. It is not, if that can't be known.
    InFront(String, bool),
    /// The session with this key is to need nobody for so long. No time at all ends that.
    Snooze(String, Duration),
    Update(Update),
    Delete(String),
    /// A command was run with this as the default agent's config directory.
    Account(String),
    /// This agent has this config directory.
    AccountOf(AgentName, String),
    /// This config directory is no account any longer.
    Retired {
        account: String,
        /// Whether sessions are still to be looked for in it.
        is_watched: bool,
    },
    /// The account in one config directory goes by another name of that directory from now on.
    Renamed {
        from: String,
        to: String,
    },
    /// The wall clock now reads earlier than it did.
    ClockSetBack,
    /// The machine has just woken from a sleep of this length.
    Slept(Duration),
    /// A deadline has come.
    Tick,
}

impl Input {
    /// Whether its source says it all again after a restart. Such an input is not journalled, and has no JSON.
    pub fn is_resent(&self) -> bool {
        matches!(self, Self::Remote { .. } | Self::Trouble { .. })
    }

    /// The session that the input itself names.
    pub fn session(&self) -> Option<&str> {
        match self {
            Self::Event(event, _) => Some(&event.session),
            Self::SelfReport(_, report) => Some(&report.session),
            Self::Vitals(line) => Some(&line.session),
            Self::Update(update) => Some(&update.session),
            Self::Clue { session, .. }
            | Self::Closed(session)
            | Self::Seen(session)
            | Self::InFront(session, _)
            | Self::Snooze(session, _)
            | Self::Delete(session) => Some(session),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Clue {
    /// This many shell tools have started under the client since its dialog opened.
    ToolProcesses(usize),
    /// The transcript says that this tool call has begun.
    CallStarted(String),
    /// The transcript says that the user interrupted the turn, and when.
    Interrupted(Millis),
    /// The transcript is still growing.
    Written,
    /// The transcript last grew at this time.
    WrittenAt(Millis),
}

/// A state set by hand, with `andon update`.
#[derive(Clone, Debug, PartialEq)]
pub struct Update {
    pub session: String,
    pub cwd: String,
    pub state: State,
    pub name: Option<Text>,
    pub pane: Option<Pane>,
}
