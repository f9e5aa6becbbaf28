//! `on_status`.

use super::hook;
use crate::home::{Home, TIMEOUT, wait_for};
use andon::{
    host::ipc::{client, request},
    model::input::Input,
};
use serde_json::json;
use std::{fs, thread, time::Duration};

/// Waits until the last line in `~/fired` is this one, and checks that no other has come before it.
#[track_caller]
fn expect_next(home: &Home, fired: &mut String, line: &str) {
    *fired += &format!("{line}\n");
    wait_for(|| home.read("fired"), |read| read == fired);
}

#[test]
fn a_status_hook_follows_the_overall_state_whatever_changes_it() {
    let home = Home::new();
    home.configure(&format!("error_timeout = '1s'\n{}", hook("on_status = {}", "$MONITOR_PREV_STATE>$MONITOR_STATE")));
    let (mut api, mut web, fired) = (home.client("api"), home.client("web"), &mut String::new());
    api.hook("UserPromptSubmit", json!({}));
    expect_next(&home, fired, ">running");
    web.hook("UserPromptSubmit", json!({}));
    web.hook("StopFailure", json!({}));
    *fired += "running>error\n";
    expect_next(&home, fired, "error>running");
    web.hook("PermissionRequest", json!({ "tool_name": "Bash" }));
    expect_next(&home, fired, "running>waiting_permission");
    let snooze = request::Edit(Input::Snooze(web.session.clone(), Duration::from_hours(1)));
    client::ask_running(&home.paths, &snooze, TIMEOUT).unwrap();
    expect_next(&home, fired, "waiting_permission>running");

    // A restart is no change, but what happens while no daemon runs is one.
    home.stop_daemon();
    home.list();
    web.process.kill();
    api.hook("Stop", json!({}));
    expect_next(&home, fired, "running>waiting_input");
    home.stop_daemon();
    api.process.kill();
    home.list();
    expect_next(&home, fired, "waiting_input>");
}

#[test]
fn a_slow_status_hook_runs_alone_and_ends_on_the_last_state() {
    let home = Home::new();
    let command = "echo $MONITOR_STATE >> ~/fired; while [ -e ~/hold ]; do sleep 0.1; done";
    home.configure(&format!("[[hooks]]\non_status = {{}}\ncommand = '{command}'"));
    let (hold, api, fired) = (home.write("hold", ""), home.client("api"), &mut String::new());
    api.hook("UserPromptSubmit", json!({}));
    expect_next(&home, fired, "running");
    for event in ["StopFailure", "PermissionRequest", "Stop"] {
        api.hook(event, json!({}));
    }
    home.expect(&["api waiting_input"]);
    // Long enough for those that wait to go stale.
    thread::sleep(Duration::from_millis(1100));
    assert_eq!(home.read("fired"), *fired);
    fs::remove_file(hold).unwrap();
    expect_next(&home, fired, "waiting_input");
}
