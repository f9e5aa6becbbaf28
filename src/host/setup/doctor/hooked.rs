//! The doctor's check of the program that an agent's settings name.

use crate::host::{
    agent_setup::{Finding, RUN_SETUP, fault, note},
    ipc::wire::Build,
    os,
};
use std::{process::Command, time::Duration};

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
