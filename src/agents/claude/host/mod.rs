//! The parts of Claude Code that need the operating system: its files, processes and settings.

pub mod config;
pub mod demo;
pub mod fallback;
mod hooks;
mod other_clients;
pub mod process;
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
        agent::{Agent, ClueFinder, Header, ReportFiles, Task, TokenCount, TokenQuery, UsageWords},
        agent_setup::Setup,
        config::{Config, Section},
        ipc::handle::Handle,
        os,
        paths::{AgentHome, Paths},
        runtime,
        scenario::{Grammar, Showcase},
    },
    model::{
        dialect::Dialect,
        event::{Event, Origin},
        usage::{Cache, RefreshOutcome},
        vitals::Vitals,
    },
};
use std::{
    io,
    path::{Path, PathBuf},
    process::ExitCode,
};

pub const HOME: AgentHome = AgentHome {
    agent: DIALECT.name,
    variable: "CLAUDE_CONFIG_DIR",
    under_variable: "",
    under_home: ".claude",
    is_set_up: setup::is_done,
};

pub const AGENT: &dyn Agent = &Claude;

pub struct Claude;

impl Agent for Claude {
    fn dialect(&self) -> &'static Dialect {
        &DIALECT
    }

    fn home(&self) -> Option<&'static AgentHome> {
        Some(&HOME)
    }

    fn program(&self, paths: &Paths) -> Option<PathBuf> {
        program(paths)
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

    fn read_hook(&self, payload: &str, words: &[&str]) -> Option<(Event, Origin)> {
        hooks::from_command(payload, words)
    }

    fn discard_bare_hook(&self) -> bool {
        other_clients::discard_payload()
    }

    fn print_status_line(&self, arguments: &[String]) -> ExitCode {
        statusline::print(arguments)
    }

    fn read_posted_hook(&self, payload: &str, header: Header, paths: &Paths) -> Result<(Event, Origin), String> {
        hooks::posted(payload, header, paths)
    }

    fn read_posted_status_line(&self, payload: &str, paths: &Paths) -> Option<Vitals> {
        hooks::posted_status_line(payload, paths)
    }

    fn is_client(&self, pid: u32) -> bool {
        process::is_claude_client(pid)
    }

    fn accounts(&self, paths: &Paths, config: &Config, heard_from: &[String]) -> Vec<PathBuf> {
        config::accounts(config, paths, heard_from)
    }

    fn listed_accounts(&self, config: &Config) -> Option<(&'static str, Vec<PathBuf>)> {
        Some(("claude_dirs", config::listed(config)))
    }

    fn report_files(&self) -> Option<&'static dyn ReportFiles> {
        Some(&session_files::SessionFiles)
    }

    fn first_directory(&self, event: &Event, origin: &Origin) -> Option<String> {
        fallback::first_directory(event.transcript.as_ref()?, origin.account.as_deref())
    }

    fn clue_finder(&self) -> Option<Box<dyn ClueFinder>> {
        Some(Box::new(fallback::Fallback::default()))
    }

    fn task(&self, daemon: Handle) -> Option<Task> {
        Some(Box::pin(usage::keep_up(daemon)))
    }

    fn read_usage(&self, account: &Path) -> Option<Cache> {
        usage_cache::read(account)
    }

    fn refresh_usage(&self, paths: &Paths, account: &Path) -> io::Result<Option<RefreshOutcome>> {
        Ok(Some(runtime()?.block_on(usage_probe::refresh(paths, account))))
    }

    fn refreshes_usage(&self, config: &Config) -> bool {
        config::of(config).refresh_usage
    }

    fn usage_words(&self) -> UsageWords {
        usage::WORDS
    }

    fn count_tokens(&self, paths: &Paths, config: &Config, wanted: &TokenQuery) -> Option<TokenCount> {
        Some(usage::count_tokens(paths, config, wanted))
    }
}

/// The directory with the client's settings, session files and transcripts.
pub fn dir(paths: &Paths) -> &Path {
    paths.agent_dir(HOME.agent).expect("the paths were made with every agent's home")
}

/// The installed client.
pub fn program(paths: &Paths) -> Option<PathBuf> {
    // The client's own installers use these two, and a shell may know the second only by an alias.
    let usual = os::dirs::home().map(|home| home.join(".local/bin")).into_iter().chain([dir(paths).join("local")]);
    os::dirs::find_program("claude", usual)
}
