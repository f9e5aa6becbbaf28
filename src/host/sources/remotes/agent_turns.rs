//! Which SSH agent a link logs in with. One that is new gets a try at once. After that they take turns, one try to a
//! wait, since a host may ban an address that keeps failing.

use crate::host::{paths::Paths, ssh_agents};
use std::{
    path::{Path, PathBuf},
    time::Duration,
};
use tokio::time::{sleep, timeout};

/// How often a link whose login was refused looks for an agent that it has not tried.
const LOOK_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct AgentTurns {
    current: Option<PathBuf>,
    /// The one that was tried longest ago is first.
    refused: Vec<PathBuf>,
}

impl AgentTurns {
    /// The socket to use in place of the daemon's own.
    pub fn current(&self) -> Option<&Path> {
        self.current.as_deref()
    }

    /// Notes that the login was refused, and says whether there is a new agent to try.
    pub fn pass_on(&mut self, paths: &Paths) -> bool {
        self.refused.extend(self.current.take().or_else(ssh_agents::own));
        self.take_new(paths)
    }

    /// Returns when there is a new agent. After `longest` it takes an old one, which may have been given the key since.
    pub async fn wait(&mut self, paths: &Paths, longest: Duration) {
        let new_agent = async {
            while !self.take_new(paths) {
                sleep(LOOK_INTERVAL).await;
            }
        };
        if timeout(longest, new_agent).await.is_err() {
            self.refused.retain(|socket| socket.exists());
            self.current = (!self.refused.is_empty()).then(|| self.refused.remove(0));
        }
    }

    fn take_new(&mut self, paths: &Paths) -> bool {
        self.current = ssh_agents::noted(paths).into_iter().find(|socket| !self.refused.contains(socket));
        self.current.is_some()
    }
}
