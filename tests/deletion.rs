//! A daemon whose files are deleted, replaced or moved while it runs.

use crate::home::{Home, Running, wait_for};
use andon::host::store::{inbox::Inbox, journal};
use rustix::process::Signal;
use serde_json::json;
use std::{ffi::OsString, fs};

fn names(home: &Home) -> Vec<OsString> {
    fs::read_dir(&home.paths.state_dir).unwrap().map(|entry| entry.unwrap().file_name()).collect()
}

fn delete(home: &Home, name: &OsString) {
    let path = home.paths.state_dir.join(name);
    if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }.unwrap();
}

#[test]
fn a_journal_that_is_deleted_is_written_anew() {
    let home = Home::new();
    let (mut daemon, api, web) = (home.start_daemon(&[]), home.client("api"), home.client("web"));
    api.hook("StopFailure", json!({}));
    home.expect(&["api error"]);
    fs::remove_file(journal::path(&home.paths)).unwrap();
    web.hook("Stop", json!({}));
    home.expect(&["api error", "web waiting_input"]);
    daemon.kill();
    home.expect(&["api error", "web waiting_input"]);
}

#[test]
fn it_leaves_with_its_directory_and_a_late_daemon_does_not_bring_that_back() {
    let home = Home::new();
    let mut daemon = home.start_daemon(&[]);
    fs::remove_dir_all(&home.paths.state_dir).unwrap();
    daemon.wait_for_exit();
    Running(home.andon(&["daemon", "--on-demand"]).spawn().unwrap()).wait_for_exit();
    assert!(!home.paths.state_dir.exists());
}

#[test]
fn it_writes_nothing_as_it_leaves() {
    let home = Home::new();
    let (mut daemon, api) = (home.start_daemon(&[]), home.client("api"));
    api.hook("UserPromptSubmit", json!({ "prompt": "private" }));
    daemon.suspend();
    api.file(json!({ "status": "waiting" }));
    names(&home).iter().for_each(|name| delete(&home, name));
    daemon.signal(Signal::CONT);
    daemon.wait_for_exit();
    assert_eq!(names(&home), [""; 0]);
}

#[test]
fn without_news_it_brings_nothing_back_however_slowly_its_files_go() {
    let home = Home::new();
    let mut daemon = home.start_daemon(&[]);
    for name in names(&home).iter().filter(|name| *name != "lock" && *name != "daemon.sock") {
        delete(&home, name);
        // The second answer comes after all that the first request led to.
        assert!(home.daemon().and(home.daemon()).is_some());
    }
    delete(&home, &"lock".into());
    daemon.wait_for_exit();
    assert_eq!(names(&home), ["daemon.sock"]);
}

#[test]
fn it_gives_way_to_the_daemon_of_a_directory_that_has_replaced_its_own() {
    for moved in [false, true] {
        let home = Home::new();
        let (mut old, api) = (home.start_daemon(&[]), home.client("api"));
        old.suspend();
        let state_dir = &home.paths.state_dir;
        if moved { fs::rename(state_dir, home.path().join("kept")) } else { fs::remove_dir_all(state_dir) }.unwrap();

        // An event waits for the new daemon, and the old one must not take it.
        let new = home.start_daemon(&[]);
        new.suspend();
        api.hook("StopFailure", json!({}));
        api.file(json!({ "status": "idle" }));
        old.signal(Signal::CONT);
        old.wait_for_exit();
        assert_eq!(Inbox::of(&home.paths).waiting().len(), 1);
        new.signal(Signal::CONT);
        home.expect(&["api error"]);
        assert_eq!(home.daemon().unwrap().pid, new.0.id());
    }
}

#[test]
fn it_gives_way_when_nobody_can_reach_it() {
    let home = Home::new();
    let (mut old, api, web) = (home.start_daemon(&[]), home.client("api"), home.client("web"));
    api.hook("StopFailure", json!({}));
    delete(&home, &"daemon.sock".into());
    web.hook("Stop", json!({}));
    old.wait_for_exit();
    wait_for(|| home.daemon(), Option::is_some);
    home.expect(&["api error", "web waiting_input"]);
}
