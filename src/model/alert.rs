//! When the user is to be told of something. What is then done about it is the host's business.

use super::{
    state::State,
    view::{SessionView, View},
};
use crate::base::{text::Text, time::Millis};
use alloc::{boxed::Box, vec::Vec};
use core::time::Duration;

/// For this long, what has happened is worth telling even if it is already over.
const FRESH: Duration = Duration::from_secs(10);

/// A dialog in front of the user is announced only once it has waited this long, as they may have walked away.
const WATCHED_FOR: Duration = Duration::from_mins(1);

pub fn is_fresh(at: Millis, now: Millis) -> bool {
    now.since(at) < FRESH
}

#[derive(Clone, Debug, PartialEq)]
pub enum Trigger {
    /// The event of this name, in any agent's words.
    Event(Text),
    /// Each side lists the states that match it. An absent side matches anything, including a session's start or end.
    Change { from: Option<Vec<State>>, to: Option<Vec<State>>, after: Duration },
    /// A session has needed you for this long.
    NeedsYou { after: Duration },
    /// A plan limit stops the session; or has reset, and the session has not gone on by itself.
    Limit,
    /// The process of an attended session was killed in the middle of a turn.
    Died,
    /// The overall state changes. No one session is behind that, so the host watches the view for it.
    Status,
    /// A plan limit reaches this percent, once in each window.
    Usage { above: f32 },
    /// A turn with at least this much work in it was completed, not interrupted.
    Finished { worked: Duration },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Alert {
    /// The trigger's place in the settings.
    pub trigger: usize,
    /// When the cause arose, which for a stored event is some time ago.
    pub at: Millis,
    pub session: SessionView,
    /// `None` once the session has ended.
    pub state: Option<State>,
    /// `None` for a new session.
    pub previous: Option<State>,
    /// The event behind it, and that event's tool.
    pub cause: Cause,
}

impl Alert {
    /// Whether a notification of it is still true, and still news to the user.
    pub fn stands(&self, trigger: &Trigger, view: &View) -> bool {
        let Some(session) = view.session(&self.session.key) else { return *trigger == Trigger::Died };
        // Another machine's instants shift with its clock.
        let began_again = session.host.is_none() && session.state_since > self.session.state_since;
        let holds = Some(session.state) == self.state && !began_again;
        let is_true = match trigger {
            // A client compacts a resting session by itself, and nobody has seen the result for that.
            Trigger::Finished { .. } => {
                session.state == State::Compacting || (session.state == State::WaitingInput && session.unseen)
            }
            Trigger::NeedsYou { .. } if session.state == State::Error => holds && (session.needs_you || session.unseen),
            _ => holds && !session.watched && session.visited_at < Some(self.at),
        };
        is_true && session.snoozed_until.is_none()
    }
}

/// An alert, but for the view of its session, which is made only if there is one to send.
pub struct Due {
    pub trigger: usize,
    pub at: Millis,
    pub state: Option<State>,
    pub previous: Option<State>,
    pub cause: Cause,
}

impl Due {
    pub fn about(self, session: SessionView) -> Box<Alert> {
        let Self { trigger, at, state, previous, cause } = self;
        Box::new(Alert { trigger, at, session, state, previous, cause })
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cause {
    pub event: Text,
    pub tool: Text,
}

/// A session's state as the user knows it, and how far its alerts have got. Local and remote sessions each have one.
#[derive(Clone, Debug, Default)]
pub struct Tracker {
    /// `None` before the session is shown and after it has ended.
    pub state: Option<State>,
    pub previous: Option<State>,
    pub since: Millis,
    pub cause: Cause,
    /// Triggers that wait this long or less have had their turn; `None` if none have.
    pub(super) announced: Option<Duration>,
    /// The user knows of this state, or it is not theirs to mend, so it raises no notification. Their hooks still run.
    pub calm: bool,
    /// Until then, or until the state changes, the session needs nobody.
    pub snoozed_until: Option<Millis>,
    /// Its dialog is in front of the user, so until then it raises no notification. Their hooks still run.
    pub watched_until: Option<Millis>,
}

impl Tracker {
    /// Moves to `state`, and says whether that is a change.
    pub fn change(&mut self, state: Option<State>, at: Millis) -> bool {
        let changed = state != self.state;
        if changed {
            *self = Self { state, previous: self.state, since: at, cause: self.cause.clone(), ..Self::default() };
        }
        changed
    }

    /// Gives up the alerts of the present state.
    pub fn silence(&mut self) {
        self.announced = Some(Duration::MAX);
    }

    /// When [`Self::take_due`] will next have something.
    pub fn deadline(&self, triggers: &[Trigger]) -> Option<Millis> {
        let pending = || Some(self.since + triggers.iter().filter_map(|trigger| self.pending(trigger)).min()?);
        self.snoozed_until.or_else(|| pending().into_iter().chain(self.watched_until).min())
    }

    /// The triggers whose wait is over by `now`, each once, with the time that it was over.
    pub fn take_due(&mut self, triggers: &[Trigger], now: Millis) -> Vec<Due> {
        let woke_at = self.snoozed_until.take_if(|until| *until <= now);
        if self.snoozed_until.is_some() {
            return Vec::new();
        }
        let unwatched_at = self.watched_until.take_if(|until| *until <= now);
        let due = self.due(triggers, |trigger| match (trigger, woke_at) {
            (Trigger::NeedsYou { .. }, _) if self.watched_until.is_some() => None,
            (Trigger::NeedsYou { after }, None) if unwatched_at.is_some() && !self.calm => {
                unwatched_at.max(Some(self.since + *after)).filter(|at| *at <= now)
            }
            // The end of a snooze is a reminder.
            (Trigger::NeedsYou { .. }, Some(at)) => self.state.is_some_and(State::is_dialog).then_some(at),
            _ => Some(self.since + self.pending(trigger)?)
                .filter(|at| *at <= now)
                .map(|at| at.max(woke_at.unwrap_or(at))),
        });
        // Instants are whole milliseconds, so a wait's odd microseconds are over too.
        self.announced = self.announced.max(Some(now.since(self.since) + Duration::from_nanos(999_999)));
        due
    }

    pub fn snooze(&mut self, span: Duration, now: Millis) {
        self.snoozed_until = (!span.is_zero()).then(|| now + span);
        self.watched_until = None;
    }

    /// Whether it is in a dialog whose notification would wait, were the user looking at it.
    pub fn can_be_watched(&self, now: Millis) -> bool {
        self.state.is_some_and(State::is_dialog) && self.snoozed_until.is_none() && now < self.since + WATCHED_FOR
    }

    /// Holds its dialog's notification back, or lets it go.
    pub fn watch(&mut self, is_in_front: bool, now: Millis) {
        self.watched_until = if is_in_front && self.can_be_watched(now) {
            Some(self.since + WATCHED_FOR)
        } else {
            self.watched_until.map(|_| now)
        };
    }

    /// Every stored instant, so that all can move with the clock.
    pub fn instants(&mut self) -> impl Iterator<Item = &mut Millis> {
        [&mut self.since].into_iter().chain(&mut self.snoozed_until).chain(&mut self.watched_until)
    }

    /// The triggers of a turn that was completed with so much work in it, if one was.
    pub fn finished(&self, triggers: &[Trigger], work: Option<Duration>, at: Millis) -> Vec<Due> {
        let work = work.filter(|_| self.previous != Some(State::Paused));
        self.due(triggers, |trigger| {
            matches!(trigger, Trigger::Finished { worked } if Some(*worked) <= work).then_some(at)
        })
    }

    /// The triggers of an event that came while the session was in the state `previous`.
    pub fn heard(&self, triggers: &[Trigger], cause: &Cause, previous: Option<State>, at: Millis) -> Vec<Due> {
        let due =
            self.due(triggers, |trigger| matches!(trigger, Trigger::Event(name) if *name == cause.event).then_some(at));
        due.into_iter().map(|due| Due { previous, cause: cause.clone(), ..due }).collect()
    }

    /// However a session goes, it counts as its agent's `end_event`. `None` if the session was never shown.
    pub fn end(&mut self, triggers: &[Trigger], end_event: &str, died: bool, at: Millis) -> Option<Vec<Due>> {
        self.cause = Cause { event: end_event.into(), tool: Text::default() };
        let mut due = self.change(None, at).then(|| self.take_due(triggers, at))?;
        due.extend(self.heard(triggers, &self.cause, self.previous, at));
        due.extend(self.due(triggers, |trigger| (died && *trigger == Trigger::Died).then_some(at)));
        Some(due)
    }

    fn due(&self, triggers: &[Trigger], when: impl Fn(&Trigger) -> Option<Millis>) -> Vec<Due> {
        let (state, previous) = (self.state, self.previous);
        let due = |(index, trigger)| {
            Some(Due { trigger: index, at: when(trigger)?, state, previous, cause: self.cause.clone() })
        };
        triggers.iter().enumerate().filter_map(due).collect()
    }

    /// How long the present state must last for `trigger`, if it applies and has yet to fire.
    fn pending(&self, trigger: &Trigger) -> Option<Duration> {
        let after = match *trigger {
            Trigger::Change { ref from, ref to, after } => {
                let matches = |side: &Option<Vec<State>>, state: Option<State>| {
                    side.as_ref().is_none_or(|side| state.is_some_and(|state| side.contains(&state)))
                };
                (self.state != self.previous && matches(from, self.previous) && matches(to, self.state))
                    .then_some(after)
            }
            Trigger::NeedsYou { after } => (self.state.is_some_and(State::needs_you) && !self.calm).then_some(after),
            Trigger::Limit => {
                let has_reset = (self.previous, self.state) == (Some(State::Paused), Some(State::WaitingInput));
                ((has_reset || self.state == Some(State::Paused)) && !self.calm).then_some(Duration::ZERO)
            }
            Trigger::Event(_) | Trigger::Died | Trigger::Status | Trigger::Usage { .. } | Trigger::Finished { .. } => {
                None
            }
        };
        after.filter(|after| Some(*after) > self.announced)
    }
}
