//! `GET /feed`: a stream of server-sent events, each with what the page must change in order to show the view.
//!
//! It is private to the page, and `assets/web/updates.d.ts` has its shape.

use super::{
    FILES,
    sessions::{Look, Summary, Tile},
    usage,
};
use crate::{
    base::{text::Text, time::Millis},
    host::{agent::Agents, clock, http::HttpError, ipc::handle::Handle, json},
    model::view::View,
};
use axum::{Extension, body::Body, extract::State, http::header::CONTENT_TYPE, response::IntoResponse};
use futures_util::{StreamExt, stream};
use serde::Serialize;
use serde_json::Value;
use std::{
    collections::{BTreeMap, BTreeSet},
    convert::Infallible,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    sync::Arc,
    time::Duration,
};
use tokio::{sync::watch, time::Instant};

/// Something is sent at least this often, so that the page can tell a quiet daemon from a hung one.
pub const HEARTBEAT: Duration = Duration::from_secs(3);

/// Words such as "in 43 min" are worked out again this often.
const REWORDING_INTERVAL: Duration = Duration::from_secs(20);

/// A burst of changes is sent no faster than a screen could show it. The first goes at once.
const SHORTEST_GAP: Duration = Duration::from_millis(10);

#[derive(Default, Serialize)]
struct Message<'a> {
    /// By the daemon's clock. A heartbeat has nothing else.
    sent_at: Millis,
    /// Names the page's files. Only the first message has it, and that one replaces all that the page knew.
    #[serde(skip_serializing_if = "Option::is_none")]
    edition: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    daemon: Option<About>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    icons: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    sessions: Vec<Tile<'a>>,
    /// The sessions just killed in the middle of a turn, as they last were.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    died: Vec<Tile<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    order: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    summary: Option<&'a Summary>,
    #[serde(skip_serializing_if = "Option::is_none")]
    usage: Option<&'a Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    problems: Option<Vec<Text>>,
}

impl Message<'_> {
    fn now() -> Self {
        Self { sent_at: clock::now(), ..Self::default() }
    }

    fn event(&self) -> String {
        format!("data: {}\n", json::compact(self))
    }
}

/// What the page says of the daemon itself.
#[derive(Serialize)]
struct About {
    is_demo: bool,
    needs_setup: bool,
}

/// What one page has been told.
struct Updates {
    daemon: Handle,
    /// Until the first message takes it.
    about: Option<About>,
    views: watch::Receiver<Arc<View>>,
    view: Option<Arc<View>>,
    icons: BTreeSet<Look>,
    summary: Option<Summary>,
    usage: Value,
    sent_at: Instant,
    reword_at: Instant,
}

pub async fn serve(
    State(daemon): State<Handle>,
    Extension(agents): Extension<Agents>,
) -> Result<impl IntoResponse, HttpError> {
    let (paths, is_demo) = (daemon.paths.clone(), daemon.is_demo);
    let needs_setup = tokio::task::spawn_blocking(move || !is_demo && agents.need_setup(&paths));
    let about = Some(About { is_demo, needs_setup: needs_setup.await.unwrap_or_default() });
    let (views, now) = (daemon.subscribe().await?, Instant::now());
    let (icons, usage) = Default::default();
    let mut page =
        Updates { daemon, about, views, view: None, icons, summary: None, usage, sent_at: now, reword_at: now };
    let (first, open) = (page.event(), page.daemon.pages.subscribe());
    page.daemon.usage_read.send_replace(());
    let rest = stream::unfold((page, open), async |(mut page, open)| {
        page.next_event().await.map(|event| (event, (page, open)))
    });
    let events = stream::iter([first]).chain(rest).map(Ok::<_, Infallible>);
    Ok(([(CONTENT_TYPE, "text/event-stream")], Body::from_stream(events)))
}

impl Updates {
    /// `None` once the daemon is shutting down.
    async fn next_event(&mut self) -> Option<String> {
        match tokio::time::timeout(HEARTBEAT, self.views.changed()).await {
            Ok(changed) => changed.ok()?,
            Err(_) if Instant::now() < self.reword_at => return Some(Message::now().event()),
            Err(_) => {}
        }
        if self.sent_at.elapsed() < SHORTEST_GAP {
            tokio::time::sleep_until(self.sent_at + SHORTEST_GAP).await;
        }
        Some(self.event())
    }

    fn event(&mut self) -> String {
        let view = self.views.borrow_and_update().clone();
        let told = self.view.replace(view.clone());
        let change = view.change_since(told.as_deref().unwrap_or(&View::default())).unwrap_or_default();
        let now = clock::now();
        let problems = change.problems.map(|all| all.iter().map(|problem| problem.to_string().into()).collect());
        let mut message = Message { daemon: self.about.take(), order: change.order, problems, ..Message::now() };
        if told.is_none() {
            let edition = BuildHasherDefault::<DefaultHasher>::default().hash_one(FILES);
            message.edition = Some(format!("{edition:016x}"));
            message.order.get_or_insert_default();
            message.problems.get_or_insert_default();
        }

        self.sent_at = Instant::now();
        let rewords = self.reword_at <= self.sent_at;
        if rewords {
            self.reword_at = self.sent_at + REWORDING_INTERVAL;
        }
        let usage = (rewords || change.usage.is_some()).then(|| usage::page(&view.usage, now));
        if let Some(usage) = usage.filter(|usage| *usage != self.usage) {
            self.usage = usage;
            message.usage = Some(&self.usage);
        }

        // A reset that read "Wed 04:00" reads "04:00" after midnight.
        let reworded = view.sessions.iter().filter(|session| rewords && told.is_some() && session.resets_at.is_some());
        let long_turn = self.daemon.config.borrow().long_turn;
        message.sessions =
            change.sessions.iter().chain(reworded).map(|session| Tile::of(session, long_turn, now)).collect();

        for key in view.died.iter().filter(|key| view.session(key).is_none()) {
            if let Some(session) = told.as_ref().and_then(|told| told.session(key)).filter(|session| !session.job) {
                let mut tile = Tile::of(session, long_turn, now);
                tile.call = Some(session.news_of_death());
                message.died.push(tile);
            }
        }

        let summary = Summary::of(&view, now);
        let looks = message.sessions.iter().map(|tile| tile.icon).chain(summary.icon);
        let new = looks.filter(|look| self.icons.insert(*look));
        message.icons = new.map(|look| (look.to_string(), look.svg())).collect();
        if self.summary.as_ref() != Some(&summary) {
            message.summary = Some(self.summary.insert(summary));
        }

        message.event()
    }
}
