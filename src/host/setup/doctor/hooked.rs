//! The doctor's check of the program that an agent's settings name.

use crate::host::{
    agent_setup::{Finding, RUN_SETUP, fault, note},
    ipc::wire::Build,
    os::{self, dirs},
    setup::call::Location,
    shell,
};
use std::{path::Path, process::Command, time::Duration};

/// andon answers `--version` at once, unless a virus scanner reads it first.
const TIMEOUT: Duration = Duration::from_secs(10);

/// What is wrong with a program that the settings name, if anything.
pub fn check_program(program: &str) -> Option<Finding> {
    match os::spawn::output_within(Command::new(program).arg("--version"), TIMEOUT) {
        Err(error) => Some(fault(format!("{error:#}"), RUN_SETUP)),
        Ok(version) if version.trim() != format!("andon {}", Build::OWN) => {
            Some(note(format!("{program} is {}, and this is {}", version.trim(), Build::OWN), RUN_SETUP))
        }
        Ok(_) => None,
    }
}

/// The same for the program that a shell finds there.
pub fn check_location(location: &Location) -> Option<Finding> {
    let expand = |path: &str| dirs::expand_home(Path::new(path));
    let program = match location {
        // Only the client's shell can say what a variable holds.
        Location::Path(path) if path.starts_with('$') => return None,
        Location::Path(path) => Some(expand(path)),
        Location::Search(folders) => dirs::find_program(
            "andon",
            folders.iter().filter_map(|word| Some(expand(&shell::simple_words(word)?.pop()?))),
        ),
    };
    match program {
        Some(program) => check_program(&program.to_string_lossy()),
        None => Some(fault("they look for andon on the PATH and in the usual folders, and it is in none", RUN_SETUP)),
    }
}
