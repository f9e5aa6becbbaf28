//! Turns that a session has scheduled for itself, and whether the end of one is news.

use crate::{
    base::{text::Text, time::Millis},
    model::event::Wakeup,
};
use alloc::vec::Vec;
use core::time::Duration;

/// A round begins within this long of its time. One that has not was cancelled, which no event says.
pub(super) const WAKE_TOLERANCE: Duration = Duration::from_secs(90);

#[derive(Clone, Debug, Default)]
pub struct Schedule {
    pub wakes_at: Option<Millis>,
    /// What the rounds to come will be prompted with.
    pub prompts: Vec<Text>,
    /// The latest turn was begun by the schedule, or has set one up.
    pub in_round: bool,
    /// The latest turn has edited a file, or said that it got somewhere.
    pub changed: bool,
}

impl Schedule {
    pub(super) fn prompted(&mut self, prompt: &Text, now: Millis) {
        let is_due = self.wakes_at.take_if(|at| now + Duration::from_secs(2) >= *at).is_some();
        (self.in_round, self.changed) = (is_due || self.prompts.contains(prompt), false);
    }

    /// Takes the wake-ups that remain at a turn's end. Says whether that turn is no news: it was a round or set one up,
    /// changed nothing, and is not the last.
    pub(super) fn turn_ended(&mut self, wakeups: &[Wakeup]) -> bool {
        self.wakes_at = wakeups.iter().filter_map(|wakeup| wakeup.at).min();
        self.prompts = wakeups.iter().map(|wakeup| wakeup.prompt.clone()).collect();
        !wakeups.is_empty() && self.in_round && !self.changed
    }
}
