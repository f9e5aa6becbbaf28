//! The log of turns: when each session worked, waited for the user or was paused, and how each turn ended.
//!
//! The monitor makes an [`Entry`] whenever a session moves. An entry says how things stand rather than what changed, so
//! a session's [`Record`] can take the same one twice, or miss one, and still hold each turn once. A [`Summary`] adds
//! the records up for every surface.

mod entry;
mod record;
mod summary;

pub use entry::{Absence, Entry, Sighting};
pub use record::Record;
pub use summary::{Lane, Mishap, Summary, ToolWait, Totals};

use super::state::State;
use crate::base::{text::Text, time::Millis};
use alloc::{format, string::String, vec::Vec};
use core::{ops::Range, time::Duration};

/// How long a turn is kept after its end.
pub const RETENTION: Duration = Duration::from_hours(35 * 24);

/// A session's host, which is `None` here, and its id.
pub type Key = (Option<Text>, String);

/// A session as it was last seen. None of this is a prompt or a command.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Who {
    pub host: Option<Text>,
    pub id: String,
    pub agent: Text,
    pub label: Text,
    /// A worktree goes by its repository.
    pub project: Text,
    pub title: Option<Text>,
    pub root: String,
    pub account: Option<String>,
    pub job: bool,
}

impl Who {
    pub fn key(&self) -> Key {
        (self.host.clone(), self.id.clone())
    }

    /// Its label or its project, after the host's name if it has one.
    pub fn on_host(&self, name: &Text) -> Text {
        self.host.as_ref().map_or_else(|| name.clone(), |host| format!("{host}:{name}").into())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Done,
    Failed,
    Interrupted,
    Died,
}

impl Outcome {
    pub const ALL: [Self; 4] = [Self::Done, Self::Failed, Self::Interrupted, Self::Died];

    /// For scripts, people and the file alike.
    pub fn name(self) -> &'static str {
        match self {
            Self::Done => "done",
            Self::Failed => "failed",
            Self::Interrupted => "interrupted",
            Self::Died => "died",
        }
    }
}

/// A stretch of a turn in one state.
#[derive(Clone, Debug, PartialEq)]
pub struct Span {
    pub state: State,
    /// What a permission was asked for, if that is known.
    pub tool: Text,
    pub from: Millis,
    /// `None` while it lasts.
    pub until: Option<Millis>,
}

impl Span {
    /// The part of it within `window`, if there is one.
    pub fn within(&self, window: &Range<Millis>, now: Millis) -> Option<Range<Millis>> {
        let part = self.from.max(window.start)..self.until.unwrap_or(now).min(window.end);
        (!part.is_empty()).then_some(part)
    }

    /// Whether the two are one thing, if nothing else came between them.
    fn is_like(&self, state: State, tool: &Text) -> bool {
        self.state == state && self.tool == *tool
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Turn {
    pub started_at: Millis,
    /// `None` while it runs.
    pub end: Option<(Millis, Outcome)>,
    /// In order. A gap between two is a sleep, or a time of which nothing is known.
    pub spans: Vec<Span>,
}

impl Turn {
    /// The state that it is known to be in now.
    pub fn state(&self) -> Option<State> {
        self.spans.last().filter(|span| span.until.is_none()).map(|span| span.state)
    }

    /// The whole of it, up to `now` if it still runs.
    pub fn totals(&self, now: Millis) -> Totals {
        let mut totals = Totals::default();
        self.spans.iter().for_each(|span| totals.count(span.state, span.until.unwrap_or(now).since(span.from)));
        totals
    }

    /// Whether any of it is known to lie within `window`.
    pub fn touches(&self, window: &Range<Millis>, now: Millis) -> bool {
        let known_until = match self.end {
            Some((at, _)) => at,
            None => self.spans.last().and_then(|span| span.until).unwrap_or(now.max(self.started_at)),
        };
        self.started_at < window.end && known_until >= window.start
    }
}
