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

    /// The one that is named, or else those on this machine. With none here, the default agent is expected to come.
    pub fn or_present(&self, paths: &Paths) -> Vec<&'static dyn Agent> {
        let has_dir = |agent: &dyn Agent| paths.agent_dir(agent.dialect().name).is_some_and(|dir| dir.exists());
        let mut chosen = self.or_all();
        chosen.retain(|&agent| self.agent.is_some() || has_dir(agent) || agent.program(paths).is_some());
        if chosen.is_empty() { vec![agents::AGENTS.first()] } else { chosen }
    }
}
