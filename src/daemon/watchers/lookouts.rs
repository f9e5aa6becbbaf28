//! Has each agent's lookout look whenever its folders change, its sessions have news, or it has asked to.

use crate::{
    base::time::Millis,
    host::{
        agent::{Agents, Lookout},
        paths::Paths,
        sources::folders::Changed,
    },
    model::{
        dialect::{Dialect, Signal},
        input::Input,
        monitor::Monitor,
    },
};
use std::{path::PathBuf, time::Duration};
use tokio::time::Instant;

/// An agent writes in bursts. One look covers all that it writes in this time.
const SETTLE: Duration = Duration::from_millis(40);

#[derive(Default)]
pub struct Lookouts(Vec<Posted>);

struct Posted {
    agent: &'static Dialect,
    lookout: Box<dyn Lookout>,
    folders: Vec<PathBuf>,
    due: Option<Instant>,
}

impl Posted {
    fn look_in(&mut self, wait: Duration) {
        self.due = super::sooner(self.due, Some(wait));
    }
}

impl Lookouts {
    /// All are due at once.
    pub fn new(agents: Agents, paths: &Paths) -> Self {
        let posted = agents.all.iter().filter_map(|agent| {
            let lookout = agent.lookout(paths)?;
            Some(Posted { agent: agent.dialect(), lookout, folders: Vec::new(), due: Some(Instant::now()) })
        });
        Self(posted.collect())
    }

    pub fn folders(&self) -> impl Iterator<Item = PathBuf> {
        self.0.iter().flat_map(|posted| posted.folders.clone())
    }

    pub fn due(&self) -> Option<Instant> {
        self.0.iter().filter_map(|posted| posted.due).min()
    }

    pub fn note_change(&mut self, changed: &Changed) {
        let is_in = |folder: &PathBuf| match changed {
            Changed::Everything => true,
            Changed::Files(files) => files.iter().any(|file| file.parent() == Some(folder)),
        };
        self.0.iter_mut().filter(|posted| posted.folders.iter().any(is_in)).for_each(|posted| posted.look_in(SETTLE));
    }

    /// Makes those due at once that must look before `input` is entered.
    pub fn expect(&mut self, input: &Input, monitor: &Monitor) {
        for posted in &mut self.0 {
            let known = monitor.known(posted.agent);
            let ends_turn = match input {
                Input::Event(_, origin) if origin.agent.as_str() == posted.agent.name => {
                    posted.lookout.has_last_word() && monitor.signal_of(input).is_some_and(Signal::ends_turn)
                }
                Input::Exit(process) => {
                    known.report(*process).is_some() || known.sessions().any(|(_, it)| it.process == Some(*process))
                }
                _ => false,
            };
            if ends_turn {
                posted.look_in(Duration::ZERO);
            }
        }
    }

    /// Keeps up with an input that came from anywhere but a lookout.
    pub fn note_input(&mut self, input: &Input) {
        let concerns = |posted: &&mut Posted| match input {
            Input::Event(_, origin) => origin.agent.as_str() == posted.agent.name,
            Input::Exit(_) => true,
            _ => false,
        };
        self.0.iter_mut().filter(concerns).for_each(|posted| posted.look_in(SETTLE));
    }

    /// What the lookouts that are due have seen, and whether any of them now wants other folders watched.
    pub fn look(&mut self, monitor: &Monitor, now: Millis) -> (Vec<Input>, bool) {
        let (mut inputs, mut moved) = (Vec::new(), false);
        for posted in self.0.iter_mut().filter(|posted| posted.due.is_some_and(|due| due <= Instant::now())) {
            let sighting = posted.lookout.look(monitor.known(posted.agent), now);
            inputs.extend(sighting.inputs);
            posted.due = super::sooner(None, sighting.again_in);
            if posted.folders != sighting.folders {
                (posted.folders, moved) = (sighting.folders, true);
                // Something may be written before the watch is in place.
                posted.look_in(SETTLE);
            }
        }
        (inputs, moved)
    }
}
