//! One local session: who and where it is, and the clocks and marks that follow its state.

pub mod activity;
pub mod event_log;

use super::{
    alert::Tracker,
    dialect::{AgentName, Dialect},
    event::{Event, Origin},
    pane::Pane,
    process::Process,
    self_report::SelfReport,
    settings::Settings,
    state::State,
    view::SessionView,
};
use crate::base::{text::Text, time::Millis};
use activity::Activity;
use alloc::string::String;
use core::time::Duration;
use event_log::EventLog;

/// A resuming client writes a temporary id, with no status, for some 150 ms.
const PROBATION: Duration = Duration::from_millis(600);

#[derive(Clone, Debug, Default)]
pub struct Session {
    pub agent: AgentName,
    pub activity: Activity,
    pub tracker: Tracker,
    pub history: EventLog,
    pub process: Option<Process>,
    /// The client that had the session before, and may still have it open too.
    pub former_process: Option<Process>,
    pub account: Option<String>,
    pub root: Option<String>,
    /// An event's environment gave the root, which is better evidence than any directory.
    pub rooted: bool,
    pub cwd: String,
    pub transcript: Option<String>,
    pub name: Option<Text>,
    pub pane: Option<Pane>,
    pub model: Option<Text>,
    /// The status line's name for the model, which is kept over an event's id for it.
    pub model_name: Option<Text>,
    pub context_percent: Option<f64>,
    pub created_at: Millis,
    /// The last time that any source showed life.
    pub updated_at: Millis,
    /// Until then the id may prove temporary, and the session is not shown.
    pub probation_until: Option<Millis>,
    /// Its client is kept in reserve, or only shows a background job.
    pub spare: bool,
    pub background: bool,
    pub unseen: bool,
    /// The error has been seen, or is old.
    pub faded: bool,
    /// Work this turn, up to `working_since`.
    pub worked: Duration,
    pub working_since: Option<Millis>,
    /// When the machine last woke from sleep.
    pub woke_at: Millis,
}

impl Session {
    pub fn new(now: Millis) -> Self {
        Self { created_at: now, updated_at: now, ..Self::default() }
    }

    pub fn learn_from_event(&mut self, event: &Event, origin: &Origin) {
        self.agent.clone_from(&origin.agent);
        replace_if_known(&mut self.account, &origin.account);
        replace_if_known(&mut self.root, &origin.root);
        self.rooted |= origin.root.is_some();
        self.root = self.root.take().or_else(|| origin.first_cwd.clone());
        replace_if_known(&mut self.name, &event.session_name);
        // Another event's origin may lack the variable that names the server.
        if origin.pane.as_ref().is_some_and(|pane| pane.server.is_some() || !self.is_in(pane)) {
            self.pane.clone_from(&origin.pane);
        }
        if event.subagent.is_none() {
            replace_if_known(&mut self.transcript, &event.transcript);
            if self.model.is_some() && event.model.is_some() && self.model != event.model {
                self.model_name = None;
            }
            replace_if_known(&mut self.model, &event.model);
        }
        if let Some(cwd) = event.cwd.as_ref().filter(|_| event.subagent.is_none() || self.cwd.is_empty()) {
            self.cwd.clone_from(cwd);
            self.root.get_or_insert_with(|| cwd.clone());
        }
        self.probation_until = None;
    }

    pub fn move_to(&mut self, process: Process) {
        if self.process != Some(process) {
            self.former_process = self.process.replace(process);
        }
    }

    pub fn learn_from_report(&mut self, report: &SelfReport) {
        (self.agent, self.account) = (report.agent.clone(), Some(report.account.clone()));
        if !self.rooted && report.cwd.is_some() {
            self.root.clone_from(&report.cwd);
        }
        if self.cwd.is_empty() {
            self.cwd = report.cwd.clone().unwrap_or_default();
        }
        replace_if_known(&mut self.name, &report.name);
        if report.pane.as_ref().is_some_and(|pane| !self.is_in(pane)) {
            self.pane.clone_from(&report.pane);
        }
        (self.spare, self.background) = (report.spare || report.parked_for.is_some(), report.background);
    }

    /// `written_at` is when the client wrote the status that the self-report now has.
    pub fn take_status(&mut self, report: &SelfReport, written_at: Millis) {
        if self.tracker.state.is_none() && !self.activity.has_events() {
            self.probation_until = report.status.is_none().then_some(written_at + PROBATION);
        }
        self.created_at = self.created_at.min(report.started_at.unwrap_or(written_at));
        self.updated_at = self.updated_at.max(written_at);
        self.activity.on_report(report.status, written_at);
    }

    fn is_in(&self, pane: &Pane) -> bool {
        self.pane.as_ref().is_some_and(|own| (&own.terminal, &own.id) == (&pane.terminal, &pane.id))
    }

    /// Brings the state and its clocks up to `now`; a change dates from `at`. Returns the work in a
    /// turn that has just been completed.
    pub fn advance(&mut self, now: Millis, at: Millis, settings: &Settings) -> Option<Duration> {
        self.activity.advance(now, settings.timeouts.compaction);
        self.probation_until.take_if(|until| *until <= now);
        let shown = !self.spare && self.probation_until.is_none();
        let at = at.max(self.tracker.since);
        if self.tracker.change(shown.then(|| self.activity.state()), at) {
            self.restart_clocks(at);
        }
        self.faded |= self.fades_at(settings).is_some_and(|fades_at| fades_at <= now);
        let completed = self.tracker.state == Some(State::WaitingInput) && self.activity.take_completion();
        self.unseen |= completed;
        completed.then_some(self.worked)
    }

