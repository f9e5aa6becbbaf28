//! Plan usage, as inputs and the checkpoint hold it.

use super::Stores;
use crate::{
    base::{text::Text, time::Millis},
    device::protocol,
    model::usage,
};
use alloc::{collections::BTreeMap, string::String, vec::Vec};
use core::time::Duration;

record! {
    #[derive(Default)]
    Usage for usage::Usage;
    optional { "accounts" accounts: BTreeMap<String, Account>, "reports" reports: BTreeMap<String, (Report, Millis)> }
}

record! {
    Account for usage::Account;
    optional {
        "readings" readings: Vec<Reading>,
        "peaks" peaks: Vec<Reading>,
        "cache" cache: Cache,
        "history" history: Vec<Sample>,
        "split" split: Option<Split>,
        "switched_at" switched_at: Option<Millis>,
        "refresh" refresh: Option<Refresh>,
        "leads_to" leads_to: Option<String>,
        "guests" guests: Vec<Account>,
    }
}

choice! {
    News for usage::News {
        "cache" Cache(cache: Cache),
        "split" Split(split: Option<Split>),
        "history" History(samples: Vec<Sample>),
        "refresh" Refresh(outcome: RefreshOutcome),
        "refresh_off" RefreshOff,
        "leads_to" LeadsTo(real: Option<String>),
    }
}

record! {
    Sample for usage::Sample;
    required { "t" at: Millis, "p" percent: f32 }
    optional { "r" resets_at: Option<Millis> }
}

impl Stores<usage::WeeklyHistory> for Vec<Sample> {
    fn store(history: &usage::WeeklyHistory) -> Self {
        Self::store(&history.0)
    }

    fn load(self) -> usage::WeeklyHistory {
        usage::WeeklyHistory(self.load())
    }
}

record! {
    Reading for usage::Reading;
    required { "limit" limit: Limit, "source" source: Source, "at" at: Millis }
    optional { "secondhand" secondhand: bool, "trend" trend: Option<Trend>, "warned" warned: bool }
}

record! {
    Trend for usage::Trend;
    required { "present" present: f32, "recent" recent: f32 }
}

record! {
    Limit for usage::Limit;
    required { "key" key: Text, "percent" percent: f32 }
    optional {
        "window" window: Option<Duration>,
        "part" part: Option<Text>,
        "resets_at" resets_at: Option<Millis>,
        "severity" severity: Option<Severity>,
    }
    upgrade with_window
}

/// Up to 0.1.1 a limit was stored by its key alone. These are the keys of that time, whatever an agent sends now.
fn with_window(limit: usage::Limit) -> usage::Limit {
    let (window, part) = match (limit.window, limit.key.as_str(), limit.key.strip_prefix("weekly_")) {
        (None, "session", _) => (Duration::from_hours(5), None),
        (None, _, Some("all")) => (usage::WEEK, None),
        (None, _, Some(part)) => (usage::WEEK, Some(part.trim_start_matches("scoped:").into())),
        _ => return limit,
    };
    usage::Limit { window: Some(window), part, ..limit }
}

choice! {
    Source for usage::Source { "statusline" StatusLine, "account" Account }
}

choice! {
    Severity for protocol::Severity { "normal" Normal, "warning" Warning, "critical" Critical }
}

record! {
    #[derive(Default)]
    Report for usage::SessionUsage;
    optional { "limits" limits: Vec<Limit>, "spent" spent: Spent }
}

record! {
    #[derive(Default)]
    Spent for usage::Spent;
    required { "microdollars" microdollars: u64, "api_ms" api_ms: u64 }
}

record! {
    #[derive(Default)]
    Cache for usage::Cache;
    optional {
        "login" login: Option<String>,
        "plan" plan: Option<Plan>,
        "fetched_at" fetched_at: Option<Millis>,
        "limits" limits: Vec<Limit>,
        "apps" apps: Vec<App>,
        "extra" extra: Option<Extra>,
    }
}

record! {
    Plan for usage::Plan;
    required { "name" name: Text }
    optional { "since" since: Option<Millis> }
}

record! {
    App for usage::App;
    required { "key" key: Text, "label" label: Text, "percent" percent: f32 }
}

choice! {
    #[serde(tag = "state")]
    Extra for usage::Extra { "off" Off, "on" On(spend: Spend), "full" Full(spend: Spend) }
}

record! {
    Spend for usage::Spend;
    required { "currency" currency: Text, "used" used: Text }
    optional { "limit" limit: Option<Text> }
}

record! {
    Split for usage::Split;
    optional {
        "since" since: Millis,
        "days" days: Option<u32>,
        "today_ends" today_ends: Millis,
        "projects" projects: Vec<ProjectUse>,
        "scan" scan: Scan,
    }
}

record! {
    ProjectUse for usage::ProjectUse;
    required { "root" root: String, "tokens" tokens: Tokens, "weight" weight: f64, "weight_today" weight_today: f64 }
    optional { "weight_off_plan" weight_off_plan: f64 }
}

record! {
    Tokens for usage::Tokens;
    required {
        "input" input: u64,
        "output" output: u64,
        "cache_write_5m" cache_write_5m: u64,
        "cache_write_1h" cache_write_1h: u64,
        "cache_read" cache_read: u64,
    }
}

record! {
    #[derive(Default)]
    Scan for usage::ScanReport;
    optional {
        "files" files: u64,
        "bytes_read" bytes_read: u64,
        "milliseconds" milliseconds: u64,
        "skipped_files" skipped_files: u64,
        "broken_lines" broken_lines: u64,
        "unfinished_lines" unfinished_lines: u64,
    }
}

record! {
    Refresh for usage::Refresh;
    required { "outcome" outcome: RefreshOutcome, "at" at: Millis, "failures" failures: u32 }
}

choice! {
    RefreshOutcome for usage::RefreshOutcome {
        "fresh" Fresh,
        "stale" Stale,
        "no_plan" NoPlan,
        "failed" Failed(reason: Text),
    }
}
