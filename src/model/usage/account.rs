//! All that is known about one account's plan, and the rules for which reading to believe.

use super::{
    cache::{Cache, MOST_ROWS},
    history::{KEPT_FOR, Sample, WeeklyHistory},
    limit::{Limit, Reading, Scope, Source, WEEK, WEEK_TOLERANCE, near},
    logins::week_among,
    refresh::Refresh,
    split::Split,
    view::CLOCK_SKEW,
};
use crate::base::time::Millis;
use alloc::{string::String, vec::Vec};
use core::cmp::Ordering;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Account {
    /// The reading believed for each limit, in the order shown. It stays after its window has ended.
    pub(crate) readings: Vec<Reading>,
    /// The highest reading of each limit in its window, so that a threshold is crossed only once.
    pub(crate) peaks: Vec<Reading>,
    pub cache: Cache,
    pub history: WeeklyHistory,
    pub split: Option<Split>,
    /// When its login took the place of another. Earlier work was on that one's plan.
    pub(crate) switched_at: Option<Millis>,
    pub refresh: Option<Refresh>,
    /// Where its directory really is, if its name has a link in it.
    pub leads_to: Option<String>,
    /// The other logins that sessions in this directory use. Of those there are only readings.
    pub(crate) guests: Vec<Account>,
}

/// A limit stands higher than it has before in this window.
#[derive(Clone, Debug, PartialEq)]
pub struct Rise {
    pub limit: Limit,
    /// The highest percent before; `None` for a window's first reading.
    pub from: Option<f32>,
    /// True for at most one rise in each window: the first after which the limit is soon to run out.
    pub warns: bool,
}

impl Rise {
    /// True for one rise in each window: the first to reach `percent`.
    pub fn crosses(&self, percent: f32) -> bool {
        self.limit.percent >= percent && self.from.is_none_or(|from| from < percent)
    }
}

impl Account {
    pub fn readings(&self, now: Millis) -> impl Iterator<Item = &Reading> {
        self.all_readings().filter(move |reading| reading.expires_at() > now)
    }

    /// The limits on all use whose windows have ended, and of which nothing has been read since.
    pub(super) fn ended(&self, now: Millis) -> impl Iterator<Item = &Reading> {
        self.all_readings().filter(move |reading| has_reset(reading, now))
    }

    pub(super) fn latest(&self, now: Millis) -> Option<&Reading> {
        self.readings(now).chain(self.ended(now)).max_by_key(|reading| reading.at)
    }

