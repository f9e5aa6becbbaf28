//! claude-monitor's reply to `GET /usage`.

use crate::{
    base::time::Millis,
    model::usage::{AccountView, Chart, LimitView, ProjectView, Source, UsageView, timestamp},
};
use jiff::tz::TimeZone;
use serde_json::{Value, json};

/// The reply to `GET /usage`. `refreshing` is the `refresh_usage` setting.
pub fn reply(usage: &UsageView, refreshing: bool, zone: &TimeZone) -> Value {
    let nothing = AccountView::default();
    let account = usage.current().or(usage.accounts.first()).unwrap_or(&nothing);
    let local = |at: Millis, pattern: &str| timestamp(at).to_zoned_datetime(zone.clone()).strftime(pattern).to_string();
    // A percent is an `f32`, which would be written with the noise of its widening.
    let tenths = |percent: f32| libm::round(f64::from(percent) * 10.0) / 10.0;
    let limit = |limit: &LimitView| {
        let resets_at = limit.resets_at.map(|at| local(at, "%Y-%m-%dT%H:%M:%S%.7f%:z"));
        json!({"key": limit.key, "label": limit.label, "percent": tenths(limit.percent), "resets_at": resets_at, "severity": limit.severity})
    };
    let project = |project: &ProjectView| json!({"name": project.name, "week": tenths(project.week), "today": tenths(project.today), "tokens": project.tokens.total()});
    let note = match &account.refresh {
        Some(refresh) => refresh.outcome.words(&account.agent),
        None => if refreshing { "not polled yet" } else { "off" }.into(),
    };
    json!({
        "source": account.source.map(Source::word),
        "read_at": account.read_at.map(|at| local(at, "%Y-%m-%dT%H:%M:%S")),
        "account_polling": refreshing,
        "note": note,
        "limits": account.limits.iter().map(limit).collect::<Value>(),
        "week_by_app": account.apps.iter().map(|app| json!({"label": app.label, "percent": tenths(app.percent)})).collect::<Value>(),
        "plan": account.plan.as_ref().map(|plan| json!({"name": plan.name, "status": "", "since": plan.since.map(|at| local(at, "%Y-%m-%d"))})),
        "extra_usage": account.extra,
        "week_readings": account.chart.as_ref().map_or(0, |chart| chart.readings),
        "week_by_hour": account.chart.as_ref().map(week_by_hour),
        "projects": account.projects.iter().filter(|_| account.days.is_none()).map(project).collect::<Value>(),
        "transcripts": account.scan.map_or_else(|| "not read yet".into(), |scan| scan.words()),
    })
}

fn week_by_hour(chart: &Chart) -> String {
    let hours: Vec<_> =
        chart.hours.iter().map(|percent| percent.map(|percent| percent.to_string()).unwrap_or_default()).collect();
    format!("{}|{}|{}", chart.start.seconds(), Chart::STEP.as_secs(), hours.join(","))
}
