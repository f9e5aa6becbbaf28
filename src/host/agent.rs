//! What the host asks of an agent.

use super::{config::Section, paths::AgentHome};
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
}
