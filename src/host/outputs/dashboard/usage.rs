//! Plan usage as the page draws it: the view's figures, in the words that the terminal and the boards use. Times are
//! left as instants, for the page to write in the viewer's zone.

use crate::{
    base::{format, text::Text, time::Millis},
    host::outputs::bar,
    model::usage::{AccountView, Chart, Extra, LimitView, Phrase, Point, ProjectView, Scope, UsageView, age, midnight},
};
use jiff::tz::TimeZone;
use serde_json::{Value, json};

/// Beside the headline, each of several accounts has this many meters.
const FEW_METERS: usize = 2;

pub fn page(usage: &UsageView, now: Millis) -> Value {
    usage.accounts.iter().filter(|account| account.is_shown()).map(|shown| account(shown, now)).collect()
}

fn account(account: &AccountView, now: Millis) -> Value {
    let updated = account.read_at.zip(account.source);
    let updated =
        updated.map(|(at, source)| format!("Updated {} from {}", age(at, now), bar::origin(source, &account.agent)));
    let app = |label, percent| json!({ "label": label, "percent": percent, "share": format::share(percent) });
    let week = account.chart.as_ref().zip(account.limit(Scope::Week));
    let (limits, chief) = (account.all_limits(), account.chief_limits(FEW_METERS));
    json!({
        "label": account.title(),
        "updated": updated,
        "trouble": account.failed_refresh().map(|refresh| refresh.outcome.words(&account.agent)),
        "limits": limits.iter().map(|shown| limit(shown, now)).collect::<Value>(),
        "chief": (0..limits.len()).filter(|place| chief.contains(&limits[*place])).collect::<Value>(),
        "chart": week.map(|(shown, week)| chart(shown, week, now)),
        "projects": account.projects.iter().map(project).collect::<Value>(),
        "days": account.days,
        "today_began": midnight(now, &TimeZone::system(), 0),
        "scan": account.scan.map(|scan| scan.words()),
        "apps": account.apps.iter().map(|shown| app(&shown.label, shown.percent)).collect::<Value>(),
        "plan": account.plan,
        "extra": account.extra.as_ref().map(Extra::words),
        "extra_is_full": matches!(account.extra, Some(Extra::Full(_))),
        "fetched": account.lagging_fetch().map(|at| format!("as of {}", age(at, now))),
    })
}

fn limit(limit: &LimitView, now: Millis) -> Value {
    json!({
        "label": limit.label,
        "percent": limit.percent,
        "used": format::percent(limit.percent),
        "severity": limit.severity,
        "even_pace": limit.even_pace,
        "resets": limit.reset_phrase(now),
        "outlook": limit.outlook,
        "outlook_words": limit.outlook_phrase(now),
        "age": limit.age_words(now),
    })
}

fn chart(chart: &Chart, week: &LimitView, now: Millis) -> Value {
    let point =
        |&Point { at, percent }: &Point| json!({ "at": at, "percent": percent, "used": format::percent(percent) });
    let projection = chart.projection.map(|Point { at, percent }| {
        let runs_out = week.runs_out_at().is_some();
        let label = week.outlook_phrase(now).filter(|_| runs_out);
        let label = label.unwrap_or_else(|| Phrase::new(format!("≈{}", format::percent(percent)), None));
        json!({ "at": at, "percent": percent, "label": label, "runs_out": runs_out })
    });
    json!({
        "start": chart.start,
        "end": chart.end,
        "now": chart.now,
        "top": chart.top,
        "points": chart.points.iter().map(point).collect::<Value>(),
        "caveat": chart.caveat(),
        "projection": projection,
        "severity": week.severity,
    })
}

fn project(project: &ProjectView) -> Value {
    json!({
        "name": if project.root.is_some() { project.name.as_str() } else { "other projects" },
        "root": project.root.as_deref().map(Text::new),
        "percent": project.week,
        "week": format::share(project.week),
        "tokens": format::count(project.tokens.total()),
        "today": (project.today > 0.0).then(|| format::share(project.today)),
    })
}
