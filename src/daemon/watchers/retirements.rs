//! Finds the accounts that are none any longer: deleted, taken out of the config, or never more than visited. One
//! whose directory is known by another name, or remains without its link, is renamed.

use crate::{
    host::{
        agent::{Agent, Agents},
        config::Config,
        os::place::{self, Place},
        paths::Paths,
        sources::{accounts, tokens},
    },
    model::{input::Input, monitor::Monitor, usage::News},
};
use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

#[derive(Default)]
pub struct Retirements {
    /// What the last review saw. `None` before the first.
    seen: Option<Seen>,
    /// The directories that were not here when they were first heard of, such as a container's. Nobody deleted them.
    elsewhere: BTreeSet<String>,
    /// Those that the environment and the config named.
    configured: Vec<PathBuf>,
}

#[derive(PartialEq)]
struct Seen {
    names: Vec<String>,
    with_sessions: Vec<String>,
}

impl Seen {
    fn of(monitor: &Monitor) -> Self {
        let names = monitor.account_names().map(String::from).collect();
        Self { names, with_sessions: monitor.accounts_with_sessions().map(String::from).collect() }
    }
}

impl Retirements {
    /// Whether the monitor has changed in a way that matters here. `may_have_ended` says that a session may have.
    pub fn is_due(&self, monitor: &Monitor, may_have_ended: bool) -> bool {
        self.seen.as_ref().is_none_or(|seen| {
            !monitor.account_names().eq(&seen.names)
                || (may_have_ended && !monitor.accounts_with_sessions().eq(&seen.with_sessions))
        })
    }

    pub fn review(&mut self, agents: Agents, paths: &Paths, config: &Config, monitor: &Monitor) -> Vec<Input> {
        let now = Seen::of(monitor);
        let is_missing = |name: &String| Path::new(name).try_exists().is_ok_and(|exists| !exists);
        let is_new = |name: &String| match &self.seen {
            Some(seen) => !seen.names.contains(name),
            None => paths.agent_dirs.iter().any(|(_, own)| own == Path::new(name)),
        };
        let is_elsewhere = |name: &&String| (is_new(name) || self.elsewhere.contains(*name)) && is_missing(name);
        self.elsewhere = now.names.iter().filter(is_elsewhere).cloned().collect();

        let configured: Vec<_> = agents.all.iter().flat_map(|agent| agent.accounts(paths, config, &[])).collect();
        let mut unlisted: BTreeSet<_> = self.configured.iter().map(|it| Place::of(it)).collect();
        unlisted.retain(|place| configured.iter().all(|it| Place::of(it) != *place));
        let counted = |&agent: &&'static dyn Agent| {
            accounts::for_daemon(agent, paths, config, &monitor.enrolled(agent.dialect()))
        };
        let counted: Vec<_> = agents.all.iter().flat_map(counted).collect();

        let mut changes = Vec::new();
        for name in now.names.iter().collect::<BTreeSet<_>>() {
            let place = Place::of(name.as_ref());
            let is_counted = counted.iter().any(|it| it == Path::new(name));
            let first_name = counted.iter().find(|it| !is_counted && Place::of(it) == place);
            let is_deleted = is_missing(name) && !self.elsewhere.contains(name);
            let is_gone = (is_deleted || unlisted.contains(&place)) && !now.with_sessions.contains(name);
            let is_shown = monitor.shown_accounts().any(|shown| shown == name);
            let first_name = first_name.map(|it| it.to_string_lossy().into_owned());
            if let Some(to) = first_name.or_else(|| (is_gone && is_deleted).then(|| real_name(name, monitor))?) {
                changes.push(Input::Renamed { from: name.clone(), to });
            } else if is_gone || (is_shown && !is_counted) {
                changes.push(Input::Retired { account: name.clone(), is_watched: !is_gone });
            } else if is_shown && !is_missing(name) {
                let real = place::real(name.as_ref()).to_string_lossy().into_owned();
                let news = News::LeadsTo((place != Place::as_written(name)).then_some(real));
                changes.extend(monitor.usage().is_news(name, &news).then(|| tokens::about(name.as_ref(), news)));
            }
        }
        (self.seen, self.configured) = (Some(now), configured);
        changes
    }
}

/// The directory that a deleted link led to, if that is still there.
fn real_name(link: &str, monitor: &Monitor) -> Option<String> {
    let mut real = monitor.usage().account(link)?.leads_to.clone().filter(|real| Path::new(real).is_dir())?;
    accounts::respell_name(&mut real, monitor);
    Some(real)
}
