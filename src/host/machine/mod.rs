//! Gives each machine that mounts a home a state directory of its own.
//!
//! The first keeps the usual one, and the others get folders inside it. Each directory has a [`Claim`] that says whose it is.

pub mod choice;
pub mod claim;

use super::os::{self, dirs};
use choice::{Candidate, DaemonThere};
use claim::{Claim, Machine};
use std::{
    fs::{self, File, TryLockError},
    io::ErrorKind,
    iter,
    path::{Path, PathBuf},
    thread,
    time::Duration,
};

/// The folder that holds the state directories of all machines but the first.
pub const OTHERS: &str = "other-machines";

const CONNECT_TIMEOUT: Duration = Duration::from_millis(10);

/// A daemon of this machine that is starting or leaving holds its lock with no socket for less than this.
const CHANGEOVER: Duration = Duration::from_millis(30);

/// This machine's state directory, which may not exist yet. Writes nothing.
pub fn state_dir(usual: PathBuf) -> PathBuf {
    let boot = os::machine::boot_id();
    // Every hook comes through here, and nearly all leave at once.
    if boot.is_empty() || Claim::read(&usual).is_some_and(|claim| claim.machine.is_here(&boot)) {
        return usual;
    }
    let (us, others) = (Machine::own(), usual.join(OTHERS));
    let mut folders: Vec<_> = fs::read_dir(&others).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    folders.sort();
    let is_on_network = os::machine::is_on_network(&usual);
    let mut directories: Vec<_> = iter::once(usual).chain(folders).collect();
    let look = || directories.iter().map(|directory| look_at(directory)).collect::<Vec<_>>();
    let mut candidates = look();
    if choice::is_in_doubt(&us, &candidates) {
        thread::sleep(CHANGEOVER);
        candidates = look();
    }
    match choice::choose(&us, &candidates, is_on_network) {
        Some(index) => directories.swap_remove(index),
        None => others.join(dirs::fingerprint(format!("{us:?}").as_ref())),
    }
}

/// The claim is read last, since a daemon writes it before it takes the lock.
fn look_at(directory: &Path) -> Candidate {
    let is_locked = || {
        let lock = File::open(dirs::lock_file(directory));
        lock.is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
    };
    if !is_locked() && Claim::read(directory).is_none() {
        return Candidate { daemon: DaemonThere::NoSign, owner: None };
    }
    let daemon = match os::channel::connect(directory, CONNECT_TIMEOUT).map_err(|error| error.kind()) {
        Ok(_) | Err(ErrorKind::TimedOut) => DaemonThere::Reachable,
        Err(ErrorKind::ConnectionRefused) if is_locked() => DaemonThere::Elsewhere,
        Err(_) => DaemonThere::NoSign,
    };
    Candidate { daemon, owner: Claim::read(directory).map(|claim| claim.machine) }
}
