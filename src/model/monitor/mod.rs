//! The one place that works out states, labels and order. It is a pure fold over [`Input`]s, so the
//! journal can rebuild it, and it serialises, so a checkpoint can stand in for old inputs.

mod accounts;
mod debts;
mod hosted;
mod inputs;
mod known;
mod numbers;
mod plan;
mod questions;
mod remotes;
mod roster;
mod turns;

pub use accounts::Enrolled;
pub use debts::Debts;
pub use known::{FallbackTarget, Known};
pub use plan::KnownUsage;
pub use questions::{Pulse, RecentEvent, Sought};
pub(super) use remotes::Remotes;

use super::{
    alert::{Alert, Due},
    dialect::AgentName,
    hiding::Hider,
    input::Input,
    names::Worktree,
    problem::Problem,
    process::Process,
    self_report::SelfReport,
    session::Session,
    settings::Settings,
    state::State,
    turns::Entry,
    usage::{Rise, Usage, UsageView},
    view::View,
};
use crate::base::{text::Text, time::Millis};
use alloc::{
    boxed::Box,
    collections::{BTreeMap, BTreeSet, VecDeque},
    string::String,
    sync::Arc,
    vec::Vec,
};
use core::time::Duration;

/// Ten times the largest budgeted load. Past it, the session of least [worth](Session::worth) makes room.
const MOST_SESSIONS: usize = 10_000;

/// How long after a session's end its stragglers are ignored.
const STRAGGLER_WINDOW: Duration = Duration::from_secs(10);

/// How long anything is kept of a session that has ended.
pub const RETENTION: Duration = Duration::from_hours(24);

/// Something for the host to do.
#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    /// A session changed state, or ended. For the daemon's own log.
    Changed {
        session: String,
        state: Option<State>,
    },
    Alert(Box<Alert>),
    /// For the log of turns.
    Logged(Entry),
    /// A plan limit stands higher than it has before in its window.
    Rose {
        account: String,
        rise: Rise,
        at: Millis,
    },
}

#[derive(Clone, Debug, Default)]
pub struct Monitor {
    /// The time of the latest input. It goes back only on [`Input::ClockSetBack`].
    pub(super) now: Millis,
    pub(super) sessions: BTreeMap<String, Session>,
    /// The self-report of each live client, by pid.
    pub(super) reports: BTreeMap<u32, (Process, SelfReport)>,
    /// Those of hosted sessions, by session.
    pub(super) hosted: BTreeMap<String, (Process, SelfReport)>,
    pub(super) ended: VecDeque<Ended>,
    /// The project roots that are worktrees.
    pub(super) worktrees: BTreeMap<String, Worktree>,
    /// The config directories that events have come from, latest first.
    pub(super) accounts: Vec<String>,
    /// Those that only commands have named.
    pub(super) visitors: Vec<String>,
    /// Those whose usage is kept, but not shown.
    pub(super) retired: Vec<String>,
    /// Whose each of those is, if not the default agent's.
    pub(super) account_agents: BTreeMap<String, AgentName>,
    pub(super) recent: VecDeque<RecentEvent>,
    pub(super) remotes: Remotes,
    pub(super) usage: Usage,
    /// The time of the latest input about any session.
    pub(super) active_at: Millis,
    /// The instant that `usage_view` shows.
    pub(super) usage_as_of: Millis,
    /// By the part of the daemon that reported each.
    pub(super) problems: BTreeMap<Text, Text>,
    pub(super) usage_view: Arc<UsageView>,
    pub(super) usage_due: Option<Millis>,
    pub(super) settings: Settings,
    /// Each session's next deadline, soonest first.
    pub(super) deadlines: BTreeSet<(Millis, String)>,
    pub(super) roster: roster::Roster,
    pub(super) effects: Vec<Effect>,
}

#[derive(Clone, Debug)]
pub struct Ended {
    pub(super) session: String,
    pub(super) process: Option<Process>,
    pub(super) at: Millis,
    pub(super) died: bool,
    pub(super) numbered_as: Text,
    pub(super) number: Option<u32>,
}

impl Monitor {
    pub fn new(settings: Settings) -> Self {
        Self { settings, ..Self::default() }
    }

