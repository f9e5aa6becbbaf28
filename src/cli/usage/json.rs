//! `andon usage --format json`. Scripts read this, so its shape is kept apart from the view's. Times are Unix seconds.

use super::survey::{Project, Summary};
use crate::{
    base::time::Millis,
    model::usage::{AccountView, LimitView, Outlook, Source, Tokens},
};
use serde_json::{Value, json};

/// The default agent's keys stand at the top. Each other agent has the same keys under `agents`.
pub fn report(agents: &[Summary]) -> Value {
    let mut top = agent(&agents[0]);
    top["agents"] =
        Value::Object(agents[1..].iter().map(|other| (other.agent.dialect().name.into(), agent(other))).collect());
    top
}

/// The first account's keys, beside the tokens of all accounts.
fn agent(report: &Summary) -> Value {
    let accounts: Vec<_> = report.accounts.iter().map(account).collect();
    let tokens = report.tokens.as_ref();
    let projects = || tokens.into_iter().flat_map(|tokens| &tokens.projects);
    let mut top = accounts[0].clone();
    top["other_accounts"] = accounts[1..].into();
    top["since"] = json!(tokens.map(|tokens| tokens.since.seconds()));
    top["tokens"] = json!(tokens.map(|_| projects().map(|project| project.tokens).sum::<Tokens>()));
    top["projects"] = projects().map(project).collect();
    top["scan"] = json!(tokens.map(|tokens| tokens.scan));
    top
}

fn account(account: &AccountView) -> Value {
    let readings = account.chart.iter().flat_map(|chart| chart.points.iter().skip(1).take(chart.readings));
    json!({
        "account": account.account,
        "label": (!account.label.is_empty()).then_some(&account.label),
        "source": account.source.map(Source::word),
        "read_at": account.read_at.map(Millis::seconds),
        "limits": account.limits.iter().map(limit).collect::<Value>(),
        "reset": account.reset.iter().map(reset).collect::<Value>(),
        "history": readings.map(|point| json!({"at": point.at.seconds(), "percent": number(point.percent)})).collect::<Value>(),
        "apps": account.apps.iter().map(|app| json!({"key": app.key, "label": app.label, "percent": number(app.percent)})).collect::<Value>(),
        "plan": account.plan.as_ref().map(|plan| json!({"name": plan.name, "since": plan.since.map(Millis::seconds)})),
        "extra_usage": account.extra,
        "fetched_at": account.fetched_at.map(Millis::seconds),
        "refresh": account.refresh.as_ref().map(|refresh| json!({"at": refresh.at.seconds(), "note": refresh.outcome.words(&account.agent)})),
    })
}

fn limit(limit: &LimitView) -> Value {
    json!({
        "key": limit.key,
        "label": limit.label,
        "percent": number(limit.percent),
        "severity": limit.severity,
        "tightest": limit.tightest,
        "resets_at": limit.resets_at.map(Millis::seconds),
        "even_pace": limit.even_pace.map(number),
        "projected": limit.projected.map(number),
        "runs_out_at": limit.runs_out_at().map(Millis::seconds),
        "source": limit.source.word(),
        "read_at": limit.read_at.seconds(),
    })
}

fn reset(limit: &LimitView) -> Value {
    let at = if let Some(Outlook::Reset { at }) = limit.outlook { Some(at.seconds()) } else { None };
    json!({"key": limit.key, "label": limit.label, "at": at})
}

fn project(project: &Project) -> Value {
    json!({
        "root": project.root,
        "name": project.name,
        "tokens": project.tokens,
        "share": number(project.share),
        "week": project.of_limit.map(|(week, _)| number(week)),
        "today": project.of_limit.map(|(_, today)| number(today)),
    })
}

/// Three decimals, which drops the noise of widening an `f32`.
fn number(percent: f32) -> f64 {
    (f64::from(percent) * 1000.0).round() / 1000.0
}
