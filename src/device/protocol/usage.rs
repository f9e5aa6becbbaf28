//! The `usage` record: plan limits, the week's history and its split by app and project.

use super::record::{LineWriter, Record, count};
use crate::{
    base::{
        format::{date, money},
        text::Text,
    },
    device::pace::Outlook,
};
use alloc::{
    format,
    string::{String, ToString},
    vec::Vec,
};

/// Everything a board knows about plan usage. Lists longer than their `MAX_` constant are cut.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Usage {
    /// Where the newest reading came from: `account` or `statusline`.
    pub source: Text,
    /// Seconds since that reading.
    pub age: u32,
    /// Whose all but the limits are, if those are of several accounts.
    pub account: Text,
    pub limits: Vec<Limit>,
    pub split: Vec<AppShare>,
    /// The age of the split and the extra usage, if it is not `age`.
    pub fetched: Option<u32>,
    pub clock: Option<HostClock>,
    /// When the host's clocks next change, and the offset from then on.
    pub shift: Option<HostClock>,
    pub plan: Option<Plan>,
    pub extra: Option<Extra>,
    pub history: Option<History>,
    pub projects: Vec<ProjectShare>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Limit {
    pub label: Text,
    /// May pass 100.
    pub percent: f32,
    /// Seconds.
    pub resets_in: Option<u32>,
    pub severity: Option<Severity>,
    /// The window's length in seconds.
    pub window: Option<u32>,
    /// The host's forecast. Without one, a board goes by the average so far.
    pub outlook: Option<Outlook>,
    /// Seconds since it was read, if that is not the record's `age`.
    pub age: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Normal,
    Warning,
    Critical,
}

/// One app's share of the week's usage.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AppShare {
    pub app: Text,
    pub percent: f32,
}

/// The host's time, which is the only calendar a board has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct HostClock {
    /// Unix seconds.
    pub now: i64,
    /// Local time minus UTC, in seconds.
    pub utc_offset: i32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Plan {
    pub name: Text,
    pub status: Text,
    /// Unix seconds.
    pub since: Option<i64>,
}

impl Plan {
    /// `Max 5x, active since 14 Feb 2026`, without the parts that are unknown.
    pub fn words(&self, utc_offset: i32) -> String {
        let since = self.since.map(|since| format!(" since {}", date(since, utc_offset))).unwrap_or_default();
        let standing = self.status.replace('_', " ") + &since;
        let comma = if self.name.is_empty() || standing.is_empty() { "" } else { ", " };
        format!("{}{comma}{}", self.name, standing.trim_start())
    }
}

/// Paid usage beyond the plan.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Extra {
    Off,
    /// Amounts have two decimals. `full` means that the cap is reached.
    On {
        used: Text,
        cap: Option<Text>,
        currency: Text,
        full: bool,
    },
}

impl Extra {
    /// `off`, `$12.40 of $50.00 this month` or `$3.10 this month, no limit`.
    pub fn words(&self) -> String {
        let Self::On { used, cap, currency, full } = self else { return "off".into() };
        let (used, reached) = (money(used, currency), if *full { ", limit reached" } else { "" });
        match cap {
            Some(cap) => format!("{used} of {} this month{reached}", money(cap, currency)),
            None => format!("{used} this month{}", if *full { reached } else { ", no limit" }),
        }
    }
}

/// The weekly percent at `start + index * step` Unix seconds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct History {
    pub start: i64,
    pub step: u32,
    pub percents: Vec<Option<u16>>,
}

/// One project's share of the weekly limit, in percent. The name `other` stands for the remainder.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ProjectShare {
    pub name: Text,
    pub week: f32,
    pub today: Option<f32>,
}

/// Three digits are all that a row has room for.
const MAX_PERCENT: f32 = 999.0;

impl Severity {
    pub const fn word(self) -> &'static str {
        match self {
            Self::Normal => "normal",
            Self::Warning => "warning",
            Self::Critical => "critical",
        }
    }

    pub fn from_word(word: &str) -> Option<Self> {
        [Self::Normal, Self::Warning, Self::Critical].into_iter().find(|severity| severity.word() == word)
    }
}

impl Usage {
    pub const MAX_LIMITS: usize = 4;
    pub const MAX_APPS: usize = 5;
    pub const MAX_PROJECTS: usize = 6;
    pub const MAX_HISTORY: usize = 200;
    /// claude-monitor's limit on a label or a name, in characters.
    pub const MAX_NAME: usize = 28;