    /// Sets or replaces the settings. A monitor read from a checkpoint needs this before any input.
    pub fn configure(&mut self, settings: Settings) {
        let newly_ignored = self.settings.ignored != settings.ignored;
        let was_logging = core::mem::replace(&mut self.settings, settings).logs_turns;
        self.hide_text();
        self.roster.all_changed();
        for session in self.sessions.values_mut() {
            session.activity.classify_calls(self.settings.dialects.of(&session.agent));
            // A new trigger does not fire for what happened before it was written.
            session.tracker.take_due(&self.settings.triggers, self.now);
            // A checkpoint of 0.1.1 does not say.
            session.in_turn |= session.tracker.state.is_some_and(State::is_in_turn);
        }
        if newly_ignored {
            self.ids_of(|_| true).iter().for_each(|id| self.change(id, self.now, |_| {}));
            self.effects.retain(|effect| matches!(effect, Effect::Logged(_)));
        }
        self.number_all();
        self.index_deadlines();
        self.configure_remotes();
        self.show_usage(self.usage_as_of);
        self.call_roll(was_logging);
    }

    /// Takes one input. An `at` before the latest input's counts as that time.
    pub fn handle(&mut self, at: Millis, input: &Input) -> Vec<Effect> {
        match input {
            Input::ClockSetBack => self.set_back(self.now.since(at)),
            Input::Slept(span) => self.wake(at.max(self.now), *span),
            _ => {}
        }
        let now = at.max(self.now);
        // Deadlines are met at their own times, so that it makes no difference when ticks came.
        while let Some((due, id)) = self.deadlines.first().filter(|(due, _)| *due <= now).cloned() {
            self.now = self.now.max(due);
            self.deadlines.pop_first();
            self.change(&id, due, |_| {});
        }
        self.now = now;
        self.advance_remotes();
        while self.ended.pop_front_if(|ended| now.since(ended.at) >= STRAGGLER_WINDOW).is_some() {}
        while self.recent.pop_back_if(|recent| now.since(recent.event.at) > RETENTION).is_some() {}
        if self.usage_due.is_some_and(|due| due <= now) || now < self.usage_as_of {
            self.show_usage(now);
        }
        self.take(at, &Hider::input(self.settings.hider, input));
        core::mem::take(&mut self.effects)
    }

    /// When [`Input::Tick`] is next due. `None` lets the daemon sleep.
    pub fn next_deadline(&self) -> Option<Millis> {
        self.next_session_deadline().into_iter().chain(self.usage_due).chain(self.remotes_deadline()).min()
    }

    /// The next deadline of a local session. The others change nothing that a replay has to know.
    pub fn next_session_deadline(&self) -> Option<Millis> {
        self.deadlines.first().map(|(due, _)| *due)
    }

    pub fn view(&self) -> View {
        let sessions = self.shown().values().cloned().chain(self.remotes.shown(&self.settings)).collect();
        View {
            usage: self.usage_view.clone(),
            problems: self.remotes.problems().chain(self.problems.values().cloned().map(Problem::Other)).collect(),
            died: self.ended.iter().filter(|ended| ended.died).map(|ended| ended.session.clone()).collect(),
            ..View::of(sessions)
        }
    }

    /// What hides text, if the settings ask for that.
    pub fn hider(&self) -> Option<Hider> {
        self.settings.hider
    }

    fn hide_text(&mut self) {
        let Some(hider) = self.settings.hider else { return };
        for session in self.sessions.values_mut() {
            hider.activity(&mut session.activity);
            session.title = None;
            hider.fields(&mut session.history.fields);
        }
        self.reports.values_mut().chain(self.hosted.values_mut()).for_each(|(_, report)| Hider::self_report(report));
        self.recent.iter_mut().for_each(|recent| hider.fields(&mut recent.fields));
    }

    fn index_deadlines(&mut self) {
        let deadline = |(id, session): (&String, &Session)| Some((session.deadline(&self.settings)?, id.clone()));
        self.deadlines = self.sessions.iter().filter_map(deadline).collect();
    }

    fn set_back(&mut self, by: Duration) {
        self.now = self.now - by;
        self.log(Entry::ClockSetBack { by, to: self.now });
        self.sessions.values_mut().for_each(|session| session.set_back(by));
        self.set_remotes_back(by);
        self.roster.all_changed();
        self.ended.clear();
        self.index_deadlines();
    }

