//! Makes one account of what was known under two names of its directory.

use super::{Usage, account::Account, limit::Reading, name};
use crate::base::time::Millis;
use alloc::vec::Vec;

impl Usage {
    /// Moves all that is known of `from` to `to`. Of two figures the later stands.
    pub fn rename(&mut self, from: &str, to: &str, now: Millis) {
        let Some(moved) = self.accounts.remove(name(from)) else { return };
        self.accounts.entry(name(to).into()).or_default().absorb(moved, now);
    }
}

impl Account {
    fn absorb(&mut self, other: Self, now: Millis) {
        let Self { readings, peaks, cache, history, split, switched_at, refresh, guests, leads_to: _ } = other;
        self.history.add(history.samples(), now);
        // A link that was pointed elsewhere has brought two logins together, and the cache will say which is here now.
        if self.cache.is_another_login(&cache) {
            return;
        }
        merge(&mut self.readings, readings, is_later);
        self.readings.sort_by_key(|reading| reading.limit.scope());
        merge(&mut self.peaks, peaks, |peak, known| peak.limit.supersedes(&known.limit));
        if self.cache.login.is_none() && self.cache.fetched_at.is_none() || cache.fetched_at > self.cache.fetched_at {
            self.cache = cache;
        }
        self.split = self.split.take().or(split);
        self.switched_at = self.switched_at.max(switched_at);
        self.refresh = self.refresh.take().or(refresh);
        if self.guests.is_empty() {
            self.guests = guests;
        }
    }
}

/// The time of a secondhand reading says only when it was repeated.
fn is_later(one: &Reading, other: &Reading) -> bool {
    let stands = |later: &Reading, earlier: &Reading| !(later.secondhand && earlier.limit.supersedes(&later.limit));
    if one.at > other.at { stands(one, other) } else { !stands(other, one) }
}

fn merge(own: &mut Vec<Reading>, others: Vec<Reading>, replaces: impl Fn(&Reading, &Reading) -> bool) {
    for other in others.into_iter().filter(|other| other.limit.is_possible(other.at)) {
        match own.iter_mut().find(|known| known.limit.key == other.limit.key) {
            Some(known) if replaces(&other, known) => *known = other,
            Some(_) => {}
            None => own.push(other),
        }
    }
}
