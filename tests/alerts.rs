//! User hooks and desktop notifications, run by the real daemon through a real shell.

use crate::home::{Client, Home, Running, feed, run_hook, wait_for, wait_until};
use andon::host::{
    clock,
    journal::inbox::{Inbox, Stamp},
    os, scenario,
};
use andon::model::session_file::LAG;
use rustix::process::Signal;
use serde_json::json;
use std::{
    fs,
    sync::atomic::{AtomicU32, Ordering},
    thread,
    time::{Duration, UNIX_EPOCH},
};

/// Waits until the lines in `~/fired` are these, in any order.
#[track_caller]
fn expect_fired(home: &Home, expected: &[&str]) {
    let sorted = |mut lines: Vec<String>| {
        lines.sort();
        lines
    };
    let expected = sorted(expected.iter().map(|line| line.to_string()).collect());
    wait_for(|| sorted(home.read("fired").lines().map(String::from).collect()), |fired| *fired == expected);
}

fn hook(trigger: &str, words: &str) -> String {
    format!("[[hooks]]\n{trigger}\ncommand = 'echo \"{words}\" >> ~/fired'\n")
}

fn marks(home: &Home) -> Vec<fs::DirEntry> {
    fs::read_dir(home.paths.state_dir.join("alerts")).unwrap().flatten().collect()
}

/// Gives a status line's report of the session limit, after a new response.
fn report_usage(home: &Home, percent: u32, resets_at: i64) {
    static COST: AtomicU32 = AtomicU32::new(1);
    let cost = COST.fetch_add(1, Ordering::SeqCst);
    let limits = json!({ "five_hour": { "used_percentage": percent, "resets_at": resets_at } });
    let payload = json!({ "session_id": "s", "cost": { "total_cost_usd": cost }, "rate_limits": limits });
    feed(&mut home.andon(&["statusline"]), payload.to_string().as_bytes());
    home.list();
}

#[test]
fn a_claude_watchdog_config_works_with_every_variable() {
    let home = Home::new();
    let names = ["SESSION_ID", "EVENT", "TOOL_NAME", "SESSION_NAME", "PREV_STATE", "STATE", "PANE_ID", "PANE_TERMINAL"];
    let variables = names.map(|name| format!("${{MONITOR_{name}?}}")).join("|");
    let on_end = hook("on_event = 'SessionEnd'", &format!("{variables} ${{MONITOR_CWD##*/}}"));
    home.configure(
        &(on_end
            + &hook(
                "on_state_change = { from = 'running', to = 'waiting_approval' }",
                &format!("{variables} $TMUX $TMUX_PANE"),
            )),
    );
    let mut api = home.client("api");
    let name = "$(touch ~/owned); `x`";
    for (event, fields) in
        [("UserPromptSubmit", json!({ "session_name": name })), ("PreToolUse", json!({ "tool_name": "ExitPlanMode" }))]
    {
        run_hook(
            api.hook_command().env("TMUX", "/nowhere/tmux,1,0").env("TMUX_PANE", "%9"),
            api.payload(event, fields).as_bytes(),
        );
    }
    let plan = format!("api-id|PreToolUse|ExitPlanMode|{name}|running|waiting_approval|%9|tmux /nowhere/tmux,1,0 %9");
    expect_fired(&home, &[&plan]);
    api.process.kill();
    expect_fired(&home, &[&plan, &format!("api-id|SessionEnd||{name}|waiting_approval||%9|tmux api")]);
    assert!(!home.path().join("owned").exists());
}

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
fn a_hook_that_fired_while_the_journal_was_locked_does_not_fire_again_after_a_crash() {
    let home = Home::new();
    home.configure(&hook("on_state_change = {}", "$MONITOR_STATE"));
    let (mut daemon, api) = (home.start_daemon(&[]), home.client("api"));
    let _lock = home.lock_journal();
    api.hook("StopFailure", json!({}));
    expect_fired(&home, &["error"]);
    daemon.kill();
    home.expect(&["api error"]);
    api.hook("Stop", json!({}));
    expect_fired(&home, &["error", "waiting_input"]);
}

#[test]
fn a_wait_that_a_crash_made_the_daemon_forget_is_not_announced_again_from_its_file() {
    let home = Home::new();
    home.configure(&hook("on_state_change = { to = 'waiting_permission' }", "$MONITOR_LABEL $MONITOR_STATE"));
    let (mut daemon, api, web) = (home.start_daemon(&[]), home.client("api"), home.client("web"));
    let lock = home.lock_journal();
    api.hook("PermissionRequest", json!({ "tool_name": "Bash" }));
    expect_fired(&home, &["api waiting_permission"]);
    daemon.kill();
    drop(lock);
    // A full disk would have refused these too.
    let inbox = Inbox::of(&home.paths);
    inbox.waiting().into_iter().for_each(|stamp| inbox.remove(stamp));

    // The file followed the alert closely.
    let mark = marks(&home).pop().unwrap().metadata().unwrap().modified().unwrap();
    let written_at = (mark + LAG / 2).duration_since(UNIX_EPOCH).unwrap().as_millis() as i64;
    wait_until(|| clock::now().0 > written_at);
    api.file(json!({ "status": "waiting", "statusUpdatedAt": written_at }));
    home.expect(&["api waiting_permission"]);
    web.file(json!({ "status": "waiting", "statusUpdatedAt": written_at }));
    expect_fired(&home, &["api waiting_permission", "web waiting_permission"]);

    api.file(json!({ "status": "busy" }));
    home.expect(&["web waiting_permission", "api running"]);
    wait_until(|| clock::now().0 > written_at + 2000);
    api.hook("PermissionRequest", json!({ "tool_name": "Edit" }));
    expect_fired(&home, &["api waiting_permission", "web waiting_permission", "api waiting_permission"]);
}

