//! A panic in the daemon leaves a record. The binary has no way to be made to panic, so this test program runs the
//! daemon itself, as a child in a throwaway home.

use crate::home::{Home, Running, wait_until};
use andon::{
    daemon,
    host::{
        self,
        ipc::{client, request},
        panics,
    },
};
use std::{env, fs, process::Stdio, thread, time::Duration};

const IN_CHILD: &str = "RUN_A_DAEMON_THAT_PANICS";

fn run_a_daemon_that_panics() {
    let paths = || andon::agents::AGENTS.paths().unwrap();
    thread::spawn(move || daemon::run(paths(), andon::agents::AGENTS, daemon::Options::default()));
    wait_until(|| client::ask_running(&paths(), &request::About, Duration::from_secs(1)).is_ok());
    host::runtime().unwrap().block_on(async { tokio::spawn(async { panic!("in a task") }).await.unwrap_err() });
    thread::spawn(|| panic!("in a thread")).join().unwrap_err();
    panic!("for good, with API_TOKEN=hunter2hunter2");
}

#[test]
fn a_panic_is_logged_and_doctor_shows_it_after_the_daemon_has_died() {
    if env::var_os(IN_CHILD).is_some() {
        return run_a_daemon_that_panics();
    }
    let home = Home::new();
    let mut child = home.command(env::current_exe().unwrap());
    child.args(["--exact", "panics::a_panic_is_logged_and_doctor_shows_it_after_the_daemon_has_died"]);
    assert!(!Running(child.env(IN_CHILD, "1").stdout(Stdio::null()).spawn().unwrap()).wait_for_exit().success());
    let log = home.log();
    for message in ["in a task", "in a thread", "for good"] {
        assert!(log.lines().any(|line| line.contains("panics.rs:") && line.contains(message)), "{log}");
    }

    let doctor = || String::from_utf8(home.andon(&["doctor"]).env("PATH", "").output().unwrap().stdout).unwrap();
    let said = doctor();
    assert!(said.lines().any(|line| line.starts_with("fault") && line.contains("for good")), "{said}");
    assert!(!(said + &log).contains("hunter2"));
    fs::remove_file(panics::path(&home.paths)).unwrap();
    assert!(!doctor().contains("panic"));
}
