//! One session of a feed, and what the user has been told about it. The feed decides its state; this only
//! works out, from one report to the next, what happened in between.

use super::report::Report;
use crate::{
    device::text::Text,
    model::{
        alert::{Cause, Standing, Trigger},
        hook::Event,
        state::State,
        time::Millis,
        view::EventView,
    },
};
use alloc::vec::Vec;
use core::time::Duration;

#[derive(Clone, Debug)]
pub struct Mirror {
    pub report: Report,
    pub standing: Standing,
    /// When the turn ended that the feed calls unseen.
    pub finished_at: Option<Millis>,
    /// When the turn failed, for as long as that error shows or is only covered.
    pub failed_at: Option<Millis>,
}

/// A trigger whose turn has come.
pub struct Due {
    pub trigger: usize,
    pub at: Millis,
    pub previous: Option<State>,
    pub cause: Cause,
}

impl Mirror {
    /// The session after `report`, and what it has to tell. `local` turns the sender's instants into ours.
    pub fn after(
        before: Option<Self>,
        report: Report,
        triggers: &[Trigger],
        now: Millis,
        local: impl Fn(Millis) -> Millis,
    ) -> (Self, Vec<Due>) {
        let (old, mut standing, mut finished_at, mut failed_at) = match before {
            Some(before) => (Some(before.report), before.standing, before.finished_at, before.failed_at),
            None => Default::default(),
        };
        let (state, about, state_before) = (report.state, &report.about, standing.state);
        let since = local(about.state_since);
        if let Some(event) = about.events.iter().find(|event| Event::named(&event.name).is_some()) {
            standing.cause = cause(event);
        }
        let newest_known = old.as_ref().and_then(|old| old.about.events.first());
        // Numbers start again if the sender loses its journal, and times go back with its clock.
        let is_new = |event: &EventView| newest_known.is_none_or(|old| event.number > old.number || event.at > old.at);
        let brings = |wanted: Event| about.events.iter().any(|event| is_new(event) && *event.name == *wanted.name());

        if old.as_ref().is_some_and(|old| has_come_round_again(old, &report)) {
            standing.change(Some(State::Running), since);
            (finished_at, failed_at) = (None, None);
        }
        let (changed, reached) = (standing.change(Some(state), since), local(reached_at(&report)));

        // As for a local session, compacting while idle neither shows a finished turn nor makes it new.
        let is_same_turn = (about.unseen || state == State::Compacting) && !(changed && brings(Event::Stop));
        finished_at = finished_at.filter(|_| is_same_turn);
        let finished = (about.unseen && finished_at.is_none()).then(|| Duration::from_millis(about.worked_ms));
        finished_at = finished_at.or(finished.map(|_| reached));

        // Nor is an error news when it shows again from under a compaction or a dialog.
        let is_same_error = (state.needs_you() || state == State::Compacting) && !brings(Event::StopFailure);
        failed_at = failed_at.filter(|_| is_same_error);
        if state == State::Error && changed && failed_at.is_some() {
            standing.silence();
        }
        failed_at = failed_at.or((state == State::Error).then_some(reached));

        let mut due = Vec::new();
        for event in about.events.iter().rev().filter(|event| is_new(event)) {
            let named = Event::named(&event.name).map(Trigger::Event);
            due.extend(places(triggers, |trigger| Some(trigger) == named.as_ref()).map(|trigger| Due {
                trigger,
                at: local(event.at),
                previous: state_before,
                cause: cause(event),
            }));
        }
        let mut mirror = Self { report, standing, finished_at, failed_at };
        // What changed while the link was down is news when it comes, however long ago that was.
        due.extend(mirror.take_due(triggers, now).into_iter().map(|due| Due { at: now, ..due }));
        let long_turn =
            |trigger: &Trigger| matches!(trigger, Trigger::Finished { worked } if Some(*worked) <= finished);
        due.extend(places(triggers, long_turn).map(|trigger| mirror.due(trigger, now)));
        (mirror, due)
    }

    pub fn take_due(&mut self, triggers: &[Trigger], now: Millis) -> Vec<Due> {
        self.standing.take_due(triggers, now).into_iter().map(|(trigger, at)| self.due(trigger, at)).collect()
    }

    pub fn end(&mut self, triggers: &[Trigger], now: Millis) -> Vec<Due> {
        self.standing.cause = Cause { event: Event::SessionEnd.name().into(), tool: Text::default() };
        self.standing.change(None, now);
        let mut due = self.take_due(triggers, now);
        let on_end = places(triggers, |trigger| *trigger == Trigger::Event(Event::SessionEnd));
        due.extend(on_end.map(|trigger| self.due(trigger, now)));
        due
    }

    fn due(&self, trigger: usize, at: Millis) -> Due {
        Due { trigger, at, previous: self.standing.previous, cause: self.standing.cause.clone() }
    }
}

/// Whether the session left its state and came back between two reports, as with a second dialog. A sender that
/// has lost its journal may date the same wait a little later, but not after all that it had heard before.
fn has_come_round_again(old: &Report, new: &Report) -> bool {
    old.state == new.state
        && !new.state.is_working()
        && reached_at(new) > old.about.state_since.max(old.about.updated_at)
}

/// When the session came to its state, by the sender's clock. The client compacts a session that has rested for about
/// an hour, which restarts `state_since` though no turn has been taken.
pub fn reached_at(report: &Report) -> Millis {
    let mut compacted = false;
    for event in report.about.events.iter().filter(|_| !report.state.is_dialog() && !report.state.is_working()) {
        match Event::named(&event.name) {
            Some(Event::PreCompact) => compacted = true,
            Some(Event::PostCompact | Event::SessionStart | Event::SubagentStop | Event::Notification) | None => {}
            Some(Event::Stop | Event::StopFailure | Event::Interrupt) if compacted => return event.at,
            Some(_) => break,
        }
    }
    report.about.state_since
}

fn places(triggers: &[Trigger], wanted: impl Fn(&Trigger) -> bool) -> impl Iterator<Item = usize> {
    (0..triggers.len()).filter(move |&place| wanted(&triggers[place]))
}

/// After its slash, a summary names the tool for these events, and a kind of event for the others.
fn cause(event: &EventView) -> Cause {
    let has_tool = ["ToolUse", "Permission", "Elicitation"].iter().any(|part| event.name.contains(part));
    let tool = event.summary.split_once('/').filter(|_| has_tool).map(|(_, tool)| Text::new(tool));
    Cause { event: event.name.clone(), tool: tool.unwrap_or_default() }
}
