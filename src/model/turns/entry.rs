//! What the monitor tells the log.

use super::{Outcome, Who};
use crate::{
    base::{text::Text, time::Millis},
    model::{dialect::Dialects, state::State, view::SessionView},
};
use alloc::{boxed::Box, collections::BTreeSet, format, string::String};
use core::time::Duration;

#[derive(Clone, Debug, PartialEq)]
pub enum Entry {
    Sighting(Box<Sighting>),
    /// That machine has these sessions and no others.
    RollCall {
        host: Option<Text>,
        ids: BTreeSet<String>,
    },
    /// Nothing is known after `at` of that machine, or with no `host`, of any other machine.
    OutOfReach {
        host: Option<Text>,
        at: Millis,
    },
    /// This machine slept. No agent could have worked meanwhile, so that is neither work nor waiting.
    Slept {
        from: Millis,
        until: Millis,
    },
    /// The clock has gone back `by` so much, `to` this.
    ClockSetBack {
        by: Duration,
        to: Millis,
    },
}

/// How one session stands.
#[derive(Clone, Debug, PartialEq)]
pub struct Sighting {
    pub who: Who,
    pub state: State,
    /// What a permission is asked for.
    pub tool: Text,
    pub since: Millis,
    /// When this was learnt.
    pub at: Millis,
    /// The work in its turn before `since`.
    pub worked: Duration,
    /// How many turns it had ended before this one.
    pub number: u64,
    /// The same, with this one if the monitor counts it as over. It does so at a plan limit, where the log does not.
    pub turns_ended: u64,
    /// Set once the turn is over.
    pub outcome: Option<Outcome>,
    /// The session has ended.
    pub gone: bool,
    /// Set if `since` is only when the change was noticed: it came at any time after this.
    pub unknown_from: Option<Millis>,
    /// Its last sign of life.
    pub alive_at: Millis,
}

impl Sighting {
    /// A session that has just come to `state`, in a turn that has `number` before it.
    pub fn new(who: Who, state: State, number: u64, at: Millis) -> Self {
        Self {
            who,
            state,
            tool: Text::default(),
            since: at,
            at,
            worked: Duration::ZERO,
            number,
            turns_ended: number,
            outcome: None,
            gone: false,
            unknown_from: None,
            alive_at: at,
        }
    }

    pub fn of(session: &SessionView, dialects: Dialects, at: Millis) -> Box<Self> {
        let branch = session.branch.as_ref().map(|branch| format!(" ({branch})"));
        let repository = branch.and_then(|branch| session.project.strip_suffix(&branch));
        let outcome = match session.state {
            State::Error => Some(Outcome::Failed),
            State::WaitingInput => Some(outcome_of(session)),
            _ => None,
        };
        let is_over = outcome.is_some() || is_at_limit(session);
        Box::new(Self {
            who: Who {
                host: session.host.clone(),
                id: session.id.clone(),
                agent: session.agent.clone(),
                label: session.label.clone(),
                project: repository.map_or_else(|| session.project.clone(), Text::from),
                // A job's title may be its prompt too, and the log shows none.
                title: session.task.clone().filter(|_| !session.job && !dialects.of(&session.agent).titles_with_prompt),
                root: session.root.clone(),
                account: session.account.clone(),
                job: session.job,
            },
            state: session.state,
            tool: session.asks_for.clone(),
            since: session.working_since.unwrap_or(session.state_since),
            at,
            worked: Duration::from_millis(session.worked_ms),
            number: session.turns_ended.saturating_sub(is_over.into()),
            turns_ended: session.turns_ended,
            outcome,
            gone: false,
            unknown_from: None,
            alive_at: session.updated_at,
        })
    }

    /// `session` is as it last stood, and was `killed` or not.
    pub fn of_gone(session: &SessionView, dialects: Dialects, killed: bool, at: Millis) -> Box<Self> {
        let mut sighting = Self::of(session, dialects, at);
        let outcome = match sighting.outcome {
            Some(outcome) => outcome,
            None if is_at_limit(session) => Outcome::Failed,
            None if killed => Outcome::Died,
            None => outcome_of(session),
        };
        (sighting.outcome, sighting.gone, sighting.since) = (Some(outcome), true, at);
        sighting
    }
}

fn outcome_of(session: &SessionView) -> Outcome {
    if session.cut_short { Outcome::Interrupted } else { Outcome::Done }
}

fn is_at_limit(session: &SessionView) -> bool {
    session.state == State::Paused && !session.suspended
}

/// A time in which no daemon watched.
#[derive(Clone, Copy, Debug)]
pub struct Absence {
    pub from: Millis,
    pub until: Millis,
}

impl Absence {
    /// For an entry made while catching up. What has no time of its own, such as an exit, is dated only by when it was
    /// found, and a client that a shutdown killed has not worked all night.
    pub fn account_for(self, entry: &mut Entry) {
        if let Entry::Sighting(sighting) = entry
            && sighting.since >= self.until
        {
            let alive_at = Some(sighting.alive_at).filter(|at| *at < self.until);
            sighting.unknown_from.get_or_insert(self.from.max(alive_at.unwrap_or_default()));
        }
    }
}
