//! The log of turns as the page draws it. The page names the day by its first and last instants, so it is the viewer's.

use crate::{
    base::{format::total, time::Millis},
    host::{
        agent::Agents,
        clock,
        http::{HttpError, Json, Reply},
        ipc::handle::Handle,
        outputs::resume,
        store::turns,
    },
    model::{
        input::Input,
        state::State as SessionState,
        turns::{Lane, Mishap, RETENTION, Summary, Totals},
    },
};
use axum::{
    Extension,
    extract::{Query, State, rejection::QueryRejection},
    http::StatusCode,
};
use serde::Deserialize;
use serde_json::{Value, json};
use std::{collections::BTreeMap, ops::Range};

#[derive(Deserialize)]
pub struct Day {
    from: Millis,
    until: Millis,
}

pub async fn serve(
    State(daemon): State<Handle>,
    Extension(agents): Extension<Agents>,
    day: Result<Query<Day>, QueryRejection>,
) -> Reply {
    let (Query(day), settings) = (day?, daemon.config.borrow().settings());
    if !settings.logs_turns {
        return Ok(Json(Value::Null));
    }
    // By its answer, the daemon has written all that it knows.
    daemon.handle(None, Input::Tick).await?;
    let read = move || {
        let (window, now) = (day.from..day.until, clock::now());
        let records = turns::read(&daemon.paths, &settings, &window, &[])?;
        anyhow::Ok(page(&Summary::of(&records, &window, now), &window, now, agents))
    };
    let page = tokio::task::spawn_blocking(read).await.unwrap_or_else(|error| Err(error.into()));
    page.map(Json).map_err(|error| HttpError::new(StatusCode::INTERNAL_SERVER_ERROR, error))
}

fn page(summary: &Summary, window: &Range<Millis>, now: Millis, agents: Agents) -> Value {
    let projects = summary.projects.iter().map(|(name, sums)| json!({ "name": name, "totals": totals(*sums) }));
    let tools = summary
        .tools
        .iter()
        .map(|it| json!({ "name": it.tool, "dialogs": it.dialogs, "waited": total(it.waited.as_secs()) }));
    json!({
        "now": now,
        "kept_from": now - RETENTION,
        "words": summary.totals.words(),
        "lanes": summary.lanes.iter().map(|shown| lane(shown, window, now, agents)).collect::<Value>(),
        "projects": projects.collect::<Value>(),
        "tools": tools.collect::<Value>(),
    })
}

fn totals(totals: Totals) -> Value {
    let [worked, waited, paused] = [totals.worked, totals.waited, totals.paused]
        .map(|span| json!({ "seconds": span.as_secs(), "words": total(span.as_secs()) }));
    json!({ "turns": totals.turns, "worked": worked, "waited": waited, "paused": paused })
}

fn lane(lane: &Lane, window: &Range<Millis>, now: Millis, agents: Agents) -> Value {
    let mut spans = BTreeMap::<SessionState, Vec<[Millis; 2]>>::new();
    for span in lane.turns.iter().flat_map(|turn| &turn.spans) {
        spans.entry(span.state).or_default().extend(span.within(window, now).map(|part| [part.start, part.end]));
    }
    // The most urgent is drawn last, over the rest.
    let spans =
        spans.iter().rev().map(|(state, parts)| json!({ "state": state, "word": state.label(false), "parts": parts }));
    let mishaps =
        lane.mishaps.iter().filter(|mishap| window.contains(&mishap.at)).map(|Mishap { who, at, outcome }| {
            // The jobs' lane does not say whose it is.
            let whose = if who.job { format!("{} ", who.on_host(&who.label)) } else { String::new() };
            json!({ "at": at, "word": whose + outcome.name() })
        });
    let who = lane.session.map(|session| &session.who);
    json!({
        "key": who.map(|who| json!(who.key()).to_string()).unwrap_or_default(),
        "label": who.map_or("Jobs".into(), |who| who.on_host(&who.label)),
        "agent": who.map(|who| &who.agent),
        "host": who.and_then(|who| who.host.as_ref()),
        "title": who.and_then(|who| who.title.as_ref()),
        "word": lane.word(),
        "started_at": lane.turns.iter().map(|turn| turn.started_at.max(window.start)).min(),
        "ended_at": lane.turns.last().and_then(|turn| turn.end).map(|(at, _)| at),
        "totals": totals(lane.totals),
        "spans": spans.collect::<Value>(),
        "mishaps": mishaps.collect::<Value>(),
        "resume": lane.session.and_then(|session| resume::command(session, agents)),
    })
}
