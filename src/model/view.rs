//! What every surface draws. Nothing here is left for a surface to work out but the ticking of clocks.

use super::{event::Fields, pane::Pane, problem::Problem, state::State, usage::UsageView};
use crate::base::{text::Text, time::Millis};
pub use crate::device::protocol::Attention;
use alloc::{collections::BTreeMap, format, string::String, sync::Arc, vec::Vec};
use core::{cmp::Reverse, time::Duration};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct View {
    /// Most urgent first.
    pub sessions: Vec<Arc<SessionView>>,
    /// This machine's plan usage.
    pub usage: Arc<UsageView>,
    /// What the user should mend, such as a mistake in the config. The daemon fills this in.
    pub problems: Vec<Problem>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SessionView {
    /// Unique across machines; for a local session, its id.
    pub key: String,
    pub id: String,
    /// Its dialect's name.
    pub agent: Text,
    /// `None` when local.
    pub host: Option<Text>,
    /// Its machine is out of reach, and `state` is the last one heard.
    pub lost: bool,
    /// The title: the user's own name for it, else the project's, numbered where several are equal.
    pub label: Text,
    /// The user's own name for it.
    pub name: Option<Text>,
    pub project: Text,
    pub root: String,
    pub cwd: String,
    /// The agent's config directory.
    pub account: Option<String>,
    pub state: State,
    pub needs_you: bool,
    /// The turn has finished, and the user has not gone to it or prompted again.
    pub unseen: bool,
    /// What it waits for, is doing or last said.
    pub detail: Text,
    /// For a `paused` session, when the limit that stopped it resets.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub resets_at: Option<Millis>,
    pub subagents: usize,
    pub shell_running: bool,
    pub background_shell: bool,
    pub state_since: Millis,
    pub created_at: Millis,
    pub updated_at: Millis,
    /// Work in this turn (or the last) up to `working_since`. Waiting for the user is not work.
    pub worked_ms: u64,
    pub working_since: Option<Millis>,
    pub model: Option<Text>,
    pub context_percent: Option<f64>,
    pub pid: Option<u32>,
    pub pane: Option<Pane>,
    /// The latest hook events, newest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub events: Vec<Arc<EventView>>,
    /// The fields of the newest event, the telling ones first.
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    pub fields: Fields,
}

/// No percent is NaN. This lets two `Arc`s of one session compare equal without reading it.
impl Eq for SessionView {}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EventView {
    /// Counts from 1 in each session.
    pub number: u64,
    pub at: Millis,
    pub name: Text,
    /// The name, and after a slash the tool or the kind.
    pub summary: Text,
}

impl SessionView {
    /// The label, after the host's name if it has one.
    pub fn title(&self) -> Text {
        self.host.as_ref().map_or_else(|| self.label.clone(), |host| format!("{host}:{}", self.label).into())
    }

    /// The time spent working in this turn, or in the last if it has ended.
    pub fn work_time(&self, now: Millis) -> Duration {
        Duration::from_millis(self.worked_ms)
            .saturating_add(self.working_since.map_or(Duration::ZERO, |since| now.since(since)))
    }

    /// Whether [`number_labels`] would give the two the same label.
    pub fn is_numbered_like(&self, other: &Self) -> bool {
        (self.plain_label(), self.created_at) == (other.plain_label(), other.created_at)
    }

    fn plain_label(&self) -> &Text {
        self.name.as_ref().unwrap_or(&self.project)
    }

    pub fn attention(&self) -> Attention {
        Attention::of(self.state.on_board(), self.needs_you || self.state.is_dialog(), self.unseen, self.lost)
    }

    pub fn state_label(&self) -> &'static str {
        self.state.label(self.unseen)
    }

    /// The title of a notification about it, such as `api needs permission` or `api is done`.
    pub fn news(&self) -> Text {
        let (verb, state) = match self.state {
            State::Error => ("", self.state),
            State::WaitingPermission => ("needs ", self.state),
            State::WaitingApproval | State::WaitingQuestion => ("has a ", self.state),
            _ => ("is ", State::WaitingInput),
        };
        format!("{} {verb}{}", self.title(), state.label(true)).into()
    }
}

/// Numbers the equal labels of each machine by age.
pub fn number_labels<'a>(sessions: impl Iterator<Item = &'a mut Arc<SessionView>>) {
    fn name(session: &SessionView) -> (&Text, &Option<Text>) {
        (session.plain_label(), &session.host)
    }
    let mut sessions: Vec<_> = sessions.collect();
    sessions.sort_unstable_by(|one, other| {
        (name(one), one.created_at, &one.key).cmp(&(name(other), other.created_at, &other.key))
    });
    for twins in sessions.chunk_by_mut(|one, other| name(one) == name(other)) {
        let alone = twins.len() == 1;
        for (session, number) in twins.iter_mut().zip(1_usize..) {
            let plain = session.plain_label();
            let label = if alone { plain.clone() } else { format!("{plain} #{number}").into() };
            if session.label != label {
                Arc::make_mut(session).label = label;
            }
        }
    }
}

