//! Processes in other PID namespaces, which only Linux has: bubblewrap's boxes, and containers.
//!
//! A namespace sees the processes of those inside it, under pids of its own. A process's start time is the same in all.

#[cfg(target_os = "linux")]
use super::system;
use super::{identify, is_alive};
use crate::{
    base::time::Millis,
    model::process::{Namespace, Process},
};
use std::{
    collections::BTreeSet,
    sync::{
        LazyLock, Mutex, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
};

/// Searching all processes takes milliseconds, so each one found is kept for as long as it lives.
static FOUND: Mutex<Vec<(u32, Process)>> = Mutex::new(Vec::new());

/// The pids and starts that a search has not found. A process that had started by then won't turn up later.
static MISSING: Mutex<BTreeSet<(u32, u64)>> = Mutex::new(BTreeSet::new());

/// Past this many they are forgotten, and searched for again.
const MOST_MISSING: usize = 4096;

/// The marks of the namespaces that are known to be in use, but are not inside ours.
static OUT_OF_SIGHT: Mutex<BTreeSet<u32>> = Mutex::new(BTreeSet::new());

static IS_BOXED: AtomicBool = AtomicBool::new(false);

pub fn own() -> Option<Namespace> {
    static OWN: LazyLock<Option<Namespace>> = LazyLock::new(|| system::namespace("self"));
    *OWN
}

/// One of our own pids, in the form that means the same in every namespace.
pub fn qualified(pid: u32) -> u32 {
    own().map_or(pid, |own| own.qualify(pid))
}

/// The live process that has this qualified pid. `start` is needed for another user's process, and for one that is in a
/// namespace further in than the pid's.
pub fn find(qualified: u32, start: Option<u64>) -> Option<Process> {
    let (mark, pid) = Namespace::split(qualified)?;
    let mut found = FOUND.lock().unwrap_or_else(PoisonError::into_inner);
    let known =
        found.iter().find(|(key, process)| *key == qualified && start.is_none_or(|start| start == process.start));
    if let Some((_, process)) = known.filter(|(_, process)| is_alive(*process)) {
        return Some(*process);
    }
    let mut missing = MISSING.lock().unwrap_or_else(PoisonError::into_inner);
    if start.is_some_and(|start| missing.contains(&(qualified, start))) {
        return None;
    }
    let candidates = system::all().filter_map(|ours| {
        let namespace = system::namespace(&ours.to_string());
        if namespace == own() {
            return None;
        }
        let process = identify(ours)?;
        let (is_inside, began_then) = (namespace.is_some_and(|its| its.mark() == mark), Some(process.start) == start);
        let pids = (is_inside || began_then).then(|| system::inner_pids(ours))?;
        let (innermost, between) = pids.split_last()?;
        let fits =
            if *innermost == pid { is_inside || namespace.is_none() } else { began_then && between.contains(&pid) };
        fits.then_some(((began_then, is_inside), process))
    });
    let Some((_, process)) = candidates.max() else {
        if missing.len() == MOST_MISSING {
            missing.clear();
        }
        missing.extend(start.map(|start| (qualified, start)));
        return None;
    };
    found.retain(|(key, process)| *key != qualified && is_alive(*process));
    found.push((qualified, process));
    Some(process)
}

/// Notes that a caller whom we can't see has named this pid.
pub fn note_out_of_sight(qualified: u32) {
    let mark = Namespace::split(qualified).map(|(mark, _)| mark);
    OUT_OF_SIGHT.lock().unwrap_or_else(PoisonError::into_inner).extend(mark);
}

/// Notes that we are in a box, so that not finding a process says nothing about it.
pub fn note_boxed() {
    IS_BOXED.store(true, Ordering::Relaxed);
}

/// Whether a process that was not found may be alive all the same.
pub fn is_out_of_sight(qualified: u32) -> bool {
    Namespace::split(qualified).is_some_and(|(mark, _)| {
        IS_BOXED.load(Ordering::Relaxed) || OUT_OF_SIGHT.lock().unwrap_or_else(PoisonError::into_inner).contains(&mark)
    })
}

/// The other systems have no namespaces, and so nothing to search.
#[cfg(not(target_os = "linux"))]
mod system {
    pub fn namespace(_entry: &str) -> Option<super::Namespace> {
        None
    }

    pub fn all() -> impl Iterator<Item = u32> {
        std::iter::empty()
    }

    pub fn inner_pids(_pid: u32) -> Vec<u32> {
        Vec::new()
    }
}

/// The process by its pid in our namespace, if it can be found.
///
/// A box that shares our `/proc`, or has a clock of its own, reports a wrong start. Then it is enough that the process
/// was there at `sent_at`, and so is no later owner of the pid.
pub fn local(process: Process, sent_at: Option<Millis>) -> Process {
    let Some((_, pid)) = Namespace::split(process.pid) else { return process };
    let plain = Process { pid, ..process };
    let is_ours = qualified(pid) == process.pid;
    if is_ours && (process.start == 0 || super::is_alive(plain)) {
        return plain;
    }
    let was_there = |found: &Process| sent_at.is_some_and(|at| super::start_time(*found) <= at);
    find(process.pid, Some(process.start).filter(|start| *start != 0))
        .filter(|found| found.start == process.start || was_there(found))
        .unwrap_or(if is_ours { plain } else { process })
}
