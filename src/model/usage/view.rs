//! Plan usage as every surface draws it. Only the local time of an instant is left to be worked out, since the zone
//! can change while a view is on show.

use super::{
    account::Account,
    cache::{App, Extra, Plan},
    limit::{Reading, Scope, Source, WEEK},
    refresh::Refresh,
    split::{ProjectUse, ScanReport},
    tokens::Tokens,
};
use crate::{
    base::{text::Text, time::Millis},
    device::{
        pace::{self, Pace},
        protocol::{self, Severity},
    },
    model::{dialect::Dialect, names::Nicknames},
};
use alloc::{string::String, vec::Vec};
use core::time::Duration;
use serde::{Deserialize, Serialize};

/// An hour with no reading of its own shows the last one, up to this age.
const LONGEST_HOLD: Duration = Duration::from_hours(3);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct UsageView {
    /// Those with limits first: the default agent's before another's, and then the latest reading first.
    pub accounts: Vec<AccountView>,
}

impl UsageView {
    /// The account to show where there is room for one. `None` if no limit is known.
    pub fn current(&self) -> Option<&AccountView> {
        self.accounts.first().filter(|account| !account.limits.is_empty())
    }

    pub fn account(&self, directory: &str) -> Option<&AccountView> {
        self.accounts.iter().find(|account| account.account == super::name(directory))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct AccountView {
    /// The agent's name for people.
    pub agent: Text,
    /// Its config directory, and its last component.
    pub account: String,
    pub label: Text,
    /// Where and when the latest reading came from.
    pub source: Option<Source>,
    pub read_at: Option<Millis>,
    /// In the order of their scopes.
    pub limits: Vec<LimitView>,
    pub chart: Option<Chart>,
    /// The heaviest five, then the rest as one.
    pub projects: Vec<ProjectView>,
    pub scan: Option<ScanReport>,
    pub apps: Vec<App>,
    pub plan: Option<Plan>,
    pub extra: Option<Extra>,
    /// When the apps and the extra usage were fetched.
    pub fetched_at: Option<Millis>,
    pub refresh: Option<Refresh>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LimitView {
    pub key: Text,
    pub scope: Scope,
    pub label: Text,
    /// May pass 100.
    pub percent: f32,
    /// The bar's colour.
    pub severity: Severity,
    /// No other limit of the account is fuller.
    pub tightest: bool,
    pub resets_at: Option<Millis>,
    pub window_seconds: Option<u32>,
    /// The percent that an even pace would have reached by now: the place of the tick on the bar.
    pub even_pace: Option<f32>,
    /// The percent at the reset, if the average so far holds.
    pub projected: Option<f32>,
    /// `None` when it is too early to tell.
    pub outlook: Option<Outlook>,
    pub source: Source,
    pub read_at: Millis,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Outlook {
    Reached,
    RunsOut { at: Millis },
    OnPace { percent: f32 },
}

/// The weekly limit over its window.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Chart {
    pub start: Millis,
    pub end: Millis,
    /// The top of the axis: 100, or the next multiple of 25 above the data.
    pub top: f32,
    /// The curve, to be joined by straight lines: 0 at the start, the readings, then the percent now.
    pub points: Vec<Point>,
    /// The end of the dashed line from the last point: at the reset, or where it leaves the top of the chart.
    pub projection: Option<Point>,
    pub readings: usize,
    /// The whole percent at each hour since the start, where a reading was near enough.
    pub hours: Vec<Option<u16>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Point {
    pub at: Millis,
    pub percent: f32,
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
    pub fn of(directory: &str, account: &Account, dialect: &Dialect, nicknames: &Nicknames, now: Millis) -> Self {
        let mut limits: Vec<_> = account.readings(now).map(|reading| LimitView::of(reading, now)).collect();
        if let Some(tightest) = limits.iter_mut().rev().max_by(|one, other| one.percent.total_cmp(&other.percent)) {
            tightest.tightest = true;
        }
        let latest = account.readings(now).max_by_key(|reading| reading.at);
        let cache = &account.cache;
        let mut view = Self {
            agent: dialect.title.into(),
            account: directory.into(),
            label: Nicknames::default().project(directory, None),
            source: latest.map(|reading| reading.source),
            read_at: latest.map(|reading| reading.at),
            chart: limits
                .iter()
                .find(|limit| limit.scope == Scope::Week)
                .and_then(|week| Chart::of(week, account, now)),
            limits,
            projects: Vec::new(),
            scan: account.split.as_ref().map(|split| split.scan),
            apps: apps(account, now).iter().filter(|app| app.percent > 0.0).cloned().collect(),
            plan: cache.plan.clone(),
            extra: cache.extra.clone(),
            fetched_at: cache.fetched_at,
            refresh: account.refresh.clone(),
        };
        view.projects = fold(account.shares(dialect, nicknames, now), protocol::Usage::MAX_PROJECTS - 1);
        view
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

/// The split by app, if it is of the present week.
fn apps(account: &Account, now: Millis) -> &[App] {
    let since = account.week_start(now);
    let current = since.is_some_and(|since| account.cache.fetched_at >= Some(since));
    if current { &account.cache.apps } else { &[] }
}

impl Account {
    /// Every project's share of the weekly limit, heaviest first. Empty unless the split is of the present week.
    pub fn shares(&self, dialect: &Dialect, nicknames: &Nicknames, now: Millis) -> Vec<ProjectView> {
        let (Some(split), Some(week)) = (self.current_split(now), self.week(now)) else {
            return Vec::new();
        };
        // Chats and other apps draw on the same limit, and leave no transcripts.
        let is_own = |app: &&App| *app.key == *dialect.app || *app.label == *dialect.title;
        let pool = week.percent * apps(self, now).iter().find(is_own).map_or(1.0, |own| own.percent / 100.0);
        let total: f64 = split.projects.iter().map(ProjectUse::weight_on_plan).sum();
        let share = |weight: f64| if total > 0.0 { pool * (weight / total) as f32 } else { 0.0 };
        let names = nicknames.projects(split.projects.iter().map(|project| &*project.root));
        let view = |(project, name): (&ProjectUse, Text)| ProjectView {
            name,
            root: Some(project.root.clone()),
            week: share(project.weight_on_plan()),
            today: if now < split.today_ends { share(project.weight_today) } else { 0.0 },
            tokens: project.tokens,
        };
        split.projects.iter().zip(names).map(view).collect()
    }
}

/// Merges all but the heaviest `most`.
fn fold(mut rows: Vec<ProjectView>, most: usize) -> Vec<ProjectView> {
    let add = |sum: &mut ProjectView, more: ProjectView| {
        (sum.week, sum.today) = (sum.week + more.week, sum.today + more.today);
        sum.tokens += more.tokens;
    };
    rows.sort_by(|one, other| other.week.total_cmp(&one.week));
    if rows.len() > most {
        let mut rest =
            ProjectView { name: "other".into(), root: None, week: 0.0, today: 0.0, tokens: Tokens::default() };
        rows.drain(most..).for_each(|row| add(&mut rest, row));
        rows.push(rest);
    }
    rows
}

impl LimitView {
    fn of(Reading { limit, source, at, .. }: &Reading, now: Millis) -> Self {
        let window = limit.window.map(whole_seconds);
        let left = limit.resets_at.map(|resets_at| whole_seconds(resets_at.since(now)));
        let pace = window.zip(left).map(|(window, left)| Pace::new(limit.percent, window, left));
        let outlook = match pace.map(|pace| pace.outlook) {
            _ if limit.percent >= 100.0 => Some(Outlook::Reached),
            Some(pace::Outlook::RunsOutIn(seconds)) => {
                Some(Outlook::RunsOut { at: now + Duration::from_secs(seconds.into()) })
            }
            Some(pace::Outlook::OnPaceFor(percent)) => Some(Outlook::OnPace { percent }),
            _ => None,
        };
        Self {
            key: limit.key.clone(),
            scope: limit.scope(),
            label: limit.label(),
            percent: limit.percent,
            severity: pace::severity(limit.percent, limit.severity),
            tightest: false,
            resets_at: limit.resets_at,
            window_seconds: window,
            even_pace: pace.map(|pace| pace.elapsed * 100.0),
            projected: pace.and_then(|pace| pace.projected),
            outlook,
            source: *source,
            read_at: *at,
        }
    }
}

/// To the nearest second.
pub fn whole_seconds(span: Duration) -> u32 {
    u32::try_from(span.saturating_add(Duration::from_millis(500)).as_secs()).unwrap_or(u32::MAX)
}

impl Chart {
    pub const STEP: Duration = Duration::from_hours(1);

    fn of(week: &LimitView, account: &Account, now: Millis) -> Option<Self> {
        let (start, end) = (week.resets_at? - WEEK, week.resets_at?);
        let last = Point { at: now.max(start), percent: week.percent };
        let samples = account.history.week(start, end).filter(|sample| sample.at <= now);
        let readings: Vec<_> = samples.map(|sample| Point { at: sample.at, percent: sample.percent }).collect();
        let hours = (1..).map(|hour| start + Self::STEP * hour).take_while(|hour| *hour <= now).map(|hour| {
            let latest = readings[..readings.partition_point(|reading| reading.at <= hour)].last()?;
            (hour.since(latest.at) <= LONGEST_HOLD).then(|| libm::roundf(latest.percent) as u16)
        });
        let points: Vec<_> =
            [Point { at: start, percent: 0.0 }].iter().chain(&readings).chain([&last]).copied().collect();
        let top = libm::ceilf(points.iter().fold(100.0, |top, point| point.percent.max(top)) / 25.0) * 25.0;
        let projection = week.projected.filter(|_| week.percent < top).map(|projected| {
            let part = if projected > top { (top - week.percent) / (projected - week.percent) } else { 1.0 };
            Point { at: last.at + end.since(last.at).mul_f64(part.into()), percent: projected.min(top) }
        });
        let hours = [Some(0)].into_iter().chain(hours).collect();
        Some(Self { start, end, top, points, projection, readings: readings.len(), hours })
    }

    /// The height of the curve at `at`, if that is within it.
    pub fn percent_at(&self, at: Millis) -> Option<f32> {
        let next = self.points.partition_point(|point| point.at < at);
        let (from, to) = (self.points.get(next.saturating_sub(1))?, self.points.get(next)?);
        Some(from.towards(*to, at))
    }
}

impl Point {
    /// The height at `at` of the straight line from here to `other`.
    pub fn towards(self, other: Self, at: Millis) -> f32 {
        let part = at.since(self.at).as_secs_f32() / other.at.since(self.at).as_secs_f32().max(f32::MIN_POSITIVE);
        self.percent + (other.percent - self.percent) * part.min(1.0)
    }
}
