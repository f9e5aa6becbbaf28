//! Turns the pids of other PID namespaces into our own, so that a client in a box is watched like any other.
//!
//! A pid that can't be turned stays qualified. Its process counts as dead, unless it is known to be out of our sight.

use crate::{
    base::time::Millis,
    host::{
        clock,
        machine::claim::{Claim, Machine},
        os::process::namespace::{self, local},
        paths::Paths,
    },
    model::{input::Input, process::Process},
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

pub fn local_pid(pid: u32) -> u32 {
    local(Process { pid, start: 0 }, Some(clock::now())).pid
}

/// Learns from the state directory whether we are in a box. If the journal was left by a daemon in another namespace,
/// returns the input that gives its `stored` processes our pids.
pub fn inherit(paths: &Paths, stored: impl Iterator<Item = Process>) -> Option<Input> {
    let claim = Claim::read(&paths.state_dir)?;
    if Machine::own().is_boxed_in(&claim.machine) {
        namespace::note_boxed();
    }
    let former = claim.pids_of?;
    let changes = stored.collect::<BTreeSet<_>>().into_iter().filter_map(|stored| {
        let ours = local(Process { pid: former.qualify(stored.pid), ..stored }, None);
        (ours != stored).then_some((stored, ours))
    });
    Some(changes.collect::<Vec<_>>()).filter(|changes| !changes.is_empty()).map(Input::Renumbered)
}
