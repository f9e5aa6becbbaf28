//! The parts of Gemini CLI that need the operating system: its files, its processes and our extension.

mod doctor;
mod extension;
mod folder;
mod lookout;
mod process;
mod setup;
mod tokens;

use super::{DIALECT, hook};
use crate::{
    host::{
        agent::{Agent, Lookout, Task, TokenCount, TokenQuery},
        agent_setup::Setup,
        config::Config,
        ipc::handle::Handle,
        paths::{AgentHome, Paths},
        sources::tokens::scan_after_work,
    },
    model::{
        dialect::Dialect,
        event::{Event, Origin},
    },
};
use std::path::{Path, PathBuf};

pub const HOME: AgentHome = AgentHome {
    agent: DIALECT.name,
    variable: "GEMINI_CLI_HOME",
    under_variable: ".gemini",
    under_home: ".gemini",
    is_set_up: setup::is_done,
};

pub const AGENT: &dyn Agent = &Gemini;

struct Gemini;

impl Agent for Gemini {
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
        let (event, client) = (hook::decode(payload)?, process::own_client());
        let attended = client.is_some_and(|client| process::is_job(client.pid)).then_some(false);
        let origin = Origin { process: client, attended, root: event.cwd.clone(), ..Origin::default() };
        Some((event, origin))
    }

    /// That payload is the whole conversation.
    fn may_log_payload(&self, event: &Event) -> bool {
        event.name.as_str() != "BeforeModel"
    }

    fn is_client(&self, pid: u32) -> bool {
        process::is_gemini(pid)
    }

    fn accounts(&self, paths: &Paths, _config: &Config, heard_from: &[String]) -> Vec<PathBuf> {
        accounts(dir(paths), heard_from)
    }

    fn lookout(&self, paths: &Paths) -> Option<Box<dyn Lookout>> {
        Some(Box::new(lookout::Sessions::new(paths.agent_dir(HOME.agent)?)))
    }

    fn task(&self, daemon: Handle) -> Option<Task> {
        Some(Box::pin(scan_after_work(AGENT, daemon)))
    }

    fn count_tokens(&self, _paths: &Paths, _config: &Config, wanted: &TokenQuery) -> Option<TokenCount> {
        Some(tokens::count(wanted))
    }
}

/// The directory with the client's settings, extensions and chats.
fn dir(paths: &Paths) -> &Path {
    paths.agent_dir(HOME.agent).expect("the paths were made with every agent's home")
}

/// Our own directory, then each other one that a hook has come from.
fn accounts<'a>(own: &Path, heard_from: impl IntoIterator<Item = &'a String>) -> Vec<PathBuf> {
    let mut accounts = vec![own.to_owned()];
    for other in heard_from.into_iter().map(PathBuf::from) {
        if !accounts.contains(&other) {
            accounts.push(other);
        }
    }
    accounts
}
