//! What each signal says about a session.

use super::{Activity, Call, Dialog, Ending, Halt, Proof, Subagent, push_bounded, self_report::status_of};
use crate::{
    base::{text::Text, time::Millis},
    model::{
        dialect::{Failure, Signal, Tool},
        event::{Event, Task},
        self_report::Status,
        state::State,
    },
};
use alloc::{string::String, vec::Vec};

impl Activity {
    /// Takes an event, with what its dialect makes of it and of its tool.
    pub fn on_event(&mut self, event: &Event, signal: Signal, kind: Tool, now: Millis) {
        self.has_events = true;
        let call = Call::of(event, kind);
        match signal {
            Signal::CallBegan { changes } => {
                self.schedule.changed |= changes;
                self.schedule.in_round |= kind == Tool::Scheduler;
                self.call_began(event, call, now);
            }
            Signal::Asked(dialog) => self.ask(dialog, event, call, now),
            Signal::FormAnswered | Signal::FormClosed => self.form_answered(&event.tool, now),
            Signal::CallEnded { interrupted } => {
                self.call_ended(event, &call, now);
                if !interrupted {
                    self.went_on(event, now);
                }
            }
            Signal::AllCallsEnded => {
                self.close_thread(call.subagent.as_ref(), now);
                // The client hands the model a queued prompt along with the results of its calls.
                self.queued &= call.subagent.is_some();
                self.went_on(event, now);
            }
            Signal::ModelAsked => self.model_asked(event, now),
            Signal::AllAnswered => self.close_dialogs(now, |_| true),
            Signal::Reminded(dialog) => self.reminded(dialog, event, now),
            Signal::TeammateAsked => self.teammate_asked(event, now),
            // A self-report shows its own session's dialog, if only as a menu over a call.
            Signal::SomeoneWaits
                if self.status().is_none_or(|status| status == Status::Menu && !self.calls.is_empty()) =>
            {
                self.reminded(State::WaitingQuestion, event, now);
            }
            Signal::Halted(state) => {
                self.halt = Some(Halt { whole: event.whole.clone(), ..Halt::new(state, event.text.clone()) })
            }
            Signal::Resumed if !self.working || self.halt.is_some() => self.begin_turn(event, now),
            // The turn ended a while ago, so the prompt that seemed queued was taken back.
            Signal::StillAtRest if self.report.is_none() && self.is_late(event) && self.working => {
                (self.working, self.completed) = (false, true);
            }
            Signal::SubagentBegan => {
                self.ended.retain(|id| Some(id) != call.subagent.as_ref());
                self.add_subagent(call.subagent.unwrap_or_default(), event.launched.is_some());
                self.claimed_at = now;
            }
            Signal::SubagentEnded => self.subagent_stopped(call.subagent.unwrap_or_default(), now),
            Signal::Alive | Signal::Ended | Signal::Resumed | Signal::StillAtRest | Signal::SomeoneWaits => {}
            // Nothing else tells of the end of a subagent that fails.
            Signal::TurnFailed(_) if call.subagent.is_some() => {
                self.subagent_stopped(call.subagent.unwrap_or_default(), now)
            }
            // A subagent's own turns and compactions are not the session's.
            _ if event.subagent.is_some() => {}
            Signal::Started => self.restart(),
            Signal::Prompted { by_user } => self.prompted(event, by_user, now),
            Signal::TurnOver if self.ending.is_some() => {}
            Signal::TurnDone | Signal::TurnOver => self.stopped(event, now),
            Signal::TurnInterrupted => self.interrupted(now),
            Signal::TurnFailed(failure) => self.failed(event, failure, now),
            Signal::CompactionBegan => {
                self.compacting_since.get_or_insert(now);
                (self.claimed_at, self.compacted_at) = (now, None);
            }
            Signal::CompactionEnded { by_user } => self.compacted(event, by_user, now),
        }
    }

    /// A session that starts is at rest, but its self-report may already know better.
    fn restart(&mut self) {
        *self = Self { report: self.report.take(), has_events: true, ..Self::default() };
    }

    fn begin_turn(&mut self, event: &Event, now: Millis) {
        // The end of the turn before may have been missed.
        if event.turn.is_some() && self.turn.is_some() && event.turn != self.turn {
            self.close_thread(None, now);
        }
        self.working = true;
        self.claimed_at = now;
        (self.ending, self.halt, self.handover_since, self.compacting_since) = (None, None, None, None);
        self.completed = false;
        self.turn.clone_from(&event.turn);
    }

