//! Finds Codex's processes. One counts only for the directory that its own variables or open files name.

use super::HOME;
use crate::{
    agents::codex::{
        command::{self, Role},
        pairing::Terminal,
    },
    host::{
        os::{self, process::search},
        sources::projects::normalise,
        terminals,
    },
    model::process::Process,
};
use std::path::Path;

/// A hook is run through the user's shell, which may start another.
const MOST_ANCESTORS: usize = 3;

pub fn role(pid: u32) -> Role {
    command::role(&os::process::arguments(pid))
}

pub fn running_this_hook() -> Option<(u32, Role)> {
    os::process::ancestors().take(MOST_ANCESTORS).map(|pid| (pid, role(pid))).find(|(_, role)| *role != Role::Other)
}

/// Every Codex that could run or show a thread, whatever its directory.
pub fn all() -> Vec<(Process, Role)> {
    let found = search::named(command::is_codex).into_iter().map(|process| (process, role(process.pid)));
    found.filter(|(_, role)| *role != Role::Other).collect()
}

/// The directory that the process names is compared as text and never opened, since it may be on a mount that hangs.
pub fn uses(process: Process, account: &Path) -> bool {
    let Some(own) = HOME.of_process(process.pid) else { return false };
    let is_own = |path: &Path| os::dirs::fingerprint(&normalise(path)) == os::dirs::fingerprint(&normalise(&own));
    is_own(account) || account.canonicalize().is_ok_and(|real| is_own(&real))
}

/// The directory that it works in.
pub fn folder(process: Process) -> Option<String> {
    let (own, arguments) = (search::directory(process.pid)?, os::process::arguments(process.pid));
    Some(normalise(&own.join(command::chosen_directory(&arguments).unwrap_or_default())).to_str()?.into())
}

/// With no title yet.
pub fn terminal(process: Process) -> Terminal {
    Terminal {
        process,
        started_at: os::process::start_time(process),
        folder: folder(process),
        pane: terminals::pane_of(process.pid),
        title: None,
    }
}
