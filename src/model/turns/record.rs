//! Makes one session's turns out of entries.

use super::{Entry, Outcome, Sighting, Span, Turn, Who};
use crate::{
    base::{text::Text, time::Millis},
    model::state::State,
};
use alloc::vec::Vec;
use core::time::Duration;

/// A dialog every minute for a whole day. Past it, the oldest two spans of one kind become one, which keeps the totals.
const MOST_SPANS: usize = 3000;

/// An agent may say that a turn is over before it says that it failed, but not by more than this.
const LATE_HALT: Duration = Duration::from_secs(10);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    pub who: Who,
    /// The session is over, and can be resumed.
    pub ended: bool,
    /// The monitor's count at the latest sighting. If it has moved on further than the turns here, some were missed.
    pub turns_ended: u64,
    /// Time before this is accounted for, so no span begins earlier. That is what keeps anything from counting twice.
    pub known_until: Millis,
    /// The turn that runs.
    pub open: Option<Turn>,
    /// Those that have ended, oldest first: as many as have been read, and the new ones. The last may yet change.
    pub turns: Vec<Turn>,
}

impl Record {
    /// A sighting must be of this session. Any other entry may or may not concern it.
    pub fn take(&mut self, entry: &Entry) {
        let host = &self.who.host;
        match entry {
            Entry::Sighting(sighting) => self.see(sighting),
            Entry::RollCall { host: called, ids } if called == host && !ids.contains(&self.who.id) => {
                self.close_span(self.known_until);
                self.end_turn(Outcome::Interrupted);
                self.ended = true;
            }
            Entry::OutOfReach { host: lost, at } if host.is_some() && (lost.is_none() || lost == host) => {
                self.close_span(*at);
            }
            Entry::Slept { from, until } if host.is_none() => {
                if let Some(Span { state, tool, .. }) = self.open_span().cloned() {
                    self.close_span(*from);
                    self.open_span_at(*until, state, tool);
                }
            }
            Entry::ClockSetBack { by, to } if self.open.is_some() || self.known_until > *to => self.set_back(*by),
            _ => {}
        }
    }

    /// Oldest first, with the one that runs.
    pub fn all_turns(&self) -> impl Iterator<Item = &Turn> {
        self.turns.iter().chain(&self.open)
    }

    fn see(&mut self, seen: &Sighting) {
        // After a power cut, the journal may be behind the log.
        if seen.turns_ended < self.turns_ended && seen.since < self.known_until {
            return;
        }
        if !seen.gone && self.open.is_none() {
            let has_count = seen.turns_ended == self.turns_ended;
            let is_halt =
                has_count && matches!(seen.state, State::Error | State::Paused) && seen.number < seen.turns_ended;
            // A roll call took the session for gone, as when the log was turned off, and yet that turn went on.
            let is_same_turn = if has_count { seen.outcome.is_none() } else { seen.number == self.turns_ended };
            let is_back = |at| self.ended && is_same_turn && seen.since - seen.worked <= at;
            let goes_on = |(at, _)| is_back(at) || (is_halt && (at..at + LATE_HALT).contains(&seen.since));
            self.open = self.turns.pop_if(|turn| turn.end.is_some_and(goes_on)).map(|turn| Turn { end: None, ..turn });
        }
        // This machine's turns are seen as they begin, unless the log was off or the session ignored.
        let may_have_missed = seen.who.host.is_some() || (!self.ended && self.who.id == seen.who.id);
        let is_new_turn = seen.number > self.turns_ended;
        let has_just_ended = seen.turns_ended > self.turns_ended.max(seen.number);
        (self.who, self.ended, self.turns_ended) = (seen.who.clone(), seen.gone, seen.turns_ended);

        if let Some(at) = seen.unknown_from {
            self.close_span(at);
        }
        if is_new_turn && self.open.is_some() {
            // Only a session that goes straight on can hide the end of a turn, unless it was out of reach.
            let outcome = if self.open_span().is_some() { Outcome::Done } else { Outcome::Interrupted };
            self.close_span(seen.since - seen.worked);
            self.end_turn(outcome);
        }
        let begins = seen.outcome.is_none() && (seen.state == State::Running || seen.state.is_dialog());
        if self.open.is_none() && (begins || (has_just_ended && may_have_missed && !seen.gone)) {
            let started_at = (seen.since - seen.worked).max(self.known_until);
            self.open = Some(Turn { started_at, end: None, spans: Vec::new() });
            self.known_until = started_at;
        }
        let Some(turn) = &self.open else {
            // A client compacts a resting session by itself. The monitor will count that as a turn, but it is none.
            self.turns_ended = self.turns_ended.saturating_add((seen.state == State::Compacting).into());
            return;
        };
        let last = turn.spans.last().map(|span| span.state);
        let is_gap = turn.state().is_none();
        let mut since = seen.since;
        if is_gap && !seen.gone && (seen.unknown_from.is_none() || last.is_none()) {
            since = self.fill_gap(seen);
        }
        match seen.outcome {
            Some(outcome) => {
                // It rests after a plan limit, and never went on.
                let gave_up = last == Some(State::Paused) && !has_just_ended && !seen.gone;
                self.close_span(since);
                self.end_turn(if gave_up { Outcome::Failed } else { outcome });
            }
            None => self.go_on(seen, since),
        }
    }