    fn prompted(&mut self, event: &Event, by_user: bool, now: Millis) {
        if by_user {
            (self.prompt, self.whole_prompt) = (event.text.clone(), event.whole.clone());
        }
        // A prompt typed during a turn carries that turn's id.
        let during = self.working && self.ending.is_none() && event.turn.is_some() && event.turn == self.turn;
        if during {
            self.queued |= event.text != self.text;
            return;
        }
        if by_user && !self.status().is_some_and(Status::is_dialog) {
            self.close_thread(None, now);
        }
        self.begin_turn(event, now);
        self.queued = false;
        self.schedule.prompted(&event.text, now);
        if by_user {
            (self.text, self.whole) = (event.text.clone(), event.whole.clone());
        }
    }

    /// Whether `event` is a straggler from the turn that has just ended.
    fn is_late(&self, event: &Event) -> bool {
        self.ending.is_some() && event.turn.is_some() && event.turn == self.turn
    }

    /// Something began, which proves that its thread is at work. `false` if that thread is known to be over.
    fn claim(&mut self, event: &Event, now: Millis) -> bool {
        match &event.subagent {
            Some(subagent) if self.ended.contains(&subagent.id) => return false,
            Some(subagent) if subagent.kind.is_empty() => {}
            Some(subagent) => {
                self.add_subagent(subagent.id.clone(), false);
                self.claimed_at = now;
            }
            // Work does go on after a turn is done, when a hook of the user's blocks that, but not after an interrupt.
            None if self.is_late(event) && matches!(self.ending, Some((Ending::Cut, _))) && self.halt.is_none() => {
                return false;
            }
            None => self.begin_turn(event, now),
        }
        true
    }

    /// Something ended, so the turn goes on, unless there is better evidence that it is over.
    fn went_on(&mut self, event: &Event, now: Millis) {
        let over = self.is_late(event) || self.status().is_some_and(Status::is_resting);
        if event.subagent.is_none() && !self.working && self.halt.is_none() && !over {
            self.begin_turn(event, now);
        }
    }

    fn call_began(&mut self, event: &Event, call: Call, now: Millis) {
        // Asynchronous events can overtake each other.
        let over = call.id.as_ref().is_some_and(|id| self.ended.contains(id));
        if (over && self.is_late(event)) || !self.claim(event, now) {
            return;
        }
        // A dialog about nothing known has no call whose end could close it.
        self.close_dialogs(now, |dialog| {
            dialog.proof == Proof::Shown && dialog.call.tool.is_empty() && dialog.call.subagent == call.subagent
        });
        if !over && !self.calls.iter().any(|open| is_same_call(open, &call)) {
            for dialog in &mut self.dialogs {
                dialog.other_shells += usize::from(call.is_shell());
            }
            push_bounded(&mut self.calls, call.clone());
        }
        if let Tool::Dialog(state) = call.kind {
            self.ask(state, event, call, now);
        }
    }

    fn ask(&mut self, state: State, event: &Event, mut call: Call, now: Millis) {
        if !self.claim(event, now) {
            return;
        }
        // A request has no id of its own, so it is matched with the call that it holds up.
        if call.id.is_none() {
            let asked = |open: &&Call| self.dialogs.iter().any(|dialog| dialog.call.id == open.id);
            let like = || self.calls.iter().filter(|open| open.subagent == call.subagent && open.tool == call.tool);
            let exact = || like().filter(|open| open.text == call.text);
            let held = exact().rfind(|open| !asked(open)).or(exact().next_back()).or(like().rfind(|open| !asked(open)));
            call.id = held.and_then(|open| open.id.clone());
        }
        if let Some(known) = self
            .dialogs
            .iter_mut()
            .find(|dialog| dialog.proof != Proof::ReportOnly && is_same_call(&dialog.call, &call))
        {
            if known.proof == Proof::Doubted {
                (known.proof, known.opened_at) = (Proof::Requested, now);
            }
            return;
        }
        let stand_in =
            |dialog: &mut Dialog| dialog.proof == Proof::ReportOnly && status_of(dialog.state) == status_of(state);
        let seen = self.dialogs.extract_if(.., stand_in).count() > 0;
        self.open_dialog(state, call, if seen { Proof::Shown } else { Proof::Requested }, now);
    }

