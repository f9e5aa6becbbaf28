//! Real daemons, joined by `andon stream` through a `command`.

use super::{
    bash,
    far::{self, Unlink, expect},
};
use crate::home::{ANDON, Home, Running, wait_for, wait_until};
use andon::{
    daemon::restore,
    host::{os, store::journal::Journal},
    model::process::Process,
};
use serde_json::{Value, json};
use std::{
    fs,
    io::{BufRead, BufReader},
    process::Stdio,
};

const GREETING: &str = r#"{"andon_stream":{"version":1,"andon":"9.9.9","heartbeat_ms":60000}}"#;

const RECORD_CHANGES: &str = r#"
[[hooks]]
on_state_change = {}
command = 'echo "$MONITOR_HOST:$MONITOR_LABEL $MONITOR_STATE" >> "$HOME/alerts"'
"#;

fn stream_process(far: &Home) -> Process {
    os::process::identify(far.read("stream.pid").trim().parse().unwrap()).unwrap()
}

fn signal(home: &Home, name: &str, pid: u32) {
    assert!(home.command("sh").args(["-c", &format!("kill -{name} {pid}")]).status().unwrap().success());
}

#[track_caller]
fn expect_alerts(near: &Home, alerts: &[&str]) {
    wait_for(|| near.read("alerts"), |seen| seen.lines().eq(alerts.iter().copied()));
}

fn problems(near: &Home) -> String {
    restore::view(&near.paths, false).problems.iter().map(|problem| format!("{problem}\n")).collect()
}

#[test]
fn alerts_fire_once_however_the_link_and_the_daemons_come_and_go() {
    let (near, far) = (Home::new(), Home::new());
    let (_unlink, mut api) = (Unlink(&near), far.client("api"));
    api.hook("UserPromptSubmit", json!({}));
    near.configure(&(far::entry("box", &far, "3s") + RECORD_CHANGES));
    expect(&near, &["box:api running"]);
    api.hook("PermissionRequest", bash("cargo publish"));
    expect_alerts(&near, &["box:api waiting_permission"]);
    let listed = &near.list()[0];
    assert_eq!((&listed["session_id"], &listed["pid"]), (&json!("api-id"), &Value::Null));
    assert_eq!(listed["detail"], "Bash: cargo publish");

    far.write("unplugged", "");
    signal(&far, "KILL", stream_process(&far).pid);
    expect(&near, &["box:api waiting_permission lost"]);
    wait_for(|| problems(&near), |problems| problems == "box is out of reach: no route to host\n");
    fs::remove_file(far.path().join("unplugged")).unwrap();
    expect(&near, &["box:api waiting_permission"]);
    assert_eq!(problems(&near), "");

    near.stop_daemon();
    expect(&near, &["box:api waiting_permission"]);

    let (stream, daemon) = (stream_process(&far), far.daemon().unwrap().pid);
    signal(&far, "KILL", daemon);
    wait_until(|| far.daemon().is_some_and(|about| about.pid != daemon));
    api.process.kill();
    expect(&near, &[]);
    expect_alerts(&near, &["box:api waiting_permission", "box:api "]);
    assert!(os::process::is_alive(stream), "the stream outlives its daemon");
}

#[test]
fn a_status_hook_is_told_when_the_only_session_is_lost_with_its_machine() {
    let (near, far) = (Home::new(), Home::new());
    let (_unlink, api) = (Unlink(&near), far.client("api"));
    api.hook("PermissionRequest", bash("cargo publish"));
    near.configure(&(far::entry("box", &far, "30s") + &RECORD_CHANGES.replace("on_state_change", "on_status")));
    expect(&near, &["box:api waiting_permission"]);
    far.write("unplugged", "");
    signal(&far, "KILL", stream_process(&far).pid);
    expect_alerts(&near, &[": waiting_permission", ": "]);
}