#[test]
fn a_limit_that_a_crash_made_the_daemon_forget_is_not_announced_again() {
    let home = Home::new();
    let above = |percent: &str| hook(&format!("on_usage = {{ above = {percent} }}"), percent);
    home.configure(&above("90"));
    let (mut daemon, resets_at) = (home.start_daemon(&[]), clock::now().seconds() + 600);
    let lock = home.lock_journal();
    report_usage(&home, 91, resets_at);
    expect_fired(&home, &["90"]);
    daemon.kill();
    drop(lock);
    home.configure(&(above("95") + &above("90")));
    home.list();
    report_usage(&home, 92, resets_at);
    report_usage(&home, 96, resets_at);
    expect_fired(&home, &["90", "95"]);
}

#[test]
fn an_alert_is_marked_only_until_the_journal_has_it() {
    let home = Home::new();
    home.configure(&hook("on_event = 'Stop'", "$MONITOR_EVENT"));
    let (_daemon, api) = (home.start_daemon(&[]), home.client("api"));
    let lock = home.lock_journal();
    api.hook("Stop", json!({}));
    expect_fired(&home, &["Stop"]);
    assert_eq!(marks(&home).len(), 1);
    drop(lock);
    wait_until(|| marks(&home).is_empty());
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
    for (project, seconds) in [("old", 60), ("fresh", 0)] {
        let stamp = Stamp(Stamp::now().0 - seconds * 1_000_000 * 1024);
        let line = &scenario::parse(&format!("0s hook {project} Stop pid=none"), stamp.at()).unwrap()[0];
        Inbox::of(&home.paths).leave(stamp, &line.input).unwrap();
    }
    home.expect(&["old waiting_input", "fresh waiting_input"]);
    expect_fired(&home, &["fresh"]);
}

#[test]
fn the_config_is_read_again_on_save_and_after_waits_for_a_state_to_last() {
    let home = Home::new();
    let (api, web) = (home.client("api"), home.client("web"));
    home.expect(&[]);
    let lasting = |after| {
        hook(&format!("on_state_change = {{ to = 'error' }}\nafter = '{after}'"), &format!("$MONITOR_LABEL {after}"))
    };
    home.configure(&(lasting("1h") + &lasting("50ms")));
    wait_until(|| home.log().contains("read the config again"));
    api.hook("Stop", json!({}));
    web.hook("StopFailure", json!({}));
    expect_fired(&home, &["web 50ms"]);
}

#[test]
fn a_command_that_overruns_is_killed_with_its_children_and_holds_up_no_other() {
    let home = Home::new();
    let slow = "[[hooks]]\non_event = 'Stop'\ntimeout = '2s'\ncommand = 'sleep 600 & echo $! > ~/pid; wait'\n";
    home.configure(&format!("{slow}{}", hook("on_event = 'Stop'", "quick")));
    let api = home.client("api");
    api.hook("Stop", json!({}));
    expect_fired(&home, &["quick"]);
    let pid = wait_for(|| home.read("pid").trim().parse().ok(), Option::is_some).unwrap();
    wait_until(|| os::process::identify(pid).is_none() && home.log().contains("killed after 2s"));
}

#[test]
fn only_so_many_commands_run_at_once() {
    let home = Home::new();
    let held = "[[hooks]]\non_event = 'Stop'\ncommand = 'echo in >> ~/fired; until [ -e ~/go ]; do sleep 0.1; done; echo out >> ~/fired'\n";
    home.configure(&held.repeat(20));
    let api = home.client("api");
    api.hook("Stop", json!({}));
    wait_until(|| home.read("fired").lines().count() >= 16);
    home.write("go", "");
    let fired = wait_for(|| home.read("fired"), |fired| fired.lines().count() == 40);
    assert_eq!(fired.lines().position(|line| line == "out"), Some(16));
}

#[cfg(target_os = "linux")]
#[test]
fn notifications_tell_of_a_lasting_wait_and_a_finished_turn_as_plain_text() {
    use std::{fs, os::unix::fs::PermissionsExt};
    let home = Home::new();
    home.configure("notify = true\nnotify_after = '50ms'\nlong_turn = '0s'");
    let notifier = home.write("bin/notify-send", "#!/bin/sh\nshift 2; echo \"$1|$2\" >> ~/fired");
    fs::set_permissions(&notifier, fs::Permissions::from_mode(0o755)).unwrap();
    assert!(home.andon(&["list"]).env("PATH", notifier.parent().unwrap()).output().unwrap().status.success());
    let api = home.client("api");
    api.hook("UserPromptSubmit", json!({}));
    api.hook("Interrupt", json!({}));
    api.hook("PermissionRequest", json!({ "tool_name": "Bash", "tool_input": { "command": "cat <a>" } }));
    let asked = "api needs permission|Bash: cat &lt;a&gt;";
    expect_fired(&home, &[asked]);
    api.hook("Stop", json!({ "last_assistant_message": "All done." }));
    expect_fired(&home, &[asked, "api has finished|All done."]);
}
