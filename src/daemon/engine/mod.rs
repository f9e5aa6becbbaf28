//! The monitor together with its journal: every input that reaches one reaches the other, once.

mod storage;
mod turns;

use super::{catch_up::Fold, doubles::Doubles, sleep::Clocks};
use crate::{
    base::{text::Text, time::Millis},
    host::{
        log,
        outputs::evidence,
        paths::Paths,
        store::{
            inbox::{Inbox, Stamp},
            journal::{Journal, erasure},
            set_aside::SetAside,
        },
    },
    model::{
        dialect::Signal,
        hiding::Hider,
        input::Input,
        monitor::{Effect, Monitor},
        settings::Settings,
    },
};
use std::{collections::BTreeSet, sync::Arc, time::Duration};
use tokio::time::Instant;

/// A wall clock that is behind the latest input by more than this has been set back.
const CLOCK_STEP: Duration = Duration::from_millis(50);

/// About the most that a crash takes from a quiet turn in the log. Each note is a write to the disk.
const NOTE_INTERVAL: Duration = Duration::from_mins(5);

pub struct Engine {
    paths: Arc<Paths>,
    monitor: Monitor,
    journal: Journal,
    turns: turns::Turns,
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
    /// When [`Self::note_watching`] is next due.
    note_at: Instant,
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
            turns: turns::Turns::new(&paths, settings, monitor.now()),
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
            note_at: Instant::now() + NOTE_INTERVAL,
            generation: 1,
        };
        engine.problems().for_each(log::line);
        Ok(engine)
    }

    pub fn configure(&mut self, settings: Settings) {
        self.owes_erasure = erasure::is_due(&self.paths, settings.hider);
        self.turns.configure(&settings);
        self.monitor.configure(settings);
        self.generation += 1;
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

    /// Journals that the daemon has watched until now. The next one counts a turn that it finds over up to there.
    pub fn note_watching(&mut self) {
        self.note_at = Instant::now() + NOTE_INTERVAL;
        if self.monitor.is_logging_a_turn() {
            let now = self.now();
            self.enter_at(now, None, &Input::Tick);
            self.journal.append(now, None, &Input::Tick);
        }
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
                Effect::Logged(entry) => self.turns.append(entry),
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
}

impl Fold for Engine {
    fn monitor(&self) -> &Monitor {
        &self.monitor
    }

    fn enter(&mut self, stamp: Option<Stamp>, input: &Input) -> Vec<String> {
        if !self.monitor.is_news(input) {
            return Vec::new();
        }
        let now = self.now();
        if stamp.is_some_and(|stamp| !self.doubles.admit(stamp, self.collected.contains(&stamp))) {
            return Vec::new();
        }
        self.enter_at(stamp.map_or(now, |stamp| stamp.at().min(now)), stamp, input)
    }

    fn amend(&mut self, input: &Input) {
        self.enter_at(self.monitor.now(), None, input);
    }
}
