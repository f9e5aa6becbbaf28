//! Several logins in one config directory, as when one session is given another account's token.
//!
//! A session does not say whose it is. But a login has one week at a time, so two weeks that overlap are two logins.

use super::{
    account::Account,
    limit::{HOURS_TOLERANCE, Limit, Reading, Scope, Source, WEEK, WEEK_TOLERANCE},
};
use crate::base::time::Millis;
use core::{cmp::Ordering, iter, mem, time::Duration};

/// Besides the directory's own login. A further one takes the place of the last.
const MOST_GUESTS: usize = 3;

/// The weekly limit among these, if it can tell whose they are.
pub(super) fn week_among(limits: &[Limit], at: Millis) -> Option<&Limit> {
    limits.iter().find(|limit| limit.scope() == Scope::Week && limit.resets_at.is_some() && limit.is_possible(at))
}

/// Whether the week that ends first was still running after the other had begun. If not, the other may simply be the
/// next, since a provider sometimes ends a week early.
fn overlap(one: (Millis, Millis), other: (Millis, Millis)) -> bool {
    let ((first_end, read_at), (last_end, _)) = (one.min(other), one.max(other));
    read_at < first_end && read_at > last_end - WEEK + WEEK_TOLERANCE
}

impl Account {
    /// Its own, and then its guests. A login is known by its place here.
    pub(super) fn logins(&self) -> impl Iterator<Item = &Self> {
        iter::once(self).chain(&self.guests)
    }

    pub(super) fn login_mut(&mut self, place: usize) -> &mut Self {
        if place == 0 { self } else { &mut self.guests[place - 1] }
    }

    /// It may have ended.
    fn last_week(&self) -> Option<&Reading> {
        self.all_readings().find(|reading| reading.limit.scope() == Scope::Week)
    }

    /// The login whose week this is: of several, the one whose week ends nearest.
    pub(super) fn login_with(&self, week: &Limit) -> Option<usize> {
        let gaps = self.logins().enumerate().filter_map(|(place, login)| Some((login.gap_to(week)?, place)));
        gaps.min().map(|(_, place)| place)
    }

    /// How far apart its week and this one end, if they can be the same.
    fn gap_to(&self, week: &Limit) -> Option<Duration> {
        let known = self.last_week().filter(|known| known.limit.is_same_window(week))?;
        Some(Duration::from_millis(known.limit.resets_at?.0.abs_diff(week.resets_at?.0)))
    }

    /// The login that has just reported these limits. `answered` is the session's previous report.
    pub(super) fn reporter(&self, limits: &[Limit], answered: Option<&[Limit]>, now: Millis) -> Option<usize> {
        let Some(week) = week_among(limits, now) else { return Some(0) };
        // Two weeks that end at nearly the same time are two logins' if their hours differ too.
        let is_neighbour = |login: &Self| {
            login.gap_to(week).is_some_and(|gap| gap > HOURS_TOLERANCE) && login.has_other_hours(limits, now, now)
        };
        let as_before = answered.and_then(|limits| self.login_with(week_among(limits, now)?));
        let mut places = [self.login_with(week), as_before, self.login_for(week, now)].into_iter().flatten();
        places.find(|place| !self.logins().nth(*place).is_some_and(is_neighbour))
    }

    /// The login whose week this is, or whose week it follows most closely.
    pub(super) fn login_for(&self, week: &Limit, at: Millis) -> Option<usize> {
        let end = week.resets_at?;
        let gap = |(place, login): (usize, &Self)| match login
            .last_week()
            .and_then(|known| Some((known.limit.resets_at?, known.at)))
        {
            None => Some((u64::MAX, place)),
            Some(known) => (!overlap(known, (end, at))).then(|| (known.0.0.abs_diff((end - WEEK).0), place)),
        };
        self.login_with(week).or_else(|| self.logins().enumerate().filter_map(gap).min().map(|(_, place)| place))
    }

    /// Whether a window of a few hours shows that these limits, reported `at` this time, are of another login than the
    /// session last believed. That is all there is to tell two logins apart whose weeks end together, or that have none.
    pub(super) fn has_other_hours(&self, limits: &[Limit], at: Millis, now: Millis) -> bool {
        let is_running =
            |own: &&Limit| own.scope() == Scope::Hours && own.is_possible(now) && own.resets_at > Some(now);
        let clashes = |own: &Limit, known: &Limit| match own.compare_window(known) {
            _ if own.key != known.key => false,
            Some(Ordering::Greater) => true,
            Some(Ordering::Less) => {
                known.resets_at.zip(known.window).is_some_and(|(end, window)| at > end - window + HOURS_TOLERANCE)
            }
            _ => false,
        };
        let reported = || self.readings(now).filter(|known| known.source == Source::StatusLine);
        limits.iter().filter(is_running).any(|own| reported().any(|known| clashes(own, &known.limit)))
    }

    pub(super) fn add_guest(&mut self, now: Millis) -> usize {
        self.guests.retain(|guest| guest.last_week().is_some_and(|week| week.expires_at() + WEEK > now));
        self.guests.truncate(MOST_GUESTS - 1);
        self.guests.push(Self::default());
        self.guests.len()
    }

    /// The agent's cache is of the directory's own login, so readings of another week have been a guest's.
    pub(super) fn claim(&mut self, week: &Limit, at: Millis) {
        let place = self.login_for(week, at).unwrap_or_else(|| self.add_guest(at));
        if let Some(guest) = place.checked_sub(1).map(|guest| &mut self.guests[guest]) {
            mem::swap(&mut self.readings, &mut guest.readings);
            mem::swap(&mut self.peaks, &mut guest.peaks);
        }
    }
}
