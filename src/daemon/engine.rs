//! The monitor together with its journal: every input that reaches one reaches the other, once.

use super::{doubles::Doubles, sleep::Clocks};
use crate::{
    base::{text::Text, time::Millis},
    host::{
        log,
        outputs::evidence,
        paths::Paths,
        store::{
            inbox::{Inbox, Stamp},
            journal::{self, Journal, erasure},
            set_aside::{self, SetAside},
        },
    },
    model::{
        dialect::Signal,
        hiding::Hider,
        input::Input,
        monitor::{Effect, Monitor},
        problem::Problem,
        settings::Settings,
    },
};
use std::{collections::BTreeSet, sync::Arc, time::Duration};
use tokio::time::Instant;

/// A wall clock that is behind the latest input by more than this has been set back.
const CLOCK_STEP: Duration = Duration::from_millis(50);

/// How soon a write is tried again after a lock or a full disk.
const RETRY_INTERVAL: Duration = Duration::from_millis(500);

const EXPIRY_INTERVAL: Duration = Duration::from_mins(30);

pub struct Engine {
    paths: Arc<Paths>,
    monitor: Monitor,
    journal: Journal,
    inbox: Inbox,
    doubles: Doubles,
    /// As they were last read.
    clocks: Clocks,
    /// The monitor's time was last moved by an input that the journal does not have.
    is_ahead: bool,
    /// Inbox files that have been handled, and may go once the journal has them.
    collected: BTreeSet<Stamp>,
    alerts: Vec<Effect>,
    /// The log waits for the commit too, so that the boards don't wait for the log.
    unlogged: Vec<String>,
    /// Why the journal can't be written just now, and when to try again.
    failure: Option<(Text, Instant)>,
    expire_at: Instant,
    /// Text that was stored before it was to be hidden is still there.
    owes_erasure: bool,
    /// Counts changes, so that a view can be known to be out of date.
    pub generation: u64,
}

impl Engine {
    pub fn open(paths: Arc<Paths>, settings: &Settings) -> anyhow::Result<Self> {
        let (mut journal, monitor) = Journal::open(&paths, settings)?;
        // What was unreadable is set aside now, so that the first view says so. A failure shows at the next commit.
        journal.commit(&monitor).ok();
        let inbox = Inbox::of(&paths);
        inbox.take_back(&SetAside::of(&paths));
        let doubles = Doubles::knowing(journal.latest_stamps(inbox.waiting().len())?);
        let engine = Self {
            owes_erasure: erasure::is_due(&paths, settings.hider),
            paths,
            monitor,
            journal,
            inbox,
            doubles,
            clocks: Clocks::read(),
            is_ahead: false,
            collected: BTreeSet::new(),
            alerts: Vec::new(),
            unlogged: Vec::new(),
            failure: None,
            expire_at: Instant::now() + Duration::from_secs(5),
            generation: 1,
        };
        engine.problems().for_each(log::line);
        Ok(engine)
    }

    pub fn monitor(&self) -> &Monitor {
        &self.monitor
    }

    pub fn configure(&mut self, settings: Settings) {
        self.owes_erasure = erasure::is_due(&self.paths, settings.hider);
        self.monitor.configure(settings);
        self.generation += 1;
    }

    /// What hooks have left since this was last called, oldest first.
    pub fn collect_inbox(&mut self) -> Vec<(Stamp, Input)> {
        let waiting = self.inbox.waiting();
        if let Some(newest) = waiting.last().filter(|_| Inbox::may_have_overflowed(waiting.len())) {
            self.doubles.inbox_overflowed(*newest.min(&Stamp::now()));
        }
        let mut events = Vec::new();
        for stamp in waiting.into_iter().filter(|stamp| !self.collected.contains(stamp)) {
            if let Some(input) = self.inbox.read(stamp) {
                events.push((stamp, input));
            } else if self.inbox.set_aside(stamp, &SetAside::of(&self.paths)) {
                log::line(format_args!("set aside the inbox's unreadable event {}", stamp.0));
                self.generation += 1;
            }
        }
        self.collected.extend(events.iter().map(|(stamp, _)| stamp));
        events
    }

    /// Handles an input, unless it is no news. Returns the sessions that it ended.
    pub fn enter(&mut self, stamp: Option<Stamp>, input: &Input) -> Vec<String> {
        if !self.monitor.is_news(input) {
            return Vec::new();
        }
        let now = self.now();
        if stamp.is_some_and(|stamp| !self.doubles.admit(stamp, self.collected.contains(&stamp))) {
            return Vec::new();
        }
        self.enter_at(stamp.map_or(now, |stamp| stamp.at().min(now)), stamp, input)
    }

    /// Tells the monitor, before its time moves on, that a session file has changed and `input` is to come.
    pub fn expect(&mut self, input: &Input) {
        if let Some(outdated) = self.monitor.outdated_by(input) {
            self.amend(&outdated);
        }
    }

    /// Handles an input without moving the monitor's time on.
    pub fn amend(&mut self, input: &Input) {
        self.enter_at(self.monitor.now(), None, input);
    }

