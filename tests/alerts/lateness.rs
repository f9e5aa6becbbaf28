//! An alert fires once, whatever becomes of the daemon or its journal, and only while it is owed.

use super::{expect_fired, hook, leave, report_usage};
use crate::home::{Client, Home, Running, TIMEOUT, run_hook, wait_until};
use andon::{
    host::{
        clock,
        ipc::{client, request},
        store::{
            inbox::Inbox,
            journal::{self, Journal},
        },
    },
    model::{input::Input, self_report::LAG, view::View},
};
use rustix::process::Signal;
use serde_json::json;
use std::{thread, time::Duration};

#[test]
fn a_hook_fires_once_never_on_a_replay_and_not_for_edits_by_hand() {
    let home = Home::new();
    home.configure(&hook("on_state_change = {}", "$MONITOR_LABEL $MONITOR_STATE"));
    let api = home.client("api");
    // The first starts the daemon, and the second is the plugin's copy.
    api.hook("StopFailure", json!({}));
    run_hook(api.hook_command().env("CLAUDE_PLUGIN_ROOT", "/plugin"), api.payload("StopFailure", json!({})).as_bytes());
    expect_fired(&home, &["api error"]);
    home.stop_daemon();
    home.ok(&["update", "--session-id", "web", "--cwd", "/web", "--state", "running"]);
    home.ok(&["delete", "--session-id", "web"]);
    api.hook("UserPromptSubmit", json!({}));
    expect_fired(&home, &["api error", "api running"]);
    assert_eq!(home.log().matches("hook StopFailure").count(), 1);
}

#[test]
fn an_alert_does_not_wait_for_a_locked_journal_nor_fire_again_once_that_is_written() {
    let home = Home::new();
    home.configure(&hook("on_state_change = {}", "$MONITOR_STATE"));
    let (mut daemon, api) = (home.start_daemon(&[]), home.client("api"));
    let lock = home.lock_journal();
    api.hook("StopFailure", json!({}));
    expect_fired(&home, &["error"]);
    drop(lock);
    wait_until(|| Inbox::of(&home.paths).waiting().is_empty());
    daemon.kill();
    home.expect(&["api error"]);
    api.hook("Stop", json!({}));
    expect_fired(&home, &["error", "waiting_input"]);
}

#[test]
fn a_state_that_still_holds_is_announced_once_however_late_and_one_that_is_over_is_not() {
    let home = Home::new();
    let asked = "on_state_change.to = 'waiting_permission'";
    let config = hook(asked, "$MONITOR_LABEL") + &hook(&format!("{asked}\nafter = '1m'"), "$MONITOR_LABEL lasted");
    home.configure(&(config + &hook("on_event = 'StopFailure'", "last")));
    leave(&home, 500, "open PermissionRequest Bash");
    leave(&home, 490, "over PermissionRequest Bash");
    leave(&home, 480, "again PermissionRequest Bash");
    leave(&home, 300, "over Stop");
    leave(&home, 290, "again PostToolUse Bash");
    leave(&home, 280, "again PermissionRequest Edit");
    home.list();
    let mut owed = vec!["open", "open lasted", "again", "again lasted"];
    expect_fired(&home, &owed);

    home.stop_daemon();
    leave(&home, 0, "last StopFailure");
    home.list();
    owed.push("last");
    expect_fired(&home, &owed);
}

#[test]
fn a_late_alert_is_not_repeated_by_a_restart_though_a_tick_was_left_out_of_the_journal() {
    let home = Home::new();
    let config = hook("on_state_change.to = 'error'\nafter = '1m'", "$MONITOR_LABEL");
    let mut daemon = home.start_daemon(&[]);
    // Reading the config takes a tick.
    home.configure(&config);
    wait_until(|| home.log().contains("read the config again"));
    leave(&home, 300, "api StopFailure");
    client::ask_running(&home.paths, &request::View { events: false }, TIMEOUT).unwrap();
    expect_fired(&home, &["api"]);
    daemon.kill();
    leave(&home, 200, "web StopFailure");
    let _daemon = home.start_daemon(&[]);
    home.stop_daemon();
    assert_eq!(home.read("fired").matches("api").count(), 1);
}

#[test]
fn a_first_daemon_announces_a_wait_that_it_finds_but_not_a_rest() {
    let home = Home::new();
    home.configure(&hook("on_state_change = {}", "$MONITOR_LABEL"));
    let (api, web, long_ago) = (home.client("api"), home.client("web"), clock::now().0 - 60_000);
    web.file(json!({ "status": "idle", "statusUpdatedAt": long_ago - 1 }));
    api.file(json!({ "status": "waiting", "statusUpdatedAt": long_ago }));
    home.expect(&["api waiting_permission", "web waiting_input"]);
    home.stop_daemon();
    expect_fired(&home, &["api"]);
}

#[test]
fn a_daemon_that_leaves_fires_what_it_has_just_journalled() {
    let home = Home::new();
    home.configure(&hook("on_event = 'Stop'", "$MONITOR_LABEL"));
    let mut daemon = home.start_daemon(&[]);
    home.list();
    // The request to leave is what wakes it.
    leave(&home, 0, "api Stop");
    home.stop_daemon();
    daemon.wait_for_exit();
    home.expect(&["api waiting_input"]);
    expect_fired(&home, &["api"]);
}

