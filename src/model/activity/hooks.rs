//! What each hook event says about a session.

use super::{Activity, Call, Dialog, Ending, Halt, Proof, Subagent, file::status_of, push_bounded};
use crate::{
    device::text::Text,
    model::{
        hook::{Event, Hook, TASK_REPORT, Task},
        session_file::Status,
        state::State,
        time::Millis,
    },
};
use alloc::{string::String, vec::Vec};

impl Activity {
    /// Whether `hook` says anything about a state. Other events create and refresh nothing.
    pub fn reads(hook: &Hook) -> bool {
        match hook.event() {
            Some(Event::Notification) => notified_state(&hook.kind).is_some(),
            event => event.is_some(),
        }
    }

    pub fn on_hook(&mut self, hook: &Hook, now: Millis) {
        let Some(event) = hook.event() else { return };
        self.hooked = true;
        let agent = hook.agent.as_ref().map(|agent| agent.id.clone());
        let call = Call { id: hook.call.clone(), agent, tool: hook.tool.clone(), text: hook.text.clone() };
        match event {
            Event::PreToolUse => self.call_began(hook, call, now),
            Event::PermissionRequest => {
                self.ask(dialog_for(&hook.tool).unwrap_or(State::WaitingPermission), hook, call, now)
            }
            Event::Elicitation => self.ask(State::WaitingQuestion, hook, call, now),
            Event::ElicitationResult => self.elicitation_answered(&hook.tool, now),
            Event::PostToolUse | Event::PostToolUseFailure | Event::PermissionDenied => {
                self.call_ended(hook, &call, now)
            }
            Event::PostToolBatch => {
                self.close_agent(call.agent.as_ref(), now);
                // The client hands Claude a queued prompt along with the results of its calls.
                self.queued &= call.agent.is_some();
                self.went_on(hook, now);
            }
            Event::Notification => self.notified(hook, now),
            Event::SubagentStart => {
                self.ended.retain(|id| Some(id) != call.agent.as_ref());
                self.add_subagent(call.agent.unwrap_or_default(), false);
                self.claimed_at = now;
            }
            Event::SubagentStop => self.subagent_stopped(call.agent.unwrap_or_default(), now),
            // A subagent's own turns and compactions are not the session's.
            _ if hook.agent.is_some() => {}
            Event::SessionStart if hook.kind.as_str() == "compact" => {}
            Event::SessionStart => self.restart(),
            Event::SessionEnd => {}
            Event::UserPromptSubmit => self.prompted(hook, now),
            Event::Stop => self.stopped(hook, now),
            Event::Interrupt => self.interrupted(now),
            Event::StopFailure => self.failed(hook, now),
            Event::PreCompact => {
                self.compacting_since.get_or_insert(now);
                (self.claimed_at, self.compacted_at) = (now, None);
            }
            Event::PostCompact => self.compacted(hook, now),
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

    fn prompted(&mut self, hook: &Hook, now: Millis) {
        let report = hook.text.starts_with(TASK_REPORT);
        // A prompt typed during a turn carries that turn's id.
        let during = self.working && self.ending.is_none() && hook.turn.is_some() && hook.turn == self.turn;
        if during {
            self.queued |= hook.text != self.text;
            return;
        }
        if !report && !self.status().is_some_and(Status::is_dialog) {
            self.close_agent(None, now);
        }
        self.begin_turn(hook, now);
        self.queued = false;
        if !report {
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
            // Work does go on after Stop, when another hook blocks it, but not after an interrupt.
            None if self.is_late(hook) && matches!(self.ending, Some((Ending::Cut, _))) && self.halt.is_none() => {
                return false;
            }
            None => self.begin_turn(hook, now),
        }
        true
    }

    /// Something ended, so the turn goes on, unless there is better evidence that it is over.
    fn went_on(&mut self, hook: &Hook, now: Millis) {
        let over =
            self.is_late(hook) || hook.kind.as_str() == "interrupt" || self.status().is_some_and(Status::is_resting);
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
        if let Some(state) = dialog_for(&call.tool) {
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
        self.went_on(hook, now);
    }

    fn elicitation_answered(&mut self, server: &Text, now: Millis) {
        self.close_dialogs(now, |dialog| {
            let tool = &dialog.call.tool;
            dialog.state == State::WaitingQuestion
                && tool.as_str() != "AskUserQuestion"
                && (tool == server || server.is_empty() || tool.is_empty() || tool.starts_with("mcp__"))
        });
    }

    fn notified(&mut self, hook: &Hook, now: Millis) {
        let halt = |state| Some(Halt::new(state, hook.text.clone()));
        match (hook.kind.as_str(), notified_state(&hook.kind)) {
            ("elicitation_response" | "elicitation_complete", _) => self.elicitation_answered(&Text::default(), now),
            // It comes a minute after Stop, so the prompt that seemed queued was taken back.
            ("idle_prompt", _) if self.file.is_none() && self.is_late(hook) && self.working => {
                (self.working, self.completed) = (false, true);
            }
            ("quota_auto_resume_stale" | "quota_auto_resume_disabled", Some(state)) => self.halt = halt(state),
            (_, Some(State::Running)) if self.working && self.halt.is_none() => {}
            (_, Some(State::Running)) => self.begin_turn(hook, now),
            (_, Some(state)) => self.reminded(state, hook, now),
            _ => {}
        }
    }

    /// A dialog has been on screen for some seconds. The notification does not say which.
    fn reminded(&mut self, state: State, hook: &Hook, now: Millis) {
        // Questions and plans are reminded of as `permission_prompt` too.
        let meant = |dialog: &&mut Dialog| state == State::WaitingPermission || dialog.state == state;
        if let Some(dialog) = self.dialogs.iter_mut().filter(meant).min_by_key(|dialog| dialog.proof == Proof::Doubted)
        {
            if dialog.proof != Proof::FileOnly {
                dialog.proof = Proof::Shown;
            }
        } else if !self.saw_dialog_close_lately(now) {
            let asking = || self.calls.iter().filter(|call| !matches!(call.tool.as_str(), "Agent" | "Task"));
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

    fn failed(&mut self, hook: &Hook, now: Millis) {
        self.end_turn(Ending::Cut, now, |subagent| subagent.background);
        (self.working, self.queued, self.completed) = (false, false, false);
        let rate_limited = hook.kind.as_str() == "rate_limit";
        let state = if rate_limited && names_plan_limit(&hook.text) { State::Paused } else { State::Error };
        let text = if hook.text.is_empty() { hook.kind.clone() } else { hook.text.clone() };
        self.halt = Some(Halt { rate_limited, ..Halt::new(state, text) });
    }

    fn compacted(&mut self, hook: &Hook, now: Millis) {
        self.end_compaction(now);
        if hook.kind.as_str() == "manual" {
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

/// The tools that are themselves a dialog.
fn dialog_for(tool: &str) -> Option<State> {
    match tool {
        "AskUserQuestion" => Some(State::WaitingQuestion),
        "ExitPlanMode" => Some(State::WaitingApproval),
        _ => None,
    }
}

/// Decided by type, never by text: `idle_prompt` also speaks of waiting.
fn notified_state(kind: &str) -> Option<State> {
    match kind {
        "permission_prompt" | "quota_auto_resume_stale" => Some(State::WaitingPermission),
        "elicitation_dialog" | "elicitation_url_dialog" | "agent_needs_input" => Some(State::WaitingQuestion),
        "quota_auto_resume_fired" => Some(State::Running),
        "quota_auto_resume_disabled" => Some(State::Error),
        _ => None,
    }
}

fn is_same_call(one: &Call, other: &Call) -> bool {
    match (&one.id, &other.id) {
        (Some(one), Some(other)) => one == other,
        _ => one.agent == other.agent && one.tool == other.tool && one.text == other.text,
    }
}

/// A plan limit and a plain 429 are the same `rate_limit` error; only a limit speaks of the plan or its reset.
pub fn names_plan_limit(message: &str) -> bool {
    let message = message.to_lowercase();
    let yours = ["hit your", "reached your", "limit reached"].iter().any(|phrase| message.contains(phrase));
    !message.starts_with("api error") && (message.contains("resets") || (yours && message.contains("limit")))
}
