//! The one way in which inputs that were missed reach a monitor: the daemon's, or one that a command has restored.

use crate::{
    host::{
        agent::{Agent, Agents},
        clock,
        config::Config,
        paths::Paths,
        sources::{accounts, pids},
        store::inbox::Stamp,
        terminals,
    },
    model::{
        dialect::Signal,
        input::Input,
        monitor::{Enrolled, Monitor},
    },
};
use std::path::PathBuf;

/// A monitor, and whatever else must hear of its inputs.
pub trait Fold {
    fn monitor(&self) -> &Monitor;

    /// Handles an input, unless it is no news. Returns the sessions that it ended.
    fn enter(&mut self, stamp: Option<Stamp>, input: &Input) -> Vec<String>;

    /// Handles an input without moving the monitor's time on.
    fn amend(&mut self, input: &Input);
}

/// An input that has been entered, and what it did to its session.
pub struct Entered {
    pub input: Input,
    pub ended: Vec<String>,
    pub new_root: bool,
    /// A turn has begun or ended, in which a worktree's branch may change.
    pub turn_edge: bool,
}

/// The directories in which one agent's sessions are looked for, as far as `monitor` knows them.
pub fn accounts(agent: &dyn Agent, paths: &Paths, config: &Config, monitor: &Monitor) -> Vec<PathBuf> {
    let used = monitor.known(agent.dialect()).accounts().cloned().collect();
    let names = monitor.account_names().map(String::from).collect();
    accounts::of(agent, paths, config, &Enrolled { used, names, retired: Vec::new() })
}

/// What the agent's self-reports say now.
pub fn scan(agent: &dyn Agent, accounts: &[PathBuf], monitor: &Monitor) -> Vec<Input> {
    agent.report_files().map(|files| files.scan(accounts, monitor.known(agent.dialect()))).unwrap_or_default()
}

/// The first step for a monitor that has been read from the journal.
pub fn inherit(fold: &mut impl Fold, paths: &Paths) {
    if let Some(renumbered) = pids::inherit(paths, fold.monitor().processes()) {
        fold.amend(&renumbered);
    }
}

/// Enters the events that waited in the inbox, and then the `reports` of a [`scan`], which are newer than all of them.
pub fn missed(fold: &mut impl Fold, agents: Agents, waiting: Vec<(Stamp, Input)>, reports: Vec<Input>) -> Vec<Entered> {
    // Before its time moves on, the monitor must know which self-reports changed while nobody watched.
    for report in &reports {
        if let Some(outdated) = fold.monitor().outdated_by(report) {
            fold.amend(&outdated);
        }
    }
    let events = waiting.into_iter().map(|(stamp, input)| (Some(stamp), input));
    let inputs = events.chain(reports.into_iter().map(|report| (None, report)));
    inputs.map(|(stamp, input)| enter(fold, agents, stamp, input)).collect()
}

/// Completes an input with what its sender could not know, and enters it.
pub fn enter(fold: &mut impl Fold, agents: Agents, stamp: Option<Stamp>, mut input: Input) -> Entered {
    pids::localise(&mut input, stamp.map_or_else(clock::now, Stamp::at));
    if let Input::Event(event, origin) = &mut input
        && let Some(process) = origin.process
        && origin.pane.as_ref() != fold.monitor().pane_of(&event.session)
    {
        origin.pane.take_if(|pane| terminals::is_inherited(pane, process.pid));
    }
    accounts::respell(&mut input, fold.monitor());
    let root = |monitor: &Monitor, input: &Input| monitor.root_of(input.session()?).map(String::from);
    let root_before = root(fold.monitor(), &input);
    let turn_edge =
        matches!(fold.monitor().signal_of(&input), Some(Signal::Prompted { .. } | Signal::TurnDone | Signal::TurnOver));
    if let Input::Event(event, origin) = &mut input
        && origin.root.is_none()
        && root_before.is_none()
    {
        origin.first_cwd = agents.named(&origin.agent).and_then(|agent| agent.first_directory(event, origin));
    }
    let ended = fold.enter(stamp, &input);
    Entered { new_root: root(fold.monitor(), &input) != root_before, input, ended, turn_edge }
}
