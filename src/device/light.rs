//! One state as a board keeps it, with its clocks and its alert: the whole cube, or one tile of the Tab5.

use super::{
    clock::{Clock, Stopwatch},
    icon::{Icon, PULSE_FRAMES},
    protocol::{Activity, Attention, Clocks, Command, Head, State},
};
use alloc::vec::Vec;
use core::{cmp::Reverse, time::Duration};

/// A wait that a rule or another hook settles sooner than this was never yours to answer.
const ALERT_DELAY: Duration = Duration::from_secs(1);
/// A wait this old when the board hears of it, as after a restart, is no news.
const ALERT_EXPIRY: Duration = Duration::from_secs(10);
/// The host counts whole seconds. Following smaller differences would make a clock stutter.
const CLOCK_SLACK: Duration = Duration::from_secs(2);

#[derive(Clone, Debug)]
pub struct Light {
    pub state: State,
    pub subagents: u32,
    pub tool: bool,
    pub unseen: bool,
    pub snoozed: bool,
    /// In the queue, from 1.
    pub place: Option<u32>,
    pub lost: bool,
    pub in_state: Stopwatch,
    pub work: Stopwatch,
    /// One state for each session, when this light stands for them all.
    pub sessions: Vec<State>,
    /// The head of the queue, when this light stands for all sessions.
    pub head: Option<Head>,
    /// What the host said; `None` if it is one that never says.
    needs_you: Option<bool>,
    /// When the animation began.
    entered: Duration,
    alert_at: Option<Duration>,
    /// You are looking at its dialog.
    watched: bool,
}

impl Light {
    pub fn new(now: Duration) -> Self {
        Self {
            state: State::Idle,
            subagents: 0,
            tool: false,
            unseen: false,
            snoozed: false,
            place: None,
            head: None,
            lost: false,
            in_state: Stopwatch::running(Duration::ZERO, now),
            work: Stopwatch::default(),
            sessions: Vec::new(),
            needs_you: None,
            entered: now,
            alert_at: None,
            watched: false,
        }
    }

    pub fn needs_you(&self) -> bool {
        !self.lost && self.needs_you.unwrap_or(self.state.needs_you())
    }

    /// Whether there is nothing to watch: no work, no wait and no limit to sit out.
    pub fn is_at_rest(&self) -> bool {
        self.attention() < Attention::Working
    }

    pub fn attention(&self) -> Attention {
        if self.snoozed && !self.lost {
            return Attention::Snoozed;
        }
        Attention::of(self.state, self.needs_you(), self.unseen, self.lost)
    }

    /// Orders lights as the host lists their sessions, the most urgent highest.
    pub fn urgency(&self) -> impl Ord + use<> {
        (self.attention(), self.place.map(Reverse), self.state.priority())
    }

    /// Its right to a place on the screen: the queue comes first, in its order. Only a higher one takes a place away.
    pub fn claim(&self) -> impl Ord + use<> {
        (self.place.map(Reverse), self.attention().coarse())
    }

    /// Obeys the commands that concern all sessions together. Returns what [`Light::update`] does.
    pub fn obey(&mut self, command: Command, now: Duration) -> bool {
        match command {
            Command::State(state) if state != self.state => {
                self.head = None;
                return self.update(Activity { state: Some(state), ..Activity::default() }, now);
            }
            Command::Overall(activity, head) => {
                let has_new_head = head.is_some() && head != self.head;
                self.head = head;
                return self.update(activity, now) || has_new_head;
            }
            Command::SubagentStart => self.subagents = self.subagents.saturating_add(1),
            Command::SubagentStop => self.subagents = self.subagents.saturating_sub(1),
            Command::ToolStart => self.tool = true,
            Command::ToolStop => self.tool = false,
            Command::Sessions(states) => self.sessions = states,
            _ => {}
        }
        false
    }

    /// Returns whether the state changed, or there is something to watch again, as when a machine comes within reach.
    pub fn update(&mut self, activity: Activity, now: Duration) -> bool {
        let (needed_you, was_at_rest) = (self.needs_you(), self.is_at_rest());
        let entered = activity.state.filter(|&state| state != self.state);
        if let Some(state) = entered {
            self.enter(state, now);
        }
        self.subagents = activity.subagents.unwrap_or(self.subagents);
        self.tool = activity.tool.unwrap_or(self.tool);
        (self.needs_you, self.unseen, self.lost) = (activity.needs_you, activity.unseen, activity.lost);
        (self.snoozed, self.place) = (activity.snoozed, activity.place);
        let restarted = activity.clocks.is_some_and(|clocks| self.set_clocks(clocks, now));
        if !self.needs_you() {
            self.alert_at = None;
        } else if entered.is_some() || restarted || !needed_you {
            self.entered = now;
            self.alert_at = Some(now + ALERT_DELAY.saturating_sub(self.in_state.read(now)));
        }
        let was_watched = core::mem::replace(&mut self.watched, activity.watched);
        if was_watched && !self.watched && self.needs_you() {
            self.alert_at.get_or_insert(now);
        } else if self.watched || self.in_state.read(now) > ALERT_EXPIRY {
            self.alert_at = None;
        }
        entered.is_some() || was_at_rest && !self.is_at_rest()
    }

    fn enter(&mut self, state: State, now: Duration) {
        if state.ends_work() {
            (self.subagents, self.tool, self.work) = (0, false, Stopwatch::default());
        }
        (self.state, self.entered, self.in_state) = (state, now, Stopwatch::running(Duration::ZERO, now));
        self.set_work(self.work.read(now), now);
    }

    fn set_work(&mut self, reading: Duration, now: Duration) {
        self.work = if self.state.is_working() { Stopwatch::running(reading, now) } else { Stopwatch::held(reading) };
    }

    /// Returns whether the time in this state went back, which means that one wait has followed another.
    fn set_clocks(&mut self, clocks: Clocks, now: Duration) -> bool {
        let [in_state, work] = [clocks.seconds_in_state, clocks.seconds_of_work].map(|s| Duration::from_secs(s.into()));
        let shown = self.in_state.read(now);
        if in_state > shown || shown - in_state >= CLOCK_SLACK {
            self.in_state = Stopwatch::running(in_state, now);
        }
        if work.abs_diff(self.work.read(now)) >= CLOCK_SLACK {
            self.set_work(work, now);
        }
        shown >= in_state + CLOCK_SLACK
    }

    /// True once for each new wait, when it has lasted long enough to be real.
    pub fn take_alert(&mut self, clock: &Clock) -> bool {
        self.alert_at.take_if(|at| clock.reached(*at)).is_some()
    }

    /// Without a host, or a session's machine, the last state may be untrue by now, so it is grey and still.
    pub fn icon(&self, clock: &Clock, host_lost: bool) -> Icon {
        let attention = if host_lost { Attention::Lost } else { self.attention() };
        let mut icon = Icon { subagents: self.subagents > 0, host_lost, attention, ..Icon::new(self.state) };
        if attention == Attention::Lost {
            return icon;
        }
        icon.sessions.clone_from(&self.sessions);
        icon.unseen_failure = attention == Attention::Failed && self.unseen;
        let pulse_ends = self.entered + Duration::from_secs((PULSE_FRAMES / 30).into());
        let moves =
            self.state.is_working() || self.state == State::Paused || self.needs_you() && clock.now < pulse_ends;
        if moves {
            icon.frame = clock.frames_since(self.entered);
        }
        icon.work = self.state.is_working().then(|| clock.seconds(self.work));
        icon.tool = self.tool;
        icon
    }
}
