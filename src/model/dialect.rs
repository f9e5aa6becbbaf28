//! How an agent's own words reach the rules that all agents share.
//!
//! The journal keeps events as the agent named them. Its dialect turns each into a [`Signal`] as it is folded, so a
//! better dialect also mends what is already stored.

use super::{
    event::{Event, Fields},
    state::State,
};
use crate::base::text::Text;

/// What an event means. The event itself holds the ids and the text, any of which an agent may lack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    /// The session has been opened, and is at rest.
    Started,
    Ended,
    /// The session exists, and no more is said.
    Alive,
    /// A turn begins or is queued. A prompt that the agent wrote itself answers no dialog, and is not shown.
    Prompted {
        by_user: bool,
    },
    /// Work goes on with no prompt, as when a limit has reset.
    Resumed,
    TurnDone,
    /// The turn is over, well or badly. It is done, unless another event has told of its end.
    TurnOver,
    TurnInterrupted,
    TurnFailed(Failure),
    /// Nothing more will happen until the user acts, though no turn has just ended.
    Halted(State),
    /// One that `changes` something makes the end of a scheduled round worth telling.
    CallBegan {
        changes: bool,
    },
    CallEnded {
        interrupted: bool,
    },
    /// Every call of the event's subagent, or else of the main thread, is over.
    AllCallsEnded,
    /// A thread that isn't named has gone back to the model, so its calls are over.
    ModelAsked,
    /// Every open dialog has been answered.
    AllAnswered,
    /// A dialog has been asked for, about the event's call.
    Asked(State),
    /// A dialog has been on screen for some seconds. Which one is not said.
    Reminded(State),
    /// A teammate in a pane has asked for a dialog, which its lead shows. The event's text ends with the tool's name.
    TeammateAsked,
    /// Some session waits for an answer, but perhaps another one that this client only shows.
    SomeoneWaits,
    /// The form of the server that the event names as its tool has been answered.
    FormAnswered,
    /// Some form has been answered.
    FormClosed,
    /// The session has rested since its turn ended.
    StillAtRest,
    SubagentBegan,
    SubagentEnded,
    CompactionBegan,
    /// One that the user asked for is a turn of its own.
    CompactionEnded {
        by_user: bool,
    },
}

impl Signal {
    /// Whether it is reason enough to list a session. The others only correct one that is listed.
    pub fn shows_life(self) -> bool {
        !matches!(self, Self::FormClosed | Self::StillAtRest | Self::SomeoneWaits)
    }

    pub fn completes_turn(self) -> bool {
        matches!(self, Self::TurnDone | Self::TurnOver)
    }

    pub fn ends_turn(self) -> bool {
        self.completes_turn() || matches!(self, Self::TurnInterrupted | Self::TurnFailed(_))
    }

    /// Whether the event's qualifier, as in `name/qualifier`, is a tool.
    pub fn names_tool(self) -> bool {
        matches!(self, Self::CallBegan { .. } | Self::CallEnded { .. } | Self::Asked(_) | Self::FormAnswered)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    /// A limit of the plan, which will reset.
    PlanLimit,
    /// Too many requests. That is a plan limit only if the account's figures say so.
    Throttled,
    Other,
}

/// What the rules need to know of a tool.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tool {
    /// Starts a process once it is approved.
    Shell,
    /// The call is itself this dialog, and its text speaks for itself.
    Dialog(State),
    /// Runs a subagent, and so is not what a dialog is about.
    Delegation,
    /// Schedules a later turn.
    Scheduler,
    /// Waits for an outside server, which may be slow, or show a form.
    External,
    #[default]
    Other,
}

/// One agent's words.
#[derive(Debug)]
pub struct Dialect {
    /// For scripts and the journal, in lower case.
    pub name: &'static str,
    /// For people.
    pub title: &'static str,
    /// The events that a user's `on_event` can name.
    pub events: &'static [&'static str],
    /// The one of those that fires however a session goes.
    pub end_event: &'static str,
    /// `None` for an event that says nothing about a state, known or not.
    pub signal: fn(&Event) -> Option<Signal>,
    pub tool: fn(&str) -> Tool,
    /// Where `signal` reads an event's text, words that give the same signal and nothing private.
    pub gist: fn(&Event) -> Option<&'static str>,
    /// The fields that every event has, and that therefore say nothing about this one.
    pub routine_fields: &'static [&'static str],
    /// Where a [`SelfReport`](super::self_report::SelfReport) is read, as `andon explain` names it.
    pub report_source: &'static str,
    /// The agent's key among the apps that draw on its plan.
    pub app: &'static str,
    /// The command that opens a background job in a terminal, given its id.
    pub attach_command: &'static str,
    /// The command that takes up a session again, when its id is added.
    pub resume: Option<&'static str>,
    /// A session's title may be its first prompt, word for word, so the log keeps none.
    pub titles_with_prompt: bool,
}

impl Dialect {
    /// That of an agent which only a later release knows: its events say nothing. Others fill their gaps from it.
    pub const SILENT: Self = Self {
        name: "",
        title: "The agent",
        events: &[],
        end_event: "",
        signal: |_| None,
        tool: |_| Tool::Other,
        gist: |_| None,
        routine_fields: &[],
        report_source: "the agent",
        app: "",
        attach_command: "",
        resume: None,
        titles_with_prompt: false,
    };

    /// An event's fields in the order that an inspector lists them.
    pub fn telling_first(&self, fields: &Fields) -> Fields {
        let mut fields = fields.to_vec();
        fields.sort_by_key(|(key, _)| self.routine_fields.contains(&key.as_str()));
        fields.into()
    }
}

impl PartialEq for Dialect {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

/// A dialect's name. It is empty for the default agent, whose data was stored before there were others.
pub type AgentName = Text;

/// Those of all agents, the default one's first.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Dialects(pub &'static [&'static Dialect]);

impl Dialects {
    pub fn of(self, agent: &str) -> &'static Dialect {
        self.0.iter().find(|dialect| agent.is_empty() || dialect.name == agent).unwrap_or(&&Dialect::SILENT)
    }
}
