//! Sees that a command has been approved where no title shows it: the command's process appears.

use crate::{
    base::time::Millis,
    host::{
        agent::ClueFinder,
        os::{self, process::search},
    },
    model::{
        input::{Clue, Input},
        monitor::{FallbackTarget, Known},
        process::Process,
    },
};
use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

/// A dialog is looked at less often the longer it has been open, within these bounds.
const SHORTEST_INTERVAL: Duration = Duration::from_millis(100);
const LONGEST_INTERVAL: Duration = Duration::from_millis(500);

/// A process's start is known only to a tick of the system's clock.
const TICK: Duration = Duration::from_millis(10);

/// Codex gives every command the id of its thread, and of the session that a subagent's thread is part of.
const IDS: [&str; 2] = ["CODEX_THREAD_ID", "CODEX_SESSION_ID"];

/// The commands that have started since each dialog opened, by its session and that time.
#[derive(Default)]
pub struct Approvals(BTreeMap<(String, Millis), BTreeSet<Process>>);

impl ClueFinder for Approvals {
    fn prepare(&mut self, _target: &FallbackTarget, _now: Millis) -> Duration {
        SHORTEST_INTERVAL
    }

    fn look(&mut self, known: Known, now: Millis) -> (Vec<Input>, Option<Duration>) {
        let (mut before, mut clues) = (std::mem::take(&mut self.0), Vec::new());
        for target in known.fallback_targets() {
            let Some((runner, since)) = target.dialog else { continue };
            let key = (target.session.to_owned(), since);
            let mut started = before.remove(&key).unwrap_or_default();
            started.extend(commands(runner, target.session, since));
            clues.push(Input::Clue { session: key.0.clone(), clue: Clue::ToolProcesses(started.len()) });
            self.0.insert(key, started);
        }
        let interval = |(_, since): &(_, Millis)| (now.since(*since) / 8).clamp(SHORTEST_INTERVAL, LONGEST_INTERVAL);
        (clues, self.0.keys().map(interval).min())
    }
}

fn commands(runner: Process, session: &str, since: Millis) -> impl Iterator<Item = Process> {
    let children = runner.local_pid().map(search::children).unwrap_or_default().into_iter();
    children.filter_map(os::process::identify).filter(move |child| {
        let is_of_session = |variables: search::Variables| IDS.iter().any(|id| variables.get(id) == Some(session));
        os::process::start_time(*child) + TICK >= since && is_of_session(search::Variables::of(child.pid, &IDS))
    })
}
