//! What a conversation is doing now, by its newest rows and by what its process has logged.

use super::{
    dialect::can_ask,
    log::Run,
    rows::{Call, CallStatus, Part, Step, StepError},
};
use crate::base::{text::Text, time::Millis};
use alloc::{string::String, vec::Vec};
use core::time::Duration;

/// One step follows another within milliseconds. If none has after this long, the turn has ended unannounced.
pub const NEXT_STEP_TIMEOUT: Duration = Duration::from_secs(5);

/// A call is stored a moment after its tool begins, and so perhaps after it has asked for permission.
const STORING_LAG: Duration = Duration::from_secs(1);

/// The time of the next try is recorded nowhere. A wait this long after the mention of a limit is a wait for its reset.
const LONG_RETRY: Duration = Duration::from_mins(1);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Conversation {
    pub id: String,
    pub directory: String,
    pub title: Option<Text>,
    /// `None` if its present process has taken no step in it. What an earlier one left unfinished is over.
    pub turn: Option<Turn>,
    /// The conversations of its subagents, and of theirs.
    pub subagents: Vec<Conversation>,
}

/// The latest turn, as far as its newest step shows it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Turn {
    pub prompt: Vec<Part>,
    pub prompted_at: Millis,
    pub step: Step,
    pub parts: Vec<Part>,
    /// When the newest prompt was typed, if that was after the step began.
    pub next_prompt_at: Option<Millis>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Phase {
    Working,
    Compacting,
    /// It waits to try again, after this message about a limit.
    Limited(Text),
    Over(Outcome, Millis),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    /// With the model's last words.
    Done(String),
    Compacted,
    Stopped,
    Failed(Text),
}

impl Conversation {
    /// `run` is what the conversation's process has logged.
    pub fn phase(&self, run: &Run, now: Millis) -> Option<Phase> {
        let (turn, driven) = (self.turn.as_ref()?, run.driven(&self.id));
        let step = &turn.step;
        let ongoing = if step.mode.as_str() == "compaction" { Phase::Compacting } else { Phase::Working };
        let left_at = driven.and_then(|driven| driven.left_at).filter(|at| *at > step.created_at);
        let Some(ended_at) = step.completed_at.or(left_at) else {
            let is_limit = |(at, words): &&(Millis, Text)| {
                *at >= step.created_at && now.since(*at) >= LONG_RETRY && names_limit(words)
            };
            let limit = driven.and_then(|driven| driven.failure.as_ref()).filter(is_limit);
            return Some(limit.map_or(ongoing, |(_, words)| Phase::Limited(words.clone())));
        };
        let outcome = match &step.error {
            Some(StepError::Other(words)) => Outcome::Failed(words.clone()),
            Some(StepError::Aborted) => Outcome::Stopped,
            None if step.finish.is_none() || turn.calls().any(|call| call.status == CallStatus::Refused) => {
                Outcome::Stopped
            }
            None if turn.wants_step(ended_at) && left_at.is_none() && now.since(ended_at) < NEXT_STEP_TIMEOUT => {
                return Some(ongoing);
            }
            None if turn.wants_step(ended_at) => Outcome::Stopped,
            None if ongoing == Phase::Compacting => Outcome::Compacted,
            None => Outcome::Done(words(&turn.parts).next_back().cloned().unwrap_or_default()),
        };
        Some(Phase::Over(outcome, ended_at))
    }

    pub fn is_in_turn(&self, run: &Run, now: Millis) -> bool {
        self.phase(run, now).is_some_and(|phase| !matches!(phase, Phase::Over(..)))
    }

    /// Whether it or any of its subagents has a call whose status is new to us.
    pub fn has_unknown_call(&self) -> bool {
        let turns = self.subagents.iter().chain([self]).filter_map(|thread| thread.turn.as_ref());
        turns.flat_map(Turn::calls).any(|call| call.status == CallStatus::Unknown)
    }

    /// Whether it or any of its subagents is in a turn.
    pub fn is_active(&self, run: &Run, now: Millis) -> bool {
        self.subagents.iter().chain([self]).any(|thread| thread.is_in_turn(run, now))
    }
}

impl Turn {
    /// What the user typed. `None` if OpenCode wrote the prompt itself.
    pub fn typed(&self) -> Option<&String> {
        words(&self.prompt).next()
    }

    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.parts.iter().filter_map(|part| if let Part::Call(call) = part { Some(call) } else { None })
    }

    /// Whether OpenCode goes on by itself from the step, which ended well at `ended_at`.
    fn wants_step(&self, ended_at: Millis) -> bool {
        matches!(self.step.finish.as_deref(), Some("tool-calls" | "unknown"))
            || self.prompt.contains(&Part::Compaction { automatic: true })
            || self.next_prompt_at.is_some_and(|at| at <= ended_at)
    }
}

impl Call {
    pub fn is_running(&self) -> bool {
        matches!(self.status, CallStatus::Running { .. })
    }

    /// The log names neither the call nor the conversation, but a call that needs no permission soon ends or shows output.
    pub fn waits_for_permission(&self, run: &Run) -> bool {
        let CallStatus::Running { since, past_asking: false } = self.status else { return false };
        run.asks.iter().any(|(at, permission)| *at + STORING_LAG >= since && can_ask(&self.tool, permission))
    }
}

/// Those that OpenCode did not write itself.
fn words(parts: &[Part]) -> impl DoubleEndedIterator<Item = &String> {
    parts.iter().filter_map(|part| if let Part::Words { text, synthetic: false } = part { Some(text) } else { None })
}

fn names_limit(message: &str) -> bool {
    let message = message.to_lowercase();
    ["limit", "quota", "too many requests", "usage exceeded"].iter().any(|phrase| message.contains(phrase))
}
