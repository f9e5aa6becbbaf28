//! Clients, commands and daemons in PID namespaces of their own.

use super::shell::Shell;
use crate::home::{Home, wait_for};
use andon::host::{os, store::inbox::Inbox};
use rustix::process::Signal;
use serde_json::json;
use std::fs;

#[test]
#[ignore = "needs root"]
fn boxed_clients_with_one_pid_are_shown_under_ours_and_go_when_killed() {
    let home = Home::new();
    let daemon = home.start_daemon(&[]);
    let (mut api, mut web) = (Shell::boxed(&home), Shell::boxed(&home));
    let inner = api.run("client api; hook PermissionRequest; echo $CLAUDE_PID");
    daemon.suspend();
    assert_eq!(web.run("client web; hook Stop; echo $CLAUDE_PID"), inner);
    assert!(!Inbox::of(&home.paths).waiting().is_empty());
    daemon.signal(Signal::CONT);
    home.expect(&["api waiting_permission", "web waiting_input"]);
    web.expect(&["api waiting_permission", "web waiting_input"]);
    for session in home.list() {
        assert_eq!(os::process::arguments(session["pid"].as_u64().unwrap() as u32), ["sleep", "600"]);
    }
    api.run(r#"echo '{"session_id":"api","model":{"display_name":"Opus"}}' | "$ANDON" statusline"#);
    wait_for(|| home.list()[0].to_string(), |session| session.contains("Opus"));
    drop(api);
    home.expect(&["web waiting_input"]);
    web.run("kill $CLAUDE_PID");
    home.expect(&[]);
}

#[test]
#[ignore = "needs root"]
fn boxed_clients_with_no_hooks_share_a_file_and_the_file_of_a_dead_one_shows_nothing() {
    let home = Home::new();
    let (mut api, mut web) = (Shell::boxed(&home), Shell::boxed(&home));
    api.run("client api; file waiting");
    home.expect(&["api waiting_permission"]);
    web.run("client web; file busy");
    home.expect(&["api waiting_permission", "web running"]);
    drop(web);
    home.expect(&["api waiting_permission"]);
    api.run("file busy");
    home.expect(&["api running"]);
    home.stop_daemon();
    drop(api);
    assert_eq!(json!(home.list()), json!([]));
}

#[test]
#[ignore = "needs root"]
fn a_boxed_daemon_ends_no_session_and_gives_way_to_one_outside() {
    let home = Home::new();
    let (mut daemon, mut api) = (home.start_daemon(&[]), home.client("api"));
    api.hook("StopFailure", json!({}));
    home.expect(&["api error"]);
    daemon.kill();
    let mut web = Shell::boxed(&home);
    web.run("client web; hook PermissionRequest");
    web.expect(&["api error", "web waiting_permission"]);
    home.expect(&["api error", "web waiting_permission"]);
    assert_eq!(home.list()[0]["pid"], api.pid());
    api.process.kill();
    web.expect(&["web waiting_permission"]);
    drop(web);
    home.expect(&[]);
}

#[test]
#[ignore = "needs root"]
fn a_client_in_a_box_beside_the_daemons_lasts_until_its_file_goes() {
    let home = Home::new();
    let (mut api, mut web) = (Shell::boxed(&home), Shell::boxed(&home));
    api.expect(&[]);
    web.run("client web; hook UserPromptSubmit; file waiting");
    api.expect(&["web waiting_permission"]);
    web.run("rm ~/.claude/sessions/*");
    api.expect(&[]);
}

#[test]
#[ignore = "needs root"]
fn a_container_that_is_started_again_shows_nothing_of_its_last_life() {
    let home = Home::new();
    let mut first = Shell::boxed(&home);
    first.run("client api; hook PermissionRequest; file waiting");
    first.expect(&["api waiting_permission"]);
    // It is made while the first is there, so that its namespace has another number.
    let mut second = Shell::boxed(&home);
    drop(first);
    second.expect(&[]);
    assert!(!home.paths.state_dir.join("other-machines").exists());
}

#[test]
fn the_file_of_another_system_is_not_taken_for_that_of_a_local_process() {
    let home = Home::new();
    let (api, web) = (home.client("api"), home.client("web"));
    api.file(json!({ "status": "waiting", "pidDomain": "win32:desk" }));
    let here = format!("linux:{}:{}", os::machine::id(), fs::read_link("/proc/self/ns/pid").unwrap().display());
    web.file(json!({ "status": "busy", "pidDomain": here }));
    home.expect(&["web running"]);
}

#[test]
#[ignore = "needs root"]
fn uninstall_in_a_box_stops_the_daemon_outside() {
    let home = Home::new();
    home.ok(&["setup", "--no-service"]);
    let mut daemon = home.start_daemon(&[]);
    assert!(Shell::boxed(&home).run(r#""$ANDON" uninstall"#).contains("Stopped the daemon"));
    assert!(daemon.wait_for_exit().success());
}