    /// The wall clock. The monitor is first told if that has been set back, or if the machine has slept.
    pub fn now(&mut self) -> Millis {
        let before = std::mem::replace(&mut self.clocks, Clocks::read());
        let now = self.clocks.wall;
        if self.monitor.now().since(now) > CLOCK_STEP {
            self.enter_at(now, None, &Input::ClockSetBack);
            self.doubles.clock_set_back();
        } else if let Some(slept) = self.clocks.slept_since(before) {
            log::line(format_args!("the machine slept for {} s", slept.as_secs()));
            self.enter_at(now, None, &Input::Slept(slept));
        }
        now
    }

    /// Whether [`Self::now`] would find that the machine has slept.
    pub fn has_slept(&self) -> bool {
        Clocks::read().slept_since(self.clocks).is_some()
    }

    fn enter_at(&mut self, at: Millis, stamp: Option<Stamp>, input: &Input) -> Vec<String> {
        let input = &*Hider::input(self.monitor.hider(), input);
        // A session's deadline must be met by something that is journalled, or a restart would fire its alert again.
        let is_due = self.monitor.next_session_deadline().is_some_and(|due| due <= at);
        if is_due && input.is_resent() {
            self.enter_at(at, None, &Input::Tick);
        }
        let is_journalled = !input.is_resent() && (is_due || *input != Input::Tick);
        if is_journalled {
            // A replay must meet a late input at the same time as the monitor does now.
            if self.is_ahead && at < self.monitor.now() {
                self.journal.append(self.monitor.now(), None, &Input::Tick);
            }
            self.journal.append(at, stamp, input);
        }
        self.is_ahead = !is_journalled;
        self.generation += 1;
        let mut ended = Vec::new();
        let mut changes = Vec::new();
        let events_before = input.session().and_then(|session| self.monitor.event_count(session));
        for effect in self.monitor.handle(at, input) {
            match effect {
                Effect::Changed { session, state } => {
                    ended.extend(state.is_none().then(|| session.clone()));
                    changes.push(session);
                }
                Effect::Alert(_) | Effect::Rose { .. } => self.alerts.push(effect),
            }
        }
        // A copy that came by a second route is not an event of its own.
        let is_copy = matches!(input, Input::Event(hook, _) if  events_before == self.monitor.event_count(&hook.session)
            && (events_before.is_some() || self.monitor.signal_of(input) == Some(Signal::Ended)));
        changes.extend(input.session().filter(|_| !is_copy).map(String::from));
        changes.dedup();
        self.unlogged.extend(changes.iter().map(|session| evidence::log_line(input, session, &self.monitor)));
        ended
    }

    /// Writes the journal, and says whether it now holds everything. Returns the alerts, which
    /// waited for this so that a restart can't fire them again.
    pub fn commit(&mut self) -> (bool, Vec<Effect>) {
        log::lines(self.unlogged.drain(..));
        self.doubles.end_turn();
        // Only news brings a deleted journal back, since the rest of its directory may be about to go.
        let has_news = self.journal.has_unwritten() || self.failure.is_some();
        let mut written = self.journal.commit(&self.monitor);
        if written.is_ok() && self.expire_at <= Instant::now() {
            self.expire_at = Instant::now() + EXPIRY_INTERVAL;
            let now = self.now();
            self.enter_at(now, None, &Input::Tick);
            written = self.journal.commit(&self.monitor).and_then(|()| self.journal.expire(&self.monitor, now));
        }
        if let Some(hider) = self.monitor.hider().filter(|_| self.owes_erasure && written.is_ok()) {
            written = self.journal.erase_text(&self.paths, &self.monitor, hider);
            self.owes_erasure = written.is_err();
            self.generation += u64::from(written.is_ok());
        }
        if written.as_ref().is_err_and(journal::is_corruption) || (has_news && self.journal.is_lost(&self.paths)) {
            written = self.journal.replace(&self.paths, &self.monitor);
            self.problems().for_each(log::line);
        }
        let failure = written
            .err()
            .map(|error| Text::from(format!("can't write {}: {error}", journal::path(&self.paths).display())));
        if failure.is_some() != self.failure.is_some() {
            log::line(failure.as_deref().unwrap_or("the journal is being written again"));
            self.generation += 1;
        }
        self.failure = failure.map(|failure| (failure, Instant::now() + RETRY_INTERVAL));
        if self.failure.is_none() {
            std::mem::take(&mut self.collected).into_iter().for_each(|stamp| self.inbox.remove(stamp));
        }
        (self.failure.is_none(), std::mem::take(&mut self.alerts))
    }

    /// When [`Self::commit`] is due even if nothing comes in.
    pub fn next_commit(&self) -> Instant {
        self.failure.as_ref().map_or(self.expire_at, |(_, retry_at)| *retry_at)
    }

    pub fn problems(&self) -> impl Iterator<Item = Problem> {
        let failure = self.failure.as_ref().map(|(failure, _)| Problem::Other(failure.clone()));
        set_aside::notices(&self.paths).into_iter().map(Problem::SetAside).chain(failure)
    }
}