#[test]
fn a_silent_link_or_a_hung_far_daemon_is_lost_and_then_caught_up_with() {
    let (near, far) = (Home::new(), Home::new());
    let (_unlink, api) = (Unlink(&near), far.client("api"));
    api.hook("UserPromptSubmit", json!({}));
    near.configure(&far::entry("box", &far, "500ms"));
    expect(&near, &["box:api running"]);
    let silent = stream_process(&far);
    signal(&far, "STOP", silent.pid);
    api.hook("Stop", json!({}));
    expect(&near, &["box:api waiting_input"]);
    assert!(near.log().contains("box is out of reach: nothing came from it") && !os::process::is_alive(silent));

    let daemon = far.daemon().unwrap().pid;
    signal(&far, "STOP", daemon);
    let lost = std::panic::catch_unwind(|| expect(&near, &["box:api waiting_input lost"]));
    signal(&far, "CONT", daemon);
    lost.unwrap();
    expect(&near, &["box:api waiting_input"]);
}

#[test]
fn two_machines_that_watch_each_other_show_each_session_once() {
    let (one, two) = (Home::new(), Home::new());
    let (api, web) = (one.client("api"), two.client("web"));
    api.hook("PermissionRequest", bash("ls"));
    web.hook("UserPromptSubmit", json!({}));
    one.configure(&far::entry("two", &two, "3s"));
    two.configure(&far::entry("one", &one, "3s"));
    let shown = std::panic::catch_unwind(|| {
        expect(&one, &[":api waiting_permission", "two:web running"]);
        expect(&two, &["one:api waiting_permission", ":web running"]);
        assert!(one.ok(&["remote", "list"]).contains("1 session\n"));
    });
    // Each would otherwise start the other's daemon again.
    [&one, &two].into_iter().for_each(|home| home.configure(""));
    expect(&one, &[":api waiting_permission"]);
    expect(&two, &[":web running"]);
    shown.unwrap();
}

#[test]
fn saving_the_config_starts_and_ends_only_the_links_that_changed() {
    let (near, one, two) = (Home::new(), Home::new(), Home::new());
    let (_unlink, api, web) = (Unlink(&near), one.client("api"), two.client("web"));
    api.hook("PermissionRequest", bash("ls"));
    web.hook("UserPromptSubmit", json!({}));
    near.configure(&far::entry("one", &one, "3s"));
    expect(&near, &["one:api waiting_permission"]);
    let first = stream_process(&one);
    near.configure(&(far::entry("one", &one, "3s") + &far::entry("two", &two, "3s")));
    expect(&near, &["one:api waiting_permission", "two:web running"]);
    assert_eq!(stream_process(&one), first);
    near.ok(&["remote", "remove", "one"]);
    expect(&near, &["two:web running"]);
    wait_until(|| !os::process::is_alive(first));
}

