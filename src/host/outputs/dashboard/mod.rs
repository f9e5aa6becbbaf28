//! The dashboard: its embedded files, the updates that it draws, and its actions.

mod sessions;
mod updates;
mod usage;

use crate::{
    host::{
        http::{HttpError, Json, Reply, Route},
        ipc::handle::Handle,
        outputs::jump,
    },
    model::{input::Input, queue::SNOOZE},
};
use axum::{
    extract::{Query, State, rejection::QueryRejection},
    http::{StatusCode, header::CONTENT_TYPE},
    routing::{MethodRouter, get, post},
};
use serde::Deserialize;
use serde_json::json;
use std::time::Duration;

macro_rules! files {
    ($($name:literal)*) => { &[$((concat!("/", $name), include_str!(concat!("../../../../assets/web/", $name))),)*] };
}

const FILES: &[(&str, &str)] = files! {
    "index.html" "page.css" "parts.css" "sessions.css" "inspector.css" "icon.css" "usage.css"
    "main.js" "alerts.js" "chart.js" "clocks.js" "dom.js" "icons.js" "inspector.js" "keys.js" "worker.js" "tiles.js"
    "usage.js" "shorten.js"
};

pub fn routes() -> impl Iterator<Item = Route> {
    let files = FILES.iter().map(|&(path, text)| {
        let (path, kind) = match path.rsplit('.').next() {
            Some("js") => (path, "text/javascript; charset=utf-8"),
            Some("css") => (path, "text/css; charset=utf-8"),
            _ => ("/", "text/html; charset=utf-8"),
        };
        (path, get(async move || ([(CONTENT_TYPE, kind)], text)))
    });
    files.chain([
        ("/feed", get(updates::serve)),
        ("/go", post(go)),
        ("/seen", mark(Input::Seen)),
        ("/snooze", mark(|key| Input::Snooze(key, SNOOZE))),
        ("/wake", mark(|key| Input::Snooze(key, Duration::ZERO))),
    ])
}

#[derive(Deserialize)]
struct Destination {
    key: Option<String>,
}

/// With no key, goes where `andon next` would.
async fn go(State(daemon): State<Handle>, destination: Result<Query<Destination>, QueryRejection>) -> Reply {
    let outcome = jump::from_daemon(&daemon, destination?.key.as_deref()).await;
    outcome.map(|()| Json(json!({}))).map_err(|error| HttpError::new(StatusCode::CONFLICT, format!("{error:#}")))
}

#[derive(Deserialize)]
struct Marked {
    key: String,
}

/// A handler that gives the daemon this input about one session.
fn mark(input: fn(String) -> Input) -> MethodRouter<Handle> {
    post(async move |State(daemon): State<Handle>, marked: Result<Query<Marked>, QueryRejection>| -> Reply {
        let Query(Marked { key }) = marked?;
        if daemon.view().await?.session(&key).is_none() {
            return Err(HttpError::new(StatusCode::CONFLICT, "there is no such session any more"));
        }
        daemon.handle(None, input(key)).await?;
        Ok(Json(json!({})))
    })
}