    fn restart_clocks(&mut self, at: Millis) {
        let in_turn = |state: Option<State>| state.is_some_and(|state| state.is_working() || state.is_dialog());
        if let Some(since) = self.working_since.take() {
            self.worked += at.since(since);
        }
        if in_turn(self.tracker.state) && !in_turn(self.tracker.previous) {
            self.worked = Duration::ZERO;
        }
        self.working_since = self.tracker.state.is_some_and(State::is_working).then_some(at.max(self.woke_at));
        // The client compacts an idle session by itself, which does not mean that anyone has looked.
        self.unseen &= matches!(self.tracker.state, Some(State::Compacting | State::WaitingInput));
        // An error that a compaction or a dialog had only covered is no news when it shows again.
        if self.tracker.state == Some(State::Error) {
            if self.activity.tell_of_halt() { self.faded = false } else { self.tracker.silence() }
        }
    }

    /// The user went to the session. A dialog needs them until it is answered.
    pub fn see(&mut self) {
        self.unseen = false;
        self.faded |= self.tracker.state == Some(State::Error);
    }

    fn fades_at(&self, settings: &Settings) -> Option<Millis> {
        (self.tracker.state == Some(State::Error) && !self.faded)
            .then(|| self.tracker.since.max(self.woke_at) + settings.timeouts.error)
    }

    /// When the session is to be given up for dead. A live process never expires, and an open pane
    /// keeps a resting session.
    pub fn expires_at(&self, settings: &Settings) -> Option<Millis> {
        match (self.process, &self.pane) {
            (Some(_), _) => None,
            _ if self.tracker.state == Some(State::Running) => {
                Some(self.updated_at.max(self.woke_at) + settings.timeouts.working)
            }
            (None, Some(_)) => None,
            (None, None) => Some(self.updated_at + settings.timeouts.session),
        }
    }

    pub fn deadline(&self, settings: &Settings) -> Option<Millis> {
        let deadlines = [
            self.activity.deadline(settings.timeouts.compaction),
            self.tracker.deadline(&settings.triggers),
            self.probation_until,
            self.fades_at(settings),
            self.expires_at(settings),
        ];
        deadlines.into_iter().flatten().min()
    }

    /// Moves every instant, so that spans keep their length when the clock is set back.
    pub fn set_back(&mut self, by: Duration) {
        let own = [&mut self.created_at, &mut self.updated_at, &mut self.tracker.since, &mut self.woke_at];
        let optional = self.probation_until.iter_mut().chain(&mut self.working_since);
        for instant in own.into_iter().chain(optional).chain(self.activity.instants()) {
            *instant = *instant - by;
        }
        self.history.set_back(by);
    }

    /// No work is done in a sleep, no sign of life given and no error seen, so it is taken off the work clock and the
    /// timeouts that wait for those start again. A wait has lasted through it.
    pub fn wake(&mut self, now: Millis, slept: Duration) {
        self.working_since = self.working_since.map(|since| (since + slept).min(now));
        self.woke_at = now;
        self.activity.wake(now);
    }

    /// When a session must make room, the least goes: one with no process before any that is known to live.
    pub fn worth(&self) -> impl Ord + use<> {
        let is_current = self.unseen || self.tracker.state.is_some_and(State::is_working);
        (self.process.is_some(), self.needs_you(), is_current, self.updated_at)
    }

    pub fn needs_you(&self) -> bool {
        self.tracker.state.is_some_and(|state| state.is_dialog() || (state == State::Error && !self.faded))
    }

    /// How the session is shown, under the name of its project. Equal labels are numbered later.
    pub fn view(&self, id: &str, project: Text, dialect: &Dialect) -> SessionView {
        let state = self.tracker.state.or(self.tracker.previous).unwrap_or(State::WaitingInput);
        let project = if project.is_empty() { Text::new(&id[..id.floor_char_boundary(8)]) } else { project };
        SessionView {
            key: id.into(),
            id: id.into(),
            agent: dialect.name.into(),
            host: None,
            lost: false,
            label: self.name.clone().unwrap_or_else(|| project.clone()),
            name: self.name.clone(),
            project,
            root: self.root.clone().unwrap_or_default(),
            cwd: self.cwd.clone(),
            account: self.account.clone(),
            state,
            needs_you: self.needs_you(),
            unseen: self.unseen && state == State::WaitingInput,
            detail: self.activity.detail(),
            resets_at: self.activity.resets_at().filter(|_| state == State::Paused),
            subagents: self.activity.subagents(),
            shell_running: self.activity.shell_running(),
            background_shell: self.activity.background_shell(),
            state_since: self.tracker.since,
            created_at: self.created_at,
            updated_at: self.updated_at,
            worked_ms: u64::try_from(self.worked.as_millis()).unwrap_or(u64::MAX),
            working_since: self.working_since,
            model: self.model_name.clone().or_else(|| self.model.clone()),
            context_percent: self.context_percent,
            pid: self.process.and_then(Process::local_pid),
            pane: self.pane.clone(),
            events: self.history.events.clone(),
            fields: dialect.telling_first(&self.history.fields),
        }
    }
}

pub fn replace_if_known<T: Clone>(kept: &mut Option<T>, news: &Option<T>) {
    if news.is_some() {
        kept.clone_from(news);
    }
}