    fn wake(&mut self, now: Millis, slept: Duration) {
        self.log(Entry::Slept { from: now - slept, until: now });
        self.sessions.values_mut().for_each(|session| session.wake(now, slept));
        self.roster.all_changed();
        self.index_deadlines();
    }

    fn create(&mut self, id: &str, at: Millis) {
        if self.sessions.contains_key(id) {
            return;
        }
        if self.sessions.len() >= MOST_SESSIONS
            && let Some((least, _)) = self.sessions.iter().min_by_key(|(_, session)| session.worth())
        {
            self.end(&least.clone(), at, Telling::Silently);
            // It has not really ended, so its next event brings it back.
            self.ended.pop_back();
        }
        self.ended.retain(|ended| ended.session != id);
        self.sessions.insert(id.into(), Session::new(at));
    }

    /// The one way that a session is changed: `edit` it, and then draw the consequences, dated `at`.
    fn change(&mut self, id: &str, at: Millis, edit: impl FnOnce(&mut Session)) {
        let Some(session) = self.sessions.get_mut(id) else { return };
        let mut entry = (session.deadline(&self.settings).unwrap_or_default(), String::from(id));
        self.deadlines.remove(&entry);
        let (before, asked_for) = (session.tracker.state, session.activity.asks_for().cloned());
        let title = session.title.clone();
        edit(session);
        self.roster.changed(id);
        let completed = session.advance(self.now, at, &self.settings);
        let state = session.tracker.state;
        let has_news = session.activity.asks_for() != asked_for.as_ref() || session.title != title;
        let has_moved = state != before || (state.is_some() && has_news);
        let mut due = session.tracker.take_due(&self.settings.triggers, self.now);
        due.extend(session.tracker.finished(&self.settings.triggers, completed, at));
        let expired = session.expires_at(&self.settings).is_some_and(|expires_at| expires_at <= self.now);
        if let Some(deadline) = session.deadline(&self.settings) {
            entry.0 = deadline;
            self.deadlines.insert(entry);
        }
        if state != before {
            self.effects.push(Effect::Changed { session: id.into(), state });
        }
        self.number(id);
        if has_moved {
            self.log_move(id, at);
        }
        self.alert(id, due);
        if expired {
            self.end(id, at, Telling::Aloud);
        }
    }

    fn end(&mut self, id: &str, at: Millis, telling: Telling) {
        self.log_end(id, at, telling);
        let Some(session) = self.sessions.get_mut(id) else { return };
        if let Some(deadline) = session.deadline(&self.settings) {
            self.deadlines.remove(&(deadline, id.into()));
        }
        if self.ended.len() >= MOST_SESSIONS {
            self.ended.pop_front();
        }
        let died =
            telling == Telling::AsDeath && session.in_turn && session.tracker.state.is_some() && !session.is_job();
        let (process, numbered_as, number) = (session.process, session.numbered_as.clone(), session.number);
        self.ended.push_back(Ended { session: id.into(), process, at: self.now, died, numbered_as, number });
        self.roster.ended(id);
        let end_event = self.settings.dialects.of(&session.agent).end_event;
        if let Some(due) = session.tracker.end(&self.settings.triggers, end_event, died, at) {
            self.effects.push(Effect::Changed { session: id.into(), state: None });
            if telling != Telling::Silently {
                self.alert(id, due);
            }
        }
        let root = self.sessions.remove(id).and_then(|session| session.root);
        if let Some(root) = root.filter(|root| self.worktrees.contains_key(root))
            && !self.sessions.values().any(|session| session.root.as_ref() == Some(&root))
        {
            self.worktrees.remove(&root);
        }
    }

    fn alert(&mut self, id: &str, due: Vec<Due>) {
        let Some(session) = self.sessions.get(id).filter(|_| !due.is_empty()) else { return };
        let view = self.session_view(id, session);
        self.effects.extend(due.into_iter().map(|due| Effect::Alert(due.about(view.clone()))));
    }
}

/// Whether a change fires alerts. Those made by hand, with `update` and `delete`, do not.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Telling {
    Aloud,
    /// Its process has gone without a word.
    AsDeath,
    Silently,
}
