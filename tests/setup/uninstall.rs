//! What is left, and what stays away, after `uninstall`.

use super::{Machine, SETTINGS, assert_says};
use crate::home::{Running, wait_until};
use andon::host::os::dirs;
use serde_json::json;
use std::{
    fs::{self, File},
    time::UNIX_EPOCH,
};

/// What `andon setup` of 0.1.1 made of `COPY`, with `@HOME@` for the home directory.
const SET_UP: &str = include_str!("0.1.1/settings.json");
const COPY: &str = include_str!("0.1.1/copy.json");

fn copies(machine: &Machine) -> usize {
    fs::read_dir(machine.paths.state_dir.join("setup")).unwrap().count()
}

#[test]
fn what_the_first_release_set_up_is_undone_with_or_without_a_new_setup() {
    for sets_up_again in [false, true] {
        let machine = Machine::new();
        let home = dirs::with_forward_slashes(machine.path().parent().unwrap().to_str().unwrap());
        machine.write(SETTINGS, SET_UP.replace("@HOME@", &home));
        let folder = |dir| machine.paths.state_dir.join("setup").join(dirs::fingerprint(dir));
        machine.write(folder(&machine.claude_dir).join("settings.json"), COPY);
        machine.write(folder(&machine.claude_dir).join("claude-dir"), machine.claude_dir.to_str().unwrap());
        // Its `uninstall` of a second account left this.
        machine.write(machine.paths.state_dir.join("setup/7385ebe1bbd14c33/settings.json"), COPY);
        if sets_up_again {
            machine.setup();
            assert_eq!(machine.read(SETTINGS).matches("--wrap").count(), 1);
        }
        assert_says(&machine.uninstall(), "Restored");
        assert_eq!((&*machine.read(SETTINGS), copies(&machine)), (COPY, 0));
    }
}

#[test]
fn each_accounts_copy_goes_with_its_uninstall() {
    let machine = Machine::with_settings(COPY);
    machine.write("work/settings.json", COPY);
    machine.setup();
    machine.run_for_work(&["setup", "--no-service"]);
    machine.uninstall();
    assert_eq!(copies(&machine), 1);
    assert_says(&machine.run_for_work(&["uninstall"]), "Restored");
    assert_eq!(copies(&machine), 0);
}

#[test]
fn bars_go_on_showing_sessions_and_start_no_daemon_until_the_next_setup() {
    let machine = Machine::new();
    let api = machine.client("api");
    machine.setup();
    let shown = File::create(machine.path().join("bar")).unwrap();
    let _bar = Running(machine.andon(&["status", "--follow"]).stdout(shown).spawn().unwrap());
    wait_until(|| !machine.read("bar").is_empty());
    assert_says(&machine.uninstall(), "Stopped the daemon");
    let mark = File::options().write(true).open(machine.paths.state_dir.join("uninstalled"));
    mark.and_then(|mark| mark.set_modified(UNIX_EPOCH)).unwrap();

    api.file(json!({ "status": "waiting", "waitingFor": "input needed" }));
    wait_until(|| machine.read("bar").contains("api"));
    assert_says(&machine.ok(&["status"]), "api");
    machine.expect(&["api waiting_question"]);
    assert_says(&machine.fails(&["stream"]), "andon setup");
    assert_says(&machine.run(&["doctor"]).unwrap_err(), "off since `andon uninstall`");
    assert!(machine.daemon().is_none());

    machine.setup();
    wait_until(|| machine.daemon().is_some());
}

#[test]
fn a_command_that_needs_the_daemon_works_after_an_uninstall() {
    let machine = Machine::new();
    let api = machine.client("api");
    api.file(json!({ "status": "idle" }));
    for command in [&["open", "--print"][..], &["wait", "api"]] {
        machine.setup();
        machine.uninstall();
        machine.ok(command);
        assert!(machine.daemon().is_some());
    }
}

#[test]
fn the_plugin_works_after_an_uninstall() {
    let machine = Machine::new();
    machine.setup();
    machine.uninstall();
    machine.write(SETTINGS, r#"{"enabledPlugins": {"andon@andon": true}}"#);
    machine.client("api").hook("Stop", json!({}));
    wait_until(|| machine.daemon().is_some());
}
