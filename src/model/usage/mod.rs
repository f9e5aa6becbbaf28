//! Plan usage: each account's limits, the week's history and its split by app and project.
//!
//! An account is an agent's config directory. Nothing here knows a login token: the figures come from its sessions,
//! from its own cache and from its transcripts.

mod account;
mod cache;
mod chart;
mod forecast;
mod history;
mod limit;
mod limit_view;
mod logins;
mod merge;
mod record;
mod refresh;
mod session;
mod split;
mod tokens;
mod view;
mod words;

pub use account::{Account, Rise};
pub use cache::{App, Cache, Extra, MOST_ROWS, Plan, Spend};
pub use chart::{Chart, Point};
pub use forecast::{Trend, whole_seconds};
pub use history::{Sample, WeeklyHistory};
pub use limit::{Limit, Reading, Scope, Source, WEEK};
pub use limit_view::{LimitView, Outlook};
pub use refresh::{Refresh, RefreshOutcome};
pub use session::{SessionUsage, Spent};
pub use split::{Period, ProjectUse, ScanReport, Split};
pub use tokens::Tokens;
pub use view::{AccountView, ProjectView, UsageView};
pub use words::{Phrase, age, midnight, moment, timestamp};

use super::{dialect::Dialect, names::Nicknames};
use crate::base::time::Millis;
use alloc::{collections::BTreeMap, string::String, vec::Vec};
use core::time::Duration;

/// More config directories than anyone has accounts. See [`Usage::make_room_for`].
const MOST_ACCOUNTS: usize = 32;

/// The sessions whose last report is remembered. One that was forgotten only has its next report doubted.
const MOST_SESSIONS: usize = 256;

/// How often the pace and the forecast are worked out again while nothing is read.
const PACE_STEP: Duration = Duration::from_mins(1);

/// Something learnt about an account, other than from a status line.
#[derive(Clone, Debug, PartialEq)]
pub enum News {
    Cache(Cache),
    /// `None` when the split by project has been turned off.
    Split(Option<Split>),
    History(Vec<Sample>),
    Refresh(RefreshOutcome),
    /// Refreshing has been turned off, so how it last went no longer matters.
    RefreshOff,
    /// See [`Account::leads_to`].
    LeadsTo(Option<String>),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Usage {
    pub(super) accounts: BTreeMap<String, Account>,
    /// Each reporter's last report, and when it first made it.
    pub(super) reports: BTreeMap<String, (SessionUsage, Millis)>,
}

impl Usage {
    pub fn account(&self, account: &str) -> Option<&Account> {
        self.accounts.get(name(account))
    }

    pub fn accounts(&self) -> impl Iterator<Item = (&str, &Account)> {
        self.accounts.iter().map(|(directory, account)| (directory.as_str(), account))
    }

    pub fn directories(&self) -> impl Iterator<Item = &str> + Clone {
        self.accounts.keys().map(String::as_str)
    }

    /// If there is no room for a new account, drops the one that is least missed, and returns its name.
    pub fn make_room_for(&mut self, account: &str, retired: &[String], now: Millis) -> Option<String> {
        if self.accounts.len() < MOST_ACCOUNTS || self.account(account).is_some() {
            return None;
        }
        let worth = |(name, account): &(&String, &Account)| {
            (!retired.contains(name), account.history.0.len(), account.readings(now).map(|reading| reading.at).max())
        };
        let least = self.accounts.iter().min_by_key(worth)?.0.clone();
        self.accounts.remove(&least).map(|_| least)
    }

    pub fn take(&mut self, account: &str, news: &News, now: Millis) -> Vec<Rise> {
        let Some(account) = self.open(account) else { return Vec::new() };
        match news {
            News::Cache(cache) => return account.take_cache(cache, now),
            News::Split(split) => account.split.clone_from(split),
            News::History(samples) => account.history.add(samples, now),
            News::Refresh(outcome) => {
                account.refresh = Some(Refresh::after(account.refresh.as_ref(), outcome.clone(), now))
            }
            News::RefreshOff => account.refresh = None,
            News::LeadsTo(real) => account.leads_to.clone_from(real),
        }
        Vec::new()
    }

