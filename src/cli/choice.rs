//! `--agent NAME`, which `setup`, `uninstall` and `doctor` share.

use crate::{
    agents,
    host::{agent::Agent, paths::Paths},
};
use clap::builder::PossibleValuesParser;

#[derive(clap::Args)]
pub struct Choice {
    /// Only this agent [default: every one that is installed or has a directory]
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(candidates().map(|agent| agent.dialect().name)))]
    agent: Option<String>,
}

fn candidates() -> impl Iterator<Item = &'static dyn Agent> {
    agents::ALL.iter().copied().filter(|agent| agent.home().is_some())
}

impl Choice {
    /// The one that is named, or else all of them.
    pub fn or_all(&self) -> Vec<&'static dyn Agent> {
        candidates().filter(|agent| self.agent.as_ref().is_none_or(|name| name == agent.dialect().name)).collect()
    }

    /// The one that is named, or else those on this machine.
    pub fn or_present(&self, paths: &Paths) -> Vec<&'static dyn Agent> {
        if self.agent.is_some() { self.or_all() } else { agents::AGENTS.present(paths) }
    }
}
