//! The monitor's part in [`RemoteHost`]s: which there are, and which of their sessions the user has gone to.

use super::{Effect, Monitor};
use crate::{
    base::{text::Text, time::Millis},
    model::{
        problem::Problem,
        remote::{News, RemoteHost},
        settings::Settings,
        state::State,
        turns::Entry,
        view::{SessionView, number_labels},
    },
};
use alloc::{collections::BTreeMap, string::String, sync::Arc, vec::Vec};
use core::time::Duration;

/// More sessions than a person goes to in weeks. Past it, the oldest mark makes room.
const MOST_MARKS: usize = 256;

#[derive(Clone, Debug, Default)]
pub struct Remotes {
    /// An app on this machine has the one with no host.
    pub by_host: BTreeMap<Option<Text>, RemoteHost>,
    /// When the user went to each key. No remote resends this, so it alone outlasts a restart.
    pub seen: BTreeMap<String, Millis>,
}

impl Remotes {
    pub fn views(&self, settings: &Settings) -> impl Iterator<Item = SessionView> {
        self.by_host.values().flat_map(|remote| remote.views(settings, |key| self.seen.get(key).copied()))
    }

    /// With their labels numbered.
    pub fn shown(&self, settings: &Settings) -> Vec<Arc<SessionView>> {
        let mut shown: Vec<_> = self.views(settings).map(Arc::new).collect();
        number_labels(shown.iter_mut());
        shown
    }

    pub fn problems(&self) -> impl Iterator<Item = Problem> {
        self.by_host.values().filter_map(RemoteHost::problem)
    }

    pub fn state_of(&self, key: &str) -> Option<State> {
        let (host, id) = split_key(key);
        self.by_host.get(&host)?.state_of(id)
    }
}

impl Monitor {
    pub(super) fn take_remote(&mut self, host: &Option<Text>, news: &News) {
        let remote = self.remotes.by_host.entry(host.clone()).or_insert_with(|| RemoteHost::new(host.clone()));
        let heard_at = remote.in_reach_at();
        match news {
            News::Batch(batch) => {
                let effects = remote.take(batch, self.now, &self.settings);
                self.pass_on(effects);
            }
            News::Lost(reason) => remote.lose(reason.clone(), self.now, &self.settings),
            News::Removed => drop(self.remotes.by_host.remove(host)),
        }
        if let Some(at) = heard_at.filter(|_| host.is_some() && !matches!(news, News::Batch(_))) {
            self.log(Entry::OutOfReach { host: host.clone(), at });
        }
        if host.is_some() && matches!(news, News::Removed) {
            self.log(Entry::RollCall { host: host.clone(), ids: Default::default() });
        }
    }

    /// The mark is made whether or not the session is known, since on a replay none is.
    pub(super) fn mark_seen(&mut self, key: &str) {
        let seen = &mut self.remotes.seen;
        seen.insert(key.into(), self.now);
        if seen.len() > MOST_MARKS
            && let Some((oldest, _)) = seen.iter().min_by_key(|(_, at)| **at)
        {
            seen.remove(&oldest.clone());
        }
    }

    pub(super) fn snooze_remote(&mut self, key: &str, span: Duration) {
        let (host, id) = split_key(key);
        self.remotes.by_host.entry(host).and_modify(|remote| remote.snooze(id, span, self.now, &self.settings));
    }

    pub(super) fn advance_remotes(&mut self) {
        let effects =
            self.remotes.by_host.values_mut().flat_map(|remote| remote.advance(self.now, &self.settings)).collect();
        self.pass_on(effects);
    }

    pub(super) fn remotes_deadline(&self) -> Option<Millis> {
        self.remotes.by_host.values().filter_map(RemoteHost::deadline).min()
    }

    pub(super) fn configure_remotes(&mut self) {
        self.remotes.by_host.values_mut().for_each(|remote| remote.configure(self.now, &self.settings));
    }

    pub(super) fn set_remotes_back(&mut self, by: Duration) {
        self.remotes.by_host.values_mut().for_each(|remote| remote.set_back(by, &self.settings));
        self.remotes.seen.values_mut().for_each(|at| *at = *at - by);
    }

    /// Only all the sessions together give the number in a label.
    fn pass_on(&mut self, mut effects: Vec<Effect>) {
        let mut all = None;
        for effect in &mut effects {
            if let Effect::Alert(alert) = effect
                && let Some(shown) = all
                    .get_or_insert_with(|| self.remotes.shown(&self.settings))
                    .iter()
                    .find(|shown| shown.key == alert.session.key)
            {
                (alert.session.label, alert.session.number) = (shown.label.clone(), shown.number);
            }
        }
        self.effects.append(&mut effects);
    }
}

fn split_key(key: &str) -> (Option<Text>, &str) {
    key.split_once(':').map_or((None, key), |(host, id)| (Some(host.into()), id))
}
