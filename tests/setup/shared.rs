//! Settings that several machines read, each with its own home and its own andon, or none.

use super::{Machine, SETTINGS, assert_says};
use crate::home::{ANDON, Home, feed, run_hook};
use serde_json::{Value, json};
use std::process::Command;

const OTHER_AGENTS: [(&str, &str, &str); 2] = [
    ("codex", ".codex/hooks.json", "UserPromptSubmit"),
    ("gemini", ".gemini/extensions/andon/hooks/hooks.json", "BeforeModel"),
];

fn machine(name: &str) -> Machine {
    let machine = Machine(Home::named(name));
    machine.link("bin/cat", "/bin/cat");
    machine
}

fn shell(machine: &Machine, line: &Value) -> Command {
    let mut shell = machine.program("/bin/sh");
    shell.args(["-c", line.as_str().unwrap()]);
    shell
}

/// Sends a request for permission through the hook in the settings, with more than a pipe holds.
fn ask(machine: &Machine, is_heard: bool) {
    let (api, handler) =
        (machine.client("api"), machine.settings()["hooks"]["PermissionRequest"][0]["hooks"][0].take());
    assert!(handler["args"].is_null(), "{handler}");
    let payload = api.payload("PermissionRequest", json!({ "tool_name": "Bash", "more": "x".repeat(100_000) }));
    run_hook(shell(machine, &handler["command"]).env("CLAUDE_PID", api.pid().to_string()), payload.as_bytes());
    machine.expect(if is_heard { &["api waiting_permission"] } else { &[] });
}

fn draw(machine: &Machine) -> (Option<i32>, String) {
    let payload = br#"{"session_id": "s", "model": {"display_name": "Opus"}}"#;
    let drawn = feed(&mut shell(machine, &machine.settings()["statusLine"]["command"]), payload);
    (drawn.status.code(), String::from_utf8([drawn.stdout, drawn.stderr].concat()).unwrap().trim_end().into())
}

#[test]
fn the_entries_find_each_machines_andon_and_are_silent_where_there_is_none() {
    let own = json!({ "statusLine": { "type": "command", "command": "echo \"it's\" 'mine'; exit 3" } });
    for (original, with, without) in [(json!({}), (0, "Opus"), (0, "")), (own, (3, "it's mine"), (3, "it's mine"))] {
        let (laptop, desktop, server) = (machine("Zoë O'Neil"), machine("zoe"), machine("deploy"));
        let file = laptop.write("dotfiles/claude.json", original.to_string());
        for machine in [&laptop, &desktop, &server] {
            machine.link(SETTINGS, &file);
        }
        desktop.link(".cargo/bin/andon", ANDON);
        assert_says(&laptop.setup(), "on each machine");

        for (machine, has_andon) in [(&laptop, true), (&desktop, true), (&server, false)] {
            ask(machine, has_andon);
            let (code, line) = if has_andon { with } else { without };
            assert_eq!(draw(machine), (Some(code), line.into()));
        }
        assert_says(&server.run(&["doctor"]).unwrap_err(), "it is in none");
        let shared = laptop.read(SETTINGS);
        server.setup();
        assert_eq!(laptop.read(SETTINGS), shared);
        server.run(&["doctor"]).unwrap();
        laptop.uninstall();
        assert_eq!(laptop.read(SETTINGS), original.to_string());
    }
}

#[test]
fn each_sign_of_sharing_is_enough_and_lasts() {
    let from = |program: &str| json!({ "hooks": { "Stop": [{ "hooks": [{ "type": "command", "command": format!("{program} hook") }] }] } });
    for (file, content, flags, is_shared) in [
        ("src/.git/HEAD", json!({}), &[][..], false),
        (SETTINGS, from("/gone/andon"), &[], false),
        (SETTINGS, json!({}), &["--shared"], true),
        (".claude/.git/HEAD", json!({}), &[], true),
        ("dotfiles/install.sh", json!({}), &[], true),
        (".stfolder/mark", json!({}), &[], true),
        (".local/share/chezmoi/dot_claude/settings.json", json!({}), &[], true),
        (SETTINGS, from("/Users/nobody-here/.local/state/andon/bin/andon"), &[], true),
        (SETTINGS, from("~/.cargo/bin/andon"), &[], true),
    ] {
        let machine = machine("me");
        machine.write(file, content.to_string());
        machine.run(&[&["setup", "--no-service"], flags].concat()).unwrap();
        assert_eq!(machine.hooked_program().is_absolute(), !is_shared, "{file} {content}");
        assert_says(&machine.setup(), "Nothing changed");
    }
}

#[test]
fn settings_that_were_copied_are_mended_for_both_machines_by_setup_on_the_second() {
    let (first, second) = (machine("first"), machine("second"));
    first.setup();
    // As on another machine, the first home is not to be seen from the second.
    second.write(SETTINGS, first.read(SETTINGS).replace("/first/", "/far away/"));
    second.setup();
    first.write(SETTINGS, second.read(SETTINGS));
    [first, second].iter().for_each(|machine| ask(machine, true));
}

#[test]
fn the_other_agents_hooks_are_shared_in_the_same_way() {
    for (agent, file, event) in OTHER_AGENTS {
        let (laptop, desktop) = (machine("laptop"), machine("desktop"));
        laptop.write(".git/HEAD", "");
        laptop.run(&["setup", "--no-service", "--agent", agent]).unwrap();
        desktop.write(file, laptop.read(file));
        let command =
            serde_json::from_str::<Value>(&laptop.read(file)).unwrap()["hooks"][event][0]["hooks"][0]["command"].take();
        let payload = json!({ "session_id": "s", "hook_event_name": event, "cwd": "/work/api" }).to_string();
        run_hook(&mut shell(&desktop, &command), payload.as_bytes());
        assert!(!desktop.paths.state_dir.exists());

        desktop.run(&["setup", "--no-service", "--agent", agent]).unwrap();
        assert_eq!(desktop.read(file), laptop.read(file));
        let _daemon = desktop.start_daemon(&[]);
        run_hook(&mut shell(&desktop, &command), payload.as_bytes());
        crate::home::wait_until(|| desktop.log().contains(event));
        desktop.uninstall();
        assert!(!desktop.read(file).contains("andon"));
    }
}
