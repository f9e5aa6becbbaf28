//! Going to a session, and noticing that its pane has closed.

#[cfg(target_os = "linux")]
mod real;
#[cfg(target_os = "linux")]
mod stand_ins;

use crate::{
    home::{ANDON, Home, run_hook, wait_for},
    tmux::Tmux,
};
use serde_json::json;
use std::{fs, os::unix::fs::PermissionsExt};

const SIZE: (u16, u16) = (80, 24);

#[test]
#[ignore = "needs tmux"]
fn a_jump_lands_in_the_right_session_window_and_pane_of_a_second_server() {
    let home = Home::new();
    let work = Tmux::start(&home, "work", SIZE, &["cat"]);
    work.run(&["new-session", "-d", "-s", "other", "cat"]);
    work.run(&["new-window", "-d", "-t", "other:1", "cat"]);
    let pane = work.run(&["split-window", "-d", "-t", "other:1", "-P", "-F", "#{pane_id}", "cat"]);
    let desk = Tmux::showing(&work);
    let in_front = || work.run(&["list-clients", "-F", "#{session_name} #{pane_id}"]);
    wait_for(in_front, |shown| shown == "main %0");

    let api = home.client("api");
    work.hook(&api, &pane, "Stop", json!({}));
    wait_for(|| home.list(), |list| list[0]["unseen"] == true);
    let next = home
        .andon(&["next"])
        .env("TMUX", format!("{},1,0", desk.socket.display()))
        .env("TMUX_PANE", "%0")
        .output()
        .unwrap();
    assert!(next.status.success(), "{next:?}");
    assert_eq!(in_front(), format!("other {pane}"));
    assert_eq!(home.list()[0]["unseen"], false);
}

#[test]
#[ignore = "needs tmux"]
fn a_session_with_no_known_process_ends_with_its_pane_on_its_own_server() {
    let home = Home::new();
    let (one, two) = (Tmux::start(&home, "one", SIZE, &["cat"]), Tmux::start(&home, "two", SIZE, &["cat"]));
    for (id, tmux) in [("api", &one), ("web", &two)] {
        tmux.run(&["new-window", "cat"]);
        let mut update = home.andon(&[
            "update",
            "--session-id",
            id,
            "--cwd",
            id,
            "--state",
            "running",
            "--pane-id",
            "%1",
            "--pane-terminal",
            "tmux",
        ]);
        assert!(
            update
                .env("TMUX", format!("{},1,0", tmux.socket.display()))
                .env("TMUX_PANE", "%0")
                .status()
                .unwrap()
                .success()
        );
    }
    one.run(&["kill-pane", "-t", "%1"]);
    assert_eq!(home.ok(&["reconcile", "--format", "json"]), "{\n  \"deleted\": [\n    \"api\"\n  ]\n}\n");
    // A server that can't be asked keeps its sessions.
    drop(two);
    home.expect(&["web running"]);
}

#[test]
fn wezterm_is_told_the_pane_on_its_own_socket() {
    let home = Home::new();
    let wezterm = home.write("bin/wezterm", "#!/bin/sh\necho \"$WEZTERM_UNIX_SOCKET $*\" > ~/asked");
    fs::set_permissions(&wezterm, fs::Permissions::from_mode(0o755)).unwrap();
    let api = home.client("api");
    let focus = |pane: &str| {
        let payload = api.payload("Stop", json!({ "prompt_id": pane }));
        run_hook(api.hook_command().env("WEZTERM_PANE", pane).env("WEZTERM_UNIX_SOCKET", "/gui"), payload.as_bytes());
        home.andon(&["focus", "api"]).env("PATH", wezterm.parent().unwrap()).output().unwrap().status.success()
    };
    assert!(focus("7") && !focus("--help"));
    assert_eq!(home.read("asked"), "/gui cli --no-auto-start activate-pane --pane-id 7\n");
}

