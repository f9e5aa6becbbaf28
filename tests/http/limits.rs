//! A caller that stalls or sends too much costs only itself.

use super::caller::Http;
use crate::home::Home;
use andon::model::event::LARGEST_PAYLOAD;
use serde_json::json;

#[test]
fn stalled_callers_are_dropped_and_an_idle_one_is_kept() {
    let home = Home::new();
    let http = Http::of(&home);
    let [mut idle, mut silent, mut in_head, mut in_body] = [(); 4].map(|()| http.connect());
    let mut ask = || {
        idle.send(http.head("GET", "/health", &[], 0));
        idle.reply().status
    };
    in_head.send("POST /hook HTTP/1.1\r\nHost: local");
    in_body.send(http.head("POST", "/hook", &[], 1000) + "{");
    assert_eq!(ask(), 200);
    assert_eq!(in_body.reply().status, 408);
    assert!(silent.is_dropped() && in_head.is_dropped() && in_body.is_dropped());
    assert_eq!(ask(), 200);
}

#[test]
fn a_crowd_of_connections_makes_way_for_a_hook() {
    andon::host::os::process::raise_descriptor_limit();
    let home = Home::new();
    let http = Http::of(&home);
    // Each has been answered once, so only the cap can close it within the test's patience.
    let stalled = |_| {
        let mut connection = http.connect();
        connection.send(http.head("GET", "/health", &[], 0) + "GET /hea");
        assert_eq!(connection.reply().status, 200);
        connection
    };
    let mut crowd: Vec<_> = (0..300).map(stalled).collect();
    assert_eq!(http.post("/hook", home.client("api").payload("UserPromptSubmit", json!({}))).status, 200);
    assert!(crowd[0].is_dropped());
}

#[test]
fn too_much_is_refused() {
    let home = Home::new();
    let http = Http::of(&home);
    let mut announced = http.connect();
    announced.send(http.head("POST", "/hook", &[], LARGEST_PAYLOAD + 1));
    assert_eq!(announced.reply().json(), json!({ "error": "the body is larger than 64 MiB" }));

    let mut unannounced = http.connect();
    unannounced.send("POST /hook HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n");
    unannounced.send(format!("{:x}\r\n", LARGEST_PAYLOAD + 1));
    unannounced.send(vec![b' '; LARGEST_PAYLOAD + 1]);
    assert_eq!(unannounced.reply().status, 413);

    assert_eq!(http.request("GET", "/health", &[("Cookie", &"x".repeat(30_000))], "").status, 200);
    assert_eq!(http.request("GET", "/health", &[("Cookie", &"x".repeat(300_000))], "").status, 431);
}

#[test]
fn a_large_payload_is_taken_and_others_are_served_while_it_arrives() {
    let home = Home::new();
    let (http, api) = (Http::of(&home), home.client("api"));
    let large = api.payload("PermissionRequest", json!({ "tool_name": "Write", "tool_input": { "content": "@" } }));
    let large = large.replace('@', &"x".repeat(20 << 20));
    let mut connection = http.connect();
    connection.send(http.head("POST", "/hook", &[], large.len()));
    connection.send(&large[..10 << 20]);
    assert_eq!(http.get("/health").status, 200);
    connection.send(&large[10 << 20..]);
    assert_eq!(connection.reply().status, 200);
    home.expect(&["api waiting_permission"]);
}

#[test]
fn garbage_costs_only_its_own_connection() {
    let home = Home::new();
    let http = Http::of(&home);
    let mut connection = http.connect();
    connection.send(b"\x16\x03\x01\x02\x00\x01\x00\r\n\r\n");
    assert_eq!(connection.reply().status, 400);
    assert_eq!(http.get("/health").status, 200);
}
