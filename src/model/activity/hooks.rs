//! What each signal says about a session.

use super::{Activity, Call, Dialog, Ending, Halt, Proof, Subagent, file::status_of, push_bounded};
use crate::{
    device::text::Text,
    model::{
        dialect::{Failure, Signal, Tool},
        hook::{Hook, Task},
        session_file::Status,
        state::State,
        time::Millis,
    },
};
use alloc::{string::String, vec::Vec};

impl Activity {
    /// Takes an event, with what its dialect makes of it and of its tool.
    pub fn on_hook(&mut self, hook: &Hook, signal: Signal, kind: Tool, now: Millis) {
        self.hooked = true;
        let agent = hook.agent.as_ref().map(|agent| agent.id.clone());
        let call = Call { id: hook.call.clone(), agent, tool: hook.tool.clone(), kind, text: hook.text.clone() };
        match signal {
            Signal::CallBegan => self.call_began(hook, call, now),
            Signal::Asked(dialog) => self.ask(dialog, hook, call, now),
            Signal::FormAnswered | Signal::FormClosed => self.form_answered(&hook.tool, now),
            Signal::CallEnded { interrupted } => {
                self.call_ended(hook, &call, now);
                if !interrupted {
                    self.went_on(hook, now);
                }
            }
            Signal::AllCallsEnded => {
                self.close_agent(call.agent.as_ref(), now);
                // The client hands the model a queued prompt along with the results of its calls.
                self.queued &= call.agent.is_some();
                self.went_on(hook, now);
            }
            Signal::Reminded(dialog) => self.reminded(dialog, hook, now),
            Signal::Halted(state) => self.halt = Some(Halt::new(state, hook.text.clone())),
            Signal::Resumed if !self.working || self.halt.is_some() => self.begin_turn(hook, now),
            // The turn ended a while ago, so the prompt that seemed queued was taken back.
            Signal::StillAtRest if self.file.is_none() && self.is_late(hook) && self.working => {
                (self.working, self.completed) = (false, true);
            }
            Signal::SubagentBegan => {
                self.ended.retain(|id| Some(id) != call.agent.as_ref());
                self.add_subagent(call.agent.unwrap_or_default(), false);
                self.claimed_at = now;
            }
            Signal::SubagentEnded => self.subagent_stopped(call.agent.unwrap_or_default(), now),
            Signal::Alive | Signal::Ended | Signal::Resumed | Signal::StillAtRest => {}
            // A subagent's own turns and compactions are not the session's.
            _ if hook.agent.is_some() => {}
            Signal::Started => self.restart(),
            Signal::Prompted { by_user } => self.prompted(hook, by_user, now),
            Signal::TurnDone => self.stopped(hook, now),
            Signal::TurnInterrupted => self.interrupted(now),
            Signal::TurnFailed(failure) => self.failed(hook, failure, now),
            Signal::CompactionBegan => {
                self.compacting_since.get_or_insert(now);
                (self.claimed_at, self.compacted_at) = (now, None);
            }
            Signal::CompactionEnded { by_user } => self.compacted(hook, by_user, now),
        }
    }

    /// A session that starts is at rest, but its file may already know better.
    fn restart(&mut self) {
        *self = Self { file: self.file.take(), hooked: true, ..Self::default() };
    }

    fn begin_turn(&mut self, hook: &Hook, now: Millis) {
        // The end of the turn before may have been missed.
        if hook.turn.is_some() && self.turn.is_some() && hook.turn != self.turn {
            self.close_agent(None, now);
        }
        self.working = true;
        self.claimed_at = now;
        (self.ending, self.halt, self.handover_since, self.compacting_since) = (None, None, None, None);
        self.completed = false;
        self.turn.clone_from(&hook.turn);
    }

    fn prompted(&mut self, hook: &Hook, by_user: bool, now: Millis) {
        // A prompt typed during a turn carries that turn's id.
        let during = self.working && self.ending.is_none() && hook.turn.is_some() && hook.turn == self.turn;
        if during {
            self.queued |= hook.text != self.text;
            return;
        }
        if by_user && !self.status().is_some_and(Status::is_dialog) {
            self.close_agent(None, now);
        }
        self.begin_turn(hook, now);
        self.queued = false;
        if by_user {
            self.text = hook.text.clone();
        }
    }

    /// Whether `hook` is a straggler from the turn that has just ended.
    fn is_late(&self, hook: &Hook) -> bool {
        self.ending.is_some() && hook.turn.is_some() && hook.turn == self.turn
    }

