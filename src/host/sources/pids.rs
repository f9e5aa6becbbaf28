//! Turns the pids of other PID namespaces into our own, so that a client in a box is watched like any other.
//!
//! A pid that can't be turned stays qualified. Its process counts as dead, unless it is known to be out of our sight.

use crate::{
    base::time::Millis,
    host::{
        clock,
        machine::claim::{Claim, Machine},
        os::{self, process::namespace},
        paths::Paths,
    },
    model::{
        input::Input,
        monitor::Monitor,
        process::{Namespace, Process},
    },
};
use std::collections::BTreeSet;

/// Gives a hook or a status line that was sent `at` this time its client's pid in our namespace.
pub fn localise(input: &mut Input, at: Millis) {
    match input {
        Input::Event(_, origin) => origin.process = origin.process.map(|process| local(process, Some(at))),
        Input::Vitals(line) => line.client = line.client.map(local_pid),
        _ => {}
    }
}

/// Whether the client that a hook named is still there.
pub fn is_alive(named: Process) -> bool {
    os::process::is_alive(local(named, None))
}

pub fn local_pid(pid: u32) -> u32 {
    local(Process { pid, start: 0 }, Some(clock::now())).pid
}

/// A box that shares our `/proc`, or has a clock of its own, reports a wrong start. Then it is enough that the process
/// was there at `sent_at`, and so is no later owner of the pid.
fn local(process: Process, sent_at: Option<Millis>) -> Process {
    let Some((_, pid)) = Namespace::split(process.pid) else { return process };
    let plain = Process { pid, ..process };
    let is_ours = namespace::qualified(pid) == process.pid;
    if is_ours && (process.start == 0 || os::process::is_alive(plain)) {
        return plain;
    }
    let was_there = |found: &Process| sent_at.is_some_and(|at| os::process::start_time(*found) <= at);
    namespace::find(process.pid, Some(process.start).filter(|start| *start != 0))
        .filter(|found| found.start == process.start || was_there(found))
        .unwrap_or(if is_ours { plain } else { process })
}

/// Learns from the state directory whether we are in a box. If the journal was left by a daemon in another namespace,
/// returns the input that gives its processes our pids.
pub fn inherit(paths: &Paths, monitor: &Monitor) -> Option<Input> {
    let claim = Claim::read(&paths.state_dir)?;
    if Machine::own().is_boxed_in(&claim.machine) {
        namespace::note_boxed();
    }
    let former = claim.pids_of?;
    let changes = monitor.processes().collect::<BTreeSet<_>>().into_iter().filter_map(|stored| {
        let ours = local(Process { pid: former.qualify(stored.pid), ..stored }, None);
        (ours != stored).then_some((stored, ours))
    });
    Some(changes.collect::<Vec<_>>()).filter(|changes| !changes.is_empty()).map(Input::Renumbered)
}
