//! `andon next`, from its start until the session is in front. It needs tmux, Xvfb, Openbox, xterm and xdotool.

use crate::{
    home::{Home, wait_for},
    measure::{median, millis, report, time},
    screen::{Screen, agent, agent_hook},
    tmux::Tmux,
};
use serde_json::json;

const NAMES: [&str; 2] = ["api", "web"];

pub fn run() {
    for has_windows in [false, true] {
        let home = Home::new();
        let (screen, agent) = (has_windows.then(|| Screen::start(&home)), agent(&home));
        let tmux = Tmux::start(&home, "work", (80, 24), &["cat"]);
        for name in NAMES {
            tmux.run(&["new-session", "-d", "-s", name, &agent, name]);
            ask_permission(&home, name);
        }
        let attach = |screen: &Screen| {
            NAMES.map(|name| screen.xterm(&["tmux", "-S", tmux.socket.to_str().unwrap(), "attach", "-t", name]))
        };
        let _clients = screen.as_ref().map(attach).ok_or_else(|| Tmux::showing(&tmux));
        wait_for(|| tmux.run(&["list-clients"]).lines().count(), |count| *count == 1 + usize::from(has_windows));
        let in_front = || screen.as_ref().map_or_else(|| tmux.run(&["list-clients", "-F", "#S"]), Screen::active);
        let sample = |_| {
            let (before, span) = (in_front(), time(|| _ = home.ok(&["next"])));
            assert_ne!(in_front(), before);
            span
        };
        home.ok(&["next"]);
        let (what, budget) = if has_windows { ("with a window raised", 150.0) } else { ("in tmux", 50.0) };
        report(&format!("andon next, {what}"), millis(median((0..40).map(sample).collect())), "ms", Some(budget));
    }
}

/// A dialog stays in the queue, so that each `next` goes to the other session.
fn ask_permission(home: &Home, name: &str) {
    agent_hook(home, name, "PermissionRequest", json!({ "tool_name": "Bash" }));
}
