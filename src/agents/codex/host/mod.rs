//! The parts of Codex that need the operating system: its files, processes and hooks.

mod approvals;
mod directory;
mod doctor;
mod hooks_file;
mod lookout;
mod process;
mod rollouts;
mod setup;
mod tokens;
mod trust;

use super::{DIALECT, command::Role, hook};
use crate::{
    host::{
        agent::{Agent, ClueFinder, Lookout, Task, TokenCount, TokenQuery, UsageWords},
        agent_setup::Setup,
        config::Config,
        ipc::handle::Handle,
        os,
        paths::{AgentHome, Paths},
        sources::tokens::scan_after_work,
    },
    model::{
        dialect::Dialect,
        event::{Event, Origin},
        process::Process,
        usage::Cache,
    },
};
use std::path::{Path, PathBuf};

pub const HOME: AgentHome = AgentHome {
    agent: DIALECT.name,
    variable: "CODEX_HOME",
    under_variable: "",
    under_home: ".codex",
    is_set_up: setup::is_done,
};

pub const AGENT: &dyn Agent = &Codex;

struct Codex;

impl Agent for Codex {
    fn dialect(&self) -> &'static Dialect {
        &DIALECT
    }

    fn home(&self) -> Option<&'static AgentHome> {
        Some(&HOME)
    }

    fn setup(&self) -> Option<&dyn Setup> {
        Some(self)
    }

    fn read_hook(&self, payload: &str, _words: &[&str]) -> Option<(Event, Origin)> {
        let (event, runner) = (hook::decode(payload)?, process::running_this_hook());
        let attended = runner.filter(|(_, role)| *role == Role::Job).map(|_| false);
        let process = runner.and_then(|(pid, _)| os::process::identify(pid));
        Some((event, Origin { process, attended, ..Origin::default() }))
    }

    /// The shared server has the variables of whichever terminal happened to start it.
    fn runs_hooks_in_terminal(&self, runner: Option<Process>) -> bool {
        runner.is_some_and(|runner| process::role(runner.pid) != Role::SharedServer)
    }

    fn is_client(&self, pid: u32) -> bool {
        process::role(pid) != Role::Other
    }

    fn accounts(&self, paths: &Paths, _config: &Config, heard_from: &[String]) -> Vec<PathBuf> {
        [dir(paths).to_owned()].into_iter().chain(heard_from.iter().map(PathBuf::from)).collect()
    }

    fn lookout(&self, paths: &Paths) -> Option<Box<dyn Lookout>> {
        Some(Box::new(lookout::Threads::new(paths.agent_dir(HOME.agent)?)))
    }

    fn clue_finder(&self) -> Option<Box<dyn ClueFinder>> {
        Some(Box::new(approvals::Approvals::default()))
    }

    fn task(&self, daemon: Handle) -> Option<Task> {
        Some(Box::pin(scan_after_work(AGENT, daemon)))
    }

    fn read_usage(&self, account: &Path) -> Option<Cache> {
        rollouts::latest_limits(account)
    }

    fn usage_words(&self) -> UsageWords {
        UsageWords {
            heading: "Codex usage",
            no_limits: "No plan limits are known yet. Codex notes them after each reply on a ChatGPT plan, and not with \
                an API key.",
            ways: &[],
        }
    }

    fn count_tokens(&self, paths: &Paths, _config: &Config, wanted: &TokenQuery) -> Option<TokenCount> {
        tokens::count(paths, wanted)
    }
}

/// The directory with Codex's settings, locks and rollouts.
fn dir(paths: &Paths) -> &Path {
    paths.agent_dir(HOME.agent).expect("the paths were made with every agent's home")
}
