//! The daemon's HTTP server on loopback. It is handed its routes.
//!
//! A handler can take its caller for the user's own program: [`trust`] has refused everyone else.

mod body;
mod connections;
pub mod hook;
mod port;
mod trust;

use super::{agent::Agents, json};
use crate::host::ipc::handle::{Gone, Handle};
use axum::{
    Extension, Router,
    extract::rejection::QueryRejection,
    http::{StatusCode, header::CONTENT_TYPE},
    middleware,
    response::{IntoResponse, Response},
    routing::MethodRouter,
};
use serde::Serialize;
use serde_json::json;
use tokio::sync::watch;

/// A path and its handlers.
pub type Route = (&'static str, MethodRouter<Handle>);

/// Serves in the background. Returns the port, which may change, as soon as it is known. Every handler can take
/// `shared` as an [`Extension`].
pub async fn start(
    daemon: Handle,
    agents: Agents,
    routes: Vec<Route>,
    shared: impl Clone + Send + Sync + 'static,
) -> watch::Receiver<Option<u16>> {
    let router = routes
        .into_iter()
        .fold(Router::new(), |router, (path, handlers)| router.route(path, handlers))
        .fallback(async || HttpError::new(StatusCode::NOT_FOUND, "not found"))
        .method_not_allowed_fallback(async || HttpError::new(StatusCode::METHOD_NOT_ALLOWED, "method not allowed"))
        .layer(middleware::from_fn(trust::guard))
        .layer(Extension(shared))
        .layer(Extension(agents))
        .with_state(daemon.clone());
    let port = port::Port::open(daemon).await;
    let bound = port.bound.subscribe();
    tokio::spawn(connections::serve(port, router));
    bound
}

/// What a handler returns.
pub type Reply<T = serde_json::Value> = Result<Json<T>, HttpError>;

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