    fn call_ended(&mut self, event: &Event, call: &Call, now: Millis) {
        // A hook may have changed the call's input, so without ids only the tool can be compared.
        let is_it = |open: &Call| match (&open.id, &call.id) {
            (Some(open), Some(ended)) => open == ended,
            _ => open.subagent == call.subagent && (open.tool.is_empty() || open.tool == call.tool),
        };
        // But if it is unchanged, the tool's other calls go on.
        let is_unchanged = self.calls.iter().any(|open| open.id.is_none() && is_same_call(open, call));
        let others = self.calls.iter().filter(|open| is_unchanged && !is_same_call(open, call));
        let others: Vec<_> = others.cloned().collect();
        let is_it = |open: &Call| is_it(open) && !others.iter().any(|other| is_same_call(other, open));
        self.calls.retain(|open| !is_it(open));
        self.close_dialogs(now, |dialog| dialog.proof != Proof::ReportOnly && is_it(&dialog.call));
        if let Some(id) = &call.id {
            self.remember_ended(id.clone());
        }
        match &event.launched {
            Some(Task::Subagent(id)) if self.ended.contains(id) => {}
            launched => launched.iter().for_each(|task| self.add_task(task)),
        }
    }

    /// While several subagents are at work there is no telling whose calls are over.
    fn model_asked(&mut self, event: &Event, now: Millis) {
        let is_delegation = |call: &Call| call.kind == Tool::Delegation;
        if self.calls.iter().filter(|call| is_delegation(call)).count() < 2 {
            self.calls.retain(is_delegation);
            self.close_dialogs(now, |_| true);
        }
        self.claim(event, now);
    }

    fn add_task(&mut self, task: &Task) {
        match task {
            Task::Subagent(id) => self.add_subagent(id.clone(), true),
            Task::Shell(id) if !self.shells.contains(id) => push_bounded(&mut self.shells, id.clone()),
            Task::PaneTeammate(pane) => self.expect_teammate(pane),
            Task::Workflow => self.has_workflow = true,
            Task::Shell(_) | Task::Teammate => {}
        }
    }

    fn form_answered(&mut self, server: &Text, now: Millis) {
        self.close_dialogs(now, |dialog| {
            let Call { tool, kind, .. } = &dialog.call;
            dialog.state == State::WaitingQuestion
                && !matches!(kind, Tool::Dialog(_))
                && (tool == server || server.is_empty() || tool.is_empty() || *kind == Tool::External)
        });
    }

    pub(super) fn reminded(&mut self, state: State, event: &Event, now: Millis) {
        // A reminder of a permission may be about any sort of dialog.
        let meant = |dialog: &&mut Dialog| state == State::WaitingPermission || dialog.state == state;
        if let Some(dialog) = self.dialogs.iter_mut().filter(meant).min_by_key(|dialog| dialog.proof == Proof::Doubted)
        {
            if dialog.proof != Proof::ReportOnly {
                dialog.proof = Proof::Shown;
            }
        } else if !self.saw_dialog_close_lately(now) && !self.is_surely_at_rest() {
            let asking = || self.calls.iter().filter(|call| call.kind != Tool::Delegation);
            let held = asking().find(|call| call.subagent.is_none()).or(asking().next_back()).cloned();
            let call = held.unwrap_or_else(|| Call {
                text: event.text.clone(),
                whole: event.whole.clone(),
                ..Call::default()
            });
            let state = if let Tool::Dialog(own) = call.kind { own } else { state };
            self.open_dialog(state, call, Proof::Shown, now);
            self.dialogs.rotate_right(1);
            self.claimed_at = now;
        }
    }

    pub(super) fn add_subagent(&mut self, id: String, background: bool) {
        match self.subagents.iter_mut().find(|subagent| subagent.id == id) {
            Some(known) => known.background |= background,
            None => push_bounded(&mut self.subagents, Subagent { id, background }),
        }
    }

    pub(super) fn subagent_stopped(&mut self, id: String, now: Millis) {
        self.close_thread(Some(&id), now);
        let known = self.subagents.extract_if(.., |subagent| subagent.id == id).count() > 0;
        if known && self.subagents.is_empty() && !self.working && self.ending.is_some() {
            self.handover_since = Some(now);
        } else if !known && !self.ended.contains(&id) {
            // The helper that writes a summary stops without having started. When the client
            // compacts an idle session, this is the only sign that it has finished.
            self.end_compaction(now);
        }
        if !id.is_empty() {
            self.remember_ended(id);
        }
    }

