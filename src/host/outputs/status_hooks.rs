//! Runs the user's `on_status` hooks when the overall state changes. Such a hook sets a lamp, so each runs one command at
//! a time, and its last is always about the present state.

use super::user_command;
use crate::{
    host::{
        config::{Config, UserHook},
        log,
        os::draft::Draft,
        paths::Paths,
    },
    model::{alert::Trigger, secrets::display, state::State},
};
use std::{collections::VecDeque, fs, mem, path::PathBuf, time::Duration};
use tokio::{
    task::{AbortHandle, JoinSet},
    time::Instant,
};

/// A state that has waited this long for its turn is skipped if a newer one waits too.
const STALE_AFTER: Duration = Duration::from_secs(1);

/// What the hooks have been told. `None` while they differ, or after a daemon has left in the middle of a command.
type Told = Option<Option<State>>;

pub struct StatusHooks {
    /// Holds `told`, so that the next daemon runs the hooks only if the state has changed in between.
    file: PathBuf,
    told: Told,
    /// `None` until the first look.
    lanes: Option<Vec<Lane>>,
}

struct Lane {
    hook: UserHook,
    told: Told,
    running: Option<AbortHandle>,
    waiting: VecDeque<(Option<State>, Instant)>,
}

impl StatusHooks {
    pub fn new(paths: &Paths) -> Self {
        let file = paths.state_dir.join("status.json");
        // With no file, no session has ever been told of.
        let told = fs::read(&file).map_or(Some(None), |json| serde_json::from_slice(&json).ok());
        Self { file, told, lanes: None }
    }

    /// Starts what is owed. `overall` is asked only if some hook wants to know.
    pub fn follow(&mut self, config: &Config, overall: impl FnOnce() -> Option<State>, tasks: &mut JoinSet<()>) {
        // A hook that is added later has been told of no session yet.
        let known = if self.lanes.is_some() { Some(None) } else { self.told };
        let lanes = self.lanes.get_or_insert_default();
        let mut old = mem::take(lanes);
        for hook in config.hooks.iter().filter(|hook| hook.trigger == Trigger::Status) {
            let kept = old.iter().position(|lane| lane.hook == *hook).map(|place| old.remove(place));
            let new = || Lane { hook: hook.clone(), told: known, running: None, waiting: VecDeque::new() };
            lanes.push(kept.unwrap_or_else(new));
        }
        if !lanes.is_empty() {
            let state = overall();
            lanes.iter_mut().for_each(|lane| lane.advance(state, tasks));
            self.record();
        }
    }

    /// Notes on disk what the hooks have been told.
    pub fn record(&mut self) {
        let Some(lanes @ [first, ..]) = self.lanes.as_deref() else { return };
        let told = first.told.filter(|_| lanes.iter().all(|lane| lane.told == first.told && !lane.is_running()));
        if mem::replace(&mut self.told, told) != told {
            let json = told.and_then(|state| serde_json::to_vec(&state).ok()).unwrap_or_default();
            // Without it, the next daemon may repeat a state or miss one.
            Draft::of(&self.file, json).and_then(Draft::replace).ok();
        }
    }
}

impl Lane {
    fn is_running(&self) -> bool {
        self.running.as_ref().is_some_and(|task| !task.is_finished())
    }

    fn advance(&mut self, state: Option<State>, tasks: &mut JoinSet<()>) {
        if self.waiting.back().map(|(newest, _)| *newest).or(self.told) != Some(state) {
            self.waiting.push_back((state, Instant::now()));
        }
        while self.waiting.len() > 1 && self.waiting.pop_front_if(|(_, at)| at.elapsed() > STALE_AFTER).is_some() {}
        while !self.is_running()
            && let Some((state, _)) = self.waiting.pop_front()
        {
            let previous = self.told.replace(state);
            if previous == Some(state) {
                continue;
            }
            let hook = self.hook.clone();
            self.running = Some(tasks.spawn(async move {
                let command = user_command::about_status(&hook.command, [previous.flatten(), state]);
                if let Err(error) = user_command::run(command, hook.timeout).await {
                    log::line(format_args!("the hook `{}` failed: {error:#}", display(&hook.command)));
                }
            }));
        }
    }
}
