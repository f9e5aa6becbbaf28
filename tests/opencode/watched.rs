//! OpenCode's lookout and a monitor, in the test's own process, so that a test says when they look.

use super::stand_in::{Launch, OpenCode, Ticks};
use crate::home::Home;
use andon::{
    agents::{self, opencode},
    host::{agent::Lookout, os},
    model::{
        input::Input,
        monitor::Monitor,
        state::State,
        view::{SessionView, View},
    },
};
use std::sync::Arc;

pub struct Watched {
    pub home: Home,
    pub ticks: Ticks,
    lookout: Box<dyn Lookout>,
    monitor: Monitor,
}

impl Watched {
    pub fn new() -> Self {
        let home = Home::new();
        let lookout = opencode::host::AGENT.lookout(&home.paths).unwrap();
        Self { home, ticks: Ticks::default(), lookout, monitor: Monitor::new(agents::settings()) }
    }

    /// With one client, which has been seen and then opens the conversation `ses_a`.
    pub fn with_client() -> (Self, OpenCode) {
        let mut watched = Self::new();
        let mut client = watched.start();
        watched.expect(&["waiting_input"]);
        client.open("ses_a");
        (watched, client)
    }

    pub fn start(&self) -> OpenCode {
        Launch::new(&self.home, "api").start(&self.ticks)
    }

    /// Looks, and checks that a restarted daemon would add nothing, and that one with no journal would see the same states.
    #[track_caller]
    pub fn look(&mut self) -> View {
        let view = self.look_once();
        let restarted = self.fresh_lookout().look(self.monitor.known(&opencode::DIALECT), self.ticks.next()).inputs;
        assert!(restarted.iter().all(Input::is_resent), "a restart would tell {restarted:#?}");
        let mut anew = Monitor::new(agents::settings());
        feed(&mut *self.fresh_lookout(), &mut anew, &self.ticks);
        let states = |view: &View| {
            let mut states: Vec<_> = view.sessions.iter().map(|one| (one.id.clone(), one.state.name())).collect();
            states.sort();
            states
        };
        assert_eq!(states(&anew.view()), states(&view));
        view
    }

    pub fn look_once(&mut self) -> View {
        feed(&mut *self.lookout, &mut self.monitor, &self.ticks);
        self.monitor.view()
    }

    /// Each session is its state, then `unseen` and its detail if it has them: `waiting_input unseen: All done.`
    #[track_caller]
    pub fn expect(&mut self, sessions: &[&str]) {
        assert_eq!(shown(&self.look()), sessions);
    }

    fn fresh_lookout(&self) -> Box<dyn Lookout> {
        opencode::host::AGENT.lookout(&self.home.paths).unwrap()
    }
}

/// In the order of the alphabet.
pub fn shown(view: &View) -> Vec<String> {
    let words = |one: &Arc<SessionView>| {
        let unseen = if one.unseen && one.state == State::WaitingInput { " unseen" } else { "" };
        format!("{}{unseen}{}{}", one.state.name(), if one.detail.is_empty() { "" } else { ": " }, one.detail)
    };
    let mut shown: Vec<_> = view.sessions.iter().map(words).collect();
    shown.sort();
    shown
}

fn feed(lookout: &mut dyn Lookout, monitor: &mut Monitor, ticks: &Ticks) {
    let now = ticks.next();
    let exits = monitor.processes().filter(|process| !os::process::is_alive(*process)).map(Input::Exit);
    let inputs: Vec<_> = lookout.look(monitor.known(&opencode::DIALECT), now).inputs.into_iter().chain(exits).collect();
    inputs.iter().chain([&Input::Tick]).for_each(|input| drop(monitor.handle(now, input)));
}
