//! Plan usage as every surface draws it. Only the local time of an instant is left to be worked out, since the zone
//! can change while a view is on show.

use super::{
    account::Account,
    cache::{App, Extra, Plan},
    chart::Chart,
    limit::{Limit, Scope, Source, WEEK},
    limit_view::{LimitView, Outlook},
    refresh::{Refresh, RefreshOutcome},
    split::{ProjectUse, ScanReport},
    tokens::Tokens,
    words::timestamp,
};
use crate::{
    base::{text::Text, time::Millis},
    device::protocol,
    model::{dialect::Dialect, names::Nicknames},
};
use alloc::{
    collections::{BTreeMap, BTreeSet},
    format,
    string::String,
    vec::Vec,
};
use core::{cmp::Reverse, time::Duration};
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

/// A figure that is this much older than the account's latest reading is shown with an age of its own.
const LAG: Duration = Duration::from_mins(15);

/// One source gives whole percents and another tenths, so a limit that seems to fall by less than this has not.
const ROUNDING: f32 = 1.0;

/// Two clocks may differ by this much.
pub(super) const CLOCK_SKEW: Duration = Duration::from_mins(5);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct UsageView {
    /// Those with limits first: the default agent's before another's, and then by directory, so that each keeps its place.
    pub accounts: Vec<AccountView>,
}

impl UsageView {
    /// The view of these directories, each with what is known of it and its agent. An agent's stay in the order given.
    pub fn of<'a>(
        accounts: impl Iterator<Item = (&'a str, &'a Account, &'a Dialect)>,
        nicknames: &Nicknames,
        now: Millis,
    ) -> Self {
        let mut views = Vec::new();
        for (directory, account, dialect) in accounts {
            let logins = account.logins().zip(1..).filter(|(login, number)| *number == 1 || login.week(now).is_some());
            let view = |(login, number)| AccountView {
                login: number,
                ..AccountView::of(directory, login, dialect, nicknames, now)
            };
            views.extend(logins.map(view));
        }
        views.sort_by(|one, other| one.agent.cmp(&other.agent));
        views.chunk_by_mut(|one, other| one.agent == other.agent).for_each(label);
        Self { accounts: views }
    }

    /// The account to show where there is room for one. `None` if no limit is running.
    pub fn current(&self) -> Option<&AccountView> {
        self.accounts.iter().find(|account| !account.limits.is_empty())
    }

    /// Each account that has a limit to show, even if only that it has reset.
    pub fn with_limits(&self) -> impl Iterator<Item = &AccountView> + Clone {
        self.accounts.iter().filter(|account| account.has_limits())
    }

    /// Whether a limit must say whose it is.
    pub fn has_several(&self) -> bool {
        self.with_limits().nth(1).is_some()
    }

    /// At most this many limits, as evenly from each account as can be, and whose they are.
    pub fn chief_limits(&self, most: usize) -> Vec<(&AccountView, &LimitView)> {
        let each = (most / self.with_limits().count().max(1)).max(1);
        let of_account =
            |account| AccountView::chief_limits(account, each).into_iter().map(move |limit| (account, limit));
        most_pressing(self.with_limits().flat_map(of_account).collect(), most, |(_, limit)| limit)
    }

    /// The limit that is forecast to run out first, and whose it is.
    pub fn first_to_run_out(&self) -> Option<(&AccountView, &LimitView)> {
        let all = self.accounts.iter().flat_map(|account| account.limits.iter().map(move |limit| (account, limit)));
        all.filter(|(_, limit)| limit.runs_out_at().is_some()).min_by_key(|(_, limit)| limit.runs_out_at())
    }

    /// Every login of a directory, its own first.
    pub fn logins(&self, directory: &str) -> impl Iterator<Item = &AccountView> + use<'_> {
        let directory = String::from(super::name(directory));
        self.accounts.iter().filter(move |account| account.account == directory)
    }

    pub fn account(&self, directory: &str) -> Option<&AccountView> {
        self.logins(directory).find(|account| account.login <= 1)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct AccountView {
    /// The agent's name for people.
    pub agent: Text,
    /// Its config directory.
    pub account: String,
    /// 1 for the directory's own login, and more for others that its sessions use.
    pub login: u8,
    /// What tells it from the agent's other accounts; empty if there are none.
    pub label: Text,
    /// Where and when the latest reading came from.
    pub source: Option<Source>,
    pub read_at: Option<Millis>,
    /// Those whose windows are running, in the order of their scopes, and those whose windows have ended.
    pub limits: Vec<LimitView>,
    pub reset: Vec<LimitView>,
    pub chart: Option<Chart>,
    /// The heaviest five, then the rest as one.
    pub projects: Vec<ProjectView>,
    /// With no weekly limit to share out, the projects' percents are of all use in this many days.
    pub days: Option<u32>,
    pub scan: Option<ScanReport>,
    pub apps: Vec<App>,
    pub plan: Option<Plan>,
    pub extra: Option<Extra>,
    /// When the apps and the extra usage were fetched.
    pub fetched_at: Option<Millis>,
    pub refresh: Option<Refresh>,
}

/// A project's estimated share of the weekly limit, in percent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProjectView {
    pub name: Text,
    /// `None` for the row that stands for all the others.
    pub root: Option<String>,
    pub week: f32,
    pub today: f32,
    pub tokens: Tokens,
}

