//! `GET /status`: the sessions and the board in claude-monitor's shape, and then every board in ours. It includes
//! the reply to `GET /usage`.

use super::local_time;
use crate::{
    agents::AGENTS,
    device::protocol::State as Word,
    host::{
        config::Config,
        http::{Json, Reply},
        ipc::handle::Handle,
        log,
        outputs::boards::{
            Boards, picture,
            status::{self, BoardStatus, Condition},
        },
    },
    model::view::{SessionView, View},
};
use axum::{Extension, extract::State};
use jiff::tz::TimeZone;
use serde::Serialize;
use serde_json::{Value, json};
use std::path::PathBuf;

#[derive(Serialize)]
pub struct Status {
    port: Option<String>,
    serial_open: bool,
    released_until: Option<String>,
    started: String,
    device_info: Option<Value>,
    events_kept: usize,
    events_sent: u64,
    event_log: Option<String>,
    device_state: Option<String>,
    device_subagents: u32,
    device_sessions: Option<String>,
    effective: &'static str,
    codes: String,
    last_ping: Option<String>,
    process_watch: bool,
    process_pids: Vec<u32>,
    device_tool: bool,
    usage: Value,
    desktop: Value,
    sessions: Vec<Value>,
    projects: String,
    log: String,
    boards: Vec<Value>,
}

pub async fn all(State(daemon): State<Handle>, Extension(boards): Extension<Boards>) -> Reply<Status> {
    let (view, reports) = (daemon.view().await?, boards.reports());
    let Json(usage) = usage(State(daemon.clone())).await?;
    let events_kept = daemon.recent_events().await?.len();
    let board = super::principal(&reports);
    let (condition, told) =
        (board.map(|board| &board.condition), board.map(|board| board.told.clone()).unwrap_or_default());
    let (config, shown) = (daemon.config.borrow().clone(), |path: PathBuf| path.display().to_string());
    Ok(Json(Status {
        port: board.and_then(|board| board.port.clone()),
        serial_open: condition.is_some_and(Condition::is_open),
        released_until: if let Some(Condition::Released(until)) = condition { Some(local_time(*until)) } else { None },
        started: local_time(daemon.started_at),
        device_info: board.and_then(BoardStatus::version).as_deref().map(status::pairs_json),
        events_kept,
        events_sent: told.events,
        event_log: config.log_events.then(|| shown(log::payloads_path(&daemon.paths))),
        device_state: told.state,
        device_subagents: told.subagents,
        device_sessions: told.codes,
        effective: view.overall_state().map_or(Word::Off, |state| state.on_board()).word(),
        codes: picture::states(&view).map(Word::code).collect(),
        last_ping: told.pinged_at.map(local_time),
        process_watch: true,
        process_pids: view
            .sessions
            .iter()
            .filter(|session| session.host.is_none())
            .filter_map(|session| session.pid)
            .collect(),
        device_tool: told.tool,
        usage,
        desktop: desktop(&view, &config),
        sessions: view.iter().map(session).collect(),
        projects: shown(daemon.paths.projects_file()),
        log: shown(log::path(&daemon.paths)),
        boards: reports.iter().map(BoardStatus::json).collect(),
    }))
}

pub async fn usage(State(daemon): State<Handle>) -> Reply {
    let refreshing = AGENTS.first().refreshes_usage(&daemon.config.borrow());
    Ok(Json(super::usage::reply(&daemon.view().await?.usage, refreshing, &TimeZone::system())))
}

/// The notifications share one session, so at most one counts as waiting.
fn desktop(view: &View, config: &Config) -> Value {
    let (key, watching) = AGENTS.all.iter().find_map(|agent| agent.notifications(config)).unwrap_or_default();
    let session = view.session(key);
    let last = |session: &SessionView| {
        let title = session.fields.iter().find(|(key, _)| key.as_str() == "title").map(|(_, title)| title);
        json!({ "time": local_time(session.updated_at), "title": title, "state": session.state.on_board().word() })
    };
    json!({
        "watching": watching,
        "note": if watching { "on" } else { "off" },
        "waiting": u8::from(session.is_some_and(|session| session.needs_you)),
        "last": session.map(last),
    })
}

fn session(session: &SessionView) -> Value {
    json!({
        "id": session.key,
        "state": session.state.on_board().word(),
        "subagents": session.subagents,
        "last": local_time(session.updated_at),
        "project": session.project,
        "root": session.root,
        "pid": session.pid.unwrap_or(0),
        "tools": Vec::from_iter(session.shell_running.then_some("shell")),
    })
}