impl View {
    /// Puts the sessions in order.
    pub fn of(mut sessions: Vec<Arc<SessionView>>) -> Self {
        // Errors come before dialogs. Then the longest wait comes first; but of the idle, the latest to finish.
        sessions.sort_by_cached_key(|session| {
            let (attention, since) = (session.attention(), session.state_since);
            let is_fresh_error = attention == Attention::NeedsYou && session.state == State::Error;
            let rested = (session.state == State::WaitingInput && !session.unseen).then_some(since);
            (Reverse((attention, is_fresh_error, rested)), since, session.created_at)
        });
        Self { sessions, ..Self::default() }
    }

    pub fn iter(&self) -> impl Iterator<Item = &SessionView> + Clone {
        self.sessions.iter().map(Arc::as_ref)
    }

    /// The session that sets the overall state. Lost sessions have no say.
    pub fn most_urgent(&self) -> Option<&SessionView> {
        self.iter().next().filter(|session| !session.lost)
    }

    pub fn needing_you(&self) -> impl Iterator<Item = &SessionView> {
        self.iter().filter(|session| session.needs_you && !session.lost)
    }

    /// Where `andon next` goes: the session that has needed you longest, else the oldest unseen.
    pub fn next(&self) -> Option<&SessionView> {
        let unseen = || self.iter().find(|session| session.unseen && !session.lost);
        self.needing_you().min_by_key(|session| session.state_since).or_else(unseen)
    }

    /// The sessions in runs that a summary counts together.
    pub fn groups(&self) -> impl Iterator<Item = (Attention, &[Arc<SessionView>])> {
        self.sessions
            .chunk_by(|one, other| one.attention() == other.attention())
            .map(|group| (group[0].attention(), group))
    }

    pub fn session(&self, key: &str) -> Option<&SessionView> {
        self.iter().find(|session| session.key == key)
    }

    /// The sessions that `wanted` could mean: by key or label, else by project, else by the start of the id.
    pub fn named(&self, wanted: &str) -> Vec<&SessionView> {
        let lower = wanted.to_lowercase();
        let ways: [&dyn Fn(&SessionView) -> bool; 4] = [
            &|session| session.key == wanted || session.title().as_str() == wanted,
            &|session| session.label.to_lowercase() == lower,
            &|session| session.name.iter().chain([&session.project]).any(|name| name.to_lowercase() == lower),
            &|session| !wanted.is_empty() && session.id.starts_with(wanted),
        ];
        let mut found = ways.iter().map(|way| self.iter().filter(|session| way(session)).collect::<Vec<_>>());
        found.find(|sessions| !sessions.is_empty()).unwrap_or_default()
    }

    /// Leaves out what only an inspector shows, which is most of the bytes.
    #[must_use]
    pub fn without_events(mut self) -> Self {
        for session in self.sessions.iter_mut().map(Arc::make_mut) {
            (session.events, session.fields) = Default::default();
        }
        self
    }

    /// What someone who has `old` must be sent to have this view. `None` if nothing.
    pub fn change_since(&self, old: &Self) -> Option<Change> {
        let known: BTreeMap<_, _> = old.sessions.iter().map(|session| (&session.key, session)).collect();
        let keys = self.sessions.iter().map(|session| &session.key);
        let moved = !keys.clone().eq(old.sessions.iter().map(|session| &session.key));
        let change = Change {
            sessions: self
                .sessions
                .iter()
                .filter(|session| known.get(&session.key) != Some(session))
                .cloned()
                .collect(),
            order: moved.then(|| keys.cloned().collect()),
            usage: (self.usage != old.usage).then(|| self.usage.clone()),
            problems: (self.problems != old.problems).then(|| self.problems.clone()),
        };
        (change != Change::default()).then_some(change)
    }

    pub fn apply(&mut self, change: Change) {
        let order = change.order.unwrap_or_else(|| self.sessions.iter().map(|session| session.key.clone()).collect());
        let all = self.sessions.drain(..).chain(change.sessions);
        let mut known: BTreeMap<_, _> = all.map(|session| (session.key.clone(), session)).collect();
        self.sessions = order.iter().filter_map(|key| known.remove(key)).collect();
        if let Some(usage) = change.usage {
            self.usage = usage;
        }
        if let Some(problems) = change.problems {
            self.problems = problems;
        }
    }
}

/// The difference between two views. The first that a watcher is sent is from an empty one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Change {
    /// The sessions that are new or different.
    pub sessions: Vec<Arc<SessionView>>,
    /// Every session's key, in order, if that has changed. A session not named has gone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub order: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub usage: Option<Arc<UsageView>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problems: Option<Vec<Problem>>,
}