impl AccountView {
    fn of(directory: &str, account: &Account, dialect: &Dialect, nicknames: &Nicknames, now: Millis) -> Self {
        let latest = account.latest(now);
        let read_at = latest.map(|reading| reading.at);
        let mut limits: Vec<_> = account.readings(now).map(|reading| LimitView::of(reading, read_at, now)).collect();
        if let Some(tightest) = limits.iter_mut().rev().max_by(|one, other| one.percent.total_cmp(&other.percent)) {
            tightest.tightest = true;
        }
        let cache = &account.cache;
        let mut view = Self {
            agent: dialect.title.into(),
            account: directory.into(),
            login: 1,
            label: Text::default(),
            source: latest.map(|reading| reading.source),
            read_at,
            chart: limits
                .iter()
                .find(|limit| limit.scope == Scope::Week)
                .and_then(|week| Chart::of(week, account, now)),
            limits,
            reset: account.ended(now).map(LimitView::after_reset).collect(),
            projects: Vec::new(),
            days: account.current_split(now).and_then(|split| split.days),
            scan: account.split.as_ref().map(|split| split.scan),
            apps: apps(account, now).iter().filter(|app| app.percent > 0.0).cloned().collect(),
            plan: cache.plan.clone(),
            extra: cache.extra.clone().filter(|_| cache.fetched_at.is_some_and(|at| is_this_month(at, now))),
            fetched_at: cache.fetched_at,
            refresh: account.refresh.clone(),
        };
        view.projects = fold(account.shares(dialect, nicknames, now), protocol::Usage::MAX_PROJECTS - 1);
        view
    }

    /// The agent's name, and the label if there is one.
    pub fn title(&self) -> Text {
        if self.label.is_empty() { self.agent.clone() } else { format!("{} ({})", self.agent, self.label).into() }
    }

    /// The label, or else the agent's name.
    pub fn short_title(&self) -> &Text {
        if self.label.is_empty() { &self.agent } else { &self.label }
    }

    pub fn has_limits(&self) -> bool {
        !self.limits.is_empty() || !self.reset.is_empty()
    }

    /// Whether there is anything to say of it.
    pub fn is_shown(&self) -> bool {
        self.has_limits() || !self.projects.is_empty() || self.failed_refresh().is_some()
    }

    /// Each limit in its place, whether or not it has reset.
    pub fn all_limits(&self) -> Vec<&LimitView> {
        let mut all: Vec<_> = self.limits.iter().chain(&self.reset).collect();
        all.sort_by_key(|limit| limit.scope);
        all
    }

    /// The first `most` of those, but never without the most pressing.
    pub fn chief_limits(&self, most: usize) -> Vec<&LimitView> {
        most_pressing(self.all_limits(), most, |limit| limit)
    }

    /// The last refresh, if it failed and no figure has arrived since.
    pub fn failed_refresh(&self) -> Option<&Refresh> {
        let latest = self.read_at.max(self.fetched_at);
        self.refresh.as_ref().filter(|refresh| refresh.outcome != RefreshOutcome::Fresh && latest < Some(refresh.at))
    }

    /// When the apps and the extra usage were fetched, if they are to be shown with an age of their own.
    pub fn lagging_fetch(&self) -> Option<Millis> {
        self.fetched_at.filter(|at| lags(*at, self.read_at))
    }

    pub fn limit(&self, scope: Scope) -> Option<&LimitView> {
        self.limits.iter().find(|limit| limit.scope == scope)
    }

    /// When work can go on, if a limit has been reached.
    pub fn blocked_until(&self) -> Option<Millis> {
        let reached = || self.limits.iter().filter(|limit| limit.outlook == Some(Outlook::Reached));
        // A limit on one model may have been full for days while the session used another.
        let general = reached().filter(|limit| limit.scope != Scope::Part).filter_map(|limit| limit.resets_at).max();
        general.or_else(|| reached().filter_map(|limit| limit.resets_at).min())
    }
}

/// Keeps `most` rows in their order: first what stops all work, then what runs out soonest, then an account's fullest.
fn most_pressing<T>(mut rows: Vec<T>, most: usize, limit: impl Fn(&T) -> &LimitView) -> Vec<T> {
    let urgency = |limit: &LimitView| {
        let stops_work = limit.outlook == Some(Outlook::Reached) && limit.scope != Scope::Part;
        (stops_work, limit.runs_out_at().map(Reverse), limit.tightest)
    };
    while let Some(least) = (0..rows.len()).rev().min_by_key(|row| urgency(limit(&rows[*row])))
        && rows.len() > most
    {
        rows.remove(least);
    }
    rows
}

