//! What every surface draws. Nothing here is left for a surface to work out but the ticking of clocks.

use super::{event::Fields, pane::Pane, problem::Problem, state::State, usage::UsageView};
use crate::base::{
    text::{Passage, Text},
    time::Millis,
};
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
    /// The keys of the local sessions that have just been killed in the middle of a turn.
    pub died: Vec<String>,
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
    /// The user's own name for it, else the project's, numbered where several are equal.
    pub label: Text,
    /// The user's own name for it.
    pub name: Option<Text>,
    /// Its place among the sessions that have had the same label. It is part of the label.
    pub number: Option<u32>,
    /// What it is working on, in the agent's words.
    pub task: Option<Text>,
    /// Nobody attends it.
    pub job: bool,
    pub project: Text,
    /// Of a git worktree.
    pub branch: Option<Text>,
    pub root: String,
    pub cwd: String,
    /// The agent's config directory.
    pub account: Option<String>,
    pub state: State,
    pub needs_you: bool,
    /// The turn has finished or failed, and the user has not gone to it or prompted again.
    pub unseen: bool,
    /// When the user last went to it.
    pub visited_at: Option<Millis>,
    /// Its dialog is in front of the user, so for now nothing sounds or notifies.
    #[serde(default)]
    pub watched: bool,
    /// Until then it needs nobody, and is out of the queue.
    pub snoozed_until: Option<Millis>,
    /// It is `paused` because its process is stopped.
    pub suspended: bool,
    /// What it waits for, is doing or last said.
    pub detail: Text,
    /// The whole of that question, command or reply. It is only `detail` for another machine's session, and after a
    /// restart, since it is never written to disk.
    #[serde(default, skip_serializing_if = "str::is_empty")]
    pub full_detail: Passage,
    /// The latest prompt that the user typed: whole, or after a restart its start. Empty for another machine's session.
    #[serde(default, skip_serializing_if = "str::is_empty")]
    pub last_prompt: Passage,
    /// For a `paused` session, when the limit that stopped it resets.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub resets_at: Option<Millis>,
    /// For a session at rest, when it begins a turn by itself.
    pub wakes_at: Option<Millis>,
    /// Its last sign of life, if it has waited for the model for two minutes since.
    pub quiet_since: Option<Millis>,
    /// When the provider forgets the conversation, after which the next reply costs much more.
    pub cache_expires_at: Option<Millis>,
    /// Counts up, so that a turn's end is seen however short the turn was.
    pub turns_ended: u64,
    /// Its last turn was interrupted; or during a turn, it would count as that if the session ended now.
    #[serde(default)]
    pub cut_short: bool,
    /// The tool that it waits for permission to use, if that is known.
    #[serde(default, skip_serializing_if = "str::is_empty")]
    pub asks_for: Text,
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
    /// The client that has it on show, if it runs in the background.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shown_by: Option<u32>,
    pub pane: Option<Pane>,
    /// Why there is no going to it, and what to do instead, as words that follow its name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unplaced: Option<Text>,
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

    pub fn plain_label(&self) -> &Text {
        self.name.as_ref().unwrap_or(&self.project)
    }

    pub fn state_label(&self) -> &'static str {
        self.state.label(self.unseen)
    }

    /// The title of a notification about it, such as `api needs permission` or `api is done`.
    pub fn news(&self) -> Text {
        let (verb, state) = match self.state {
            State::Paused => return format!("{} hit the plan limit", self.title()).into(),
            State::Error => ("", self.state),
            State::WaitingPermission => ("needs ", self.state),
            State::WaitingApproval | State::WaitingQuestion => ("has a ", self.state),
            _ => ("is ", State::WaitingInput),
        };
        format!("{} {verb}{}", self.title(), state.label(true)).into()
    }

    /// The same, once it has been killed in the middle of a turn.
    pub fn news_of_death(&self) -> Text {
        format!("{} died mid-turn", self.title()).into()
    }
}

pub fn numbered(label: &Text, number: Option<u32>) -> Text {
    number.map_or_else(|| label.clone(), |number| format!("{label} #{number}").into())
}

/// Numbers the equal labels of each machine by age, where that machine has not numbered them itself.
pub fn number_labels<'a>(sessions: impl Iterator<Item = &'a mut Arc<SessionView>>) {
    fn name(session: &SessionView) -> (&Text, &Option<Text>) {
        (session.plain_label(), &session.host)
    }
    let mut sessions: Vec<_> = sessions.filter(|session| session.number.is_none() && !session.job).collect();
    sessions.sort_unstable_by(|one, other| {
        (name(one), one.created_at, &one.key).cmp(&(name(other), other.created_at, &other.key))
    });
    for twins in sessions.chunk_by_mut(|one, other| name(one) == name(other)).filter(|twins| twins.len() > 1) {
        for (session, number) in twins.iter_mut().zip(1..) {
            let session = Arc::make_mut(session);
            (session.label, session.number) = (numbered(session.plain_label(), Some(number)), Some(number));
        }
    }
}

impl View {
    /// Puts the sessions in order.
    pub fn of(mut sessions: Vec<Arc<SessionView>>) -> Self {
        // The longest wait comes first; but of those that wait for nobody and are at rest, the latest to finish.
        sessions.sort_by_cached_key(|session| {
            let rested = (session.state == State::WaitingInput && !session.unseen).then_some(session.state_since);
            (Reverse(session.attention()), rested.map(Reverse), session.state_since, session.created_at)
        });
        Self { sessions, ..Self::default() }
    }

    pub fn iter(&self) -> impl Iterator<Item = &SessionView> + Clone {
        self.sessions.iter().map(Arc::as_ref)
    }

    pub fn needing_you(&self) -> impl Iterator<Item = &SessionView> {
        self.iter().filter(|session| session.needs_you && !session.lost)
    }

    /// The sessions in runs that a summary counts together.
    pub fn groups(&self) -> impl Iterator<Item = (Attention, &[Arc<SessionView>])> {
        self.sessions
            .chunk_by(|one, other| one.attention() == other.attention())
            .map(|group| (group[0].attention(), group))
    }

    /// The session's agent, if any other is in use.
    pub fn agent_to_name<'a>(&self, session: &'a SessionView) -> Option<&'a str> {
        self.iter().any(|other| other.agent != session.agent).then_some(&session.agent)
    }

    pub fn has_several_agents(&self) -> bool {
        self.sessions.first().is_some_and(|first| self.agent_to_name(first).is_some())
    }

    pub fn session(&self, key: &str) -> Option<&SessionView> {
        self.iter().find(|session| session.key == key)
    }

    /// Leaves out what only an inspector shows, which is most of the bytes.
    #[must_use]
    pub fn without_events(mut self) -> Self {
        for session in self.sessions.iter_mut().map(Arc::make_mut) {
            (session.events, session.fields, session.full_detail, session.last_prompt) = Default::default();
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
            died: (self.died != old.died).then(|| self.died.clone()),
            problems: (self.problems != old.problems).then(|| self.problems.clone()),
        };
        (change != Change::default()).then_some(change)
    }

    pub fn apply(&mut self, change: Change) {
        let order = change.order.unwrap_or_else(|| self.sessions.iter().map(|session| session.key.clone()).collect());
        let all = self.sessions.drain(..).chain(change.sessions);
        let mut known: BTreeMap<_, _> = all.map(|session| (session.key.clone(), session)).collect();
        self.sessions = order.iter().filter_map(|key| known.remove(key)).collect();
        if let Some(died) = change.died {
            self.died = died;
        }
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
    pub died: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problems: Option<Vec<Problem>>,
}
