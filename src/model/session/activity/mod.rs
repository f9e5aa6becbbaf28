//! What one session is doing, and the state that follows from it.
//!
//! Events say why and are believed at once. The self-report says whether, and corrects them once it
//! has held still. Either works alone. Dialogs, calls and subagents are sets keyed by id, never
//! counters, so that a repeated or missing event leaves no lasting mark.

mod clues;
mod detail;
mod events;
mod hosted;
mod schedule;
mod self_report;
mod team;

pub use schedule::Schedule;
pub use self_report::Reading;
pub use team::Teammate;

use crate::{
    base::{
        text::{Passage, Text},
        time::Millis,
    },
    model::{
        dialect::{Dialect, Tool},
        event::Event,
        self_report::Status,
        state::State,
    },
};
use alloc::{collections::VecDeque, string::String, vec::Vec};

/// The bound on each set. Past it the oldest member is forgotten, as its end was surely missed.
const MOST_OPEN: usize = 256;

/// How many ended calls and subagents are remembered, to recognise their late events.
const MOST_ENDED: usize = 8;

#[derive(Clone, Debug, Default)]
pub struct Activity {
    /// Whether the main thread is in a turn.
    pub working: bool,
    /// When an event last said that something began.
    pub claimed_at: Millis,
    /// How the latest turn ended according to events, and when; `None` while it runs.
    pub ending: Option<(Ending, Millis)>,
    /// The id of the latest turn's prompt.
    pub turn: Option<String>,
    /// The latest prompt while its turn runs, then the agent's last words.
    pub text: Text,
    /// More of `text`, if it has more. This and the other passages are never written to disk.
    pub whole: Passage,
    /// The latest prompt that the user typed.
    pub prompt: Text,
    pub whole_prompt: Passage,
    /// A prompt was typed during this turn and will start the next.
    pub queued: bool,
    /// The turn was completed, and the user has yet to be told.
    pub completed: bool,
    pub halt: Option<Halt>,
    pub compacting_since: Option<Millis>,
    /// When events said that it was over. The self-report may show it for a moment longer.
    pub compacted_at: Option<Millis>,
    pub dialogs: Vec<Dialog>,
    /// When an event last closed a dialog.
    pub answered_at: Millis,
    pub calls: Vec<Call>,
    pub subagents: Vec<Subagent>,
    /// When the last background subagent stopped, or later if its report takes long to read. The client is about to start a turn to hear its report.
    pub handover_since: Option<Millis>,
    pub shells: Vec<String>,
    /// It has teammates, so a self-report that stays busy says nothing.
    pub has_team: bool,
    pub teammates: Vec<Teammate>,
    pub has_workflow: bool,
    pub schedule: Schedule,
    pub ended: VecDeque<String>,
    pub report: Option<Reading>,
    /// Whether this session's events reach us at all.
    pub has_events: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Stopped,
    /// Interrupted or failed.
    Cut,
}

/// Why nothing more will happen until a new turn.
#[derive(Clone, Debug)]
pub struct Halt {
    pub state: State,
    pub text: Text,
    pub whole: Passage,
    /// The API said 429, which is a plan limit only if other evidence says so.
    pub rate_limited: bool,
    /// When that limit resets, if known.
    pub resets_at: Option<Millis>,
    pub told: bool,
}

impl Halt {
    fn new(state: State, text: Text) -> Self {
        Self { state, text, whole: Passage::default(), rate_limited: false, resets_at: None, told: false }
    }
}

#[derive(Clone, Debug)]
pub struct Dialog {
    pub state: State,
    /// What it is about. A dialog known only from the self-report or a notification may be about nothing known.
    pub call: Call,
    pub opened_at: Millis,
    pub proof: Proof,
    /// Other shell calls under way, each of which could account for a new tool process.
    pub other_shells: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Proof {
    /// An event asked for it.
    Requested,
    /// The self-report stayed busy after the request, so another hook holds it or has settled it.
    Doubted,
    /// The self-report or a notification saw it on screen.
    Shown,
    /// The self-report saw it, and no event has said what it is.
    ReportOnly,
}

#[derive(Clone, Debug, Default)]
pub struct Call {
    pub id: Option<String>,
    pub subagent: Option<String>,
    pub tool: Text,
    pub kind: Tool,
    pub text: Text,
    pub whole: Passage,
}

impl Call {
    fn of(event: &Event, kind: Tool) -> Self {
        let subagent = event.subagent.as_ref().map(|subagent| subagent.id.clone());
        Self {
            id: event.call.clone(),
            subagent,
            tool: event.tool.clone(),
            kind,
            text: event.text.clone(),
            whole: event.whole.clone(),
        }
    }

