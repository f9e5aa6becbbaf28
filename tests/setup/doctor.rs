use super::{Machine, SETTINGS, assert_says, outcome};
use crate::home::{ANDON, wait_until};
use andon::host::{clock, os::channel::Listener, store::journal};
use serde_json::json;
use std::{fs, thread, time::Duration};

fn healthy() -> Machine {
    let machine = Machine::new();
    machine.install_client("2.1.358");
    machine.setup();
    machine
}

#[test]
fn after_setup_all_is_well() {
    let report = healthy().run(&["doctor"]).unwrap();
    assert!(report.lines().all(|line| line.starts_with("ok ")), "{report}");
    for fact in ["Claude Code 2.1.358", "19 events", "started on demand"] {
        assert_says(&report, fact);
    }
}

#[test]
fn each_fault_in_the_hooks_is_mended_by_the_command_that_it_names() {
    type Damage = fn(&Machine);
    let faults: [(Damage, &str); 4] = [
        (|machine| drop(machine.write(SETTINGS, "{}")), "none in"),
        (
            |machine| drop(machine.write(SETTINGS, machine.read(SETTINGS).replace("\"Stop\"", "\"Setup\""))),
            "none for Stop",
        ),
        (|machine| fs::remove_file(machine.hooked_program()).unwrap(), "can't run"),
        (|machine| machine.install_client("2.1.286"), "Interrupt"),
    ];
    let machine = healthy();
    for (damage, fact) in faults {
        // Windows won't remove the program while the daemon runs from it.
        machine.stop_daemon();
        damage(&machine);
        let report = machine.run(&["doctor"]).unwrap_err();
        assert_says(&report, fact);
        assert_says(&report, "Run `andon setup`");
        machine.setup();
        machine.run(&["doctor"]).unwrap();
    }
}

#[test]
fn settings_that_setup_cannot_mend_are_explained() {
    for (settings, fact) in [("{\"disableAllHooks\": true}", "Remove `disableAllHooks`"), ("{\n\"a\": 1,\n}", "line 2")]
    {
        assert_says(&Machine::with_settings(settings).run(&["doctor"]).unwrap_err(), fact);
    }
}

#[test]
fn the_plugin_counts_as_hooks() {
    // On Windows it needs Git Bash, for which any file will do here.
    let settings = json!({ "enabledPlugins": { "andon@andon": true }, "env": { "CLAUDE_CODE_GIT_BASH_PATH": ANDON } });
    let machine = Machine::with_settings(settings.to_string());
    assert_says(&machine.run(&["doctor"]).unwrap(), "from the plugin");
}

#[test]
fn a_machine_that_only_watches_others_needs_no_hooks() {
    let machine = Machine::new();
    assert_says(&machine.run(&["doctor"]).unwrap_err(), "fault  hooks");
    machine.configure(&format!("[[remotes]]\nname = 'off'\ncommand = {}", json!([ANDON, "--version", "stream"])));
    assert_says(&machine.run(&["doctor"]).unwrap(), "note   hooks");
}

#[test]
fn a_config_error_is_one_fault_with_its_line() {
    let machine = healthy();
    machine.configure("\nnotfy = true\n");
    let report = machine.run(&["doctor"]).unwrap_err();
    assert_says(&report, "config.toml, line 2");
    assert_says(&report, "1 fault to mend");
}

#[test]
fn a_journal_that_was_set_aside_is_reported() {
    let machine = healthy();
    machine.write(journal::path(&machine.paths), [b'x'; 8192]);
    assert_says(&machine.run(&["doctor"]).unwrap(), "a corrupt journal was set aside");
}

#[test]
fn a_daemon_that_cannot_start_is_a_fault() {
    let machine = Machine::new();
    machine.write(&machine.paths.state_dir, "a file");
    assert_says(&machine.run(&["doctor"]).unwrap_err(), "fault  daemon");
}

#[test]
fn a_path_that_the_shell_expands_is_no_fault() {
    let machine = healthy();
    let mut settings = machine.settings();
    settings["statusLine"]["command"] = "~/.local/state/andon/bin/andon statusline".into();
    settings["hooks"]["Stop"][0]["hooks"][0] = json!({ "type": "command", "command": "$HOME/bin/andon hook" });
    machine.write(SETTINGS, settings.to_string());
    machine.run(&["doctor"]).unwrap();
}

