//! The file in a state directory that says which machine it belongs to, and whose pids its journal holds.
//!
//! These types are its format, so a field that is renamed must keep its key.

use crate::{
    host::os::{self, dirs, draft::Draft},
    model::process::Namespace,
};
use serde::{Deserialize, Serialize};
use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

const FILE: &str = "machine.json";

/// A real one is under half of this.
const LARGEST_FILE: usize = 1024;

/// A machine, as it looks from one PID namespace.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Machine {
    pub id: String,
    pub host: String,
    pub boot: String,
    pub namespace: Option<Namespace>,
    /// When the namespace's process 1 started.
    pub init_start: u64,
    /// A fingerprint of that process's command line.
    pub init_command: String,
}

impl Machine {
    pub fn own() -> Self {
        Self {
            id: os::machine::id(),
            host: os::machine::host_name(),
            boot: os::machine::boot_id(),
            namespace: os::process::namespace::own(),
            init_start: os::process::identify(1).map_or(0, |init| init.start),
            init_command: dirs::fingerprint(os::process::arguments(1).join(" ").as_ref()),
        }
    }

    pub fn is_here(&self, boot: &str) -> bool {
        self.boot == boot && self.namespace == os::process::namespace::own()
    }

    /// Whether `other` is likely to be around our namespace, which the kernel won't say. Such a one is older. But an
    /// older one that began with the same command, or has another host name, is a container that had our files before.
    pub fn is_boxed_in(&self, other: &Self) -> bool {
        let is_older = other.init_start < self.init_start;
        let is_predecessor = other.init_command == self.init_command || other.host != self.host;
        self.boot == other.boot
            && self.namespace != other.namespace
            && self.namespace != Some(Namespace::OUTERMOST)
            && (other.namespace == Some(Namespace::OUTERMOST) || (is_older && !is_predecessor))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Claim {
    /// As its outermost daemon saw it.
    pub machine: Machine,
    /// The namespace of the last daemon since the machine started.
    pub pids_of: Option<Namespace>,
}

impl Claim {
    pub fn read(state_dir: &Path) -> Option<Self> {
        let mut buffer = [0; LARGEST_FILE];
        let length = File::open(state_dir.join(FILE)).ok()?.read(&mut buffer).ok()?;
        serde_json::from_slice(&buffer[..length]).ok()
    }

    /// Makes the directory this machine's, before a daemon takes its lock. False if another machine has just done so.
    pub fn stake(state_dir: &Path) -> bool {
        let claim = Self { machine: Machine::own(), pids_of: None };
        let is_ours = |present: Self| present.machine.boot == claim.machine.boot;
        let present = Self::read(state_dir);
        if claim.machine.boot.is_empty() || present.clone().is_some_and(is_ours) {
            return true;
        }
        // A full disk must not keep the daemon from starting.
        claim.write(state_dir, present.is_some()).is_ok() || Self::read(state_dir).is_none_or(is_ours)
    }

    /// Records that the journal's pids are now those of this process's namespace.
    pub fn renew(state_dir: &Path) -> io::Result<()> {
        let (us, present) = (Machine::own(), Self::read(state_dir));
        let outer = present.clone().map(|claim| claim.machine).filter(|outer| us.is_boxed_in(outer));
        let claim = Self { pids_of: us.namespace, machine: outer.unwrap_or(us) };
        if claim.machine.boot.is_empty() || present.as_ref() == Some(&claim) {
            return Ok(());
        }
        claim.write(state_dir, true)
    }

    fn write(&self, state_dir: &Path, replace: bool) -> io::Result<()> {
        let path = state_dir.join(FILE);
        let draft = Draft::of(&path, serde_json::to_vec(self)?)?;
        if replace { draft.replace() } else { draft.create() }
    }
}