    /// Ends the calls and dialogs of one subagent, or of the main thread.
    pub(super) fn close_thread(&mut self, subagent: Option<&String>, now: Millis) {
        self.calls.retain(|call| call.subagent.as_ref() != subagent);
        self.close_dialogs(now, |dialog| {
            dialog.proof != Proof::ReportOnly && dialog.call.subagent.as_ref() == subagent
        });
    }

    /// Ends the main thread's turn, and with it every subagent that `survives` does not keep.
    fn end_turn(&mut self, ending: Ending, now: Millis, survives: impl Fn(&Subagent) -> bool) {
        let gone: Vec<_> = self.subagents.extract_if(.., |subagent| !survives(subagent)).collect();
        for subagent in gone {
            self.remember_ended(subagent.id);
        }
        let subagents = core::mem::take(&mut self.subagents);
        let alive = |call: &Call| subagents.iter().any(|subagent| Some(&subagent.id) == call.subagent.as_ref());
        self.calls.retain(alive);
        self.close_dialogs(now, |dialog| dialog.proof != Proof::ReportOnly && !alive(&dialog.call));
        self.subagents = subagents;
        self.ending = Some((ending, now));
        (self.compacting_since, self.handover_since) = (None, None);
    }

    fn stopped(&mut self, event: &Event, now: Millis) {
        let tasks = event.tasks.as_deref();
        if let Some(tasks) = tasks {
            (self.has_team, self.has_workflow) = (tasks.contains(&Task::Teammate), tasks.contains(&Task::Workflow));
            self.shells.clear();
            self.teammates.retain(|_| self.has_team);
            tasks.iter().for_each(|task| self.add_task(task));
        }
        // The agents of these two are not listed, and each says itself when it stops.
        let unlisted = self.has_team || self.has_workflow;
        self.end_turn(Ending::Stopped, now, |subagent| match tasks {
            Some(tasks) => {
                unlisted || tasks.iter().any(|task| matches!(task, Task::Subagent(id) if *id == subagent.id))
            }
            None => subagent.background,
        });
        self.halt = None;
        self.turn.clone_from(&event.turn);
        (self.text, self.whole) = (event.text.clone(), event.whole.clone());
        self.completed = !self.schedule.turn_ended(&event.wakeups);
        // Another hook may block the stop, or a queued prompt follow it. Only the self-report can tell.
        let queued = core::mem::take(&mut self.queued);
        self.working =
            if self.report_will_end_turn() { self.working } else { queued && (self.report.is_none() || self.has_team) };
    }

    pub(super) fn interrupted(&mut self, now: Millis) {
        let unlisted = self.has_workflow;
        self.end_turn(Ending::Cut, now, |subagent| subagent.background || unlisted);
        self.dialogs.retain(|dialog| dialog.proof != Proof::ReportOnly);
        self.working = core::mem::take(&mut self.queued);
        self.completed = false;
        (self.text, self.whole) = Default::default();
    }

    fn failed(&mut self, event: &Event, failure: Failure, now: Millis) {
        self.end_turn(Ending::Cut, now, |subagent| subagent.background);
        (self.working, self.queued, self.completed) = (false, false, false);
        self.turn = event.turn.clone().or(self.turn.take());
        let state = if failure == Failure::PlanLimit { State::Paused } else { State::Error };
        let text = if event.text.is_empty() { event.kind.clone() } else { event.text.clone() };
        self.halt = Some(Halt {
            rate_limited: failure != Failure::Other,
            whole: event.whole.clone(),
            ..Halt::new(state, text)
        });
    }

    fn compacted(&mut self, event: &Event, by_user: bool, now: Millis) {
        self.end_compaction(now);
        if by_user {
            self.working &= self.status() == Some(Status::Busy);
            self.ending = Some((self.ending.map_or(Ending::Stopped, |(ending, _)| ending), now));
        } else if self.ending.is_none() {
            self.went_on(event, now);
        }
    }

    /// Between turns a busy self-report has the last word: it goes idle in a moment, or a queued prompt has begun.
    fn end_compaction(&mut self, now: Millis) {
        if !self.working && self.status() == Some(Status::Busy) {
            self.compacted_at = Some(now);
        } else {
            self.compacting_since = None;
        }
    }
}

fn is_same_call(one: &Call, other: &Call) -> bool {
    match (&one.id, &other.id) {
        (Some(one), Some(other)) => one == other,
        _ => one.subagent == other.subagent && one.tool == other.tool && one.text == other.text,
    }
}
