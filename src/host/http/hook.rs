//! What the default agent posts: hook events and status-line payloads.

use super::{HttpError, body, connections::Caller};
use crate::{
    host::{agent::Agents, ipc::handle::Handle, log, terminals},
    model::{event::Route, input::Input},
};
use axum::{Extension, body::Body, extract::State, http::HeaderMap};

/// `POST /hook`. The reply is empty, since the client reads any other as a decision or as context.
pub async fn event(
    State(daemon): State<Handle>,
    Extension(agents): Extension<Agents>,
    Extension(caller): Extension<Caller>,
    headers: HeaderMap,
    body: Body,
) -> Result<(), HttpError> {
    let (agent, paths, is_logged) = (agents.first(), daemon.paths.clone(), daemon.config.borrow().log_events);
    // `TMUX_PANE` comes as `X-Tmux-Pane`, and so on.
    let pane = terminals::locate(|variable| header(&headers, &format!("x-{}", variable.replace('_', "-"))));
    let decoded = body::decode(body, move |payload| {
        let hook = agent.read_posted_hook(payload, &|name| header(&headers, name), &paths);
        if is_logged && hook.is_ok() {
            log::payload(&paths, payload);
        }
        hook
    });
    let (event, mut origin) = decoded.await?.map_err(HttpError::bad_request)?;
    (origin.route, origin.pane) = (Route::Http, pane);
    if !daemon.knows_process_of(event.session.clone()).await? {
        origin.process = caller.client(agent).await;
    }
    daemon.handle(None, Input::Event(Box::new(event), origin)).await?;
    Ok(())
}

/// `POST /statusline`. The reply is printed as it is, so bad input gets an empty one.
pub async fn status_line(
    State(daemon): State<Handle>,
    Extension(agents): Extension<Agents>,
    body: Body,
) -> Result<String, HttpError> {
    let paths = daemon.paths.clone();
    match body::decode(body, move |payload| agents.first().read_posted_status_line(payload, &paths)).await? {
        Some(vitals) => Ok(daemon.status_line(vitals).await?.to_string()),
        None => Ok(String::new()),
    }
}

/// The client sends an unset variable as an empty header, and a script may leave `${NAME}` unexpanded.
fn header(headers: &HeaderMap, name: &str) -> Option<String> {
    let bytes = headers.get(name)?.as_bytes();
    // JavaScript sends a header as Latin-1 where it can.
    let latin1 = |_| bytes.iter().copied().map(char::from).collect();
    Some(str::from_utf8(bytes).map_or_else(latin1, String::from))
        .filter(|text| !text.is_empty() && !text.starts_with('$'))
}
