//! `GET /events`: the latest hook events of all sessions, in claude-monitor's shape.

use super::{HttpError, Json};
use crate::{
    daemon::Daemon,
    device::protocol::{Command, Event, TAB5_LINE_LIMIT},
    host::outputs::boards::status,
    model::{
        monitor::{Monitor, RecentEvent},
        usage::timestamp,
    },
};
use axum::extract::{Query, State, rejection::QueryRejection};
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
    State(daemon): State<Daemon>,
    wanted: Result<Query<Wanted>, QueryRejection>,
) -> Result<Json<Events>, HttpError> {
    let wanted = wanted?.n.unwrap_or(DEFAULT_COUNT);
    let sent_to_device = status::principal(&daemon.boards.reports()).map_or(0, |board| board.told.events);
    let events = daemon.ask(move |monitor| Events {
        count: monitor.recent_events().count(),
        sent_to_device,
        events: monitor.recent_events().take(wanted).map(|recent| listed(monitor, recent)).collect(),
    });
    Ok(Json(events.await?))
}

fn listed(monitor: &Monitor, recent: &RecentEvent) -> Listed {
    let project = monitor.root_of(&recent.session).map(|root| monitor.project_name(root)).unwrap_or_default();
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
