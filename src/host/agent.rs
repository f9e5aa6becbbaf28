//! What the host asks of an agent.

use super::{
    agent_setup::Setup,
    config::Section,
    paths::AgentHome,
    scenario::{Grammar, Showcase},
};
use crate::model::dialect::Dialect;

pub trait Agent: Sync {
    fn dialect(&self) -> &'static Dialect;

    /// Where the agent keeps its files.
    fn home(&self) -> Option<&'static AgentHome> {
        None
    }

    /// The variables that the daemon must keep in order to run the agent's programs.
    fn kept_variables(&self) -> &'static [&'static str] {
        &[]
    }

    /// The agent's own keys in `config.toml`.
    fn config_section(&self) -> Option<Section> {
        None
    }

    /// `None` if there is nothing to set up.
    fn setup(&self) -> Option<&dyn Setup> {
        None
    }

    /// How scenario files spell the agent's events.
    fn grammar(&self) -> Option<&'static Grammar> {
        None
    }

    fn showcase(&self) -> Option<Showcase> {
        None
    }
}