    /// Something began, which proves that its thread is at work. `false` if that thread is known to be over.
    fn claim(&mut self, hook: &Hook, now: Millis) -> bool {
        match &hook.agent {
            Some(agent) if self.ended.contains(&agent.id) => return false,
            Some(agent) if agent.kind.is_empty() => {}
            Some(agent) => {
                self.add_subagent(agent.id.clone(), false);
                self.claimed_at = now;
            }
            // Work does go on after a turn is done, when a hook of the user's blocks that, but not after an interrupt.
            None if self.is_late(hook) && matches!(self.ending, Some((Ending::Cut, _))) && self.halt.is_none() => {
                return false;
            }
            None => self.begin_turn(hook, now),
        }
        true
    }

    /// Something ended, so the turn goes on, unless there is better evidence that it is over.
    fn went_on(&mut self, hook: &Hook, now: Millis) {
        let over = self.is_late(hook) || self.status().is_some_and(Status::is_resting);
        if hook.agent.is_none() && !self.working && self.halt.is_none() && !over {
            self.begin_turn(hook, now);
        }
    }

    fn call_began(&mut self, hook: &Hook, call: Call, now: Millis) {
        // Asynchronous hooks can overtake each other.
        let over = call.id.as_ref().is_some_and(|id| self.ended.contains(id));
        if (over && self.is_late(hook)) || !self.claim(hook, now) {
            return;
        }
        // A dialog about nothing known has no call whose end could close it.
        self.close_dialogs(now, |dialog| {
            dialog.proof == Proof::Shown && dialog.call.tool.is_empty() && dialog.call.agent == call.agent
        });
        if !over && !self.calls.iter().any(|open| is_same_call(open, &call)) {
            for dialog in &mut self.dialogs {
                dialog.other_shells += usize::from(call.is_shell());
            }
            push_bounded(&mut self.calls, call.clone());
        }
        if let Tool::Dialog(state) = call.kind {
            self.ask(state, hook, call, now);
        }
    }

    fn ask(&mut self, state: State, hook: &Hook, mut call: Call, now: Millis) {
        if !self.claim(hook, now) {
            return;
        }
        // A request has no id of its own, so it is matched with the call that it holds up.
        if call.id.is_none() {
            let asked = |open: &&Call| self.dialogs.iter().any(|dialog| dialog.call.id == open.id);
            let like = || self.calls.iter().filter(|open| open.agent == call.agent && open.tool == call.tool);
            let exact = || like().filter(|open| open.text == call.text);
            let held = exact().rfind(|open| !asked(open)).or(exact().next_back()).or(like().rfind(|open| !asked(open)));
            call.id = held.and_then(|open| open.id.clone());
        }
        if let Some(known) =
            self.dialogs.iter_mut().find(|dialog| dialog.proof != Proof::FileOnly && is_same_call(&dialog.call, &call))
        {
            if known.proof == Proof::Doubted {
                (known.proof, known.opened_at) = (Proof::Requested, now);
            }
            return;
        }
        let stand_in =
            |dialog: &mut Dialog| dialog.proof == Proof::FileOnly && status_of(dialog.state) == status_of(state);
        let seen = self.dialogs.extract_if(.., stand_in).count() > 0;
        self.open_dialog(state, call, if seen { Proof::Shown } else { Proof::Requested }, now);
    }