/// Whether a figure read `at` this time must not stand under the age of the `latest`.
pub(super) fn lags(at: Millis, latest: Option<Millis>) -> bool {
    latest.is_none_or(|latest| latest.since(at) > LAG)
}

/// Tells one agent's accounts apart, if several are shown.
fn label(accounts: &mut [AccountView]) {
    let shown = accounts.iter().filter(|account| account.is_shown()).map(|account| account.account.clone());
    let directories: BTreeSet<_> = shown.collect();
    let names = Nicknames::default().projects(directories.iter().map(String::as_str));
    let names: BTreeMap<_, _> = directories.iter().zip(names).filter(|_| directories.len() > 1).collect();
    for account in accounts {
        let name = names.get(&account.account).map(|name| name.as_str().into());
        let login = match account.login {
            ..2 => None,
            2 => Some("2nd login".into()),
            3 => Some("3rd login".into()),
            number => Some(format!("{number}th login")),
        };
        account.label = name.into_iter().chain(login).collect::<Vec<String>>().join(", ").into();
    }
}

/// Extra usage is counted by the month.
fn is_this_month(at: Millis, now: Millis) -> bool {
    let month = |at: Millis| TimeZone::UTC.to_datetime(timestamp(at)).date().first_of_month();
    at <= now + CLOCK_SKEW && month(at) >= month(now)
}

/// The split by app, if it is of the present week.
fn apps(account: &Account, now: Millis) -> &[App] {
    let since = account.week_start(now);
    let current =
        since.zip(account.cache.fetched_at).is_some_and(|(since, at)| (since..=now + CLOCK_SKEW).contains(&at));
    if current { &account.cache.apps } else { &[] }
}

impl Account {
    /// The percent that the projects share. Chats and other apps draw on the weekly limit too, and leave no transcripts.
    /// Their shares are of the total that was fetched with them, and whatever has been used since is the agent's.
    fn pool(&self, dialect: &Dialect, now: Millis) -> f32 {
        let Some(week) = self.week(now).filter(|week| week.resets_at.is_some()) else { return 100.0 };
        let is_other = |app: &&App| *app.key != *dialect.app && *app.label != *dialect.title;
        let others = apps(self, now).iter().filter(is_other).map(|app| app.percent).sum::<f32>().min(100.0);
        let is_total = |then: &&Limit| then.scope() == Scope::Week && then.percent < week.percent + ROUNDING;
        let then = self.cache.limits.iter().find(is_total).map_or(0.0, |total| total.percent.max(0.0));
        (week.percent - self.used_before_switch(week).max(then * others / 100.0)).max(0.0)
    }

    /// What a login had used of this week when it came to this directory. The work since is not to be charged with that.
    fn used_before_switch(&self, week: &Limit) -> f32 {
        let switch = self.switched_at.zip(week.resets_at).filter(|(at, end)| *at > *end - WEEK);
        // That is the first reading since, unless the provider has lowered the figure.
        let lowest = |(at, end)| self.history.week(at, end).map(|sample| sample.percent).fold(week.percent, f32::min);
        switch.map_or(0.0, lowest)
    }

    /// Every project's share of the weekly limit, or with none of all use, heaviest first. Empty unless the split is of
    /// the present period.
    pub fn shares(&self, dialect: &Dialect, nicknames: &Nicknames, now: Millis) -> Vec<ProjectView> {
        let Some(split) = self.current_split(now) else { return Vec::new() };
        let pool = self.pool(dialect, now);
        let weight =
            |project: &ProjectUse| if split.days.is_some() { project.weight } else { project.weight_on_plan() };
        let total: f64 = split.projects.iter().map(weight).sum();
        let share = |weight: f64| if total > 0.0 { pool * (weight / total) as f32 } else { 0.0 };
        let names = nicknames.projects(split.projects.iter().map(|project| &*project.root));
        let view = |(project, name): (&ProjectUse, Text)| ProjectView {
            name,
            root: Some(project.root.clone()),
            week: share(weight(project)),
            today: if now < split.today_ends { share(project.weight_today) } else { 0.0 },
            tokens: project.tokens,
        };
        let mut rows: Vec<_> = split.projects.iter().zip(names).map(view).collect();
        rows.sort_by(|one, other| other.week.total_cmp(&one.week));
        rows
    }
}

/// Merges all but the heaviest `most`.
fn fold(mut rows: Vec<ProjectView>, most: usize) -> Vec<ProjectView> {
    let add = |sum: &mut ProjectView, more: ProjectView| {
        (sum.week, sum.today) = (sum.week + more.week, sum.today + more.today);
        sum.tokens += more.tokens;
    };
    if rows.len() > most {
        let mut rest =
            ProjectView { name: "other".into(), root: None, week: 0.0, today: 0.0, tokens: Tokens::default() };
        rows.drain(most..).for_each(|row| add(&mut rest, row));
        // A sum that is a hair under 1 would read `<1%`.
        [rest.week, rest.today] = [rest.week, rest.today].map(|sum| libm::roundf(sum * 1e4) / 1e4);
        rows.push(rest);
    }
    rows
}
