//! One directory is one account, however it is spelt or linked. It keeps the spelling that it was first known by, which
//! an agent may need exactly: on macOS a login is stored under it.

use crate::{
    host::{
        agent::Agent,
        config::Config,
        os::place::{self, Place},
        paths::Paths,
    },
    model::{
        input::Input,
        monitor::{Enrolled, Monitor},
    },
};
use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

/// The directory of each of the agent's accounts, once, by the name that the monitor has for it.
pub fn of(agent: &dyn Agent, paths: &Paths, config: &Config, enrolled: &Enrolled) -> Vec<PathBuf> {
    // A second name that was retired must not win for being spelt just so: its figures have stopped.
    let known = |directory: &Path| {
        let mut lists = [&enrolled.names, &enrolled.retired].into_iter();
        lists.find_map(|names| known_name(directory, names.iter().map(String::as_str)))
    };
    // The usual directory is no throwaway, so a command is enough to make it count.
    let usual = agent.home().and_then(|home| home.usual().ok()).filter(|it| it.is_dir() && known(it).is_some());
    let (all, mut places) = (agent.accounts(paths, config, &enrolled.used).into_iter().chain(usual), BTreeSet::new());
    all.filter(|it| places.insert(Place::of(it))).map(|it| known(&it).map_or(it, PathBuf::from)).collect()
}

/// Those of them that the daemon shows. It has the directory of whichever command happened to start it, so that one gives
/// way to the usual one unless something else speaks for it.
pub fn for_daemon(agent: &dyn Agent, paths: &Paths, config: &Config, enrolled: &Enrolled) -> Vec<PathBuf> {
    let mut all = of(agent, paths, config, enrolled);
    let Some(home) = agent.home() else { return all };
    let listed = agent.listed_accounts(config).into_iter().flat_map(|(_, listed)| listed);
    let mut vouched_for = listed.chain(enrolled.used.iter().map(PathBuf::from));
    if let [own, others @ ..] = &all[..]
        && home.usual().is_ok_and(|usual| others.iter().any(|other| place::is_same(other, &usual)))
        && !vouched_for.any(|it| place::is_same(&it, own))
        && !(home.is_set_up)(own)
    {
        all.remove(0);
    }
    all
}

fn known_name<'a>(directory: &Path, mut names: impl Iterator<Item = &'a str> + Clone) -> Option<&'a str> {
    names.clone().find(|name| directory == Path::new(name)).or_else(|| {
        let place = Place::of(directory);
        names.find(|name| Place::of(name.as_ref()) == place)
    })
}

/// Spells the input's account as `monitor` does. Only a spelling that is not the known one takes a look at the disk.
pub fn respell(input: &mut Input, monitor: &Monitor) {
    let account = match input {
        Input::Event(_, origin) => origin.account.as_mut(),
        Input::Vitals(line) => line.account.as_mut(),
        // Any other is read from a folder that is watched by its known name.
        Input::SelfReport(_, report) if report.hosted.is_some() => Some(&mut report.account),
        Input::Usage { account, .. }
        | Input::Retired { account, .. }
        | Input::Account(account)
        | Input::AccountOf(_, account) => Some(account),
        _ => None,
    };
    account.into_iter().for_each(|account| respell_name(account, monitor));
}

pub fn respell_name(account: &mut String, monitor: &Monitor) {
    let is_its = |name: &&str| place::is_same(name.as_ref(), account.as_ref());
    let known = known_name(account.as_ref(), monitor.account_names());
    if let Some(name) = known.or_else(|| monitor.retired_accounts().find(is_its)) {
        name.clone_into(account);
    }
}
