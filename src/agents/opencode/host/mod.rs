//! The parts of OpenCode that need the operating system. All of them only read.

mod clients;
mod database;
mod log_file;
mod lookout;
mod setup;
mod tokens;

use super::DIALECT;
use crate::{
    host::{
        agent::{Agent, Lookout, Task, TokenCount, TokenQuery},
        agent_setup::Setup,
        config::Config,
        ipc::handle::Handle,
        paths::{AgentHome, Paths},
        sources::tokens::scan_after_work,
    },
    model::dialect::Dialect,
};
use std::path::PathBuf;

pub const AGENT: &dyn Agent = &OpenCode;

/// The same on every system.
const HOME: AgentHome = AgentHome {
    agent: DIALECT.name,
    variable: "XDG_DATA_HOME",
    under_variable: "opencode",
    under_home: ".local/share/opencode",
    is_set_up: |_| false,
};

struct OpenCode;

impl Agent for OpenCode {
    fn dialect(&self) -> &'static Dialect {
        &DIALECT
    }

    fn home(&self) -> Option<&'static AgentHome> {
        Some(&HOME)
    }

    fn setup(&self) -> Option<&dyn Setup> {
        Some(&setup::NothingToSetUp)
    }

    fn accounts(&self, paths: &Paths, _config: &Config, _heard_from: &[String]) -> Vec<PathBuf> {
        paths.agent_dir(DIALECT.name).filter(|home| home.is_dir()).map(PathBuf::from).into_iter().collect()
    }

    fn lookout(&self, paths: &Paths) -> Option<Box<dyn Lookout>> {
        Some(Box::new(lookout::Sessions::new(paths.agent_dir(DIALECT.name)?.into())))
    }

    fn task(&self, daemon: Handle) -> Option<Task> {
        Some(Box::pin(scan_after_work(AGENT, daemon)))
    }

    fn count_tokens(&self, _paths: &Paths, _config: &Config, wanted: &TokenQuery) -> Option<TokenCount> {
        Some(tokens::count(wanted))
    }
}
