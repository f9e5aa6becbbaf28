//! Every way of asking, by command and over HTTP, with few sessions and with many.

use crate::{
    caller::Http,
    home::Home,
    measure::{compare, millis, report},
    sessions::{busy_sessions, call, send_events},
};
use serde_json::json;

const COMMANDS: [&str; 7] = [
    "status",
    "status --format waybar",
    "wait project-0 --until running",
    "usage",
    "explain project-0",
    "reconcile",
    "board list",
];
const ROUTES: [&str; 4] = ["/status", "/events", "/usage", "/"];

/// Enough to fill the journal.
const EVENTS: usize = 30_000;
const ROUNDS: usize = 21;

pub fn run() {
    for count in [1, 10, 1000] {
        let home = Home::new();
        let (clients, http) = (busy_sessions(&home, count), Http::of(&home));
        send_events(&home, &clients, EVENTS);
        let measure = |what: &str, work: &mut dyn FnMut()| {
            let [took] = compare(ROUNDS, [work]);
            report(&format!("{what}, {count} sessions"), millis(took), "ms", None);
        };
        let (client, mut calls) = (&clients[0], 0..);
        measure("hook", &mut || client.hook("PreToolUse", call(calls.next().unwrap(), 0)));
        measure("statusline", &mut || drop(client.status_line(json!({}))));
        for command in COMMANDS {
            measure(command, &mut || drop(home.ok(&command.split(' ').collect::<Vec<_>>())));
        }
        for route in ROUTES {
            measure(&format!("GET {route}"), &mut || assert_eq!(http.get(route).status, 200));
        }
    }
}
