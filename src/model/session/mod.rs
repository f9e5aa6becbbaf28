//! One local session: who and where it is, and the clocks and marks that follow its state.

pub mod activity;
pub mod event_log;

use super::{
    alert::Tracker,
    dialect::{AgentName, Dialect},
    event::{Event, Origin},
    names,
    pane::Pane,
    process::Process,
    self_report::{SelfReport, Status},
    settings::Settings,
    state::State,
    view::{SessionView, numbered},
};
use crate::base::{text::Text, time::Millis};
use activity::{Activity, Ending};
use alloc::string::String;
use core::time::Duration;
use event_log::EventLog;

/// A resuming client writes a temporary id, with no status, for some 150 ms.
const PROBATION: Duration = Duration::from_millis(600);

/// A session that waits for the model is called quiet after this long with no sign of life.
const QUIET_AFTER: Duration = Duration::from_mins(2);

const SUSPENDED: &str = "Suspended; `fg` resumes it";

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
    /// The session has since moved to another project, as into a worktree, which that environment does not follow.
    pub moved: bool,
    pub cwd: String,
    pub transcript: Option<String>,
    pub name: Option<Text>,
    pub title: Option<Text>,
    /// The label that it was last numbered under, and its number among those that have had the same.
    pub numbered_as: Text,
    pub number: Option<u32>,
    pub pane: Option<Pane>,
    /// See [`Origin::unplaced`].
    pub unplaced: Option<Text>,
    pub model: Option<Text>,
    /// The status line's name for the model, which is kept over an event's id for it.
    pub model_name: Option<Text>,
    pub context_percent: Option<f64>,
    pub cache_expires_at: Option<Millis>,
    pub created_at: Millis,
    /// The last time that any source showed life.
    pub updated_at: Millis,
    /// Until then the id may prove temporary, and the session is not shown.
    pub probation_until: Option<Millis>,
    /// See [`SelfReport::blind_spot`].
    pub blind_spot: Option<Text>,
    /// Its client is kept in reserve, or only shows a background job.
    pub spare: bool,
    pub background: bool,
    /// A program started it.
    pub scripted: bool,
    /// Somebody attends it all the same: its environment says so, or a dialog of its own has been answered.
    pub attended: bool,
    pub suspended: bool,
    /// It is past [`Self::quiet_at`].
    pub quiet: bool,
    /// The latest turn's result or failure has not been seen.
    pub unseen: bool,
    /// When the user last went to it.
    pub visited_at: Option<Millis>,
    /// Whether a turn is under way, if only beneath a suspension.
    pub in_turn: bool,
    pub turns_ended: u64,
    /// The last of them was.
    pub interrupted: bool,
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
        self.scripted |= origin.attended == Some(false);
        self.attended |= origin.attended == Some(true);
        let moved_to = event.moved_to.as_ref().filter(|_| event.subagent.is_none());
        self.moved |= moved_to.is_some();
        replace_if_known(&mut self.root, &if self.moved { moved_to.cloned() } else { origin.root.clone() });
        self.rooted |= origin.root.is_some();
        self.root = self.root.take().or_else(|| origin.first_cwd.clone());
        replace_if_known(&mut self.name, &event.session_name);
        replace_if_known(&mut self.title, &event.title);
        // Another event's origin may lack the variable that names the server.
        if origin.pane.as_ref().is_some_and(|pane| pane.server.is_some() || !self.is_in(pane)) {
            self.pane.clone_from(&origin.pane);
        }
        if origin.process.is_some() {
            self.unplaced.clone_from(&origin.unplaced);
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
            self.suspended = false;
        }
    }

    pub fn learn_from_report(&mut self, report: &SelfReport) {
        (self.agent, self.account) = (report.agent.clone(), Some(report.account.clone()));
        if (self.moved || !self.rooted) && report.cwd.is_some() {
            self.root.clone_from(&report.cwd);
        }
        if self.cwd.is_empty() {
            self.cwd = report.cwd.clone().unwrap_or_default();
        }
        replace_if_known(&mut self.name, &report.name);
        replace_if_known(&mut self.title, &report.title);
        self.blind_spot.clone_from(&report.blind_spot);
        self.scripted |= report.scripted;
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
        self.attended |= self.activity.status().is_some_and(Status::is_dialog) && report.status == Some(Status::Busy);
        match &report.hosted {
            Some(hosted) => self.activity.on_hosted_status(report.status, hosted, written_at),
            None => self.activity.on_report(report.status, written_at),
        }
    }

    fn is_in(&self, pane: &Pane) -> bool {
        self.pane.as_ref().is_some_and(|own| (&own.terminal, &own.id) == (&pane.terminal, &pane.id))
    }

    /// Brings the state and its clocks up to `now`; a change dates from `at`. Returns the work in a
    /// turn that has just been completed.
    pub fn advance(&mut self, now: Millis, at: Millis, settings: &Settings) -> Option<Duration> {
        self.activity.advance(now, settings.timeouts.compaction);
        self.probation_until.take_if(|until| *until <= now);
        let is_ignored = |root: &String| settings.ignored.iter().any(|ignored| names::is_within(root, ignored));
        let shown = !self.spare && self.probation_until.is_none() && !self.root.as_ref().is_some_and(is_ignored);
        let state = if self.suspended { State::Paused } else { self.activity.state() };
        let at = at.max(self.tracker.since);
        let was_calm = self.tracker.calm;
        let changed = self.tracker.change(shown.then_some(state), at);
        let finished = state == State::WaitingInput && self.activity.take_completion();
        let completed = finished && shown && !self.is_job();
        if changed {
            self.interrupted = !finished && matches!(self.activity.ending, Some((Ending::Cut, _)));
            self.restart_clocks(at);
            self.mark(completed, was_calm);
        }
        self.unseen = (self.unseen || completed) && !self.is_job();
        self.faded |= self.fades_at(settings).is_some_and(|fades_at| fades_at <= now);
        self.quiet = self.quiet_at().is_some_and(|at| at <= now);
        completed.then_some(self.worked)
    }

    fn restart_clocks(&mut self, at: Millis) {
        if let Some(since) = self.working_since.take() {
            self.worked += at.since(since);
        }
        self.working_since = self.tracker.state.is_some_and(State::is_working).then_some(at.max(self.woke_at));
        let was_in_turn = core::mem::replace(&mut self.in_turn, self.activity.state().is_in_turn());
        if self.in_turn && !was_in_turn {
            self.worked = Duration::ZERO;
        }
        self.turns_ended += u64::from(was_in_turn && !self.in_turn);
    }

    /// Works out what the user has yet to see or be told, after a change of state.
    fn mark(&mut self, completed: bool, was_calm: bool) {
        let (state, previous) = (self.tracker.state, self.tracker.previous);
        // Nobody has looked just because the client compacts an idle session, or wakes it for a round.
        self.unseen &= matches!(state, Some(State::Compacting | State::WaitingInput | State::Error))
            || (self.activity.schedule.in_round && !self.suspended);
        self.unseen &= (previous, state) != (Some(State::Error), Some(State::WaitingInput));
        let is_covered = previous.is_some_and(State::is_in_turn) && self.activity.has_told_of_halt();
        // The user has brought it back from a suspension, or has themselves ended its wait for a limit.
        let back_from_pause =
            previous == Some(State::Paused) && (was_calm || (state == Some(State::WaitingInput) && !completed));
        let is_halt = matches!(state, Some(State::Error | State::Paused));
        self.tracker.calm = self.suspended || back_from_pause || (is_halt && (is_covered || self.is_job()));
        if is_halt && !self.suspended {
            let is_new = self.activity.tell_of_halt();
            // An error that a compaction or a dialog had only covered is no news when it shows again.
            match state {
                Some(State::Error) if is_new => (self.faded, self.unseen) = (false, true),
                Some(State::Error) => self.tracker.silence(),
                _ => {}
            }
        }
    }

    /// The user went to the session. A dialog needs them until it is answered.
    pub fn see(&mut self, now: Millis) {
        (self.unseen, self.visited_at) = (false, Some(now));
        self.faded |= self.tracker.state == Some(State::Error);
    }

    /// Its pane has been found to be in front of the user, or not to be.
    pub fn show(&mut self, is_in_front: bool, now: Millis) {
        if is_in_front && self.shows_unseen() {
            self.see(now);
        }
        self.tracker.watch(is_in_front, now);
    }

    /// Whether its result or failure is on its screen, and the user has yet to see it.
    pub fn shows_unseen(&self) -> bool {
        self.unseen && matches!(self.tracker.state, Some(State::WaitingInput | State::Error))
    }

    /// Whether nobody attends it.
    pub fn is_job(&self) -> bool {
        self.scripted && !self.attended
    }

    /// See [`SessionView::cut_short`].
    pub fn is_cut_short(&self) -> bool {
        match self.activity.ending {
            _ if !self.in_turn => self.interrupted,
            Some((Ending::Stopped, _)) => false,
            // A job that tells of no turn's end just exits when it is done.
            _ => !self.is_job() || self.activity.tells_of_endings(),
        }
    }

    /// When it will have waited for the model, with no sign of life, for long enough to say so.
    pub fn quiet_at(&self) -> Option<Millis> {
        let waits = self.tracker.state == Some(State::Running) && self.activity.awaits_model();
        waits.then(|| self.updated_at.max(self.woke_at) + QUIET_AFTER)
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
            self.quiet_at().filter(|_| !self.quiet),
        ];
        deadlines.into_iter().flatten().min()
    }

    /// Moves every instant, so that spans keep their length when the clock is set back.
    pub fn set_back(&mut self, by: Duration) {
        let own = [&mut self.created_at, &mut self.updated_at, &mut self.woke_at];
        let optional = self
            .probation_until
            .iter_mut()
            .chain(&mut self.working_since)
            .chain(&mut self.visited_at)
            .chain(self.tracker.instants());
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
        let needs = |state: State| state.is_dialog() || (state == State::Error && !self.faded && !self.is_job());
        self.tracker.state.is_some_and(needs) && self.tracker.snoozed_until.is_none()
    }

    /// `detail`, after a warning if a dialog could be open unseen.
    fn with_blind_spot(&self, detail: Text, state: State) -> Text {
        // A lookout makes events too, but only a hook names a transcript.
        let has_hooks = self.activity.has_events() && self.transcript.is_some();
        let may_mislead = !has_hooks && !self.unseen && matches!(state, State::Running | State::WaitingInput);
        match self.blind_spot.as_ref().filter(|_| may_mislead) {
            None => detail,
            Some(note) if detail.is_empty() => note.clone(),
            Some(note) => Text::from(alloc::format!("{note} · {detail}")).cut(super::secrets::DISPLAY_CHARACTERS),
        }
    }

    /// How the session is shown, under the name of its project.
    pub fn view(&self, id: &str, project: Text, dialect: &Dialect) -> SessionView {
        let state = self.tracker.state.or(self.tracker.previous).unwrap_or(State::WaitingInput);
        let (detail, full_detail) = if self.suspended {
            (SUSPENDED.into(), SUSPENDED.into())
        } else {
            self.activity.detail(self.root.as_deref().unwrap_or_default())
        };
        SessionView {
            key: id.into(),
            id: id.into(),
            agent: dialect.name.into(),
            host: None,
            lost: false,
            label: numbered(self.name.as_ref().unwrap_or(&project), self.number),
            number: self.number,
            task: self.title.clone(),
            job: self.is_job(),
            branch: None,
            name: self.name.clone(),
            project,
            root: self.root.clone().unwrap_or_default(),
            cwd: self.cwd.clone(),
            account: self.account.clone(),
            state,
            needs_you: self.needs_you(),
            unseen: self.unseen && matches!(state, State::WaitingInput | State::Error),
            visited_at: self.visited_at,
            watched: self.tracker.watched_until.is_some(),
            snoozed_until: self.tracker.snoozed_until,
            suspended: self.suspended,
            detail: self.with_blind_spot(detail, state),
            full_detail,
            last_prompt: self.activity.last_prompt(),
            resets_at: self.activity.resets_at().filter(|_| state == State::Paused && !self.suspended),
            wakes_at: self.activity.schedule.wakes_at.filter(|_| state == State::WaitingInput),
            quiet_since: self.quiet_at().filter(|_| self.quiet).map(|at| at - QUIET_AFTER),
            cache_expires_at: self.cache_expires_at,
            turns_ended: self.turns_ended,
            cut_short: self.is_cut_short(),
            asks_for: self.activity.asks_for().filter(|_| !self.suspended).cloned().unwrap_or_default(),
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
            shown_by: None,
            unplaced: self.unplaced.clone(),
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
