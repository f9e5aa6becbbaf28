//! Teammates and workflows: work that outlives a turn, and that the turn's end lists without naming its agents.
//!
//! A teammate may be a client of its own in another pane. Its events are then taken as a subagent's of its lead, whose
//! screen shows its dialogs. The lead's self-report says `busy` for as long as it has such a teammate, idle or not.

use super::{Activity, Call, Proof, push_bounded};
use crate::{
    base::{text::Text, time::Millis},
    model::{
        dialect::{Signal, Tool},
        event::{Event, Origin, Subagent, Task},
        process::Process,
        self_report::Status,
        state::State,
    },
};
use alloc::string::String;
use core::time::Duration;

/// A teammate that finishes tells its lead, which starts a turn with no event. That counts as work for this long, by
/// when the turn has usually ended or made a call.
const REPORT_READING: Duration = Duration::from_secs(30);

/// A teammate in a pane.
#[derive(Clone, Debug, Default)]
pub struct Teammate {
    pub pane: Text,
    /// Both are known from its first event.
    pub session: Option<String>,
    pub process: Option<Process>,
}

impl Activity {
    pub(super) fn expect_teammate(&mut self, pane: &Text) {
        self.has_team = true;
        self.teammates.retain(|known| known.pane != *pane);
        push_bounded(&mut self.teammates, Teammate { pane: pane.clone(), ..Teammate::default() });
    }

    pub fn teammate(&self, session: &str) -> Option<&Teammate> {
        self.teammates.iter().find(|teammate| teammate.session.as_deref() == Some(session))
    }

    /// The place of the teammate that has yet to be heard from in `pane`. Any will do for an event with no pane.
    pub fn awaited_teammate(&self, pane: Option<&Text>) -> Option<usize> {
        self.teammates.iter().position(|awaited| awaited.session.is_none() && pane.is_none_or(|id| *id == awaited.pane))
    }

    /// Takes an event of a teammate in a pane.
    pub fn on_teammate(&mut self, event: &Event, origin: &Origin, signal: Signal, kind: Tool, now: Millis) {
        let id = event.session.clone();
        let awaited = self.awaited_teammate(origin.pane.as_ref().map(|pane| &pane.id));
        if let Some(place) = awaited.filter(|_| self.teammate(&id).is_none()) {
            (self.teammates[place].session, self.teammates[place].process) = (Some(id.clone()), origin.process);
        }
        if event.subagent.is_some() {
            // Its own subagents are its business: it is at work while they are.
            return;
        }
        let subagent = Some(Subagent { id: id.clone(), kind: event.role.clone() });
        let event = Event { subagent, launched: None, ..event.clone() };
        let has_subagents = event.tasks.iter().flatten().any(|task| matches!(task, Task::Subagent(_)));
        if matches!(signal, Signal::Started | Signal::Prompted { .. } | Signal::CallBegan { .. }) {
            self.ended.retain(|ended| *ended != id);
            self.add_subagent(id.clone(), true);
            self.claimed_at = now;
        }
        match signal {
            // The dialog that such a call may be comes later, on the lead's screen, and the lead tells of it.
            Signal::CallBegan { .. } => push_bounded(&mut self.calls, Call::of(&event, kind)),
            Signal::CallEnded { .. } | Signal::AllCallsEnded => self.on_event(&event, signal, kind, now),
            Signal::Ended => self.dismiss(|teammate| teammate.session.as_ref() == Some(&id), now),
            _ if signal.ends_turn() && !has_subagents => {
                self.subagent_stopped(id, now);
                if signal == Signal::TurnDone && self.handover_since.is_some() {
                    self.handover_since = Some(now + REPORT_READING);
                }
            }
            _ => {}
        }
    }

    /// Queues a dialog for the latest call of the named tool that has none.
    pub(super) fn teammate_asked(&mut self, event: &Event, now: Millis) {
        let is_asked = |call: &Call| self.dialogs.iter().any(|dialog| dialog.call.id == call.id);
        let mut waiting = self.calls.iter().rev().filter(|call| call.subagent.is_some() && !is_asked(call));
        let call = waiting.clone().find(|call| event.text.ends_with(call.tool.as_str())).or(waiting.next());
        let Some(call) = call
            .cloned()
            .filter(|_| !self.saw_dialog_close_lately(now) || self.status().is_some_and(Status::is_dialog))
        else {
            return self.reminded(State::WaitingPermission, event, now);
        };
        self.dialogs.retain(|dialog| dialog.proof != Proof::ReportOnly);
        let state = if let Tool::Dialog(own) = call.kind { own } else { State::WaitingPermission };
        self.open_dialog(state, call, if self.dialogs.is_empty() { Proof::Shown } else { Proof::Requested }, now);
        self.claimed_at = now;
    }

    /// Whether there is no self-report, or only one that stays busy whatever the lead does.
    pub(super) fn lacks_telling_report(&self) -> bool {
        self.report.is_none() || !self.teammates.is_empty()
    }

    /// Forgets the teammates that have gone, and their work.
    pub fn dismiss(&mut self, is_gone: impl Fn(&Teammate) -> bool, now: Millis) {
        while let Some(place) = self.teammates.iter().position(&is_gone) {
            if let Some(id) = self.teammates.remove(place).session {
                self.subagent_stopped(id, now);
            }
        }
    }
}