    fn is_shell(&self) -> bool {
        self.kind == Tool::Shell
    }
}

#[derive(Clone, Debug)]
pub struct Subagent {
    pub id: String,
    pub background: bool,
}

impl Activity {
    /// Puts the session in `state` for no reason that we know. Its self-report may yet say otherwise.
    pub fn declare(&mut self, state: State, now: Millis) {
        let (report, has_events) = (self.report.take(), self.has_events);
        *self = Self { claimed_at: now, working: state == State::Running, report, has_events, ..Self::default() };
        match state {
            State::Error | State::Paused => self.halt = Some(Halt::new(state, Text::default())),
            State::Compacting => self.compacting_since = Some(now),
            _ if state.is_dialog() => self.open_dialog(state, Call::default(), Proof::Shown, now),
            _ => {}
        }
    }

    /// A checkpoint holds only the names of the open calls' tools.
    pub fn classify_calls(&mut self, dialect: &Dialect) {
        for call in self.calls.iter_mut().chain(self.dialogs.iter_mut().map(|dialog| &mut dialog.call)) {
            call.kind = (dialect.tool)(&call.tool);
        }
    }

    pub fn state(&self) -> State {
        self.decide().0
    }

    /// The state, and the fact that decides it. In that, `{source}` stands for where the status was read.
    pub fn decide(&self) -> (State, &'static str) {
        if let Some(dialog) = self.dialog_on_screen() {
            let reason = match dialog.proof {
                Proof::ReportOnly => "{source} says that a dialog is open",
                Proof::Shown => "a dialog was seen on screen, and nothing has closed it",
                Proof::Requested | Proof::Doubted => "a hook announced a dialog, and nothing has closed it",
            };
            (dialog.state, reason)
        } else if self.compacting_since.is_some() {
            (State::Compacting, "a compaction has begun and not ended")
        } else if let Some(halt) = &self.halt {
            (halt.state, "the last turn could not go on, and no new one has begun")
        } else if self.working && self.status() == Some(Status::Busy) {
            (State::Running, "{source} says busy")
        } else if self.working {
            (State::Running, "a turn has begun and not ended")
        } else if !self.subagents.is_empty() || self.has_workflow || self.handover_since.is_some() {
            (State::Running, "the turn has ended, but subagents, teammates or a workflow are still at work")
        } else {
            (State::WaitingInput, "no turn is under way")
        }
    }

    /// Whether the session waits for the model, and so ought to show some sign of life soon. Only events can tell.
    pub fn awaits_model(&self) -> bool {
        let runs_tool = self.calls.iter().any(|call| call.kind != Tool::Delegation);
        self.has_events && !runs_tool && (self.working || !self.subagents.is_empty())
    }

    pub fn subagents(&self) -> usize {
        self.subagents.len()
    }

    /// Whether a shell command is running in the foreground, as opposed to waiting for permission.
    pub fn shell_running(&self) -> bool {
        let asked = |call: &Call| self.visible_dialogs().any(|dialog| dialog.call.id == call.id);
        self.calls.iter().any(|call| call.is_shell() && !asked(call))
    }

    pub fn background_shell(&self) -> bool {
        !self.shells.is_empty() || self.status() == Some(Status::Shell)
    }

    pub fn has_events(&self) -> bool {
        self.has_events
    }

    /// Whether events or a hosted session's self-report would say how a turn ended.
    pub fn tells_of_endings(&self) -> bool {
        self.has_events || self.report.as_ref().is_some_and(|report| report.blind || report.sure)
    }

