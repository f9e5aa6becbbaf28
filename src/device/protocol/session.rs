//! The records that describe sessions: `session`, `overall` and `event`.

use super::{
    State,
    record::{LineWriter, Record, count, shortened},
};
use crate::base::text::Text;
use alloc::vec::Vec;

/// What a session, or the most urgent of all sessions, is doing. `None` leaves a board's value as it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Activity {
    pub state: Option<State>,
    pub subagents: Option<u32>,
    pub tool: Option<bool>,
    /// `None`, from claude-monitor's daemon, means [`State::needs_you`]. An old error says `Some(false)`.
    pub needs_you: Option<bool>,
    /// The turn has finished or failed, and you have not been to it since.
    pub unseen: bool,
    /// It would be in the queue, but you have put it off.
    pub snoozed: bool,
    /// Its dialog is in front of you, so its chime waits until this is taken away.
    pub watched: bool,
    /// Its place in the queue of what waits for you, from 1.
    pub place: Option<u32>,
    /// Its machine is out of reach, so `state` is only the last one known.
    pub lost: bool,
    /// A board advances its clocks itself, so compare activities without these and add them when sending.
    pub clocks: Option<Clocks>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Clocks {
    pub seconds_in_state: u32,
    /// Time spent working in this turn, without its waits.
    pub seconds_of_work: u32,
}

impl Activity {
    pub(super) fn decode(record: Record<'_>, state: Option<State>) -> Self {
        let flag = |key: &str| record.first(key).map(|value| value.starts_with('1'));
        let number = |key: &str| record.first(key).and_then(count);
        Self {
            state,
            subagents: number("subagents"),
            tool: flag("tool"),
            needs_you: flag("needs"),
            unseen: flag("unseen").unwrap_or(false),
            snoozed: flag("snoozed").unwrap_or(false),
            watched: flag("watched").unwrap_or(false),
            place: number("place"),
            lost: flag("lost").unwrap_or(false),
            clocks: number("for")
                .map(|seconds_in_state| Clocks { seconds_in_state, seconds_of_work: number("work").unwrap_or(0) }),
        }
    }

    /// Writes everything but the state, which `session` and `overall` put in different places.
    pub(super) fn encode(&self, line: &mut LineWriter) {
        line.optional("subagents", self.subagents)
            .optional("tool", self.tool.map(u8::from))
            .optional("needs", self.needs_you.map(u8::from))
            .optional("unseen", self.unseen.then_some(1))
            .optional("snoozed", self.snoozed.then_some(1))
            .optional("watched", self.watched.then_some(1))
            .optional("place", self.place)
            .optional("lost", self.lost.then_some(1))
            .optional("for", self.clocks.map(|clocks| clocks.seconds_in_state))
            .optional("work", self.clocks.map(|clocks| clocks.seconds_of_work));
    }
}

/// The head of the queue, which the cube names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Head {
    pub name: Text,
    pub state: State,
}

impl Head {
    pub(super) fn decode(record: Record<'_>) -> Option<Self> {
        Some(Self { name: Text::new(record.first("name")?), state: State::from_word(record.first("head")?)? })
    }

    pub(super) fn encode(&self, line: &mut LineWriter) {
        line.field("head", self.state.word()).text("name", &self.name);
    }
}

/// Words such as `wakes in`, and the time that follows them, which the board advances.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    pub words: Text,
    pub span: Span,
    /// Seconds before it is first shown.
    pub delay: u32,
}

/// Seconds, as of when they were sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Span {
    /// Counts down. The remark goes when none are left.
    Left(u32),
    Since(u32),
}

impl Remark {
    fn decode(record: Record<'_>) -> Option<Self> {
        let number = |key: &str| record.first(key).and_then(count);
        let span = number("left").map(Span::Left).or(number("since").map(Span::Since))?;
        Some(Self { words: Text::new(record.first("remark")?), span, delay: number("delay").unwrap_or(0) })
    }

    fn encode(&self, line: &mut LineWriter) {
        match self.span {
            Span::Left(seconds) => line.field("left", seconds),
            Span::Since(seconds) => line.field("since", seconds),
        };
        line.optional("delay", (self.delay > 0).then_some(self.delay)).text("remark", &self.words);
    }

