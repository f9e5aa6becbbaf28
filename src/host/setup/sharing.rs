//! Whether other machines read a settings file too, and so where its entries should look for andon.
//!
//! An absolute path is the cheapest to run, but on a machine that lacks it the client shows an error at every event.

use super::{
    backup::Backup,
    call::{self, Location},
};
use crate::host::{
    agent_setup::Wanted,
    os::{self, dirs},
    shell::Shell,
};
use std::path::Path;

/// The shell through which an agent runs a command line, unless it brings one of its own.
pub const SYSTEM_SHELL: Shell = if cfg!(windows) { Shell::PowerShell } else { Shell::Posix };

/// A folder that holds one of these is under version control, or is synchronised.
const FOLDER_MARKS: [&str; 4] = [".git", ".hg", ".jj", ".stfolder"];

/// Where managers of dotfiles that copy them, or keep their repository apart, have it under the home.
const MANAGERS: [&str; 5] = [".local/share/chezmoi", ".local/share/yadm", ".dotfiles", "dotfiles", ".cfg"];

/// For entries in `file` that `shell` will run. `earlier` is where those that it has now look.
pub fn locate(wanted: &Wanted, shell: Shell, file: &Path, earlier: &[Location], backup: &Backup) -> Location {
    let Ok(home) = dirs::home() else { return wanted.program.as_str().into() };
    let home_text = dirs::with_forward_slashes(&home.to_string_lossy());
    let is_another_machines = |path: &String| {
        *path != wanted.program
            && !Path::new(path).exists()
            && call::home_of(path).is_some_and(|its_home| its_home != home_text || backup.load().is_none())
    };
    let is_for_others =
        |it: &Location| it.suits_any_machine() || matches!(it, Location::Path(path) if is_another_machines(path));
    if wanted.is_shared || earlier.iter().any(is_for_others) || is_kept_with_dotfiles(file, &home) {
        Location::for_any_machine(shell, &wanted.program, &home_text, earlier)
    } else {
        wanted.program.as_str().into()
    }
}

/// A line for set-up's report, if the entries are written for several machines.
pub fn describe(location: &Location) -> Option<String> {
    let line = "shared       the entries look for andon on each machine, and are silent where there is none";
    location.suits_any_machine().then(|| line.into())
}

/// A wrong yes costs a shell at each event, which is about a millisecond.
fn is_kept_with_dotfiles(file: &Path, home: &Path) -> bool {
    let is_marked = |folder: &Path| FOLDER_MARKS.iter().any(|mark| folder.join(mark).exists());
    let mut way = file.ancestors().take_while(|step| !home.starts_with(step));
    way.any(|step| step.is_symlink() || is_marked(step))
        || is_marked(home)
        || MANAGERS.iter().any(|manager| home.join(manager).is_dir())
        || os::machine::is_on_network(home)
}
