//! Tries links once from a command, as the daemon would.

use super::{command::Sharing, failure::Failure, link::RemoteLink};
use crate::host::{self, config::Remote};
use std::{fmt, time::Duration};

/// What a working link showed.
pub struct Reached {
    pub release: String,
    pub sessions: usize,
}

/// Connects to them all at once, and takes each one's first batch. With no `timeout`, a link's own limits apply.
pub fn all(remotes: &[Remote], timeout: Option<Duration>) -> anyhow::Result<Vec<Result<Reached, Failure>>> {
    let (runtime, timeout) = (host::runtime()?, timeout.unwrap_or(Duration::MAX));
    let bounded = |remote: Remote| async move {
        tokio::time::timeout(timeout, one(&remote)).await.unwrap_or(Err(Failure::Silent(timeout)))
    };
    let checks: Vec<_> = remotes.iter().map(|remote| runtime.spawn(bounded(remote.clone()))).collect();
    Ok(checks.into_iter().map(|check| runtime.block_on(check)).collect::<Result<_, _>>()?)
}

pub async fn one(remote: &Remote) -> Result<Reached, Failure> {
    let mut link = RemoteLink::open(&remote.route, Sharing::Allowed, None).await?;
    let sessions = link.next().await?.sessions.len();
    Ok(Reached { release: link.release().unwrap_or_default().into(), sessions })
}

impl fmt::Display for Reached {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plural = if self.sessions == 1 { "" } else { "s" };
        write!(formatter, "andon {}, {} session{plural}", self.release, self.sessions)
    }
}
