//! One session of a remote, and what the user has been told about it. The remote decides its state; this only
//! works out, from one report to the next, what happened in between.

use super::streamed::StreamedSession;
use crate::{
    base::{text::Text, time::Millis},
    model::{
        alert::{Cause, Due, Tracker},
        dialect::{Dialect, Signal},
        event::Event,
        settings::Settings,
        state::State,
        view::EventView,
    },
};
use alloc::vec::Vec;
use core::time::Duration;

#[derive(Clone, Debug)]
pub struct RemoteSession {
    pub report: StreamedSession,
    pub tracker: Tracker,
    /// When the turn ended that the remote calls unseen.
    pub finished_at: Option<Millis>,
    /// When the turn failed, for as long as that error shows or is only covered.
    pub failed_at: Option<Millis>,
}

impl RemoteSession {
    /// Whether `report` has it in another state, turn or dialog.
    pub fn has_moved_to(&self, report: &StreamedSession) -> bool {
        let (old, new) = (&self.report.about, &report.about);
        (self.report.state, old.turns_ended, &old.asks_for) != (report.state, new.turns_ended, &new.asks_for)
    }

    /// The session after `report`, and what it has to tell. `local` turns the sender's instants into ours.
    pub fn after(
        before: Option<Self>,
        report: StreamedSession,
        settings: &Settings,
        now: Millis,
        local: impl Fn(Millis) -> Millis,
    ) -> (Self, Vec<Due>) {
        let (old, mut tracker, mut finished_at, mut failed_at) = match before {
            Some(before) => (Some(before.report), before.tracker, before.finished_at, before.failed_at),
            None => Default::default(),
        };
        let (state, about, state_before) = (report.state, &report.about, tracker.state);
        let (triggers, dialect) = (&settings.triggers, settings.dialects.of(&about.agent));
        let since = local(about.state_since);
        if let Some(event) = about.events.iter().find(|event| dialect.events.contains(&event.name.as_str())) {
            tracker.cause = cause(event, dialect);
        }
        let newest_known = old.as_ref().and_then(|old| old.about.events.first());
        // Numbers start again if the sender loses its journal, and times go back with its clock.
        let is_new = |event: &EventView| newest_known.is_none_or(|old| event.number > old.number || event.at > old.at);
        let news = || about.events.iter().filter(|event| is_new(event)).filter_map(|event| signal(event, dialect));

        if old.as_ref().is_some_and(|old| has_come_round_again(old, &report, dialect)) {
            tracker.change(Some(State::Running), since);
            (finished_at, failed_at) = (None, None);
        }
        let (changed, reached) = (tracker.change(Some(state), since), local(reached_at(&report, dialect)));
        if changed {
            let was_suspended = old.as_ref().is_some_and(|old| old.about.suspended);
            let is_news = state.is_dialog() || (!about.job && (about.unseen || state != State::WaitingInput));
            tracker.calm = about.suspended || was_suspended || !is_news;
        }
        let is_result = about.unseen && state == State::WaitingInput;

        // As for a local session, compacting while idle neither shows a finished turn nor makes it new.
        let is_same_turn =
            (is_result || state == State::Compacting) && !(changed && news().any(Signal::completes_turn));
        finished_at = finished_at.filter(|_| is_same_turn);
        let finished = (is_result && finished_at.is_none()).then(|| Duration::from_millis(about.worked_ms));
        finished_at = finished_at.or(finished.map(|_| reached));

        // Nor is an error news when it shows again from under a compaction or a dialog.
        let is_same_error = (state.needs_you() || state == State::Compacting)
            && !news().any(|signal| matches!(signal, Signal::TurnFailed(_)));
        failed_at = failed_at.filter(|_| is_same_error);
        if state == State::Error && changed && failed_at.is_some() {
            tracker.silence();
        }
        failed_at = failed_at.or((state == State::Error).then_some(reached));

        let mut due = Vec::new();
        for event in about.events.iter().rev().filter(|event| is_new(event)) {
            due.extend(tracker.heard(triggers, &cause(event, dialect), state_before, local(event.at)));
        }
        // What changed while the link was down is news when it comes, however long ago that was.
        due.extend(tracker.take_due(triggers, now).into_iter().map(|due| Due { at: now, ..due }));
        due.extend(tracker.finished(triggers, finished, now));
        (Self { report, tracker, finished_at, failed_at }, due)
    }
}

/// Whether the session left its state and came back between two reports, as with a second dialog. A sender that
/// has lost its journal may date the same wait a little later, but not after all that it had heard before.
fn has_come_round_again(old: &StreamedSession, new: &StreamedSession, dialect: &Dialect) -> bool {
    old.state == new.state
        && !new.state.is_working()
        && reached_at(new, dialect) > old.about.state_since.max(old.about.updated_at)
}

/// When the session came to its state, by the sender's clock. The client compacts a session that has rested for about
/// an hour, which restarts `state_since` though no turn has been taken.
pub fn reached_at(report: &StreamedSession, dialect: &Dialect) -> Millis {
    let mut compacted = false;
    for event in report.about.events.iter().filter(|_| !report.state.is_dialog() && !report.state.is_working()) {
        match signal(event, dialect) {
            Some(Signal::CompactionBegan) => compacted = true,
            Some(signal) if signal.ends_turn() && compacted => return event.at,
            Some(signal) if signal.ends_turn() || signal.names_tool() || matches!(signal, Signal::Prompted { .. }) => {
                break;
            }
            _ => {}
        }
    }
    report.about.state_since
}

/// The stream has an event's tool or kind only in its summary.
fn qualifier(event: &EventView) -> Text {
    event.summary.split_once('/').unwrap_or_default().1.into()
}

fn signal(event: &EventView, dialect: &Dialect) -> Option<Signal> {
    (dialect.signal)(&Event {
        name: event.name.clone(),
        tool: qualifier(event),
        kind: qualifier(event),
        ..Event::default()
    })
}

fn cause(event: &EventView, dialect: &Dialect) -> Cause {
    let tool = signal(event, dialect).is_some_and(Signal::names_tool).then(|| qualifier(event));
    Cause { event: event.name.clone(), tool: tool.unwrap_or_default() }
}
