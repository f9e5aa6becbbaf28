//! Sessions whose state is decided elsewhere and reported whole: another machine's, or an app's that has no events.
//!
//! A remote is resent at each connection, so it is never journalled. What its first snapshot shows from before this
//! daemon's time fires no alert, since an earlier daemon may have fired it.

mod session;
pub mod stream;
pub mod streamed;

use super::{
    alert::{Due, is_fresh},
    monitor::Effect,
    problem::Problem,
    settings::Settings,
    state::State,
    turns::{Entry, Sighting},
    view::SessionView,
};
use crate::base::{text::Text, time::Millis};
use alloc::{collections::BTreeMap, vec::Vec};
use core::time::Duration;
use session::{RemoteSession, reached_at};
use streamed::StreamedSession;

/// Clocks that differ by less count as equal, so that a link's jitter does not move every time shown.
const CLOCK_TOLERANCE: Duration = Duration::from_secs(1);

/// Room for twenty sessions to change at once with three hooks each. Past it, alerts are dropped, so that one
/// machine can't crowd out the others' and our own.
const MOST_ALERTS: usize = 64;
const ALERT_WINDOW: Duration = Duration::from_secs(10);

/// What has happened on the link to another machine.
#[derive(Clone, Debug, PartialEq)]
pub enum News {
    Batch(Batch),
    /// The link is down, for this reason.
    /// The reason is empty until the first try has ended.
    Lost(Text),
    /// The config no longer lists it.
    Removed,
}

/// With nothing in it, a heartbeat.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Batch {
    /// The sender's clock.
    pub now: Millis,
    /// Any session that is not in `sessions` has gone.
    pub snapshot: bool,
    pub sessions: Vec<StreamedSession>,
    pub gone: Vec<Text>,
    /// Those of the gone that were killed in the middle of a turn.
    pub died: Vec<Text>,
}

impl Batch {
    pub fn is_heartbeat(&self) -> bool {
        !self.snapshot && self.sessions.is_empty() && self.gone.is_empty()
    }
}

/// Our clock less the sender's, in milliseconds.
#[derive(Clone, Copy, Debug, Default)]
pub struct Skew(i64);

impl Skew {
    /// Takes a reading of both clocks, and says whether one of them has moved against the other.
    pub fn follow(&mut self, ours: Millis, theirs: Millis) -> bool {
        let skew = ours.0.saturating_sub(theirs.0);
        let moved = Duration::from_millis(skew.abs_diff(self.0)) > CLOCK_TOLERANCE;
        if moved {
            self.0 = skew;
        }
        moved
    }
}

#[derive(Clone, Debug, Default)]
pub struct RemoteHost {
    /// `None` for a remote on this machine.
    host: Option<Text>,
    sessions: BTreeMap<Text, RemoteSession>,
    /// When the latest batch came. `None` before the first.
    heard_at: Option<Millis>,
    skew: Skew,
    /// Since when, and why.
    lost: Option<(Millis, Text)>,
    /// When the present window began, and the alerts in it.
    alerts: (Millis, usize),
    deadline: Option<Millis>,
}

impl RemoteHost {
    pub fn new(host: Option<Text>) -> Self {
        Self { host, ..Self::default() }
    }

    pub fn take(&mut self, batch: &Batch, now: Millis, settings: &Settings) -> Vec<Effect> {
        let (first, triggers) = (self.heard_at.replace(now).is_none(), &settings.triggers);
        // No daemon can have told of what happened while this one was waiting for the link.
        let untold_from = self.lost.take().map_or(now, |(since, _)| since) + CLOCK_TOLERANCE;
        self.skew.follow(now, batch.now);
        let mut gone: Vec<_> = batch.gone.iter().filter_map(|id| self.sessions.remove(id)).collect();
        let mut unnamed = if batch.snapshot { core::mem::take(&mut self.sessions) } else { BTreeMap::new() };
        let mut effects = Vec::new();
        // An app's notifications tell of no turns.
        let logs = settings.logs_turns && self.host.is_some();
        for report in &batch.sessions {
            let before = self.sessions.remove(&report.id).or_else(|| unnamed.remove(&report.id));
            if before.as_ref().is_none_or(|before| before.report.state != report.state) {
                let session = streamed::key(self.host.as_ref(), &report.id);
                effects.push(Effect::Changed { session, state: Some(report.state) });
            }
            let has_moved = batch.snapshot || before.as_ref().is_none_or(|before| before.has_moved_to(report));
            let local = |at: Millis| now - batch.now.since(at);
            let (mut session, due) = RemoteSession::after(before, report.clone(), settings, now, local);
            settings.hider.inspect(|hider| hider.report(&mut session.report));
            if logs && has_moved {
                let sighting = Sighting::of(&self.view(&session, settings), settings.dialects, now);
                effects.push(Effect::Logged(Entry::Sighting(sighting)));
            }
            if first && local(reached_at(report, settings.dialects.of(&report.about.agent))) <= untold_from {
                session.tracker.take_due(triggers, now + CLOCK_TOLERANCE);
            } else {
                self.tell(&session, due, now, settings, &mut effects);
            }
            self.sessions.insert(report.id.clone(), session);
        }
        gone.extend(unnamed.into_values());
        for mut session in gone {
            effects
                .push(Effect::Changed { session: streamed::key(self.host.as_ref(), &session.report.id), state: None });
            let died = batch.died.contains(&session.report.id);
            if logs {
                let sighting = Sighting::of_gone(&self.view(&session, settings), settings.dialects, died, now);
                effects.push(Effect::Logged(Entry::Sighting(sighting)));
            }
            let end_event = settings.dialects.of(&session.report.about.agent).end_event;
            let due = session.tracker.end(triggers, end_event, died, now).unwrap_or_default();
            self.tell(&session, due, now, settings, &mut effects);
        }
        if logs && batch.snapshot {
            let ids = self.sessions.keys().map(|id| id.as_str().into()).collect();
            effects.push(Effect::Logged(Entry::RollCall { host: self.host.clone(), ids }));
        }
        self.schedule(settings);
        effects
    }