    /// Puts in the work that the session has counted and the log has not. Returns when its present state began to count.
    fn fill_gap(&mut self, seen: &Sighting) -> Millis {
        let logged = self.open.as_ref().map(|turn| turn.totals(self.known_until).worked).unwrap_or_default();
        let missing = seen.worked.saturating_sub(logged);
        if !missing.is_zero() {
            self.open_span_at(seen.since - missing, State::Running, Text::default());
            self.close_span(seen.since);
        }
        // Some of the present stretch of work may be here already.
        seen.since + if seen.state.is_working() { logged.saturating_sub(seen.worked) } else { Duration::ZERO }
    }

    fn go_on(&mut self, seen: &Sighting, mut since: Millis) {
        if let Some(span) = self.open_span().filter(|span| span.state == seen.state) {
            // A dialog can show before an event says what it is about.
            if span.tool.is_empty() {
                span.tool.clone_from(&seen.tool);
            }
            if seen.tool.is_empty() || span.tool == seen.tool {
                return;
            }
            // The next dialog has come to the front, with no change of state.
            since = seen.at;
        }
        self.close_span(since);
        self.open_span_at(since, seen.state, seen.tool.clone());
    }

    fn open_span(&mut self) -> Option<&mut Span> {
        self.open.as_mut()?.spans.last_mut().filter(|span| span.until.is_none())
    }

    fn open_span_at(&mut self, at: Millis, state: State, tool: Text) {
        let Some(Turn { spans, .. }) = &mut self.open else { return };
        let from = at.max(self.known_until);
        self.known_until = from;
        match spans.last_mut().filter(|last| last.until == Some(from) && last.is_like(state, &tool)) {
            Some(last) => last.until = None,
            None => spans.push(Span { state, tool, from, until: None }),
        }
        if spans.len() > MOST_SPANS {
            merge_oldest(spans);
        }
    }

    fn close_span(&mut self, at: Millis) {
        let until = at.max(self.known_until);
        let Some(span) = self.open_span() else { return };
        span.until = Some(until);
        self.known_until = until;
        self.open.as_mut().and_then(|turn| turn.spans.pop_if(|span| span.from == until));
    }

    fn end_turn(&mut self, outcome: Outcome) {
        self.turns.extend(self.open.take().map(|turn| Turn { end: Some((self.known_until, outcome)), ..turn }));
    }

    /// As in the monitor, the turn that runs moves with the clock and keeps its length. Ended ones stay as they were.
    fn set_back(&mut self, by: Duration) {
        self.known_until = self.known_until - by;
        if let Some(turn) = &mut self.open {
            let spans = turn.spans.iter_mut().flat_map(|span| [&mut span.from].into_iter().chain(&mut span.until));
            spans.chain([&mut turn.started_at]).for_each(|instant| *instant = *instant - by);
        }
    }
}

/// Moves the oldest span that has a like one after it up to that one. The spans in between make room.
fn merge_oldest(spans: &mut Vec<Span>) {
    let like = |at: usize| spans[at + 1..].iter().position(|span| span.state == spans[at].state);
    let Some((at, between)) = (0..spans.len()).find_map(|at| Some((at, like(at)?))) else { return };
    let oldest = spans.remove(at);
    let length = oldest.until.unwrap_or(oldest.from).since(oldest.from);
    for span in &mut spans[at..at + between] {
        (span.from, span.until) = (span.from - length, span.until.map(|until| until - length));
    }
    spans[at + between].from = spans[at + between].from - length;
}
