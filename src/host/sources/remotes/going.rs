//! The near end of going to a remote session: asks over its link for the pane, and finds the user's login to it.

use super::{Failure, link::RemoteLink};
use crate::{
    base::text::Text,
    host::{
        config::{Remote, Route},
        ipc::wire::Arrival,
        os::{login, process::program_name},
    },
    model::remote::{
        Batch,
        stream::{Ask, Login, Went},
    },
};
use anyhow::{Context, bail};
use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};
use tokio::{
    sync::{mpsc, oneshot},
    time::timeout,
};

/// A little longer than the far terminal is given.
const TIMEOUT: Duration = Duration::from_secs(4);

/// The programs through which a user has a terminal on an SSH host, and those for other places.
const SSH_PROGRAMS: [&str; 2] = ["ssh", "mosh-client"];
const OTHER_PROGRAMS: [&str; 5] = ["ssh", "docker", "podman", "kubectl", "wsl"];

/// What is asked, and who waits for the answer.
type Errand = (Ask, oneshot::Sender<Went>);

/// What is asked of one link. A later errand takes the place of one that is under way.
pub(super) struct Errands {
    new: mpsc::Receiver<Errand>,
    asked: Option<Errand>,
}

impl Errands {
    /// Runs errands until the link's next batch has come.
    pub async fn serve(&mut self, link: &mut RemoteLink) -> Result<Batch, Failure> {
        loop {
            tokio::select! {
                Some(errand) = self.new.recv() => {
                    link.ask(&errand.0).await;
                    self.asked = Some(errand);
                }
                batch = link.next() => {
                    if let Some(went) = link.answer()
                        && let Some((_, waiting)) = self.asked.take_if(|(Ask::Go(id) | Ask::GoInLatest(id), _)| *id == went.id)
                    {
                        waiting.send(went).ok();
                    }
                    return batch;
                }
            }
        }
    }
}

/// The links that are open, by name.
#[derive(Clone, Default)]
pub struct Links(Arc<Mutex<BTreeMap<Text, Open>>>);

type Open = (Route, mpsc::Sender<Errand>);

impl Links {
    /// Lists a link until the result is dropped.
    pub(super) fn add(&self, remote: &Remote) -> Errands {
        let (sender, new) = mpsc::channel(1);
        let mut links = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        links.retain(|_, (_, errands)| !errands.is_closed());
        links.insert(remote.name.clone(), (remote.route.clone(), sender));
        Errands { new, asked: None }
    }

    /// Has `host` select the pane of its session `id`, if that is in one.
    pub async fn go(&self, host: &Text, id: Text, in_latest: bool) -> anyhow::Result<Arrival> {
        let link = self.0.lock().unwrap_or_else(PoisonError::into_inner).get(host).cloned();
        let ask = async {
            let ((route, errands), (answer, answered)) = (link?, oneshot::channel());
            errands.send((if in_latest { Ask::GoInLatest(id) } else { Ask::Go(id) }, answer)).await.ok()?;
            Some((route, answered.await.ok()?))
        };
        let answer = timeout(TIMEOUT, ask).await.ok().with_context(|| {
            format!("{host} does not answer; its andon may be older than this one, or its command pass on no input")
        })?;
        let (route, Went { selected, raised, failure, login, has_later_login, .. }) =
            answer.with_context(|| format!("{host} is out of reach"))?;
        if let Some(failure) = failure {
            bail!("on {host}, {failure}");
        }
        let holder = tokio::task::spawn_blocking(move || holder(&login.filter(|_| !raised)?, &route)).await?;
        Ok(Arrival { selected, raised, holder, has_later_login })
    }
}

fn holder(login: &Login, route: &Route) -> Option<u32> {
    match route {
        Route::Ssh(destination) => login::holder(login, &SSH_PROGRAMS, |arguments| {
            let words = arguments.iter().skip(1).flat_map(|argument| argument.split(' '));
            words.map(host_of).any(|host| host.eq_ignore_ascii_case(host_of(destination)))
        }),
        Route::Command(words) => {
            let program = program_name(words.first()?);
            login::holder(login, OTHER_PROGRAMS.contains(&program).then_some(program).as_slice(), |_| true)
        }
    }
}

/// The `devbox` of `me@devbox` or `ssh://me@devbox:2222`.
fn host_of(destination: &str) -> &str {
    let address = destination.strip_prefix("ssh://").map(|rest| rest.rsplit_once(':').map_or(rest, |(host, _)| host));
    address.unwrap_or(destination).rsplit('@').next().unwrap_or_default()
}
