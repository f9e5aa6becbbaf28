//! Watches the folders in which each agent's clients keep their self-reports.

use crate::{
    daemon::catch_up,
    host::{
        agent::{Agent, Agents},
        config::Config,
        paths::Paths,
        sources::{folders::Folders, relinked::Relinked},
    },
    model::{input::Input, monitor::Monitor, process::Process},
};
use std::path::{Path, PathBuf};

pub struct Accounts {
    pub folders: Folders,
    agents: Vec<Watched>,
}

/// An agent that has such folders.
struct Watched {
    agent: &'static dyn Agent,
    accounts: Vec<PathBuf>,
    folders: Vec<PathBuf>,
    relinked: Relinked,
}

impl Accounts {
    pub fn new(agents: Agents) -> Self {
        let watched =
            |&agent| Watched { agent, accounts: Vec::new(), folders: Vec::new(), relinked: Relinked::default() };
        let agents = agents.all.iter().filter(|agent| agent.report_files().is_some()).map(watched).collect();
        Self { folders: Folders::default(), agents }
    }

    /// Finds the accounts anew, watches their folders and the `others`, and says whether any have changed.
    pub fn update(&mut self, paths: &Paths, config: &Config, monitor: &Monitor, others: Vec<PathBuf>) -> bool {
        for Watched { agent, accounts, folders, relinked } in &mut self.agents {
            *accounts = catch_up::accounts(*agent, paths, config, monitor);
            let former = relinked.former_places(accounts, monitor.known(agent.dialect()));
            *folders = accounts
                .iter()
                .chain(&former)
                .filter_map(|account| Some(agent.report_files()?.folder(account)))
                .collect();
        }
        self.folders.watch(self.agents.iter().flat_map(|watched| watched.folders.clone()).chain(others).collect())
    }

    pub fn scan(&self, monitor: &Monitor) -> Vec<Input> {
        self.agents.iter().flat_map(|watched| catch_up::scan(watched.agent, &watched.accounts, monitor)).collect()
    }

    /// What a change to one file amounts to, for the agent in whose folder it is.
    pub fn changed(&self, file: &Path, monitor: &Monitor) -> Option<Vec<Input>> {
        let holds_it = |watched: &&Watched| watched.folders.iter().any(|folder| file.parent() == Some(folder));
        let agent = self.agents.iter().find(holds_it)?.agent;
        Some(agent.report_files()?.changed(file, monitor.known(agent.dialect())))
    }

    pub fn broken(&self, process: Process, monitor: &Monitor) -> Option<Input> {
        self.agents
            .iter()
            .find_map(|Watched { agent, .. }| agent.report_files()?.broken(process, monitor.known(agent.dialect())))
    }
}