#[test]
fn a_hung_daemon_is_waited_for_only_once() {
    let machine = healthy();
    let runtime = andon::host::runtime().unwrap();
    let mut listener = runtime.block_on(async { Listener::bind(&machine.paths.state_dir).unwrap() });
    let (report, calls) = thread::scope(|scope| {
        let (doctor, mut unanswered) = (scope.spawn(|| machine.run(&["doctor"]).unwrap_err()), Vec::new());
        while !doctor.is_finished() {
            let call = async { tokio::time::timeout(Duration::from_millis(20), listener.accept()).await };
            unanswered.extend(runtime.block_on(call));
        }
        (doctor.join().unwrap(), unanswered.len())
    });
    assert_says(&report, "it doesn't answer");
    assert_eq!(calls, 1);
    assert_says(&machine.uninstall(), "Couldn't stop the daemon");
}

#[test]
fn the_file_that_outranks_our_settings_is_named() {
    let (machine, line) = (healthy(), json!({ "type": "command", "command": "echo theirs" }));
    let api = machine.client("api");
    api.file(json!({ "status": "idle" }));
    let here = machine.write("here/src/file", "");
    for (file, key, value, verdict) in [
        ("api/.claude/settings.json", "statusLine", line.clone(), "note   status line"),
        ("api/.claude/settings.local.json", "disableAllHooks", json!(true), "fault  hooks"),
        ("here/.claude/settings.json", "disableAllHooks", json!(true), "fault  hooks"),
        (".claude/remote-settings.json", "allowManagedHooksOnly", json!(true), "fault  hooks"),
        ("managed/managed-settings.json", "strictPluginOnlyCustomization", json!(["hooks"]), "fault  hooks"),
        ("managed/managed-settings.d/10-line.json", "statusLine", line, "note   status line"),
    ] {
        let file = machine.write(file, json!({ key: value }).to_string());
        let report = outcome(machine.program(ANDON).arg("doctor").current_dir(here.parent().unwrap()));
        assert_eq!(report.is_err(), verdict.starts_with("fault"), "{report:?}");
        let report = report.unwrap_or_else(|report| report).replace('\\', "/");
        let named = format!("`{key}` in {}", file.display()).replace('\\', "/");
        assert!(report.lines().any(|line| line.starts_with(verdict) && line.contains(&named)), "{report}");
        assert!(!report.contains(&format!("ok     {}", &verdict[7..])), "{report}");
        fs::remove_file(file).unwrap();
    }
    machine.write("managed/managed-settings.json", r#"{"allowManagedHooksOnly": true}"#);
    assert_says(&machine.setup(), "`allowManagedHooksOnly` in");
}

#[test]
fn a_setting_that_is_itself_outranked_or_harmless_is_no_fault() {
    let machine = healthy();
    let api = machine.client("api");
    api.file(json!({ "status": "idle" }));
    let line = json!({ "type": "command", "command": "andon statusline --wrap ./line" });
    for (file, settings) in [
        ("api/.claude/settings.json", json!({ "disableAllHooks": true, "allowManagedHooksOnly": true })),
        ("api/.claude/settings.local.json", json!({ "disableAllHooks": false, "statusLine": line })),
        ("managed/managed-settings.json", json!({ "allowManagedHooksOnly": true })),
        ("managed/managed-settings.d/1.json", json!({ "allowManagedHooksOnly": false })),
        ("managed/managed-settings.d/2.json", json!({ "strictPluginOnlyCustomization": ["skills"] })),
        ("managed/managed-settings.d/3.json.off", json!({ "disableAllHooks": true })),
    ] {
        machine.write(file, settings.to_string());
    }
    // Its session is in no terminal, which would be worth a note.
    machine.configure("focus_command = 'exit 0'");
    let report = machine.run(&["doctor"]).unwrap();
    assert!(report.lines().all(|line| line.starts_with("ok ")), "{report}");
}

#[test]
fn a_session_that_has_worked_since_setup_and_sent_no_hook_is_a_fault() {
    let machine = healthy();
    let (api, early) = (machine.client("api"), machine.client("early"));
    early.file(json!({ "status": "busy", "statusUpdatedAt": clock::now().0 - 60_000 }));
    api.file(json!({ "status": "busy" }));
    wait_until(|| machine.list().len() == 2);
    let report = machine.run(&["doctor"]).unwrap_err();
    assert_says(&report, "api has worked since set-up, and has sent no hook");
    assert_says(&report, "1 fault to mend");
    api.hook("PreToolUse", json!({ "tool_name": "Read" }));
    wait_until(|| machine.run(&["doctor"]).is_ok());
}
