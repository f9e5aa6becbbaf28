//! Plan usage as the page draws it: the view's figures, in the words that the terminal and the boards use.

use crate::{
    base::{format, text::Text, time::Millis},
    host::outputs::bar,
    model::usage::{
        AccountView, Chart, Extra, LimitView, Point, ProjectView, RefreshOutcome, Scope, UsageView, whole_seconds,
    },
};
use jiff::tz::TimeZone;
use serde_json::{Value, json};

/// Each account that has a limit, or a reason for having none.
pub fn page(usage: &UsageView, now: Millis, zone: &TimeZone) -> Value {
    let shown = usage.accounts.iter().filter(|account| !account.limits.is_empty() || trouble(account).is_some());
    shown.map(|shown| account(shown, now, zone)).collect()
}

fn trouble(account: &AccountView) -> Option<String> {
    let outcome = &account.refresh.as_ref()?.outcome;
    (*outcome != RefreshOutcome::Fresh).then(|| outcome.words(&account.agent))
}

fn account(account: &AccountView, now: Millis, zone: &TimeZone) -> Value {
    let updated = account.read_at.zip(account.source).map(|(at, source)| {
        format!("Updated {} from {}", format::age(whole_seconds(now.since(at))), bar::origin(source, &account.agent))
    });
    let app = |label, percent| json!({ "label": label, "percent": percent, "share": format::share(percent) });
    json!({
        "label": account.label,
        "updated": updated,
        "trouble": trouble(account),
        "limits": account.limits.iter().map(|shown| limit(shown, now, zone)).collect::<Value>(),
        "chart": account.chart.as_ref().map(|shown| chart(shown, account.limit(Scope::Week), zone)),
        "projects": account.projects.iter().map(project).collect::<Value>(),
        "scan": account.scan.map(|scan| scan.words()),
        "apps": account.apps.iter().map(|shown| app(&shown.label, shown.percent)).collect::<Value>(),
        "plan": account.plan.as_ref().map(|plan| plan.words(zone)),
        "extra": account.extra.as_ref().map(Extra::words),
        "extra_is_full": matches!(account.extra, Some(Extra::Full(_))),
    })
}

fn limit(limit: &LimitView, now: Millis, zone: &TimeZone) -> Value {
    json!({
        "label": limit.label,
        "percent": limit.percent,
        "used": format::percent(limit.percent),
        "severity": limit.severity,
        "even_pace": limit.even_pace,
        "resets": limit.reset_words(now, zone),
        "outlook": limit.outlook,
        "outlook_words": limit.outlook_words(now, zone),
    })
}

fn chart(chart: &Chart, week: Option<&LimitView>, zone: &TimeZone) -> Value {
    let days = chart.days(zone).into_iter().map(|(at, name)| json!({ "at": at, "name": name }));
    let projection = chart.projection.zip(week.and_then(|week| week.projected));
    let projection = projection.map(|(Point { at, percent }, projected)| {
        let label = format!("≈{}", format::percent(projected));
        json!({ "at": at, "percent": percent, "label": label, "runs_out": projected > 100.0 })
    });
    json!({
        "start": chart.start,
        "end": chart.end,
        "top": chart.top,
        "points": chart.points,
        "readings": chart.readings,
        "projection": projection,
        "days": days.collect::<Value>(),
        "severity": week.map(|week| week.severity),
    })
}

fn project(project: &ProjectView) -> Value {
    json!({
        "name": if project.root.is_some() { project.name.as_str() } else { "other projects" },
        "root": project.root.as_deref().map(Text::new),
        "percent": project.week,
        "week": format::share(project.week),
        "today": (project.today > 0.0).then(|| format::share(project.today)),
    })
}
