//! What `andon setup`, `uninstall` and `doctor` ask of an agent whose settings must name andon.

use super::paths::Paths;
use crate::{base::text::Text, model::view::View};
use anyhow::Result;
use std::path::PathBuf;

pub const RUN_SETUP: &str = "Run `andon setup`.";

pub trait Setup {
    /// Whether set-up adds anything to what andon knows of the agent.
    fn is_needed(&self) -> bool {
        true
    }

    /// Works out how to make the agent run andon. It may refuse, and writes nothing.
    fn plan(&self, paths: &Paths, wanted: &Wanted) -> Result<Plan>;

    fn uninstall(&self, paths: &Paths, report: &mut Steps) -> Result<Leftovers>;

    /// The agent's directories, besides the one in `paths`, that are set up.
    fn other_dirs(&self, _paths: &Paths) -> Vec<PathBuf> {
        Vec::new()
    }

    /// On a machine that `has_remotes`, an agent that is neither installed nor set up is no fault.
    fn examine(&self, paths: &Paths, view: &View, has_remotes: bool) -> Findings;
}

/// What an agent's settings are to run.
pub struct Wanted {
    /// andon's path on this machine, with forward slashes.
    pub program: String,
    /// The user has said that other machines read the settings too.
    pub is_shared: bool,
}

/// The lines to print. They are worth printing even after a failure, since they say what was done before it.
pub type Steps = Vec<String>;

/// Makes a change and reports it, or only reports it if told that this is a dry run.
pub type Change = Box<dyn FnOnce(bool, &mut Steps) -> Result<()>>;

pub struct Plan {
    pub change: Change,
    /// What will keep the agent from reporting all the same.
    pub warnings: Vec<String>,
}

/// What may still run andon after `uninstall`.
pub struct Leftovers {
    /// What needs the copy of andon that set-up made, as in "Left it for ...".
    pub needs_program: Option<&'static str>,
    pub warning: Option<String>,
}

/// Each of the doctor's findings, with the name of the part that it is about.
pub type Findings = Vec<(&'static str, Finding)>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Health {
    Ok,
    /// andon works, with less detail than it could.
    Note,
    Fault,
}

#[derive(Debug)]
pub struct Finding {
    pub health: Health,
    pub fact: Text,
    /// Empty when there is nothing to do.
    pub remedy: Text,
}

pub fn ok(fact: impl Into<Text>) -> Finding {
    Finding { health: Health::Ok, fact: fact.into(), remedy: Text::default() }
}

pub fn note(fact: impl Into<Text>, remedy: impl Into<Text>) -> Finding {
    Finding { health: Health::Note, fact: fact.into(), remedy: remedy.into() }
}

pub fn fault(fact: impl Into<Text>, remedy: impl Into<Text>) -> Finding {
    Finding { health: Health::Fault, ..note(fact, remedy) }
}
