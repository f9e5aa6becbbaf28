//! The dashboard: its embedded files, the updates that it draws, and its actions.

mod log;
mod presses;
mod sessions;
mod updates;
mod usage;

use crate::{
    host::http::Route,
    model::{input::Input, queue::SNOOZE},
};
use axum::{
    http::header::CONTENT_TYPE,
    routing::{get, post},
};
use presses::{go, mark};
use std::time::Duration;

macro_rules! files {
    ($($name:literal)*) => { &[$((concat!("/", $name), include_str!(concat!("../../../../assets/web/", $name))),)*] };
}

const FILES: &[(&str, &str)] = files! {
    "log.css" "log.js" "lanes.js"
    "index.html" "page.css" "parts.css" "sessions.css" "inspector.css" "icon.css" "usage.css"
    "main.js" "alerts.js" "chart.js" "clocks.js" "dom.js" "icons.js" "inspector.js" "keys.js" "worker.js" "tiles.js"
    "usage.js" "times.js" "shorten.js"
    "filter.css" "dialogs.js" "filter.js" "link.js" "notifications.js" "sound.js" "summary.js" "tabs.js" "toast.js"
    "tile.js"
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
        ("/log", get(log::serve)),
        ("/go", post(go)),
        ("/seen", mark(Input::Seen)),
        ("/snooze", mark(|key| Input::Snooze(key, SNOOZE))),
        ("/wake", mark(|key| Input::Snooze(key, Duration::ZERO))),
    ])
}