#[test]
fn the_stream_ends_with_its_reader() {
    let (near, far) = (Home::new(), Home::new());
    let mut stream = Running(far.andon(&["stream", "--heartbeat", "20ms"]).stdout(Stdio::piped()).spawn().unwrap());
    let lines: Vec<_> = BufReader::new(stream.0.stdout.take().unwrap()).lines().take(4).map(Result::unwrap).collect();
    assert!(lines[0].starts_with(r#"{"andon_stream":"#) && lines[3].starts_with(r#"{"beat":"#), "{lines:?}");
    assert!(stream.wait_for_exit().success());

    // With no heartbeat due for an hour, only the end of its input can tell it.
    near.configure(&far::entry("box", &far, "1h"));
    let mut daemon = near.start_daemon(&[]);
    wait_until(|| near.log().contains("box is connected"));
    let stream = stream_process(&far);
    daemon.kill();
    wait_until(|| !os::process::is_alive(stream));
}

#[test]
fn next_runs_the_focus_command_here_and_marks_the_session_seen() {
    let (near, far) = (Home::new(), Home::new());
    let (_unlink, api) = (Unlink(&near), far.client("api"));
    // The folder is on this disk too, which must not make it the command's own.
    fs::create_dir_all(&api.root).unwrap();
    for event in ["UserPromptSubmit", "Stop"] {
        let mut hook = api.hook_command();
        crate::home::run_hook(
            hook.env("TMUX_PANE", "%7").env("TMUX", "/x,1,0"),
            api.payload(event, json!({})).as_bytes(),
        );
    }
    let focus = r#"focus_command = 'echo "$MONITOR_HOST $MONITOR_PANE_ID [$TMUX$TMUX_PANE$MONITOR_PID]" > focused'"#;
    near.configure(&format!("{focus}\n{}", far::entry("box", &far, "3s")));
    expect(&near, &["box:api waiting_input"]);
    assert_eq!(near.list()[0]["unseen"], true);
    near.ok(&["next"]);
    assert_eq!(near.read("focused"), "box %7 []\n");
    near.stop_daemon();
    expect(&near, &["box:api waiting_input"]);
    assert_eq!(near.list()[0]["unseen"], false);
}

#[test]
fn a_remote_session_is_snoozed_and_seen_even_if_the_daemon_has_yet_to_connect() {
    let (near, far) = (Home::new(), Home::new());
    let (_unlink, api) = (Unlink(&near), far.client("api"));
    api.hook("StopFailure", json!({}));
    near.configure(&far::entry("box", &far, "3s"));
    near.ok(&["snooze", "box:api"]);
    assert_eq!(near.ok(&["status"]), "✗ 1 snoozed\n");
    near.stop_daemon();
    near.ok(&["seen"]);
    assert_eq!(near.ok(&["status"]), "✗ 1 failed\n");
}

#[test]
fn floods_reach_neither_the_journal_nor_local_sessions() {
    let near = Home::new();
    let (_unlink, api) = (Unlink(&near), near.client("api"));
    let flapping = format!(
        r#"echo '{GREETING}'; n=0; while :; do for state in running compacting; do n=$((n+1));
           echo '{{"session":{{"id":"flap","state":"'$state'"}}}}'; echo '{{"beat":{{"now":0,"sent":'$n'}}}}'; done; done"#
    );
    let floods = [("flap", flapping.as_str()), ("lines", "yes"), ("line", "cat /dev/zero"), ("errors", "yes >&2; :")];
    near.configure(&floods.map(|(name, line)| far::scripted(name, line)).concat());
    near.list();
    wait_for(|| problems(&near), |problems| problems.matches("not the output of `andon stream`").count() == 2);
    wait_until(|| near.log().matches("remote flap").count() > 1000);
    api.hook("PermissionRequest", bash("ls"));
    assert_eq!(near.list()[0]["state"], "waiting_permission");
    let mut journalled = 0;
    Journal::read(&near.paths).unwrap().each_event([0, i64::MAX], None, |_, _| journalled += 1).unwrap();
    assert!((1..10).contains(&journalled), "{journalled}");
}

#[test]
fn add_checks_the_link_and_list_explains_each_failure() {
    let (near, far) = (Home::new(), Home::new());
    let (_unlink, api) = (Unlink(&near), far.client("api"));
    api.hook("UserPromptSubmit", json!({}));
    let door = far::script(&far, "door", &format!("exec {} \"$@\"", far::inside(&far)));
    let door = door.to_str().unwrap();
    let newer = format!("echo '{}'", GREETING.replace("\"version\":1", "\"version\":2"));
    for (command, reason) in [
        (&[door][..], "andon was not found there"),
        (&["no-such-program"], "can't run no-such-program"),
        (
            &["sh", "-c", &newer],
            "its andon 9.9.9 writes stream version 2 and this one reads version 1; upgrade andon here",
        ),
        (&["sh", "-c", "printf 'N\\0o\\0 \\0d\\0i\\0s\\0t\\0r\\0o\\0'; exit 1"], "box: No distro\n"),
        (&["sh", "-c", "exit 3"], "it ended with exit status: 3"),
        (&["sh", "-c", "read answer </dev/tty"], "/dev/tty"),
    ] {
        let message = near.fails(&[&["remote", "add", "box", "--"], command].concat());
        assert!(message.contains(reason) && !near.paths.config_file().exists(), "{message}");
    }
    assert!(near.fails(&["remote", "add", "box:2222"]).contains("--ssh ssh://HOST:PORT"));
    let added = near.ok(&["remote", "add", "box", "--", door, ANDON]);
    assert!(added.starts_with(concat!("Reached box: andon ", env!("CARGO_PKG_VERSION"), ", 1 session\n")), "{added}");
    expect(&near, &["box:api running"]);
    near.ok(&["remote", "add", "bare", "--no-check", "--", door]);
    let listed: Value = serde_json::from_str(&near.ok(&["remote", "list", "--format", "json"])).unwrap();
    assert_eq!((&listed[0]["sessions"], &listed[1]["reached"]), (&json!(1), &json!(false)));
    assert!(near.ok(&["remote", "list"]).lines().nth(2).unwrap().contains("✗ andon was not found there"));
}

#[test]
fn doctor_tells_a_machine_that_is_off_from_one_that_needs_mending() {
    let (near, far) = (Home::new(), Home::new());
    let _unlink = Unlink(&near);
    let stream = format!("exec {} '{ANDON}' stream", far::inside(&far));
    let lines = [
        ("up", stream.clone()),
        ("off", "echo no route to host >&2".into()),
        ("bare", "echo andon: not found >&2".into()),
        ("keyed", format!("[ -n \"$AGENT\" ] && {stream}; echo no agent >&2; : stream")),
    ];
    near.configure(&lines.map(|(name, line)| far::scripted(name, &line)).concat());
    near.list();
    wait_for(|| problems(&near), |problems| problems.lines().count() == 3 && !problems.contains("yet"));
    far::script(&near, "stand-ins/claude", "echo 2.1.358");
    // The daemon is already running, without this variable.
    let report = String::from_utf8(near.andon(&["doctor"]).env("AGENT", "1").output().unwrap().stdout).unwrap();
    let findings: Vec<_> = report.lines().filter(|line| line.contains(" remote ") || line.contains("reach")).collect();
    let expected = [
        "ok     remote       up: andon",
        "note   remote       off is out of reach: no route to host",
        "fault  remote       bare is out of reach: andon was not found",
        "note   remote       this shell reaches it, but for the daemon keyed is out of reach: no agent",
    ];
    assert!(
        findings.len() == 4 && findings.iter().zip(expected).all(|(line, start)| line.starts_with(start)),
        "{report}"
    );
}

#[test]
fn a_machine_that_has_yet_to_answer_is_not_taken_to_have_no_sessions() {
    let near = Home::new();
    let _unlink = Unlink(&near);
    near.configure(&far::scripted("slow", "cat >/dev/null"));
    let listed = near.andon(&["list"]).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&listed.stderr), "andon: slow is out of reach: it has not answered yet\n");
}

#[test]
fn delete_says_which_machine_a_session_is_on() {
    let (near, far) = (Home::new(), Home::new());
    let (_unlink, api) = (Unlink(&near), far.client("api"));
    api.hook("Stop", json!({}));
    near.configure(&far::entry("box", &far, "3s"));
    expect(&near, &["box:api waiting_input"]);
    let refusal = || near.fails(&["delete", "--session-id", "api-id"]);
    assert!(refusal().contains("box:api is on box; run `andon delete` there"), "{}", refusal());
    far.write("unplugged", "");
    signal(&far, "KILL", stream_process(&far).pid);
    wait_for(refusal, |refusal| refusal.contains("`andon remote remove`"));
}
