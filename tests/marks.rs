//! `andon seen` and `andon snooze`, and the names that commands take.

use crate::home::Home;
use serde_json::json;

#[test]
fn seen_marks_one_or_all_and_starts_the_daemon() {
    let home = Home::new();
    let clients = ["api", "docs", "web", "asks"].map(|name| home.client(name));
    for (client, event) in clients.iter().zip(["StopFailure", "Stop", "Stop", "PermissionRequest"]) {
        client.hook(event, json!({ "tool_name": "Bash" }));
    }
    assert_eq!(home.ok(&["status"]), "✗ api +1  ✓ 2 done\n");
    home.stop_daemon();
    assert_eq!(home.ok(&["seen", "do"]), "");
    assert_eq!(home.ok(&["status"]), "✗ api +1  ✓ 1 done  ○ 1 idle\n");
    assert_eq!(home.ok(&["seen"]), "");
    assert_eq!(home.ok(&["status"]), "◆ asks  ✗ 1 failed  ○ 2 idle\n");
    let said = home.andon(&["seen", "asks"]).output().unwrap().stderr;
    assert!(String::from_utf8(said).unwrap().contains("until you answer it"));
}

#[test]
fn a_snooze_lasts_as_long_as_asked_and_is_not_red() {
    let home = Home::new();
    let api = home.client("api");
    api.hook("PermissionRequest", json!({ "tool_name": "Bash" }));
    for (time, seconds) in [(&[][..], 900), (&["2h"], 7200)] {
        let before = andon::host::clock::now().seconds();
        assert_eq!(home.ok(&[&["snooze", "api"], time].concat()), "");
        let from = home.list()[0]["snoozed_until"].as_i64().unwrap() - seconds;
        assert!((before..=andon::host::clock::now().seconds()).contains(&from));
    }
    assert_eq!(home.ok(&["status", "-f", "ansi"]), "\x1b[2m◆ 1 snoozed\x1b[0m\n");
    assert!(home.ok(&["list"]).contains("[snoozed for "));
    assert!(home.fails(&["snooze", "api", "10"]).contains("10m"));
    home.ok(&["snooze", "api", "0"]);
    assert_eq!(home.ok(&["status"]), "◆ api\n");
}

#[cfg(unix)]
#[test]
fn a_mark_is_kept_while_the_daemon_hangs() {
    let home = Home::new();
    let (daemon, api) = (home.start_daemon(&[]), home.client("api"));
    api.hook("Stop", json!({}));
    assert_eq!(home.list()[0]["unseen"], true);
    daemon.suspend();
    home.ok(&["seen", "api"]);
    drop(daemon);
    assert_eq!(home.list()[0]["unseen"], false);
}

#[test]
fn an_ambiguous_name_lists_what_would_pick_each() {
    let home = Home::new();
    for (id, state) in [("one", "permission"), ("two", "working")] {
        home.ok(&["update", "--session-id", id, "--cwd", "/srv/api", "--state", state]);
    }
    let expected = "\
Error: `api` is ambiguous; it could be any of these:
NAME    ID   STATE
api #1  one  permission
api #2  two  working
";
    for command in ["seen", "snooze", "focus", "wait", "explain"] {
        assert_eq!(home.fails(&[command, "api"]), expected);
    }
    assert_eq!(home.ok(&["wait", "api #2", "--until", "working"]), "running\n");
}
