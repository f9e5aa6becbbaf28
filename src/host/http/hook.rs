//! What the client posts: hook events and status-line payloads.

use super::{HttpError, body, connections::Caller};
use crate::{
    agents::claude::{
        self,
        hook::{Defaults, Undecodable},
        host::session_files,
    },
    host::{ipc::handle::Handle, log},
    model::{
        event::{Origin, Route},
        input::Input,
        json::Object,
    },
};
use axum::{Extension, body::Body, extract::State, http::HeaderMap};
use std::path::{Component, Path};

/// `POST /hook`. The reply is empty, since the client reads any other as a decision or as context.
pub async fn event(
    State(daemon): State<Handle>,
    Extension(caller): Extension<Caller>,
    headers: HeaderMap,
    body: Body,
) -> Result<(), HttpError> {
    let logged_to = daemon.config.borrow().log_events.then(|| daemon.paths.clone());
    let decoded = body::decode(body, move |payload| {
        let hook = claude::hook::decode(payload, &Defaults { session: Some("unknown"), ..Defaults::default() });
        hook.inspect(|_| logged_to.iter().for_each(|paths| log::payload(paths, payload)))
    });
    let hook = decoded.await?.map_err(|error| match error {
        Undecodable::NotAnObject => HttpError::bad_request("bad json"),
        _ => HttpError::bad_request(error),
    })?;

    let has_process = daemon.knows_process_of(hook.session.clone()).await?;
    let origin = Origin {
        agent: Default::default(),
        route: Route::Http,
        process: if has_process { None } else { caller.client().await },
        root: header(&headers, "x-claude-project"),
        first_cwd: None,
        // `TMUX_PANE` comes as `X-Tmux-Pane`, and so on.
        pane: crate::host::terminals::locate(|variable| header(&headers, &format!("x-{}", variable.replace('_', "-")))),
        account: hook.transcript.as_deref().and_then(|transcript| account_of(transcript, daemon.paths.agent_dir("")?)),
    };
    daemon.handle(None, Input::Event(Box::new(hook), origin)).await?;
    Ok(())
}

/// `POST /statusline`. The reply is printed as it is, so bad input gets an empty one.
pub async fn status_line(State(daemon): State<Handle>, body: Body) -> Result<String, HttpError> {
    let own = crate::agents::claude::host::dir(&daemon.paths).to_owned();
    let decoded = body::decode(body, move |payload| {
        let account = Object::parse(payload)?.string("transcript_path").and_then(|path| account_of(&path, &own));
        claude::status_line::decode(payload, account.or_else(|| own.to_str().map(String::from)))
    });
    match decoded.await? {
        Some(status) => Ok(daemon.status_line(status).await?.to_string()),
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

/// A transcript is `<config>/projects/<project>/<id>.jsonl`. The daemon goes on to watch that
/// directory, so it must be one here, and not merely look like one in a container's path.
fn account_of(transcript: &str, own: &Path) -> Option<String> {
    let projects = Path::new(transcript).ancestors().nth(2).filter(|dir| dir.ends_with("projects"))?;
    let account = projects.parent().filter(|dir| dir.is_absolute())?;
    let is_plain = !account.components().any(|part| part == Component::ParentDir);
    let is_claudes = || session_files::folder(account).is_dir() || account.join("settings.json").is_file();
    (account == own || (is_plain && is_claudes())).then(|| account.to_str().map(String::from))?
}
