//! `GET /events`: the latest hook events of all sessions, in claude-monitor's shape.

use crate::{
    base::text::Text,
    device::protocol::{Command, Event, TAB5_LINE_LIMIT},
    host::{
        http::{Json, Reply},
        ipc::handle::Handle,
        outputs::boards::Boards,
    },
    model::{monitor::RecentEvent, usage::timestamp},
};
use axum::{
    Extension,
    extract::{Query, State, rejection::QueryRejection},
};
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

const DEFAULT_COUNT: usize = 20;

#[derive(Deserialize)]
pub struct Wanted {
    n: Option<usize>,
}

#[derive(Serialize)]
pub struct Events {
    count: usize,
    sent_to_device: u64,
    events: Vec<Listed>,
}

#[derive(Serialize)]
struct Listed {
    time: String,
    tag: String,
    line: String,
}

pub async fn recent(
    State(daemon): State<Handle>,
    Extension(boards): Extension<Boards>,
    wanted: Result<Query<Wanted>, QueryRejection>,
) -> Reply<Events> {
    let wanted = wanted?.n.unwrap_or(DEFAULT_COUNT);
    let sent_to_device = super::principal(&boards.reports()).map_or(0, |board| board.told.events);
    let events = daemon.recent_events().await?;
    Ok(Json(Events {
        count: events.len(),
        sent_to_device,
        events: events.into_iter().take(wanted).map(listed).collect(),
    }))
}

fn listed((recent, project): (RecentEvent, Text)) -> Listed {
    let leading = [("summary".into(), recent.event.summary.clone()), ("project".into(), project)];
    let event = Event {
        name: recent.event.name.clone(),
        session_id: recent.session.as_str().into(),
        fields: leading.into_iter().chain(recent.fields.iter().cloned()).collect(),
    };
    let at = timestamp(recent.event.at).to_zoned_datetime(TimeZone::system());
    Listed {
        time: at.strftime("%H:%M:%S%.3f").to_string(),
        tag: recent.event.summary.to_string(),
        line: Command::Event(event).encode(TAB5_LINE_LIMIT).trim_end().into(),
    }
}
