//! `andon hook` and `andon statusline` never get in Claude's way, and lose nothing.

use crate::home::{Home, Running, feed, run_hook, wait_for, wait_until};
use andon::host::store::journal;
use serde_json::json;
use std::{fs, process::Stdio};

#[test]
fn it_is_silent_and_exits_0_on_any_input_or_flag() {
    let home = Home::new();
    let api = home.client("api");
    let whole = api.payload("PermissionRequest", json!({ "tool_name": "AskUserQuestion" })).into_bytes();
    let deep = "[".repeat(500_000).into_bytes();
    let huge = vec![b' '; (64 << 20) + 1];
    for payload in [&b""[..], b"null", b"{}", b"\xff\xfe\x00", &whole[..40], &deep, &huge] {
        run_hook(&mut api.hook_command(), payload);
    }
    assert_eq!(home.list().len(), 0);
    let flags = [&["--help"][..], &["--no-such-flag", "x"], &["Nonsense", "a", "b", "c"]];
    for (arguments, name) in flags.into_iter().zip(["one", "two", "three"]) {
        let client = home.client(name);
        let payload = client.payload("PermissionRequest", json!({ "tool_name": "AskUserQuestion" }));
        run_hook(client.hook_command().args(arguments), payload.as_bytes());
        let asks = |session: &serde_json::Value| session["label"] == name && session["state"] == "waiting_question";
        wait_for(|| home.list(), |sessions| sessions.iter().any(asks));
    }
    run_hook(api.hook_command().env_clear().env("HOME", "relative").env("USERPROFILE", "relative"), &whole);
}

#[test]
fn a_payload_with_broken_text_still_counts() {
    let home = Home::new();
    let api = home.client("api");
    let payload = api.payload("UserPromptSubmit", json!({ "prompt": "caf# HALF", "new_field": [{}] }));
    let broken: Vec<u8> =
        payload.replace("HALF", r"\ud83d").bytes().map(|byte| if byte == b'#' { 0xe9 } else { byte }).collect();
    run_hook(&mut api.hook_command(), &[b"\xef\xbb\xbf", &broken[..], b"\r\n"].concat());
    home.expect(&["api running"]);
}

#[test]
fn it_does_not_wait_for_an_input_that_never_ends() {
    let home = Home::new();
    let mut hook = Running(home.andon(&["hook"]).stdin(Stdio::piped()).spawn().unwrap());
    assert_eq!(hook.wait_for_exit().code(), Some(0));

    let (api, (reader, mut writer)) = (home.client("api"), std::io::pipe().unwrap());
    std::io::Write::write_all(&mut writer, api.payload("Stop", json!({})).as_bytes()).unwrap();
    assert!(api.hook_command().stdin(reader).status().unwrap().success());
    home.expect(&["api waiting_input"]);
}

#[test]
fn it_is_silent_when_nothing_can_be_stored() {
    let home = Home::new();
    let api = home.client("api");
    // A file in the way refuses root too, which a read-only directory would not.
    home.write(".local", "");
    api.hook("Stop", json!({}));
    api.file(json!({ "status": "waiting", "waitingFor": "input needed" }));
    home.expect(&["api waiting_question"]);
}

#[test]
fn claude_watchdogs_arguments_name_the_event_and_tool() {
    let home = Home::new();
    let api = home.client("api");
    let payload = json!({ "session_id": "s", "cwd": "/x", "session_name": "Release" }).to_string();
    run_hook(api.hook_command().args(["PreToolUse", "ExitPlanMode"]), payload.as_bytes());
    home.expect(&["Release waiting_approval"]);
}

#[test]
fn without_claude_pid_the_client_is_the_parent() {
    let home = Home::new();
    let api = home.client("api");
    run_hook(api.hook_command().env_remove("CLAUDE_PID"), api.payload("Stop", json!({})).as_bytes());
    assert_eq!(home.list()[0]["pid"], std::process::id());
}

#[test]
fn events_from_while_no_daemon_could_start_are_kept_in_order() {
    let home = Home::new();
    let api = home.client("api");
    home.paths.create_state_dir().unwrap();
    // A daemon can't open this, as it is a directory.
    fs::create_dir(journal::path(&home.paths)).unwrap();
    api.hook("UserPromptSubmit", json!({ "prompt": "go" }));
    api.hook("PreToolUse", json!({ "tool_name": "Bash", "tool_use_id": "c1" }));
    api.hook("PermissionRequest", json!({ "tool_name": "Bash" }));
    home.expect(&["api waiting_permission"]);
    assert!(home.fails(&["daemon"]).contains("journal.db"));

    fs::remove_dir(journal::path(&home.paths)).unwrap();
    api.hook("PostToolUse", json!({ "tool_name": "Bash", "tool_use_id": "c1" }));
    home.expect(&["api running"]);
    let log = wait_for(|| home.log(), |log| log.contains("PostToolUse"));
    let events: Vec<_> = log.lines().filter_map(|line| line.split(" hook ").nth(1)?.split([' ', '/']).next()).collect();
    assert_eq!(events, ["UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse"]);
}