    pub(super) fn decode(record: Record<'_>) -> Self {
        let list = |key: &str| record.last(key).unwrap_or_default().split('|');
        let mut limits: Vec<Limit> = record.all("limit").filter_map(decode_limit).take(Self::MAX_LIMITS).collect();
        for (limit, window) in limits.iter_mut().zip(list("windows")) {
            limit.window = count(window).filter(|&seconds| seconds > 0);
        }
        limits.iter_mut().zip(list("outlooks")).for_each(|(limit, outlook)| limit.outlook = decode_outlook(outlook));
        limits.iter_mut().zip(list("ages")).for_each(|(limit, age)| limit.age = count(age));
        Self {
            source: Text::new(record.name),
            age: record.last("age").and_then(count).unwrap_or(0),
            account: Text::new(record.last("account").unwrap_or_default().trim()),
            limits,
            split: list("split").filter_map(decode_app).take(Self::MAX_APPS).collect(),
            fetched: record.last("fetched").and_then(count),
            clock: record.last("now").and_then(decode_clock),
            shift: record.last("shift").and_then(decode_clock),
            plan: record.last("plan").and_then(decode_plan),
            extra: record.last("extra").and_then(decode_extra),
            history: record.last("history").and_then(decode_history),
            projects: record.all("project").filter_map(decode_project).take(Self::MAX_PROJECTS).collect(),
        }
    }

    pub(super) fn encode(&self, line: &mut LineWriter) {
        let limits = self.limits.iter().filter(|limit| !name(&limit.label).is_empty()).take(Self::MAX_LIMITS);
        line.push(name(&self.source)).field("age", self.age);
        for limit in limits.clone() {
            let (label, reset) = (name(&limit.label), limit.resets_in.map_or(-1, i64::from));
            let severity = limit.severity.map_or("", Severity::word);
            line.field("limit", format_args!("{label}|{}|{reset}|{severity}", tenths(limit.percent)));
        }
        let app = |share: &AppShare| format!("{}:{}", name(&share.app).replace(':', " "), tenths(share.percent));
        line.optional("split", joined(self.split.iter().take(Self::MAX_APPS).map(app), "|"));
        let clock = |clock: HostClock| format!("{}|{}", clock.now, clock.utc_offset);
        line.optional("now", self.clock.map(clock));
        line.optional("windows", joined(limits.clone().map(|limit| limit.window.unwrap_or(0).to_string()), "|"));
        if let Some(plan) = &self.plan {
            line.field("plan", format_args!("{}|{}|{}", name(&plan.name), name(&plan.status), or_empty(plan.since)));
        }
        line.optional("extra", self.extra.as_ref().map(encode_extra));
        if let Some(History { start, step, percents }) = &self.history {
            let values = joined(percents.iter().take(Self::MAX_HISTORY).map(|&percent| or_empty(percent)), ",");
            line.field("history", format_args!("{start}|{step}|{}", or_empty(values)));
        }
        for project in self.projects.iter().take(Self::MAX_PROJECTS) {
            let today = or_empty(project.today.map(|today| format!("|{}", tenths(today))));
            line.field("project", format_args!("{}|{}{today}", name(&project.name), tenths(project.week)));
        }
        let for_each_limit = |value: fn(&Limit) -> Option<String>| {
            let is_needed = limits.clone().any(|limit| value(limit).is_some());
            joined(limits.clone().map(|limit| or_empty(value(limit))), "|").filter(|_| is_needed)
        };
        line.optional("outlooks", for_each_limit(|limit| limit.outlook.map(encode_outlook)));
        line.optional("ages", for_each_limit(|limit| limit.age.map(|age| age.to_string())));
        line.optional("account", Some(name(&self.account)).filter(|account| !account.is_empty()));
        line.optional("fetched", self.fetched).optional("shift", self.shift.map(clock));
    }
}

fn name(text: &str) -> String {
    text.trim().chars().take(Usage::MAX_NAME).map(|character| if character == '|' { ' ' } else { character }).collect()
}

/// At most one decimal, and no trailing `.0`. It is rounded down, but not to nothing, so that a board's own rounding
/// comes out as the host's does.
fn tenths(percent: f32) -> String {
    let nearest = libm::roundf(percent.clamp(0.0, MAX_PERCENT) * 10.0);
    let tenths = (nearest as u32).saturating_sub((nearest / 10.0 > percent).into()).max((percent > 0.0).into());
    match tenths % 10 {
        0 => format!("{}", tenths / 10),
        digit => format!("{}.{digit}", tenths / 10),
    }
}

