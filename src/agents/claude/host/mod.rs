//! The parts of Claude Code that need the operating system: its files, processes and settings.

pub mod config;
pub mod demo;
pub mod fallback;
pub mod other_clients;
pub mod scenario;
pub mod session_files;
pub mod setup;
pub mod statusline;
pub mod transcripts;
pub mod usage;
pub mod usage_cache;
pub mod usage_probe;

use super::DIALECT;
use crate::{
    host::{
        agent::Agent,
        agent_setup::Setup,
        config::Section,
        os,
        paths::{AgentHome, Paths},
        scenario::{Grammar, Showcase},
    },
    model::dialect::Dialect,
};
use std::path::{Path, PathBuf};

pub const HOME: AgentHome =
    AgentHome { agent: DIALECT.name, variable: "CLAUDE_CONFIG_DIR", under_home: ".claude", is_set_up: setup::is_done };

pub struct Claude;

impl Agent for Claude {
    fn dialect(&self) -> &'static Dialect {
        &DIALECT
    }

    fn home(&self) -> Option<&'static AgentHome> {
        Some(&HOME)
    }

    /// The client that refreshes usage may be behind a proxy with its own certificate.
    fn kept_variables(&self) -> &'static [&'static str] {
        &["NODE_EXTRA_CA_CERTS"]
    }

    fn config_section(&self) -> Option<Section> {
        Some(Section::of::<config::Keys>())
    }

    fn setup(&self) -> Option<&dyn Setup> {
        Some(self)
    }

    fn grammar(&self) -> Option<&'static Grammar> {
        Some(&scenario::GRAMMAR)
    }

    fn showcase(&self) -> Option<Showcase> {
        Some(demo::SHOWCASE)
    }
}

/// The directory with the client's settings, session files and transcripts.
pub fn dir(paths: &Paths) -> &Path {
    paths.agent_dir(HOME.agent).expect("the paths were made with every agent's home")
}

/// The installed client.
pub fn program(paths: &Paths) -> Option<PathBuf> {
    let names = || os::files::PROGRAM_EXTENSIONS.iter().map(|extension| Path::new("claude").with_extension(extension));
    // The client's own installers use these two, and a shell may know the second only by an alias.
    let usual = os::dirs::home().map(|home| home.join(".local/bin")).into_iter().chain([dir(paths).join("local")]);
    (os::dirs::search_path().into_iter().chain(usual))
        .flat_map(|directory| names().map(move |name| directory.join(name)))
        .find(|program| program.is_file())
}
