//! When the user is to be told of something. What is then done about it is the host's business.

use super::{hook::Event, state::State, time::Millis, view::SessionView};
use crate::device::text::Text;
use alloc::vec::Vec;
use core::time::Duration;

/// For this long, what has happened is worth telling even if it is already over.
const FRESH: Duration = Duration::from_secs(10);

pub fn is_fresh(at: Millis, now: Millis) -> bool {
    now.since(at) < FRESH
}

#[derive(Clone, Debug, PartialEq)]
pub enum Trigger {
    Event(Event),
    /// Each side lists the states that match it. An absent side matches anything, including a session's start or end.
    Change {
        from: Option<Vec<State>>,
        to: Option<Vec<State>>,
        after: Duration,
    },
    /// A session has needed you for this long.
    NeedsYou {
        after: Duration,
    },
    /// A plan limit reaches this percent, once in each window.
    Usage {
        above: f32,
    },
    /// A turn with at least this much work in it was completed, not interrupted.
    Finished {
        worked: Duration,
    },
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
    /// The hook event behind it, and that event's tool.
    pub cause: Cause,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cause {
    pub event: Text,
    pub tool: Text,
}

/// A session's state as the user knows it, and how far its alerts have got.
#[derive(Clone, Debug, Default)]
pub struct Standing {
    /// `None` before the session is shown and after it has ended.
    pub state: Option<State>,
    pub previous: Option<State>,
    pub since: Millis,
    pub cause: Cause,
    /// Triggers that wait this long or less have had their turn; `None` if none have.
    pub(super) announced: Option<Duration>,
}

impl Standing {
    /// Moves to `state`, and says whether that is a change.
    pub fn change(&mut self, state: Option<State>, at: Millis) -> bool {
        let changed = state != self.state;
        if changed {
            *self = Self { state, previous: self.state, since: at, cause: self.cause.clone(), announced: None };
        }
        changed
    }

    /// Gives up the alerts of the present state.
    pub fn silence(&mut self) {
        self.announced = Some(Duration::MAX);
    }

    /// When [`Self::take_due`] will next have something.
    pub fn deadline(&self, triggers: &[Trigger]) -> Option<Millis> {
        triggers.iter().filter_map(|trigger| self.pending(trigger)).min().map(|after| self.since + after)
    }

    /// The triggers whose wait is over by `now`, each once, with the time that it was over.
    pub fn take_due(&mut self, triggers: &[Trigger], now: Millis) -> Vec<(usize, Millis)> {
        let due = |(index, trigger)| Some((index, self.since + self.pending(trigger)?)).filter(|(_, at)| *at <= now);
        let due = triggers.iter().enumerate().filter_map(due).collect();
        // Instants are whole milliseconds, so a wait's odd microseconds are over too.
        self.announced = self.announced.max(Some(now.since(self.since) + Duration::from_nanos(999_999)));
        due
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
            Trigger::NeedsYou { after } => self.state.is_some_and(State::needs_you).then_some(after),
            Trigger::Event(_) | Trigger::Usage { .. } | Trigger::Finished { .. } => None,
        };
        after.filter(|after| Some(*after) > self.announced)
    }
}
