//! The plugin's own files, run as the client runs them.

use super::{Machine, assert_says};
use crate::home::{ANDON, feed, run_hook};
use andon::agents::claude::EVENTS;
use serde_json::{Value, json};
use std::{fs, process::Command};

const PLUGIN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/plugin");

fn read(file: &str) -> Value {
    serde_json::from_slice(&fs::read(format!("{PLUGIN}/{file}")).unwrap()).unwrap()
}

fn in_plugin(machine: &Machine, script: &str) -> Command {
    for program in ["sh", "cat", "mkdir"] {
        machine.link(format!("bin/{program}"), format!("/bin/{program}"));
    }
    let mut shell = machine.program("/bin/sh");
    shell.args(["-c", script]).env("CLAUDE_PLUGIN_ROOT", machine.link("plugin root", PLUGIN));
    shell
}

fn hook(machine: &Machine, event: &str) -> Command {
    in_plugin(machine, read("hooks/hooks.json")["hooks"][event][0]["hooks"][0]["command"].as_str().unwrap())
}

fn monitor_list(machine: &Machine) -> String {
    let page = fs::read_to_string(format!("{PLUGIN}/commands/monitor-list.md")).unwrap();
    let script = page.lines().find_map(|line| line.strip_prefix("!`")?.strip_suffix('`')).unwrap();
    super::outcome(&mut in_plugin(machine, script)).unwrap()
}

#[test]
fn it_has_the_models_events_and_the_packages_version() {
    let hooks = read("hooks/hooks.json");
    let mut events = EVENTS.to_vec();
    events.sort_unstable();
    assert_eq!(hooks["hooks"].as_object().unwrap().keys().collect::<Vec<_>>(), events);
    assert_eq!(read(".claude-plugin/plugin.json")["version"], env!("CARGO_PKG_VERSION"));
}

#[test]
fn it_finds_andon_off_the_path_and_reports() {
    let machine = Machine::new();
    machine.link(".cargo/bin/andon", ANDON);
    let api = machine.client("api");
    for (event, state) in [("UserPromptSubmit", "api running"), ("PermissionRequest", "api waiting_permission")] {
        let payload = api.payload(event, json!({ "tool_name": "Bash" }));
        run_hook(hook(&machine, event).env("CLAUDE_PID", api.pid().to_string()), payload.as_bytes());
        machine.expect(&[state]);
    }
    assert_says(&monitor_list(&machine), "◆ permission");
}

#[test]
fn without_andon_it_says_once_how_to_install_it() {
    let machine = Machine::new();
    // Any output here would become part of the compaction's prompt.
    run_hook(&mut hook(&machine, "PreCompact"), b"{}");
    let greeting = feed(&mut hook(&machine, "SessionStart"), b"{}");
    let reply: Value = serde_json::from_slice(&greeting.stdout).unwrap();
    assert!(greeting.status.success());
    assert_says(reply["systemMessage"].as_str().unwrap(), "cargo install");
    for event in EVENTS {
        run_hook(&mut hook(&machine, event), b"{}");
    }
    assert_says(&monitor_list(&machine), "cargo install");
}

/// dash exits with 2 for a script that it can't open, and to the client that means "block the tool".
#[test]
fn a_session_that_outlives_the_plugins_files_is_not_hindered() {
    let machine = Machine::new();
    for event in EVENTS {
        run_hook(hook(&machine, event).env("CLAUDE_PLUGIN_ROOT", machine.path().join("removed")), b"{}");
    }
}
