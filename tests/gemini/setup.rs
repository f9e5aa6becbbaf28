//! The extension, and which agents `setup`, `uninstall` and `doctor` cover.

use crate::home::Home;
use serde_json::{Value, json};
use std::fs;

const HOOKS: &str = ".gemini/extensions/andon/hooks/hooks.json";
const SETTINGS: &str = "{ // Mine.\n  \"theme\": \"dark\" }";

/// A home with Gemini CLI's directory and no other agent's.
fn home() -> Home {
    let home = Home::named("Zoë O'Neil");
    fs::remove_dir(&home.claude_dir).unwrap();
    home.write(".gemini/settings.json", SETTINGS);
    home
}

/// With no program to be found, so that no real client or service manager can be reached.
fn run(home: &Home, arguments: &[&str]) -> (bool, String) {
    let output = home.andon(arguments).env("PATH", home.path().join("bin")).output().unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[track_caller]
fn says(home: &Home, arguments: &[&str], words: &str) {
    let (succeeded, output) = run(home, arguments);
    assert!(succeeded && output.contains(words), "{output}");
}

const SETUP: &[&str] = &["setup", "--no-service"];

#[test]
fn someone_with_one_agent_gets_only_its_files_and_gets_rid_of_them() {
    let home = home();
    says(&home, &["setup", "--no-service", "--dry-run"], "Would install an extension");
    assert!(!home.path().join(".gemini/extensions").exists());
    says(&home, SETUP, "Installed an extension");
    says(&home, SETUP, "Nothing changed");
    says(&home, &["doctor"], "hooks in");
    assert!(!run(&home, &["doctor"]).1.contains("Claude") && !home.claude_dir.exists());

    says(&home, &["uninstall"], "Removed Gemini CLI's extension");
    assert_eq!(fs::read_dir(home.path().join(".gemini")).unwrap().count(), 1);
    assert_eq!(home.read(".gemini/settings.json"), SETTINGS);
}

#[test]
fn one_agent_can_be_named_and_the_rest_of_andon_stays_for_the_other() {
    let home = home();
    says(&home, &["setup", "--no-service", "--agent", "claude"], "settings.json");
    assert!(home.read(HOOKS).is_empty());
    says(&home, SETUP, "Installed an extension");
    says(&home, &["uninstall", "--agent", "claude"], "The rest of andon stays");
    assert!(home.read(HOOKS).contains("BeforeAgent") && home.read(".claude/settings.json").is_empty());
    assert!(run(&home, &["doctor", "--agent", "nobody"]).1.contains("possible values"));
}

#[test]
fn the_users_own_entries_stay_and_a_bad_file_is_refused_with_its_line() {
    let home = home();
    let own = r#"{"hooks":{"AfterAgent":[{"hooks":[{"type":"command","command":"say"}]}], "BeforeTool": [ ]}}"#;
    home.write(HOOKS, own);
    says(&home, SETUP, "Installed");
    assert_eq!(
        serde_json::from_str::<Value>(&home.read(HOOKS)).unwrap()["hooks"]["AfterAgent"][0]["hooks"][0]["command"],
        "say"
    );
    says(&home, &["uninstall"], "Removed andon's entries");
    assert_eq!(home.read(HOOKS), own);

    home.write(HOOKS, "{\n\"hooks\": [] }");
    let (succeeded, output) = run(&home, SETUP);
    assert!(!succeeded && output.contains("line 2"), "{output}");
    assert_eq!(home.read(HOOKS), "{\n\"hooks\": [] }");
}

#[test]
fn uninstalling_brings_no_overridden_entry_to_life() {
    let home = home();
    home.write(HOOKS, r#"{"hooks":{"AfterAgent":[{"hooks":[{"command":"old"}]}],"AfterAgent":[]}}"#);
    says(&home, SETUP, "Installed");
    says(&home, &["uninstall"], "Removed andon's entries");
    assert_eq!(serde_json::from_str::<Value>(&home.read(HOOKS)).unwrap(), json!({ "hooks": { "AfterAgent": [] } }));
}

#[test]
fn the_variable_names_the_folder_above_the_directory() {
    let home = home();
    let mut setup = home.andon(&["setup", "--no-service", "--agent", "gemini"]);
    assert!(setup.env("GEMINI_CLI_HOME", home.path().join("work")).output().unwrap().status.success());
    assert!(home.read(format!("work/{HOOKS}")).contains("BeforeAgent") && home.read(HOOKS).is_empty());
}

#[test]
fn the_doctor_finds_what_switches_the_hooks_off() {
    let home = home();
    says(&home, SETUP, "Installed");
    for (file, content) in [
        ("extensions/extension-enablement.json", json!({ "andon": { "overrides": ["!/home/*"] } })),
        ("settings.json", json!({ "hooksConfig": { "enabled": false } })),
    ] {
        home.write(format!(".gemini/{file}"), content.to_string());
        let (succeeded, output) = run(&home, &["doctor"]);
        let remedy = if file == "settings.json" { "hooksConfig.enabled" } else { "gemini extensions enable andon" };
        assert!(!succeeded && output.contains(remedy), "{output}");
    }
}

/// The client takes a hook's failure for a refusal.
#[cfg(unix)]
#[test]
fn the_hook_reports_through_a_shell_keeps_no_conversation_and_is_harmless_once_the_program_has_gone() {
    use crate::home::run_hook;
    let home = home();
    home.configure("log_events = true");
    says(&home, SETUP, "Installed");
    let hooks: Value = serde_json::from_str(&home.read(HOOKS)).unwrap();
    let send = |event: &str| {
        let command = hooks["hooks"][event][0]["hooks"][0]["command"].as_str().unwrap();
        let request = (event == "BeforeModel").then(|| json!({ "messages": ["the conversation ".repeat(20_000)] }));
        let payload = json!({ "session_id": "s", "hook_event_name": event, "cwd": "/work/api", "timestamp": "now", "llm_request": request });
        let mut shell = home.command("/bin/sh");
        run_hook(shell.args(["-c", command]).env("CLAUDE_PROJECT_DIR", "/work/api"), payload.to_string().as_bytes());
    };
    let _daemon = home.start_daemon(&[]);
    send("SessionStart");
    send("BeforeModel");
    home.expect(&["api running"]);
    assert_eq!(home.list()[0]["agent"], "gemini");
    assert!(home.read(home.paths.state_dir.join("hooks.jsonl")).contains("SessionStart"));
    for file in
        fs::read_dir(&home.paths.state_dir).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_file())
    {
        assert!(!String::from_utf8_lossy(&fs::read(&file).unwrap()).contains("the conversation"), "{file:?}");
    }
    fs::remove_file(home.paths.state_dir.join("bin/andon")).unwrap();
    send("BeforeAgent");
}