#[test]
fn an_event_for_the_next_daemon_has_a_name_that_older_releases_pass_over() {
    let home = Home::new();
    // With a journal that it can't open, no daemon starts.
    home.paths.create_state_dir().unwrap();
    rusqlite::Connection::open(journal::path(&home.paths)).unwrap().execute_batch("PRAGMA user_version = 99").unwrap();
    home.client("api").hook("Stop", json!({}));
    let [stamp] = Inbox::of(&home.paths).waiting()[..] else { panic!("one event should wait") };
    assert!(Inbox::of(&home.paths).read(stamp).is_some());
    assert!(!home.paths.state_dir.join(format!("inbox/{}.json", stamp.0)).exists());
}

#[test]
fn a_tick_that_only_the_plans_usage_asks_for_is_not_journalled() {
    let home = Home::new();
    let _daemon = home.start_daemon(&[]);
    report_usage(&home, 50, clock::now().seconds() + 2);
    let limits = || {
        let view: View = client::ask_running(&home.paths, &request::View { events: false }, TIMEOUT).unwrap();
        view.usage.current().map_or(0, |account| account.limits.len())
    };
    // Only a tick takes an expired limit out of the view.
    wait_until(|| limits() == 0);
    home.stop_daemon();
    let mut inputs = Vec::new();
    Journal::read(&home.paths).unwrap().each_event([0, i64::MAX], None, |_, input| inputs.push(input)).unwrap();
    assert!(inputs.iter().any(|input| matches!(input, Input::Vitals(_))));
    assert_ne!(inputs.last(), Some(&Input::Tick));
}

/// Lets the client go on while the daemon is suspended. Each step is a hook, if any, and then the file's status.
fn unwatched(daemon: &Running, client: &Client, steps: &[(Option<&str>, &str)]) {
    daemon.suspend();
    for (event, status) in steps {
        event.iter().for_each(|event| client.hook(event, json!({ "tool_name": "Bash" })));
        client.file(json!({ "status": status }));
        // Longer than a file that holds still takes to overrule a hook.
        thread::sleep(LAG + Duration::from_millis(100));
    }
}

fn at_work(home: &Home) -> Client<'_> {
    let api = home.client("api");
    api.hook("UserPromptSubmit", json!({}));
    home.expect(&["api running"]);
    api.file(json!({ "status": "busy" }));
    wait_until(|| home.log().contains("file busy"));
    api
}

#[test]
fn a_daemon_that_catches_up_announces_only_what_happened() {
    for crashes in [false, true] {
        let home = Home::new();
        home.configure(&hook("on_state_change = {}", "$MONITOR_STATE"));
        let come_back = |daemon: &mut Running| {
            if crashes {
                daemon.kill();
                *daemon = home.start_daemon(&[]);
            }
            daemon.signal(Signal::CONT);
        };
        let (mut daemon, mut api) = (home.start_daemon(&[]), at_work(&home));
        let mut fired = vec![];
        let mut expect_more = |states: &[&'static str]| {
            fired.extend(states);
            expect_fired(&home, &fired);
        };
        expect_more(&["running"]);

        unwatched(&daemon, &api, &[(Some("PermissionRequest"), "waiting")]);
        come_back(&mut daemon);
        expect_more(&["waiting_permission"]);

        unwatched(&daemon, &api, &[(Some("PostToolUse"), "busy"), (Some("StopFailure"), "idle")]);
        come_back(&mut daemon);
        expect_more(&["running", "error"]);

        // A client that is killed leaves its file behind.
        unwatched(&daemon, &api, &[(Some("PermissionRequest"), "waiting")]);
        come_back(&mut daemon);
        expect_more(&["waiting_permission"]);
        unwatched(&daemon, &api, &[(Some("PostToolUse"), "busy")]);
        api.process.kill();
        come_back(&mut daemon);
        expect_more(&["running", ""]);
    }
}

#[test]
fn a_wait_that_is_over_when_the_daemon_catches_up_is_not_announced() {
    let home = Home::new();
    let lasting = |state: &str| hook(&format!("on_state_change.to = '{state}'\nafter = '1s'"), "$MONITOR_STATE");
    home.configure(&(lasting("waiting_permission") + &lasting("error")));
    let (daemon, api) = (home.start_daemon(&[]), at_work(&home));
    unwatched(&daemon, &api, &[(Some("PermissionRequest"), "waiting"), (None, "busy")]);
    // Without an answer from the daemon, `list` does the catching up.
    assert_eq!(home.list()[0]["state"], "running");
    daemon.signal(Signal::CONT);
    home.expect(&["api running"]);
    api.hook("StopFailure", json!({}));
    expect_fired(&home, &["error"]);
}

#[test]
fn a_usage_hook_fires_once_in_each_window_even_over_a_restart() {
    let home = Home::new();
    home.configure(&hook("on_usage = { above = 90 }", "$MONITOR_LIMIT $MONITOR_PERCENT"));
    let resets_at = clock::now().seconds() + 600;
    let report = |percent, resets_at| report_usage(&home, percent, resets_at);
    report(89, resets_at);
    report(91, resets_at);
    expect_fired(&home, &["session 91"]);
    home.stop_daemon();
    report(85, resets_at + 1);
    report(95, resets_at + 1);
    report(92, resets_at + 17_000);
    expect_fired(&home, &["session 91", "session 92"]);
}

#[test]
fn a_stored_event_fires_only_while_it_is_fresh() {
    let home = Home::new();
    home.configure(&hook("on_event = 'Stop'", "$MONITOR_LABEL"));
    leave(&home, 60, "old Stop");
    leave(&home, 0, "fresh Stop");
    home.expect(&["old waiting_input", "fresh waiting_input"]);
    expect_fired(&home, &["fresh"]);
}