    /// An earlier release stored figures that can't be true.
    pub(super) fn all_readings(&self) -> impl Iterator<Item = &Reading> {
        self.readings.iter().filter(|reading| reading.limit.is_possible(reading.at))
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

    /// When the work began that shares the weekly limit.
    pub fn split_start(&self, now: Millis) -> Option<Millis> {
        self.week_start(now).map(|start| self.switched_at.map_or(start, |switch| switch.max(start)))
    }

    /// The split by project, if it is of that work; or with no weekly limit, of the days up to today.
    pub fn current_split(&self, now: Millis) -> Option<&Split> {
        self.split.as_ref().filter(|split| match self.split_start(now) {
            Some(start) => {
                split.days.is_none()
                    && near(start, split.since, WEEK_TOLERANCE)
                    && self.switched_at <= Some(split.since)
            }
            None => split.days.is_some() && now < split.today_ends,
        })
    }

    /// Whether a status line's limit is to be believed, though its session has had no new response.
    fn would_advance(&self, limit: &Limit, now: Millis) -> bool {
        limit.resets_at.is_none_or(|resets_at| resets_at > now)
            && self.reading(&limit.key, now).is_none_or(|known| limit.supersedes(&known.limit))
    }

    /// `answered` is the session's previous report, if it has had a response since. Then these figures are the server's
    /// latest, even if lower.
    pub(super) fn take_report(&mut self, limits: &[Limit], answered: Option<&[Limit]>, now: Millis) -> Vec<Rise> {
        let fresh = answered.is_some();
        let place = self.reporter(limits, answered, now);
        let Some(place) = place.or_else(|| fresh.then(|| self.add_guest(now))) else { return Vec::new() };
        let (login, mut rises) = (self.login_mut(place), Vec::new());
        for limit in limits.iter().filter(|limit| limit.is_possible(now)) {
            if fresh || login.would_advance(limit, now) {
                let reading = Reading { secondhand: !fresh, ..Reading::new(limit, Source::StatusLine, now) };
                rises.extend(login.believe(reading, now));
            }
        }
        rises
    }

    pub(super) fn take_cache(&mut self, cache: &Cache, now: Millis) -> Vec<Rise> {
        if self.cache.is_another_login(cache) {
            // The switch may be noticed late, but it came before anything was fetched for the new login.
            let switched_at = Some(cache.fetched_at.map_or(now, |at| at.min(now)));
            let (history, leads_to) = (core::mem::take(&mut self.history), self.leads_to.take());
            *self = Self { history, leads_to, switched_at, ..Self::default() };
        }
        let before = self.cache.fetched_at;
        self.cache = self.cache.updated(cache);
        let Some(at) = self.cache.fetched_at.filter(|at| Some(*at) != before && *at <= now + CLOCK_SKEW) else {
            return Vec::new();
        };
        let at = at.min(now);
        if let Some(week) = week_among(&cache.limits, at) {
            self.claim(week, at);
        }

        // The account lists all of its running limits, so one that it no longer lists has gone.
        let is_listed = |old: &Reading| cache.limits.iter().any(|new| new.key == old.limit.key);
        self.readings.retain(|old| old.source == Source::StatusLine || is_listed(old) || has_reset(old, now));
        let mut rises = Vec::new();
        for limit in cache.limits.iter().filter(|limit| limit.is_possible(at)) {
            let reading = Reading::new(limit, Source::Account, at);
            // A status line that came later stands, unless it only repeated something from before the cache.
            let outdated = |known: &Reading| {
                known.at <= at
                    || known.source == Source::Account
                    || (known.secondhand && limit.supersedes(&known.limit))
            };
            if self.reading(&limit.key, now).is_none_or(outdated) {
                rises.extend(self.believe(reading, now));
            } else {
                self.remember(&reading, now);
            }
        }
        rises
    }

    fn believe(&mut self, mut reading: Reading, now: Millis) -> Option<Rise> {
        self.remember(&reading, now);
        let (has_ended, known) =
            (reading.expires_at() <= now, self.all_readings().find(|known| known.limit.key == reading.limit.key));
        if has_ended && known.is_some_and(|known| known.expires_at() > reading.expires_at()) {
            return None;
        }
        if let Some(earlier) = known.filter(|known| known.limit.is_same_window(&reading.limit)) {
            (reading.trend, reading.warned) = (reading.trend_since(earlier), earlier.warned);
        }
        let mut rise = if has_ended { None } else { self.raise_peak(&reading, now) };
        if let Some(rise) = &mut rise {
            rise.warns = !reading.warned && reading.is_running_out(now);
            reading.warned |= rise.warns;
        }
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
            _ if !peak.limit.is_possible(peak.at) => false,
            Some(order) => order != Ordering::Greater,
            // With no reset time to go by, only a fall shows that a new window has begun.
            None => limit.percent >= peak.limit.percent,
        };
        let peak = self.peaks.iter().find(|peak| peak.limit.key == limit.key).filter(same_window);
        let from = peak.map(|peak| peak.limit.percent);
        if from.is_some_and(|from| from >= limit.percent) {
            return None;
        }
        put(&mut self.peaks, reading.clone(), now);
        Some(Rise { limit: limit.clone(), from, warns: false })
    }
}

/// Whether a reading's window has ended, and that is worth showing. A limit on one model may be gone for good.
fn has_reset(reading: &Reading, now: Millis) -> bool {
    let Reading { limit, .. } = reading;
    let has_windows = limit.resets_at.is_some() || limit.window.is_some();
    has_windows && limit.scope() != Scope::Part && (now - KEPT_FOR..=now).contains(&reading.expires_at())
}

/// Replaces the reading of the same limit, or adds this one if there is room once expired ones have gone.
fn put(readings: &mut Vec<Reading>, reading: Reading, now: Millis) {
    if let Some(known) = readings.iter_mut().find(|known| known.limit.key == reading.limit.key) {
        *known = reading;
        return;
    }
    readings.retain(|known| known.expires_at() > now || has_reset(known, now));
    if readings.len() < 2 * MOST_ROWS {
        readings.push(reading);
    }
}
