//! What the page's buttons and keys ask for.

use super::updates::HEARTBEAT;
use crate::{
    base::time::Millis,
    host::{
        clock,
        http::{HttpError, Json, Reply},
        ipc::handle::Handle,
        outputs::jump,
    },
    model::input::Input,
};
use axum::{
    extract::{Query, State, rejection::QueryRejection},
    http::StatusCode,
    routing::{MethodRouter, post},
};
use serde::Deserialize;
use serde_json::json;
use std::time::Duration;

/// A press waits in its socket while the daemon is stopped. A little after this much silence, `worker.js` tells the
/// user that it has failed, and so it must not be carried out.
const OLDEST_NEWS: Duration = HEARTBEAT.saturating_mul(2);

#[derive(Deserialize)]
pub struct Press {
    key: Option<String>,
    /// When the last message that the page had was sent. The browser's own clock may be another machine's.
    heard: Option<Millis>,
}

impl Press {
    /// The key of its session, if it is in time.
    fn key(self) -> Result<Option<String>, HttpError> {
        if self.heard.is_some_and(|heard| clock::now().since(heard) > OLDEST_NEWS) {
            return Err(HttpError::new(StatusCode::CONFLICT, "the daemon was held up, and did nothing; try again"));
        }
        Ok(self.key)
    }
}

/// With no key, goes where `andon next` would.
pub async fn go(State(daemon): State<Handle>, press: Result<Query<Press>, QueryRejection>) -> Reply {
    let outcome = jump::from_daemon(&daemon, press?.0.key()?.as_deref()).await;
    outcome.map(|()| Json(json!({}))).map_err(|error| HttpError::new(StatusCode::CONFLICT, format!("{error:#}")))
}

/// A handler that gives the daemon this input about one session.
pub fn mark(input: fn(String) -> Input) -> MethodRouter<Handle> {
    post(async move |State(daemon): State<Handle>, press: Result<Query<Press>, QueryRejection>| -> Reply {
        let key = press?.0.key()?.ok_or_else(|| HttpError::new(StatusCode::BAD_REQUEST, "`key` is missing"))?;
        if daemon.view().await?.session(&key).is_none() {
            return Err(HttpError::new(StatusCode::CONFLICT, "there is no such session any more"));
        }
        daemon.handle(None, input(key)).await?;
        Ok(Json(json!({})))
    })
}
