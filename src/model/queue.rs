//! The one queue of what waits for the user, and which session a name means.

use super::{
    state::State,
    view::{Attention, SessionView, View},
};
use crate::base::time::Millis;
use alloc::vec::Vec;
use core::time::Duration;

/// For this long after going to a session, the user counts as having just been there.
const VISIT: Duration = Duration::from_mins(1);

/// How long a snooze lasts if the user names no time.
pub const SNOOZE: Duration = Duration::from_mins(15);

impl View {
    /// What needs you, then unseen failures, then unseen results, each oldest first.
    pub fn queue(&self) -> impl Iterator<Item = &SessionView> + Clone {
        let waits = |session: &&SessionView| session.needs_you || session.unseen;
        // The list has these three in the same order, with the sessions at work in between.
        self.iter().filter(waits).filter(|session| !session.lost && session.snoozed_until.is_none())
    }

    /// The session that a light or a headline names: the head of the queue, or with none, the first that is listed.
    pub fn head(&self) -> Option<&SessionView> {
        self.queue().next().or(self.iter().next().filter(|session| !session.lost))
    }

    /// The session whose state a light shows. It is the head if that needs you, and otherwise says what is going on.
    /// `None` if the only live sessions are snoozed, or have failed and no longer need you.
    pub fn lit(&self) -> Option<&SessionView> {
        let mut telling =
            self.iter().filter(|session| !session.lost && (session.needs_you || !session.state.needs_you()));
        let first = telling.next()?;
        // Jobs are listed after the sessions at rest.
        let at_work = || telling.find(|session| session.state.is_working());
        Some((first.state == State::WaitingInput).then(at_work).flatten().unwrap_or(first))
    }

    /// The colour of a light. `None` with no live session.
    pub fn overall_state(&self) -> Option<State> {
        let at_rest = || self.iter().any(|session| !session.lost).then_some(State::WaitingInput);
        self.lit().map(|session| session.state).or_else(at_rest)
    }

    /// Where `andon next` and the buttons go: the head of the queue, but past the sessions that the user has just been
    /// to, and past the one with the key `here`, whose pane they are in.
    pub fn next(&self, now: Millis, here: Option<&str>) -> Option<&SessionView> {
        self.queue().min_by_key(|session| {
            let is_here = here == Some(&session.key);
            (is_here, session.visited_at.filter(|at| *at >= session.state_since && now.since(*at) < VISIT))
        })
    }

    /// The sessions that `wanted` could mean. The first way of naming that fits any decides, and a job counts only if
    /// no attended session fits as well.
    pub fn named(&self, wanted: &str) -> Vec<&SessionView> {
        let lower = wanted.to_lowercase();
        let is = |name: &&str| name.to_lowercase() == lower;
        let begins = |name: &&str| !lower.is_empty() && name.to_lowercase().starts_with(&lower);
        let ways: [&dyn Fn(&SessionView) -> bool; 5] = [
            &|session| session.key == wanted,
            // A label with no number is no surer than the same with one: `api` could be `api #2` or `box:api`.
            &|session| (session.number.is_some() || session.host.is_some()) && is(&&*session.title()),
            &|session| session.label_names().iter().any(is),
            &|session| session.other_names().iter().any(is),
            &|session| {
                [session.label_names(), session.other_names(), [&*session.title(), &session.id].into()]
                    .concat()
                    .iter()
                    .any(begins)
            },
        ];
        let mut found = ways.iter().map(|way| self.iter().filter(|session| way(session)).collect::<Vec<_>>());
        let mut found = found.find(|sessions| !sessions.is_empty()).unwrap_or_default();
        if found.iter().any(|session| !session.job) {
            found.retain(|session| !session.job);
        }
        found
    }
}

impl SessionView {
    pub fn attention(&self) -> Attention {
        match self.snoozed_until {
            _ if self.lost || self.needs_you => Attention::of(self.state.on_board(), self.needs_you, false, self.lost),
            _ if self.job => Attention::Job,
            Some(_) if self.state.needs_you() || self.unseen => Attention::Snoozed,
            _ => Attention::of(self.state.on_board(), false, self.unseen, false),
        }
    }

    /// Its label, with and without the number.
    fn label_names(&self) -> Vec<&str> {
        [&*self.label, &**self.plain_label()].into()
    }

    fn other_names(&self) -> Vec<&str> {
        let pane = self.pane.as_ref().map(|pane| &pane.id);
        [Some(&self.project), self.task.as_ref(), self.branch.as_ref(), pane]
            .into_iter()
            .flatten()
            .map(|name| &**name)
            .collect()
    }
}
