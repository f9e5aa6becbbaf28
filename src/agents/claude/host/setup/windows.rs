//! Which shell the client runs a command line in on Windows: Git Bash if it finds one, and otherwise PowerShell.

use super::settings::{Settings, Wrap};
use crate::host::{
    os::dirs,
    setup::call::{self, Location},
};
use std::{collections::BTreeMap, env, path::PathBuf};

const BASH_VARIABLE: &str = "CLAUDE_CODE_GIT_BASH_PATH";

/// Always, on other systems.
pub fn has_posix_shell(settings: &Settings) -> bool {
    if !cfg!(windows) {
        return true;
    }
    let variables: BTreeMap<String, serde_json::Value> = settings.get("env").unwrap_or_default();
    let in_settings = variables.get(BASH_VARIABLE).and_then(|path| path.as_str()).map(PathBuf::from);
    let named = in_settings.into_iter().chain(env::var_os(BASH_VARIABLE).map(PathBuf::from));
    // Git's program is in `cmd` or `mingw64\bin` of its folder.
    let git = dirs::find_program("git", []).unwrap_or_default();
    let usual = env::var_os("PROGRAMFILES").map(|programs| PathBuf::from(programs).join("Git"));
    let folders = git.ancestors().skip(2).take(2).map(PathBuf::from).chain(usual);
    named.chain(folders.map(|folder| folder.join("bin").join("bash.exe"))).any(|bash| bash.is_file())
}

/// How the status line is to name andon, which the hooks find at `hooks`, and to hold the user's command. `None` if no
/// line would run.
pub fn status_line_form(hooks: &Location, has_posix_shell: bool) -> Option<(Location, Wrap)> {
    let (Location::Path(program), true) = (hooks, cfg!(windows)) else { return Some((hooks.clone(), Wrap::Quoted)) };
    let either = call::for_either_shell(program, dirs::tilde().as_deref(), dirs::short_path(program).as_deref());
    Some((Location::Path(either.or_else(|| has_posix_shell.then(|| program.clone()))?), Wrap::Escaped))
}
