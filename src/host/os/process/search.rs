//! Finds an agent's clients among the running processes, and says where each runs.
//!
//! Nothing here touches a directory that a process names, so a dead mount can't hold it up.

use super::{identify, system};
use crate::model::process::Process;
use std::path::PathBuf;

pub use system::{children, directory, has_open, parent, positions_in, terminal};

/// The variable that names a user's home directory.
const HOME: &str = if cfg!(windows) { "USERPROFILE" } else { "HOME" };

/// The processes whose program is `wanted`, oldest first. The name is in lower case, with no directory or `.exe`, and
/// may be cut to 15 bytes. Only that name is read of any other process.
pub fn named(wanted: impl Fn(&str) -> bool) -> Vec<Process> {
    let is_wanted = |name: &str| wanted(name.strip_suffix(".exe").unwrap_or(name));
    let pids = system::names().into_iter().filter(|(_, name)| is_wanted(&name.to_lowercase()));
    let mut found: Vec<_> = pids.filter_map(|(pid, _)| identify(pid)).collect();
    found.sort_by_key(|process| (process.start, process.pid));
    found
}

/// Whether the process talks to a terminal. Only Linux tells if its input or output has been redirected.
pub fn is_interactive(pid: u32) -> bool {
    let is_redirected = |descriptor: u8| {
        let file = std::fs::read_link(format!("/proc/{pid}/fd/{descriptor}"));
        file.is_ok_and(|file| !file.starts_with("/dev") || file.ends_with("null"))
    };
    terminal(pid).is_some() && !(cfg!(target_os = "linux") && (is_redirected(0) || is_redirected(1)))
}

/// Some of the variables that a process was started with. The others may be secrets, and are not kept.
#[derive(Clone, Debug, Default)]
pub struct Variables(Vec<(String, String)>);

impl Variables {
    /// Keeps the `chosen`, and the one that names the home. Another user's process has none.
    pub fn of(pid: u32, chosen: &[&str]) -> Self {
        let kept = [chosen, &[HOME]].concat();
        let keep = |pair: &String| {
            let (name, value) = pair.split_once('=').filter(|(_, value)| !value.is_empty())?;
            let name = kept
                .iter()
                .find(|kept| if cfg!(windows) { kept.eq_ignore_ascii_case(name) } else { **kept == name })?;
            Some(((*name).to_owned(), value.to_owned()))
        };
        Self(system::environment(pid).iter().filter_map(keep).collect())
    }

    /// An empty variable counts as unset.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(kept, _)| kept == name).map(|(_, value)| value.as_str())
    }

    pub fn home(&self) -> Option<PathBuf> {
        self.get(HOME).map(PathBuf::from)
    }
}
