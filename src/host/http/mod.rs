//! The daemon's HTTP server on loopback: claude-monitor's API and the dashboard. This file lists the routes.
//!
//! A handler can take its caller for the user's own program: [`trust`] has refused everyone else.

mod boards;
mod body;
mod connections;
mod dashboard;
mod events;
mod hook;
mod port;
mod status;
mod trust;

pub use crate::host::config::DEFAULT_PORT;

use super::{
    agent::Agents,
    outputs::{boards::Boards, json},
};
use crate::{
    compat::claude_monitor,
    host::ipc::handle::{Gone, Handle},
};
use axum::{
    Extension, Router,
    extract::{State, rejection::QueryRejection},
    http::{StatusCode, header::CONTENT_TYPE},
    middleware,
    response::{IntoResponse, Response},
    routing::{MethodRouter, get, post},
};
use jiff::tz::TimeZone;
use serde::Serialize;
use serde_json::{Value, json};
use tokio::sync::watch;

/// Every path that is served. The tests of the trust rule walk this list.
pub fn routes() -> Vec<(&'static str, MethodRouter<Handle>)> {
    let api = [
        ("/hook", post(hook::event)),
        ("/statusline", post(hook::status_line)),
        ("/events", get(events::recent)),
        ("/usage", get(usage)),
        ("/status", get(status::all)),
        // claude-monitor checks no method, and scripts use both.
        ("/version", get(boards::version).post(boards::version)),
        ("/state/{state}", get(boards::state).post(boards::state)),
        ("/serial/{word}", get(boards::serial).post(boards::serial)),
        ("/calibrate", get(boards::calibrate).post(boards::calibrate)),
        ("/release", get(boards::release).post(boards::release)),
        ("/reconnect", get(boards::reconnect).post(boards::reconnect)),
        ("/health", get(async || Json(json!({ "ok": true })))),
    ];
    api.into_iter().chain(dashboard::routes()).collect()
}

/// Serves in the background. Returns the port, which may change, as soon as it is known.
pub async fn start(daemon: Handle, agents: Agents, boards: Boards) -> watch::Receiver<Option<u16>> {
    let router = routes()
        .into_iter()
        .fold(Router::new(), |router, (path, handlers)| router.route(path, handlers))
        .fallback(async || HttpError::new(StatusCode::NOT_FOUND, "not found"))
        .method_not_allowed_fallback(async || HttpError::new(StatusCode::METHOD_NOT_ALLOWED, "method not allowed"))
        .layer(middleware::from_fn(trust::guard))
        .layer(Extension(boards))
        .layer(Extension(agents))
        .with_state(daemon.clone());
    let port = port::Port::open(daemon).await;
    let bound = port.bound.subscribe();
    tokio::spawn(connections::serve(port, router));
    bound
}

async fn usage(State(daemon): State<Handle>) -> Result<Json<Value>, HttpError> {
    let refreshing = crate::agents::claude::host::config::of(&daemon.config.borrow()).refresh_usage;
    Ok(Json(claude_monitor::usage::reply(&daemon.view().await?.usage, refreshing, &TimeZone::system())))
}

/// A JSON reply that is safe to print in a terminal.
pub struct Json<T>(pub T);

impl<T: Serialize> IntoResponse for Json<T> {
    fn into_response(self) -> Response {
        ([(CONTENT_TYPE, "application/json")], json::compact(&self.0)).into_response()
    }
}

/// A reply of `{"error": reason}`.
#[derive(Debug)]
pub struct HttpError {
    status: StatusCode,
    reason: String,
}

impl HttpError {
    pub fn new(status: StatusCode, reason: impl ToString) -> Self {
        Self { status, reason: reason.to_string() }
    }

    pub fn bad_request(reason: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, reason)
    }
}

impl From<Gone> for HttpError {
    fn from(gone: Gone) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, gone)
    }
}

impl From<QueryRejection> for HttpError {
    fn from(rejection: QueryRejection) -> Self {
        Self::bad_request(rejection.body_text())
    }
}

impl IntoResponse for HttpError {
    fn into_response(self) -> Response {
        (self.status, Json(json!({ "error": self.reason }))).into_response()
    }
}