    fn call_ended(&mut self, hook: &Hook, call: &Call, now: Millis) {
        // A hook may have changed the call's input, so without ids only the tool can be compared.
        let is_it = |open: &Call| match (&open.id, &call.id) {
            (Some(open), Some(ended)) => open == ended,
            _ => open.agent == call.agent && (open.tool.is_empty() || open.tool == call.tool),
        };
        self.calls.retain(|open| !is_it(open));
        self.close_dialogs(now, |dialog| dialog.proof != Proof::FileOnly && is_it(&dialog.call));
        if let Some(id) = &call.id {
            self.remember_ended(id.clone());
        }
        match &hook.launched {
            Some(Task::Subagent(id)) if !self.ended.contains(id) => self.add_subagent(id.clone(), true),
            Some(Task::Shell(id)) if !self.shells.contains(id) => push_bounded(&mut self.shells, id.clone()),
            _ => {}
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

    fn reminded(&mut self, state: State, hook: &Hook, now: Millis) {
        // A reminder of a permission may be about any sort of dialog.
        let meant = |dialog: &&mut Dialog| state == State::WaitingPermission || dialog.state == state;
        if let Some(dialog) = self.dialogs.iter_mut().filter(meant).min_by_key(|dialog| dialog.proof == Proof::Doubted)
        {
            if dialog.proof != Proof::FileOnly {
                dialog.proof = Proof::Shown;
            }
        } else if !self.saw_dialog_close_lately(now) {
            let asking = || self.calls.iter().filter(|call| call.kind != Tool::Delegation);
            let held = asking().find(|call| call.agent.is_none()).or(asking().next()).cloned();
            let call = held.unwrap_or_else(|| Call { text: hook.text.clone(), ..Call::default() });
            self.open_dialog(state, call, Proof::Shown, now);
            self.dialogs.rotate_right(1);
            self.claimed_at = now;
        }
    }

    fn add_subagent(&mut self, id: String, background: bool) {
        match self.subagents.iter_mut().find(|subagent| subagent.id == id) {
            Some(known) => known.background |= background,
            None => push_bounded(&mut self.subagents, Subagent { id, background }),
        }
    }

    fn subagent_stopped(&mut self, id: String, now: Millis) {
        self.close_agent(Some(&id), now);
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
    fn close_agent(&mut self, agent: Option<&String>, now: Millis) {
        self.calls.retain(|call| call.agent.as_ref() != agent);
        self.close_dialogs(now, |dialog| dialog.proof != Proof::FileOnly && dialog.call.agent.as_ref() == agent);
    }

    /// Ends the main thread's turn, and with it every subagent that `survives` does not keep.
    fn end_turn(&mut self, ending: Ending, now: Millis, survives: impl Fn(&Subagent) -> bool) {
        let gone: Vec<_> = self.subagents.extract_if(.., |subagent| !survives(subagent)).collect();
        for subagent in gone {
            self.remember_ended(subagent.id);
        }
        let subagents = core::mem::take(&mut self.subagents);
        let alive = |call: &Call| subagents.iter().any(|subagent| Some(&subagent.id) == call.agent.as_ref());
        self.calls.retain(alive);
        self.close_dialogs(now, |dialog| dialog.proof != Proof::FileOnly && !alive(&dialog.call));
        self.subagents = subagents;
        self.ending = Some((ending, now));
        (self.compacting_since, self.handover_since) = (None, None);
    }

    fn stopped(&mut self, hook: &Hook, now: Millis) {
        let tasks = hook.tasks.as_deref();
        if let Some(tasks) = tasks {
            self.shells.clear();
            for task in tasks {
                match task {
                    Task::Subagent(id) => self.add_subagent(id.clone(), true),
                    Task::Shell(id) => self.shells.push(id.clone()),
                }
            }
        }
        self.end_turn(Ending::Stopped, now, |subagent| match tasks {
            Some(tasks) => tasks.iter().any(|task| matches!(task, Task::Subagent(id) if *id == subagent.id)),
            None => subagent.background,
        });
        self.halt = None;
        self.turn.clone_from(&hook.turn);
        self.text = hook.text.clone();
        self.completed = true;
        // Another hook may block the stop, or a queued prompt follow it. Only the file can tell.
        let queued = core::mem::take(&mut self.queued);
        self.working = if self.file_will_end_turn() { self.working } else { queued && self.file.is_none() };
    }

    pub(super) fn interrupted(&mut self, now: Millis) {
        self.end_turn(Ending::Cut, now, |subagent| subagent.background);
        self.dialogs.retain(|dialog| dialog.proof != Proof::FileOnly);
        self.working = core::mem::take(&mut self.queued);
        self.completed = false;
        self.text = Text::default();
    }

    fn failed(&mut self, hook: &Hook, failure: Failure, now: Millis) {
        self.end_turn(Ending::Cut, now, |subagent| subagent.background);
        (self.working, self.queued, self.completed) = (false, false, false);
        let state = if failure == Failure::PlanLimit { State::Paused } else { State::Error };
        let text = if hook.text.is_empty() { hook.kind.clone() } else { hook.text.clone() };
        self.halt = Some(Halt { rate_limited: failure != Failure::Other, ..Halt::new(state, text) });
    }

    fn compacted(&mut self, hook: &Hook, by_user: bool, now: Millis) {
        self.end_compaction(now);
        if by_user {
            self.working &= self.status() == Some(Status::Busy);
            self.ending = Some((self.ending.map_or(Ending::Stopped, |(ending, _)| ending), now));
        } else if self.ending.is_none() {
            self.went_on(hook, now);
        }
    }

    /// Between turns a busy file has the last word: it goes idle in a moment, or a queued prompt has begun.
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
        _ => one.agent == other.agent && one.tool == other.tool && one.text == other.text,
    }
}