    /// The seconds to show once `elapsed` have passed, or `None` if it is not shown then.
    pub fn seconds(&self, elapsed: u32) -> Option<u32> {
        match self.span {
            _ if elapsed < self.delay => None,
            Span::Left(seconds) => seconds.checked_sub(elapsed).filter(|left| *left > 0),
            Span::Since(seconds) => Some(seconds.saturating_add(elapsed)),
        }
    }
}

/// One tile.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Session {
    pub id: Text,
    /// The tile's title. Empty keeps the old one.
    pub label: Text,
    pub activity: Activity,
    pub project: Text,
    pub root: Text,
    /// What it waits for or is doing, such as `Bash: cargo publish`.
    pub detail: Text,
    /// The machine it runs on; empty when local.
    pub host: Text,
    /// A closer word for [`State::WaitingUser`] or [`State::Paused`], such as `plan` or `suspended`; else empty.
    pub dialog: Text,
    /// What it is working on.
    pub task: Text,
    /// The number that ends its label, which a small tile leaves out for the task.
    pub number: Option<u32>,
    /// A quiet word in the tile's corner: its agent's name, or `job`.
    pub tag: Text,
    /// The percent of its context that is used, if that is worth showing.
    pub context: Option<u32>,
    pub remark: Option<Remark>,
}

impl Session {
    pub(super) fn decode(record: Record<'_>) -> Self {
        let text = |key: &str| Text::new(record.first(key).unwrap_or_default());
        Self {
            id: Text::new(record.name),
            label: text("label"),
            activity: Activity::decode(record, record.first("state").and_then(State::from_word)),
            project: text("project"),
            root: text("root"),
            detail: text("detail"),
            host: text("host"),
            dialog: text("dialog"),
            task: text("task"),
            number: record.first("number").and_then(count),
            tag: text("tag"),
            context: record.first("context").and_then(count),
            remark: Remark::decode(record),
        }
    }

    pub(super) fn encode(&self, line: &mut LineWriter) {
        line.push(shortened(&self.id)).text("label", &self.label);
        line.optional("state", self.activity.state.map(State::word));
        self.activity.encode(line);
        line.optional("number", self.number).optional("context", self.context);
        if let Some(remark) = &self.remark {
            remark.encode(line);
        }
        line.text("project", &self.project).text("root", &self.root);
        let Self { detail, host, dialog, tag, task, .. } = self;
        for (key, value) in [("detail", detail), ("host", host), ("dialog", dialog), ("tag", tag), ("task", task)] {
            if !value.is_empty() {
                line.text(key, value);
            }
        }
    }
}

/// One hook event, for the inspector. Send it only for a session that the board has been told of.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Event {
    /// The event's name, in its agent's words.
    pub name: Text,
    /// Written first, so that cutting a long line can't lose it.
    pub session_id: Text,
    /// The other keys and values, starting with `summary` and `project`.
    pub fields: Vec<(Text, Text)>,
}

impl Event {
    /// The one name that the protocol gives a meaning: such an event makes no tile for a session that has none.
    pub fn is_last(&self) -> bool {
        self.name.as_str() == "SessionEnd"
    }

    /// Hooks have a few dozen fields; the limit keeps a line of tiny ones from costing many times its size.
    pub const MAX_FIELDS: usize = 64;

    pub fn field(&self, key: &str) -> Option<&Text> {
        self.fields.iter().find(|field| field.0.as_str() == key).map(|field| &field.1)
    }

    /// `None` if the event names no session.
    pub(super) fn decode(record: Record<'_>) -> Option<Self> {
        let session_id = record.first("session_id").map(|id| id.trim_matches(' ')).filter(|id| !id.is_empty())?;
        let fields = record.fields().filter(|field| field.0 != "session_id").take(Self::MAX_FIELDS);
        Some(Self {
            name: Text::new(record.name),
            session_id: Text::new(session_id),
            fields: fields.map(|(key, value)| (Text::new(key), Text::new(value))).collect(),
        })
    }

    pub(super) fn encode(&self, line: &mut LineWriter) {
        line.push(shortened(&self.name)).text("session_id", &self.session_id);
        for (key, value) in self.fields.iter().filter(|field| field.0.as_str() != "session_id").take(Self::MAX_FIELDS) {
            line.text(&shortened(key).replace('=', "_"), value);
        }
    }
}
