//! Boxes that pass for machines which mount one home.

use super::shell::Shell;
use crate::home::Home;
use std::{fs, os::unix::net::UnixListener};

/// The logs of all state directories, the usual one's first.
fn logs(home: &Home) -> Vec<String> {
    let others = fs::read_dir(home.paths.state_dir.join("other-machines")).into_iter().flatten();
    [home.log()].into_iter().chain(others.map(|other| home.read(other.unwrap().path().join("daemon.log")))).collect()
}

/// Makes the usual socket refuse, as another machine's does.
fn cut_off(home: &Home, machine: &mut Shell) {
    drop(UnixListener::bind(home.path().join("refuses")).unwrap());
    machine.run("mount --bind ~/refuses ~/.local/state/andon/daemon.sock");
}

fn starts(home: &Home) -> Vec<usize> {
    logs(home).iter().map(|log| log.matches("started andon").count()).collect()
}

#[test]
#[ignore = "needs root"]
fn each_machine_has_its_own_sessions_and_keeps_its_state_when_restarted_or_renamed() {
    let home = Home::new();
    let (mut a, mut b) = (Shell::machine(&home, ["a", "a", "1"]), Shell::machine(&home, ["b", "b", "2"]));
    a.run("client api; hook PermissionRequest");
    a.expect(&["api waiting_permission"]);
    cut_off(&home, &mut b);
    b.run("client web; hook UserPromptSubmit");
    b.expect(&["web running"]);
    a.expect(&["api waiting_permission"]);
    let before = starts(&home);
    drop((a, b));
    Shell::machine(&home, ["b", "b", "3"]).expect(&[]);
    assert_eq!(starts(&home), [before[0], before[1] + 1]);
    Shell::machine(&home, ["a", "renamed", "4"]).expect(&[]);
    assert_eq!(starts(&home), [before[0] + 1, before[1] + 1]);
}

#[test]
#[ignore = "needs root"]
fn a_held_lock_behind_a_socket_that_refuses_is_another_machines() {
    let home = Home::new();
    let (_daemon, mut other) = (home.start_daemon(&[]), Shell::boxed(&home));
    cut_off(&home, &mut other);
    other.run("client web; hook PermissionRequest");
    other.expect(&["web waiting_permission"]);
    home.expect(&[]);
    home.stop_daemon();
    other.expect(&["web waiting_permission"]);
    assert_eq!(logs(&home).len(), 2);
}
