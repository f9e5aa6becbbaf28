//! Which config directories are accounts.
//!
//! One that a session has reported from is *enrolled*, and its usage is shown from then on. One that only a command has
//! named is a *visitor*: its sessions are shown, and its usage only while it has any. One that is neither any longer is
//! *retired*: its history is kept in case it comes back, and is the first to make room for another's.

use super::Monitor;
use crate::model::dialect::{AgentName, Dialect};
use alloc::{string::String, vec::Vec};

/// More config directories than anyone has accounts. Past it, the one heard of first is forgotten.
const MOST_ACCOUNTS: usize = 32;

/// What the monitor knows of one agent's directories.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Enrolled {
    /// Those that count, besides the ones in the environment and the config.
    pub used: Vec<String>,
    /// Every spelling that the monitor has, but for those that are `retired`.
    pub names: Vec<String>,
    #[serde(default)]
    pub retired: Vec<String>,
}

impl Monitor {
    pub fn enrolled(&self, agent: &Dialect) -> Enrolled {
        let visited = self.accounts_with_sessions().filter(|account| self.accounts.iter().all(|it| it != account));
        let used = self.accounts.iter().map(String::as_str).chain(visited);
        let used = used.filter(|account| self.dialect_of(account) == agent).map(String::from).collect();
        Enrolled { used, names: self.account_names().map(String::from).collect(), retired: self.retired.clone() }
    }

    /// Every agent's directories but the retired ones, some more than once.
    pub fn account_names(&self) -> impl Iterator<Item = &str> + Clone {
        self.accounts.iter().chain(&self.visitors).map(String::as_str).chain(self.shown_accounts())
    }

    /// Those whose usage is in the view.
    pub fn shown_accounts(&self) -> impl Iterator<Item = &str> + Clone {
        self.usage.directories().filter(|account| !self.is_retired(account))
    }

    pub fn retired_accounts(&self) -> impl Iterator<Item = &str> {
        self.retired.iter().map(String::as_str)
    }

    pub fn accounts_with_sessions(&self) -> impl Iterator<Item = &str> {
        let mut accounts: Vec<_> = self.sessions.values().filter_map(|session| session.account.as_deref()).collect();
        accounts.sort_unstable();
        accounts.dedup();
        accounts.into_iter()
    }

    pub(super) fn is_retired(&self, account: &str) -> bool {
        self.retired.iter().any(|retired| retired == account)
    }

    pub(super) fn dialect_of(&self, account: &str) -> &'static Dialect {
        self.settings.dialects.of(self.account_agents.get(account).map_or("", |agent| agent.as_str()))
    }

    pub(super) fn enrol(&mut self, account: &String, agent: &AgentName) {
        if put_first(&mut self.accounts, account) {
            self.note_agent(account, agent);
            self.recall(account);
        }
    }

    pub(super) fn take_visitor(&mut self, account: &String, agent: &AgentName) {
        if put_first(&mut self.visitors, account) {
            self.note_agent(account, agent);
        }
    }

    fn note_agent(&mut self, account: &str, agent: &AgentName) {
        let is_known = |name: &String| self.accounts.contains(name) || self.visitors.contains(name);
        self.account_agents.retain(|name, _| is_known(name) || self.usage.account(name).is_some());
        self.account_agents.extend((!agent.is_empty()).then(|| (account.into(), agent.clone())));
    }

    fn recall(&mut self, account: &str) {
        let before = self.retired.len();
        self.retired.retain(|retired| retired != account);
        if self.retired.len() < before {
            self.show_usage(self.now);
        }
    }

    /// Called before news of `account`, so that a real one is never kept out by those that are no longer used.
    pub(super) fn make_room_for(&mut self, account: &str) {
        self.recall(account);
        if let Some(dropped) = self.usage.make_room_for(account, &self.retired, self.now) {
            self.retired.retain(|retired| *retired != dropped);
        }
    }

    pub(super) fn rename(&mut self, from: &str, to: &String) {
        let is_either = |name: &str| name == from || name == to;
        let is_shown = self.shown_accounts().any(is_either);
        self.usage.rename(from, to, self.now);
        self.retired.retain(|retired| !is_either(retired));
        self.retired.extend((!is_shown && self.usage.account(to).is_some()).then(|| to.clone()));
        for list in [&mut self.accounts, &mut self.visitors] {
            if let Some(place) = list.iter().position(|name| name == from) {
                list.remove(place);
                put_first(list, to);
            }
        }
        if let Some(agent) = self.account_agents.remove(from) {
            self.account_agents.insert(to.clone(), agent);
        }
        self.show_usage(self.now);
    }

    pub(super) fn retire(&mut self, account: &str, is_watched: bool) {
        self.accounts.retain(|enrolled| enrolled != account);
        self.visitors.retain(|visitor| is_watched || visitor != account);
        if self.shown_accounts().any(|shown| shown == account) {
            self.retired.push(account.into());
            self.show_usage(self.now);
        }
    }
}

/// Says whether `account` is new to the list.
fn put_first(list: &mut Vec<String>, account: &String) -> bool {
    let is_new = !list.contains(account);
    if is_new {
        list.truncate(MOST_ACCOUNTS - 1);
        list.insert(0, account.clone());
    }
    is_new
}