#[cfg(unix)]
#[test]
fn a_hung_daemon_delays_no_hook_and_counts_each_event_once_when_it_wakes() {
    use rustix::process::Signal;
    let home = Home::new();
    let (daemon, api) = (home.start_daemon(&[]), home.client("api"));
    daemon.suspend();
    for _ in 0..2 {
        api.hook("UserPromptSubmit", json!({ "prompt": "go" }));
        api.hook("Stop", json!({}));
    }
    api.hook("StopFailure", json!({ "error": "server_error" }));
    // `list` gives up on the daemon, and folds the journal itself.
    assert_eq!(home.list()[0]["state"], "error");
    daemon.signal(Signal::CONT);
    home.expect(&["api error"]);
    api.hook("SessionEnd", json!({}));
    home.expect(&[]);
    assert_eq!(home.log().matches(" hook ").count(), 6, "{}", home.log());
}

#[cfg(unix)]
#[test]
fn a_hook_that_is_starved_past_its_time_limit_still_stores_its_event() {
    use rustix::process::Signal;
    use std::{io::Write, os::unix::net::UnixListener, time::Instant};
    let home = Home::new();
    home.paths.create_state_dir().unwrap();
    let (api, silent_daemon) =
        (home.client("api"), UnixListener::bind(home.paths.state_dir.join("daemon.sock")).unwrap());
    let mut hook = Running(api.hook_command().stdin(Stdio::piped()).spawn().unwrap());
    hook.0.stdin.take().unwrap().write_all(api.payload("StopFailure", json!({})).as_bytes()).unwrap();
    let (connection, stopped) = (silent_daemon.accept().unwrap(), Instant::now());
    hook.signal(Signal::STOP);
    wait_until(|| stopped.elapsed().as_millis() > 250);
    drop((connection, silent_daemon));
    hook.signal(Signal::CONT);
    assert!(hook.0.wait().unwrap().success());
    home.expect(&["api error"]);
}

#[test]
fn a_home_path_too_long_for_a_socket_works() {
    let home = Home::named(&"a long name, é ".repeat(8).trim_end().replace(' ', "_"));
    let api = home.client("api");
    api.hook("Stop", json!({}));
    home.expect(&["api waiting_input"]);
    assert!(home.daemon().is_some());
}

#[test]
fn whole_payloads_are_logged_only_when_asked_for() {
    let home = Home::new();
    let (api, prompt) = (home.client("api"), "x".repeat(500));
    let logged = || home.read(home.paths.state_dir.join("hooks.jsonl"));
    api.hook("UserPromptSubmit", json!({ "prompt": prompt }));
    home.expect(&["api running"]);
    assert_eq!(logged(), "");
    assert!(!home.log().contains("xxx"));

    home.configure("log_events = true");
    wait_until(|| home.log().contains("read the config again"));
    api.hook("UserPromptSubmit", json!({ "prompt": prompt }));
    let line: serde_json::Value = serde_json::from_str(&logged()).unwrap();
    assert!(line["prompt"] == prompt && line["received"].as_str().unwrap().parse::<jiff::Timestamp>().is_ok());
}

#[test]
fn the_status_line_shows_and_reports_the_model_and_context() {
    let home = Home::new();
    let api = home.client("api");
    let payload = json!({ "session_id": api.session, "model": { "display_name": "Opus\u{1b}" }, "context_window": { "used_percentage": 11.6 } });
    let line = |payload: &str| feed(&mut home.andon(&["statusline"]), payload.as_bytes());
    api.hook("SessionStart", json!({}));
    assert_eq!(line(&payload.to_string()).stdout, "Opus · ctx 12%".as_bytes());
    wait_for(|| home.list(), |list| list[0]["model"] == "Opus" && list[0]["context_percent"] == 11.6);
    let garbage = line("{");
    assert!(garbage.status.success() && garbage.stdout.is_empty() && garbage.stderr.is_empty());
}

#[cfg(unix)]
#[test]
fn a_wrapped_status_line_gets_the_same_input_and_prints_alone() {
    let home = Home::new();
    let api = home.client("api");
    api.hook("SessionStart", json!({}));
    let payload = json!({ "session_id": api.session, "model": { "display_name": "Opus" } }).to_string();
    let output = feed(&mut home.andon(&["statusline", "--wrap", r"printf '\033[1m'; cat; exit 3"]), payload.as_bytes());
    assert_eq!((output.status.code(), output.stdout), (Some(3), format!("\x1b[1m{payload}").into_bytes()));
    wait_for(|| home.list(), |list| list[0]["model"] == "Opus");
}
