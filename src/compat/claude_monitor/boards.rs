//! claude-monitor's routes for its board. It knew only one, so each takes `?board=` to choose among ours; without it,
//! the request goes to them all and the reply is about the first that is connected.

use crate::{
    device::protocol::SHORTEST_LINE_LIMIT,
    host::{
        http::{HttpError, Json, Reply},
        ipc::{handle::Handle, wire::Build},
        outputs::boards::{self, Action, Boards, Delivery, Outcome, Request, status},
    },
};
use axum::{
    Extension,
    extract::{Path, Query, State, rejection::QueryRejection},
};
use serde::Deserialize;
use serde_json::json;
use std::time::Duration;

const DEFAULT_RELEASE_SECONDS: u64 = 120;

type Given = Result<Query<Parameters>, QueryRejection>;

#[derive(Deserialize)]
pub struct Parameters {
    board: Option<String>,
    seconds: Option<u64>,
    rot: Option<String>,
    sign: Option<String>,
    offset: Option<String>,
    reset: Option<String>,
}

pub async fn version(State(daemon): State<Handle>, Extension(all): Extension<Boards>, given: Given) -> Reply {
    let outcomes = ask(&all, &given?.0, Action::Say("version".into())).await?;
    let report = super::principal(outcomes.iter().map(|outcome| &outcome.report));
    Ok(Json(json!({
        "port": report.and_then(|report| report.port.as_ref()),
        "reply": first_answer(&outcomes),
        "device": report.and_then(|report| report.version()).as_deref().map(status::pairs_json),
        "daemon": {
            "script": std::env::current_exe().ok().map(|program| program.display().to_string()),
            "started": super::local_time(daemon.started_at),
            "pwsh": null,
            "andon": Build::OWN.to_string(),
        },
    })))
}

pub async fn state(Extension(all): Extension<Boards>, Path(word): Path<String>, given: Given) -> Reply {
    if !super::send::commands().any(|command| command.word() == word) {
        return Err(HttpError::bad_request("unknown state"));
    }
    let outcomes = ask(&all, &given?.0, Action::Say(word.as_str().into())).await?;
    Ok(Json(json!({ "state": word, "sent": outcomes.iter().any(|outcome| outcome.delivery != Delivery::Failed) })))
}

pub async fn serial(Extension(all): Extension<Boards>, Path(word): Path<String>, given: Given) -> Reply {
    if word.len() > SHORTEST_LINE_LIMIT || !word.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_') {
        return Err(HttpError::bad_request("give one word of a-z and _"));
    }
    say(&all, &given?.0, &word).await
}

pub async fn calibrate(Extension(all): Extension<Boards>, given: Given) -> Reply {
    let Query(given) = given?;
    let [rot, sign, offset, reset] = [&given.rot, &given.sign, &given.offset, &given.reset]
        .map(|value| value.as_deref().filter(|value| !value.is_empty()));
    let line = match (reset, [rot, sign, offset]) {
        (Some(_), _) => "calibrate reset".into(),
        (None, [None, None, None]) => return Err(HttpError::bad_request("give rot, sign, offset or reset")),
        (None, values) => boards::calibration(values).map_err(HttpError::bad_request)?,
    };
    if given.board.is_none() && all.reports().iter().filter(|board| board.condition.is_open()).count() > 1 {
        return Err(HttpError::bad_request("several boards are connected; choose one with board="));
    }
    say(&all, &given, &line).await
}

pub async fn release(Extension(all): Extension<Boards>, given: Given) -> Reply {
    let Query(given) = given?;
    let span = Duration::from_secs(given.seconds.unwrap_or(DEFAULT_RELEASE_SECONDS)).min(boards::LONGEST_RELEASE);
    ask(&all, &given, Action::Release(span, None)).await?;
    Ok(Json(json!({ "released_seconds": span.as_secs() })))
}

pub async fn reconnect(Extension(all): Extension<Boards>, given: Given) -> Reply {
    ask(&all, &given?.0, Action::Reconnect).await?;
    Ok(Json(json!({})))
}

async fn say(all: &Boards, given: &Parameters, line: &str) -> Reply {
    let outcomes = ask(all, given, Action::Say(line.into())).await?;
    Ok(Json(json!({ "sent": line, "reply": first_answer(&outcomes) })))
}

async fn ask(all: &Boards, given: &Parameters, action: Action) -> Result<Vec<Outcome>, HttpError> {
    let outcomes = boards::ask(all, Request { board: given.board.clone(), action }).await;
    if outcomes.is_empty() && given.board.is_some() {
        Err(HttpError::bad_request("unknown board"))
    } else {
        Ok(outcomes)
    }
}

fn first_answer(outcomes: &[Outcome]) -> Option<&str> {
    outcomes.iter().find_map(|outcome| outcome.delivery.answer()?.lines().next())
}