    /// Whether [`Self::take`] could change anything.
    pub fn is_news(&self, account: &str, news: &News) -> bool {
        let nothing = Account::default();
        let known = self.account(account).unwrap_or(&nothing);
        match news {
            News::Cache(cache) => known.cache.updated(cache) != known.cache,
            News::Split(split) => known.split != *split,
            News::RefreshOff => known.refresh.is_some(),
            News::LeadsTo(real) => known.leads_to != *real,
            News::History(_) | News::Refresh(_) => true,
        }
    }

    /// Takes what a session's status line says. An idle session repeats the figures of its last response on every
    /// redraw, so they are believed outright only when its totals show a new one.
    pub fn take_report(&mut self, account: &str, reporter: &str, report: &SessionUsage, now: Millis) -> Vec<Rise> {
        if !self.is_new_report(reporter, report) {
            return Vec::new();
        }
        let before = self.reports.insert(reporter.into(), (report.clone(), now));
        if self.reports.len() > MOST_SESSIONS
            && let Some((stalest, _)) = self.reports.iter().min_by_key(|(_, (_, at))| *at)
        {
            self.reports.remove(&stalest.clone());
        }
        if report.limits.is_empty() {
            return Vec::new();
        }
        let answered = before.as_ref().filter(|(before, _)| report.follows_response(before));
        let answered = answered.map(|(before, _)| &before.limits[..]);
        self.open(account).map(|account| account.take_report(&report.limits, answered, now)).unwrap_or_default()
    }

    /// A report that a session only repeats changes nothing.
    pub fn is_new_report(&self, reporter: &str, report: &SessionUsage) -> bool {
        self.reports.get(reporter).is_none_or(|(last, _)| last != report)
    }

    /// In the order of the directories.
    pub fn view(&self, dialect_of: impl Fn(&str) -> &'static Dialect, nicknames: &Nicknames, now: Millis) -> UsageView {
        let accounts = self.accounts().map(|(directory, account)| (directory, account, dialect_of(directory)));
        UsageView::of(accounts, nicknames, now)
    }

    /// The limits for the status line of a session that reports this: those believed of its own login.
    pub fn status_line_limits(&self, account: &str, report: &SessionUsage, now: Millis) -> Vec<LimitView> {
        let Some(account) = self.account(account) else { return Vec::new() };
        let mut stranger = Account::default();
        let login = match logins::week_among(&report.limits, now) {
            // A response that came with no limits was not on the plan.
            None if report.limits.is_empty() && report.follows_response(&SessionUsage::default()) => None,
            None => Some(account).filter(|_| account.guests.iter().all(|guest| guest.week(now).is_none())),
            Some(week) if week.resets_at <= Some(now) => {
                account.login_for(week, now).and_then(|place| account.logins().nth(place))
            }
            Some(week) => account.login_with(week).and_then(|place| account.logins().nth(place)),
        };
        let made_at = self.reports.values().find(|(known, _)| known == report).map_or(now, |(_, at)| *at);
        let login = login.filter(|login| !login.has_other_hours(&report.limits, made_at, now)).unwrap_or_else(|| {
            stranger.take_report(&report.limits, None, now);
            &stranger
        });
        // A gateway's cap has no window. It does not hold for a session on the plan, nor the plan's for one behind it.
        let holds = |known: &&Reading| {
            let is_alike = |own: &Limit| own.window.is_some() == known.limit.window.is_some();
            report.limits.is_empty() || report.limits.iter().any(is_alike)
        };
        let latest = login.latest(now).map(|reading| reading.at);
        login.readings(now).filter(holds).map(|reading| LimitView::of(reading, latest, now)).collect()
    }

    /// When the view at `now` goes out of date by itself.
    pub fn next_deadline(&self, now: Millis) -> Option<Millis> {
        let readings = self.accounts.values().flat_map(Account::logins).flat_map(|login| login.readings(now));
        Some(readings.map(Reading::expires_at).min()?.min(step_start(now) + PACE_STEP))
    }

    fn open(&mut self, account: &str) -> Option<&mut Account> {
        let account = name(account);
        let room = self.accounts.len() < MOST_ACCOUNTS || self.accounts.contains_key(account);
        room.then(|| self.accounts.entry(account.into()).or_default())
    }
}

fn step_start(now: Millis) -> Millis {
    now - Duration::from_millis(now.0.unsigned_abs() % PACE_STEP.as_millis() as u64)
}

/// The variable that names a config directory is often set with a slash at its end, in some shells and not in others.
fn name(account: &str) -> &str {
    account.trim_end_matches(['/', '\\'])
}