#[test]
fn next_takes_the_longest_wait_then_the_oldest_unseen_through_focus_command() {
    let home = Home::new();
    let (old, new, asks) = (home.client("old"), home.client("new"), home.client("asks"));
    old.hook("Stop", json!({}));
    new.hook("Stop", json!({}));
    asks.hook("StopFailure", json!({}));
    home.configure("focus_command = 'echo $MONITOR_LABEL >> ~/went'");
    for _ in 0..4 {
        home.ok(&["next"]);
    }
    assert_eq!(home.read("went"), "asks\nold\nnew\n");
    home.configure("focus_command = 'no-such-editor'");
    assert!(home.fails(&["focus", "old"]).contains("can't find a program"));
    home.configure("");
    assert!(home.fails(&["focus", "OLD"]).contains("set focus_command"));
}

#[test]
fn a_jump_that_fails_leaves_the_session_unseen_and_holds_up_no_other() {
    let home = Home::new();
    let wezterm = home.write("stand-ins/wezterm", "#!/bin/sh\n");
    fs::set_permissions(&wezterm, fs::Permissions::from_mode(0o755)).unwrap();
    let (editor, pane) = (home.client("editor"), home.client("pane"));
    editor.hook("Stop", json!({}));
    run_hook(pane.hook_command().env("WEZTERM_PANE", "7"), pane.payload("Stop", json!({})).as_bytes());
    home.configure("focus_command = 'false'");
    home.fails(&["next"]);
    assert_eq!(home.ok(&["status"]), "✓ editor +1 done\n");
    home.configure("");
    let passed_over = home.andon(&["next"]).output().unwrap();
    assert!(passed_over.status.success() && passed_over.stderr.starts_with(b"editor is not in"), "{passed_over:?}");
    assert!(home.fails(&["next"]).contains("stays unseen"));
    assert_eq!(home.ok(&["status"]), "✓ editor done  ○ 1 idle\n");
}

#[test]
fn next_moves_on_from_the_pane_that_it_is_run_in_on_that_server_only() {
    for (server, went) in [("/gui", "web\n"), ("/other", "api\n")] {
        let home = Home::new();
        home.configure("focus_command = 'echo $MONITOR_LABEL >> ~/went'");
        let clients = [(home.client("api"), "1"), (home.client("web"), "2")];
        for (client, pane) in &clients {
            let payload = client.payload("PermissionRequest", json!({ "tool_name": "Bash" }));
            let place = [("WEZTERM_PANE", *pane), ("WEZTERM_UNIX_SOCKET", "/gui")];
            run_hook(client.hook_command().envs(place), payload.as_bytes());
        }
        let wezterm = home.write("stand-ins/wezterm", "#!/bin/sh\n");
        fs::set_permissions(&wezterm, fs::Permissions::from_mode(0o755)).unwrap();
        home.andon(&["next"]).envs([("WEZTERM_PANE", "1"), ("WEZTERM_UNIX_SOCKET", server)]).status().unwrap();
        assert_eq!(home.read("went"), went);
    }
}

#[test]
#[ignore = "needs tmux"]
fn a_key_binding_cycles_through_the_dialogs_from_the_active_pane() {
    // A server that was started inside another hands that one's pane to its key bindings.
    for inherited in [&["-u", "TMUX_PANE"], &["TMUX_PANE", "%2"]] {
        let home = Home::new();
        let work = Tmux::start(&home, "work", SIZE, &["cat"]);
        work.run(&[&["set-environment", "-g"], &inherited[..]].concat());
        work.run(&["bind", "-n", "F2", "run-shell", "-b", &format!("{ANDON} next; echo >> ~/presses")]);
        let clients = ["api", "web", "docs"].map(|name| home.client(name));
        for (client, pane) in clients.iter().zip(["%0", "%1", "%2"]) {
            work.run(&["new-window", "-d", "cat"]);
            work.hook(client, pane, "PermissionRequest", json!({ "tool_name": "Bash" }));
        }
        let desk = Tmux::showing(&work);
        let in_front = || work.run(&["list-clients", "-F", "#{pane_id}"]);
        wait_for(in_front, |pane| pane == "%0");
        for (pane, presses) in ["%1", "%2", "%0", "%1"].into_iter().zip(1..) {
            desk.run(&["send-keys", "F2"]);
            wait_for(|| home.read("presses").len(), |count| *count == presses);
            assert_eq!(in_front(), pane);
        }
    }
}