fn or_empty(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn joined(items: impl Iterator<Item = String>, separator: &str) -> Option<String> {
    items.reduce(|all, item| all + separator + &item)
}

fn encode_outlook(outlook: Outlook) -> String {
    match outlook {
        Outlook::Reached => "full".into(),
        Outlook::TooEarly => "none".into(),
        Outlook::RunsOutIn(seconds) => format!("out:{seconds}"),
        Outlook::OnPaceFor(end) => format!("pace:{}", tenths(end)),
        Outlook::ResetAgo(seconds) => format!("reset:{seconds}"),
    }
}

fn decode_outlook(value: &str) -> Option<Outlook> {
    match value.split_once(':').unwrap_or((value, "")) {
        ("full", _) => Some(Outlook::Reached),
        ("none", _) => Some(Outlook::TooEarly),
        ("out", seconds) => count(seconds).map(Outlook::RunsOutIn),
        ("pace", end) => percent(end).map(Outlook::OnPaceFor),
        ("reset", seconds) => count(seconds).map(Outlook::ResetAgo),
        _ => None,
    }
}

fn encode_extra(extra: &Extra) -> String {
    let Extra::On { used, cap, currency, full } = extra else { return "off".into() };
    let word = if *full { "full" } else { "on" };
    format!("{word}|{}|{}|{}", name(used), name(cap.as_deref().unwrap_or("-")), name(currency))
}

/// The first `N` parts of a value, trimmed; missing ones are empty.
fn parts<const N: usize>(value: &str) -> [&str; N] {
    let mut parts = value.split('|');
    core::array::from_fn(|_| parts.next().unwrap_or_default().trim())
}

fn percent(value: &str) -> Option<f32> {
    value.trim().parse::<f32>().ok().filter(|number| number.is_finite() && *number >= 0.0).map(|n| n.min(MAX_PERCENT))
}

fn named(name: &str) -> Option<Text> {
    Some(Text::new(name)).filter(|name| !name.is_empty())
}

/// Unix seconds between the years 1970 and 9999, so that no sum of times can overflow.
fn instant(value: &str) -> Option<i64> {
    value.parse().ok().filter(|seconds| (0..253_402_300_800).contains(seconds))
}

fn decode_limit(value: &str) -> Option<Limit> {
    let [label, used, reset, severity] = parts(value);
    let resets_in = if reset.is_empty() || reset.parse::<i64>().ok()? < 0 { None } else { count(reset) };
    let severity = Severity::from_word(severity);
    Some(Limit { label: named(label)?, percent: percent(used)?, resets_in, severity, ..Limit::default() })
}

fn decode_app(value: &str) -> Option<AppShare> {
    let (app, share) = value.rsplit_once(':')?;
    Some(AppShare { app: named(app.trim())?, percent: percent(share)? })
}

fn decode_clock(value: &str) -> Option<HostClock> {
    let [now, offset] = parts(value);
    let utc_offset = offset.parse().ok().filter(|offset| (-86_400..=86_400).contains(offset)).unwrap_or(0);
    Some(HostClock { now: instant(now)?, utc_offset })
}

fn decode_plan(value: &str) -> Option<Plan> {
    let [name, status, since] = parts(value);
    Some(Plan { name: Text::new(name), status: Text::new(status), since: instant(since) })
        .filter(|plan| *plan != Plan::default())
}

fn decode_extra(value: &str) -> Option<Extra> {
    match parts(value) {
        ["off", _, _, _] => Some(Extra::Off),
        [word @ ("on" | "full"), used, cap, currency] => Some(Extra::On {
            used: Text::new(used),
            cap: named(cap).filter(|cap| cap.as_str() != "-"),
            currency: Text::new(currency),
            full: word == "full",
        }),
        _ => None,
    }
}

fn decode_history(value: &str) -> Option<History> {
    let [start, step, values] = parts(value);
    let step = count(step).filter(|&step| step > 0 && value.split('|').count() == 3)?;
    let percents = values.split(',').take(Usage::MAX_HISTORY).map(|value| percent(value).map(|value| value as u16));
    Some(History { start: instant(start)?, step, percents: percents.collect() })
}

fn decode_project(value: &str) -> Option<ProjectShare> {
    let [name, week, today] = parts(value);
    Some(ProjectShare { name: named(name)?, week: percent(week)?, today: percent(today) })
}
