//! Keeps a link to each machine that the config lists, and passes on what it says.

mod agent_turns;
pub mod check;
pub mod command;
mod failure;
mod going;
mod link;

pub use failure::Failure;
pub use going::Links;
pub use link::READER_GREETING;

use crate::{
    base::text::Text,
    host::{
        clock,
        config::Remote,
        ipc::handle::{Gone, Handle},
        log,
    },
    model::{
        alert::is_fresh,
        input::Input,
        problem::Problem,
        remote::{News, Skew},
    },
};
use agent_turns::AgentTurns;
use command::Sharing;
use link::RemoteLink;
use std::{collections::BTreeMap, time::Duration};
use tokio::{task::JoinHandle, time::Instant};

/// The wait before another try doubles from the first of these to the second.
const RETRY: [Duration; 2] = [Duration::from_millis(250), Duration::from_secs(15)];

/// The same for a refused login, since a host may ban an address that keeps failing.
const LOGIN_RETRY: [Duration; 2] = [Duration::from_mins(1), Duration::from_mins(5)];

/// A link that worked for this long starts again with the shortest wait.
const STEADY: Duration = Duration::from_secs(10);

/// Follows the config as it is saved. A link whose entry is unchanged carries on.
pub async fn follow_all(mut daemon: Handle, open: Links) -> Result<(), Gone> {
    let mut links: BTreeMap<Remote, JoinHandle<_>> = BTreeMap::new();
    loop {
        let wanted = daemon.config.borrow_and_update().remotes.clone();
        for (remote, task) in links.extract_if(.., |remote, _| !wanted.contains(remote)).collect::<Vec<_>>() {
            task.abort();
            task.await.ok();
            tell(&daemon, &remote, News::Removed).await?;
        }
        for remote in wanted {
            links.entry(remote.clone()).or_insert_with(|| tokio::spawn(follow(daemon.clone(), remote, open.clone())));
        }
        daemon.config.changed().await.map_err(|_| Gone)?;
    }
}

async fn follow(daemon: Handle, remote: Remote, open: Links) -> Result<(), Gone> {
    let (mut wait, mut sharing, mut last_failure) = (Duration::ZERO, Sharing::Allowed, None);
    let mut agents = AgentTurns::default();
    // A list that lacks the machine's sessions says why from the start.
    tell(&daemon, &remote, News::Lost(Text::default())).await?;
    loop {
        let (mut up_since, mut skew, mut heard_at) = (None, Skew::default(), clock::now());
        let mut errands = open.add(&remote);
        let failure = match RemoteLink::open(&remote.route, sharing, agents.current()).await {
            Err(failure) => failure,
            Ok(mut link) => loop {
                match errands.serve(&mut link).await {
                    Ok(batch) => {
                        // Most heartbeats say nothing new, and need not wake anything that draws. An alert that came
                        // due while we were asleep or held up waits for the first one after that.
                        let now = clock::now();
                        let was_away = !is_fresh(std::mem::replace(&mut heard_at, now), now);
                        if skew.follow(now, batch.now) || was_away || !batch.is_heartbeat() {
                            tell(&daemon, &remote, News::Batch(batch)).await?;
                        }
                    }
                    Err(failure) => break failure,
                }
                if up_since.is_none() {
                    (up_since, last_failure) = (Some(Instant::now()), None);
                    log::line(format_args!("remote {} is connected", remote.name));
                }
            },
        };
        drop(errands);
        if failure == Failure::Login && agents.pass_on(&daemon.paths) {
            continue;
        }
        if last_failure.as_ref() != Some(&failure) {
            log::line(format_args!("remote {}", Problem::out_of_reach(&remote.name, &failure)));
            tell(&daemon, &remote, News::Lost(failure.to_string().into())).await?;
        }
        if up_since.is_some_and(|since| since.elapsed() >= STEADY) {
            wait = Duration::ZERO;
        }
        let [shortest, longest] = if failure == Failure::Login { LOGIN_RETRY } else { RETRY };
        wait = (wait * 2).clamp(shortest, longest);
        sharing = if matches!(failure, Failure::Silent(_)) { Sharing::Avoided } else { Sharing::Allowed };
        match failure {
            Failure::Login => agents.wait(&daemon.paths, wait).await,
            _ => tokio::time::sleep(wait).await,
        }
        last_failure = Some(failure);
    }
}

/// Waits until it has been handled, so that a link never has more than one place in the queue that hooks share.
async fn tell(daemon: &Handle, remote: &Remote, news: News) -> Result<(), Gone> {
    daemon.handle(None, Input::Remote { host: Some(remote.name.clone()), news }).await.map(drop)
}
