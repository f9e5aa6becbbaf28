//! `POST /hook`, and the dashboard in a browser.

use crate::{
    caller::Http,
    home::{Home, program},
    measure::{compare, median, millis, report, resident_mib, time},
    sessions::call,
};
use std::{process::Command, thread, time::Duration};

pub fn hook() {
    let home = Home::new();
    let (http, api) = (Http::of(&home), home.client("api"));
    for (size, bytes, rounds) in
        [("200 B", 0, 2000), ("20 kB", 20_000, 1000), ("2 MB", 2_000_000, 50), ("20 MB", 20_000_000, 10)]
    {
        let fields = if bytes == 0 { serde_json::json!({ "tool_name": "Bash" }) } else { call(0, bytes) };
        let payload = api.payload("PostToolUse", fields);
        let request = http.head("POST", "/hook", &[], payload.len()) + &payload;
        // With its process known, as a real session's is after its first event.
        api.hook("UserPromptSubmit", serde_json::json!({}));
        let post = |connection: &mut crate::caller::Connection| {
            connection.send(&request);
            assert_eq!(connection.reply().status, 200);
        };
        let mut kept = http.connect();
        let [again] = compare(rounds, [&mut || post(&mut kept)]);
        let [anew] = compare(rounds, [&mut || post(&mut http.connect())]);
        report(&format!("POST /hook, {size}, on a kept connection"), millis(again), "ms", None);
        report(&format!("POST /hook, {size}, on a new connection"), millis(anew), "ms", None);

        let flood = |senders: usize| {
            let send = || {
                let mut connection = http.connect();
                (0..rounds).for_each(|_| post(&mut connection));
            };
            thread::scope(|scope| (0..senders).for_each(|_| drop(scope.spawn(send))));
        };
        let rate = (8 * rounds) as f64 / time(|| flood(8)).as_secs_f64();
        report(&format!("POST /hook, {size}, from 8 connections"), rate, "/s", None);

        if bytes == 20_000_000 {
            let waits = thread::scope(|scope| {
                let (flood, mut connection, mut waits) = (scope.spawn(|| flood(1)), http.connect(), Vec::new());
                while !flood.is_finished() {
                    waits.push(time(|| {
                        connection.send(http.head("GET", "/health", &[], 0));
                        connection.reply();
                    }));
                    thread::sleep(Duration::from_millis(1));
                }
                waits
            });
            report("GET /health meanwhile, longest", millis(*waits.iter().max().unwrap()), "ms", None);
            report("GET /health meanwhile, median", millis(median(waits)), "ms", None);
        }
    }
    // Well past the pause after which it gives memory back.
    thread::sleep(Duration::from_secs(5));
    report("daemon's memory afterwards", resident_mib(home.daemon().unwrap().pid), "MiB", None);
}

/// Needs Chromium, and `npm ci` in `tests/browser`.
pub fn dashboard() {
    let mut node = Command::new("node");
    let output =
        node.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/browser/measure.js")).env("ANDON", program()).output();
    let output = match output {
        Ok(output) if output.status.success() => output,
        Ok(output) => return println!("not measured: {}", String::from_utf8_lossy(&output.stderr)),
        Err(error) => return println!("not measured: can't run node: {error}"),
    };
    for line in String::from_utf8_lossy(&output.stdout).lines() {
        let (what, value, unit, budget): (String, f64, String, _) = serde_json::from_str(line).unwrap();
        report(&what, value, &unit, budget);
    }
}
