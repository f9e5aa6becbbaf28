//! Where andon's and the agents' files are. Every hook comes through here, so it reads next to nothing.

use super::{
    machine,
    os::{self, dirs, process::search},
};
use std::{
    io,
    path::{Path, PathBuf},
};

#[derive(Clone, Debug)]
pub struct Paths {
    /// What the user writes: `config.toml` and `projects.json`.
    pub config_dir: PathBuf,
    /// What andon writes on this machine: the journal, the log and the socket.
    pub state_dir: PathBuf,
    /// The directory of each agent that has one, the default agent's first.
    pub agent_dirs: Vec<(&'static AgentHome, PathBuf)>,
    /// The variables that a daemon started from here must keep for the agents' and terminals' own programs.
    pub kept_variables: Vec<&'static str>,
}

/// Where an agent keeps its files.
#[derive(Debug)]
pub struct AgentHome {
    /// The name of the agent's dialect.
    pub agent: &'static str,
    /// The variable that names another directory than the usual one.
    pub variable: &'static str,
    /// Where the directory is in the one that the variable names. Empty if it is that one itself.
    pub under_variable: &'static str,
    pub under_home: &'static str,
    /// Whether the settings in such a directory make the agent report to andon.
    pub is_set_up: fn(&Path) -> bool,
}

impl AgentHome {
    pub fn usual(&self) -> io::Result<PathBuf> {
        Ok(dirs::home()?.join(self.under_home))
    }

    fn find(&'static self) -> io::Result<(&'static Self, PathBuf)> {
        Ok((self, dirs::named_dir(self.variable)?.map_or_else(|| self.usual(), |named| Ok(self.inside(named)))?))
    }

    /// The directory that another process uses, by its own variables.
    pub fn of_process(&self, pid: u32) -> Option<PathBuf> {
        let variables = search::Variables::of(pid, &[self.variable]);
        match variables.get(self.variable).map(Path::new) {
            Some(named) if named.is_absolute() => Some(self.inside(named.into())),
            Some(named) => Some(self.inside(search::directory(pid)?.join(named))),
            None => Some(variables.home()?.join(self.under_home)),
        }
    }

    fn inside(&self, mut named: PathBuf) -> PathBuf {
        named.extend(Path::new(self.under_variable));
        named
    }
}

impl Paths {
    /// From here on, root makes its files for the user whose home this is. Call it before starting a thread.
    pub fn from_env(homes: impl IntoIterator<Item = &'static AgentHome>) -> io::Result<Self> {
        let (config_dir, state_dir) = match dirs::named_dir("ANDON_HOME")? {
            // The config is watched, so the journal's writes are kept out of its directory.
            Some(root) => (root.clone(), root.join("state")),
            None => dirs::own_dirs()?,
        };
        let agent_dirs = homes.into_iter().map(AgentHome::find).collect::<io::Result<_>>()?;
        os::owner::create_files_for_owner_of(&state_dir);
        let state_dir = machine::state_dir(state_dir);
        os::mounts::keep_locks_in(&state_dir);
        Ok(Self { config_dir, state_dir, agent_dirs, kept_variables: Vec::new() })
    }

    /// An empty name stands for the default agent.
    pub fn agent_dir(&self, agent: &str) -> Option<&Path> {
        self.agent_dirs.iter().find(|(home, _)| agent.is_empty() || home.agent == agent).map(|(_, dir)| &**dir)
    }

    /// [`Self::agent_dir`] as the model names an account.
    pub fn account(&self, agent: &str) -> Option<String> {
        self.agent_dir(agent)?.to_str().map(String::from)
    }

    /// Whether any agent reports to andon.
    pub fn is_set_up(&self) -> bool {
        self.agent_dirs.iter().any(|(home, dir)| (home.is_set_up)(dir))
    }

    /// For what goes with the agents' settings, which all machines that mount this home share.
    pub fn shared_state_dir(&self) -> &Path {
        let others = self.state_dir.parent().filter(|parent| parent.ends_with(machine::OTHERS));
        others.and_then(Path::parent).unwrap_or(&self.state_dir)
    }

    pub fn config_file(&self) -> PathBuf {
        self.config_dir.join("config.toml")
    }

    pub fn projects_file(&self) -> PathBuf {
        self.config_dir.join("projects.json")
    }

    pub fn create_state_dir(&self) -> io::Result<()> {
        os::files::create_private_dir(&self.state_dir)
    }
}