    /// When it was last heard, unless it is known to be out of reach.
    pub fn in_reach_at(&self) -> Option<Millis> {
        self.heard_at.filter(|_| self.lost.is_none())
    }

    pub fn lose(&mut self, reason: Text, now: Millis, settings: &Settings) {
        self.lost = Some((self.lost.as_ref().map_or(now, |(since, _)| *since), reason));
        self.schedule(settings);
    }

    /// Fires the alerts whose wait is over, or forgets a machine that has been lost for too long.
    pub fn advance(&mut self, now: Millis, settings: &Settings) -> Vec<Effect> {
        let mut effects = Vec::new();
        // After a sleep, only the next batch can say whether another machine's state still holds.
        let is_unknown = |due: &mut Millis| !is_fresh(*due, now) && self.heard_at < Some(*due);
        self.deadline.take_if(|due| self.host.is_some() && self.lost.is_none() && is_unknown(due));
        if self.deadline.is_some_and(|deadline| deadline <= now) {
            let mut sessions = core::mem::take(&mut self.sessions);
            if self.lost.is_some() {
                self.heard_at = None;
            } else {
                for session in sessions.values_mut() {
                    let due = session.tracker.take_due(&settings.triggers, now);
                    self.tell(session, due, now, settings, &mut effects);
                }
                self.sessions = sessions;
            }
            self.schedule(settings);
        }
        effects
    }

    /// A restart forgets this, as it does the sessions.
    pub fn snooze(&mut self, id: &str, span: Duration, now: Millis, settings: &Settings) {
        self.sessions.entry(id.into()).and_modify(|session| session.tracker.snooze(span, now));
        self.schedule(settings);
    }

    pub fn deadline(&self) -> Option<Millis> {
        self.deadline
    }

    /// A new trigger does not fire for what happened before it was written.
    pub fn configure(&mut self, now: Millis, settings: &Settings) {
        for session in self.sessions.values_mut() {
            settings.hider.inspect(|hider| hider.report(&mut session.report));
            session.tracker.take_due(&settings.triggers, now);
        }
        self.schedule(settings);
    }

    pub fn set_back(&mut self, by: Duration, settings: &Settings) {
        self.skew = Skew((Millis(self.skew.0) - by).0);
        let own = self.heard_at.iter_mut().chain(self.lost.iter_mut().map(|(since, _)| since));
        let sessions = self.sessions.values_mut().flat_map(|session| {
            session.finished_at.iter_mut().chain(&mut session.failed_at).chain(session.tracker.instants())
        });
        own.chain([&mut self.alerts.0]).chain(sessions).for_each(|instant| *instant = *instant - by);
        self.schedule(settings);
    }

    /// `seen_at` says when the user last went to the session with a key.
    pub fn views(
        &self,
        settings: &Settings,
        seen_at: impl Fn(&str) -> Option<Millis>,
    ) -> impl Iterator<Item = SessionView> {
        self.sessions.values().map(move |session| {
            let mut view = self.view(session, settings);
            let seen_at = seen_at(&view.key);
            view.unseen &= seen_at < if view.state == State::Error { session.failed_at } else { session.finished_at };
            (view.visited_at, view.snoozed_until) = (seen_at, session.tracker.snoozed_until.max(view.snoozed_until));
            view.needs_you &= view.snoozed_until.is_none();
            view.needs_you &= view.state != State::Error || seen_at < session.failed_at;
            view
        })
    }

    pub fn state_of(&self, id: &str) -> Option<State> {
        Some(self.sessions.get(&Text::new(id))?.report.state)
    }

    pub fn problem(&self) -> Option<Problem> {
        let reason = Some(self.lost.as_ref()?.1.clone()).filter(|reason| !reason.is_empty());
        Some(Problem::OutOfReach { host: self.host.clone()?, reason })
    }

    fn view(&self, session: &RemoteSession, settings: &Settings) -> SessionView {
        let latest = self.heard_at.unwrap_or_default() + CLOCK_TOLERANCE;
        let local = |at: Millis| Millis(at.0.saturating_add(self.skew.0).max(0)).min(latest);
        let mut view =
            session.report.view(self.host.as_ref(), settings.dialects.of(&session.report.about.agent), local);
        if let Some((since, _)) = self.lost {
            let worked_ms = u64::try_from(view.work_time(since).as_millis()).unwrap_or(u64::MAX);
            view = SessionView { lost: true, needs_you: false, worked_ms, working_since: None, ..view };
        }
        view
    }

    fn tell(
        &mut self,
        session: &RemoteSession,
        due: Vec<Due>,
        now: Millis,
        settings: &Settings,
        effects: &mut Vec<Effect>,
    ) {
        if now.since(self.alerts.0) >= ALERT_WINDOW {
            self.alerts = (now, 0);
        }
        for due in due.into_iter().take(MOST_ALERTS - self.alerts.1) {
            self.alerts.1 += 1;
            effects.push(Effect::Alert(due.about(self.view(session, settings))));
        }
    }

    /// While the link is down nobody knows whether a state has lasted, so no alert waits on it.
    fn schedule(&mut self, settings: &Settings) {
        self.deadline = match self.lost {
            Some((since, _)) => self.heard_at.map(|_| since + settings.timeouts.session),
            None => self.sessions.values().filter_map(|session| session.tracker.deadline(&settings.triggers)).min(),
        };
    }
}