    /// The tool that the dialog on screen asks permission for.
    pub fn asks_for(&self) -> Option<&Text> {
        let dialog = self.dialog_on_screen().filter(|dialog| dialog.state == State::WaitingPermission)?;
        match &self.calls[..] {
            // Some dialogs fire no event of their own, but only one call can be waiting.
            [only] if dialog.call.tool.is_empty() => Some(&only.tool),
            _ => Some(&dialog.call.tool),
        }
    }

    /// Whether a turn was completed since this was last asked.
    pub fn take_completion(&mut self) -> bool {
        core::mem::take(&mut self.completed)
    }

    /// Whether the user has yet to be told of the present halt. From now on they have been.
    pub fn tell_of_halt(&mut self) -> bool {
        self.halt.as_mut().is_none_or(|halt| !core::mem::replace(&mut halt.told, true))
    }

    pub fn has_told_of_halt(&self) -> bool {
        self.halt.as_ref().is_some_and(|halt| halt.told)
    }

    pub fn is_rate_limited(&self) -> bool {
        self.halt.as_ref().is_some_and(|halt| halt.rate_limited)
    }

    pub fn resets_at(&self) -> Option<Millis> {
        self.halt.as_ref()?.resets_at
    }

    /// Takes the limit that the account is at: when it resets, and whether it holds for every model, in which case
    /// it explains a 429.
    pub fn meet_limit(&mut self, limit: Option<(Millis, bool)>) {
        if let Some((halt, (resets_at, general))) = self.halt.as_mut().filter(|halt| halt.rate_limited).zip(limit)
            && (general || halt.state == State::Paused)
        {
            (halt.state, halt.resets_at) = (State::Paused, Some(resets_at));
        }
    }

    /// The machine has woken, so a compaction's timeout starts again.
    pub fn wake(&mut self, now: Millis) {
        self.compacting_since = self.compacting_since.and(Some(now));
    }

    /// Every stored instant, so that all can move with the clock.
    pub fn instants(&mut self) -> impl Iterator<Item = &mut Millis> {
        let optional = [
            self.ending.as_mut().map(|(_, at)| at),
            self.compacting_since.as_mut(),
            self.compacted_at.as_mut(),
            self.handover_since.as_mut(),
            self.schedule.wakes_at.as_mut(),
        ];
        [&mut self.claimed_at, &mut self.answered_at]
            .into_iter()
            .chain(optional.into_iter().flatten())
            .chain(self.dialogs.iter_mut().map(|dialog| &mut dialog.opened_at))
            .chain(self.report.iter_mut().flat_map(Reading::instants))
    }

    fn visible_dialogs(&self) -> impl Iterator<Item = &Dialog> {
        self.dialogs.iter().filter(|dialog| dialog.proof != Proof::Doubted)
    }

    /// Dialogs queue in the order they were asked for, and the self-report tells which sort is in front.
    fn dialog_on_screen(&self) -> Option<&Dialog> {
        let named = self.visible_dialogs().find(|dialog| Some(self_report::status_of(dialog.state)) == self.status());
        named.or_else(|| self.visible_dialogs().next())
    }

    fn open_dialog(&mut self, state: State, call: Call, proof: Proof, now: Millis) {
        let other_shells = self.calls.iter().filter(|other| other.is_shell() && other.id != call.id).count();
        // Beside a self-report, processes are looked for only from the second dialog on, so earlier shells don't count.
        if let ([first], Some(_)) = (&mut self.dialogs[..], &self.report) {
            first.other_shells =
                self.calls.iter().filter(|other| other.is_shell() && other.id != first.call.id).count();
        }
        push_bounded(&mut self.dialogs, Dialog { state, call, opened_at: now, proof, other_shells });
    }

    fn close_dialogs(&mut self, now: Millis, closed: impl Fn(&Dialog) -> bool) {
        if self.dialogs.extract_if(.., |dialog| closed(dialog)).count() > 0 {
            self.answered_at = now;
        }
    }

    fn remember_ended(&mut self, id: String) {
        if !self.ended.contains(&id) {
            self.ended.truncate(MOST_ENDED - 1);
            self.ended.push_front(id);
        }
    }
}

fn push_bounded<T>(set: &mut Vec<T>, member: T) {
    if set.len() >= MOST_OPEN {
        set.remove(0);
    }
    set.push(member);
}
