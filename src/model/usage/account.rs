//! All that is known about one account's plan, and the rules for which reading to believe.

use super::{
    cache::{Cache, MOST_ROWS},
    history::{Sample, WeeklyHistory},
    limit::{Limit, Reading, Scope, Source, WEEK, WEEK_TOLERANCE, near},
    refresh::Refresh,
    split::Split,
};
use crate::base::time::Millis;
use alloc::vec::Vec;
use core::cmp::Ordering;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Account {
    /// The reading believed for each limit, in the order shown.
    pub(crate) readings: Vec<Reading>,
    /// The highest reading of each limit in its window, so that a threshold is crossed only once.
    pub(crate) peaks: Vec<Reading>,
    pub cache: Cache,
    pub history: WeeklyHistory,
    pub split: Option<Split>,
    pub refresh: Option<Refresh>,
}

/// A limit stands higher than it has before in this window.
#[derive(Clone, Debug, PartialEq)]
pub struct Rise {
    pub limit: Limit,
    /// The highest percent before; `None` for a window's first reading.
    pub from: Option<f32>,
}

impl Rise {
    /// True for one rise in each window: the first to reach `percent`.
    pub fn crosses(&self, percent: f32) -> bool {
        self.limit.percent >= percent && self.from.is_none_or(|from| from < percent)
    }
}

impl Account {
    pub fn readings(&self, now: Millis) -> impl Iterator<Item = &Reading> {
        self.readings.iter().filter(move |reading| reading.expires_at() > now)
    }

    fn reading(&self, key: &str, now: Millis) -> Option<&Reading> {
        self.readings(now).find(|reading| reading.limit.key.as_str() == key)
    }

    pub fn week(&self, now: Millis) -> Option<&Limit> {
        self.readings(now).map(|reading| &reading.limit).find(|limit| limit.scope() == Scope::Week)
    }

    /// When the weekly limit's present window began.
    pub fn week_start(&self, now: Millis) -> Option<Millis> {
        Some(self.week(now)?.resets_at? - WEEK)
    }

    /// The split by project, if it is of that window.
    pub fn current_split(&self, now: Millis) -> Option<&Split> {
        let start = self.week_start(now)?;
        self.split.as_ref().filter(|split| near(start, split.since, WEEK_TOLERANCE))
    }

    /// Whether a status line's limit is to be believed, though its session has had no new response.
    fn would_advance(&self, limit: &Limit, now: Millis) -> bool {
        limit.resets_at.is_none_or(|resets_at| resets_at > now)
            && self.reading(&limit.key, now).is_none_or(|known| known.yields_to(limit))
    }

    /// `fresh` says that the session has had a response since its last report, so that these figures are the
    /// server's latest, even if lower.
    pub(super) fn take_report(&mut self, limits: &[Limit], fresh: bool, now: Millis) -> Vec<Rise> {
        let mut rises = Vec::new();
        for limit in limits {
            if fresh || self.would_advance(limit, now) {
                rises.extend(self.believe(
                    Reading { limit: limit.clone(), source: Source::StatusLine, at: now, secondhand: !fresh },
                    now,
                ));
            }
        }
        rises
    }

    pub(super) fn take_cache(&mut self, cache: &Cache, now: Millis) -> Vec<Rise> {
        if self.cache.is_another_login(cache) {
            *self = Self { history: core::mem::take(&mut self.history), ..Self::default() };
        }
        let before = self.cache.fetched_at;
        self.cache = self.cache.updated(cache);
        let Some(at) = self.cache.fetched_at.filter(|at| Some(*at) != before).map(|at| at.min(now)) else {
            return Vec::new();
        };

        // The account lists all of its limits, so one that it no longer lists has gone.
        self.readings
            .retain(|old| old.source == Source::StatusLine || cache.limits.iter().any(|new| new.key == old.limit.key));
        let mut rises = Vec::new();
        for limit in &cache.limits {
            let reading = Reading { limit: limit.clone(), source: Source::Account, at, secondhand: false };
            // A status line that came later stands, unless it only repeated something from before the cache.
            let outdated = |known: &Reading| {
                known.at <= at || known.source == Source::Account || (known.secondhand && known.yields_to(limit))
            };
            if self.reading(&limit.key, now).is_none_or(outdated) {
                rises.extend(self.believe(reading, now));
            } else {
                self.remember(&reading, now);
            }
        }
        rises
    }

    fn believe(&mut self, reading: Reading, now: Millis) -> Option<Rise> {
        self.remember(&reading, now);
        if reading.expires_at() <= now {
            return None;
        }
        let rise = self.raise_peak(&reading, now);
        put(&mut self.readings, reading, now);
        self.readings.sort_by_key(|reading| reading.limit.scope());
        rise
    }

    fn remember(&mut self, Reading { limit, at, .. }: &Reading, now: Millis) {
        if limit.scope() == Scope::Week && limit.resets_at.is_some_and(|resets_at| resets_at > *at) {
            self.history.add(&[Sample { at: *at, percent: limit.percent, resets_at: limit.resets_at }], now);
        }
    }

    fn raise_peak(&mut self, reading: &Reading, now: Millis) -> Option<Rise> {
        let limit = &reading.limit;
        let same_window = |peak: &&Reading| match limit.compare_window(&peak.limit) {
            Some(order) => order == Ordering::Equal || (order == Ordering::Less && peak.is_plausible()),
            // With no reset time to go by, only a fall shows that a new window has begun.
            None => limit.percent >= peak.limit.percent,
        };
        let peak = self.peaks.iter().find(|peak| peak.limit.key == limit.key).filter(same_window);
        let from = peak.map(|peak| peak.limit.percent);
        if from.is_some_and(|from| from >= limit.percent) {
            return None;
        }
        put(&mut self.peaks, reading.clone(), now);
        Some(Rise { limit: limit.clone(), from })
    }
}

/// Replaces the reading of the same limit, or adds this one if there is room once expired ones have gone.
fn put(readings: &mut Vec<Reading>, reading: Reading, now: Millis) {
    if let Some(known) = readings.iter_mut().find(|known| known.limit.key == reading.limit.key) {
        *known = reading;
        return;
    }
    readings.retain(|known| known.expires_at() > now);
    if readings.len() < 2 * MOST_ROWS {
        readings.push(reading);
    }
}
