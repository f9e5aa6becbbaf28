//! `setup`, `uninstall` and `doctor` for Codex.

use crate::home::Home;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use std::fs;

const HOOKS: &str = ".codex/hooks.json";
const SETUP: &[&str] = &["setup", "--no-service", "--agent", "codex"];
const THEIRS: &str = "{\r\n\t\"hooks\": {\"Stop\": [{\"hooks\": [{\"type\": \"command\", \"command\": \"say done\"}]}], \"Interrupt\": []}\r\n}";

fn hooks(home: &Home) -> Value {
    serde_json::from_str::<Value>(&home.read(HOOKS)).unwrap()["hooks"].take()
}

fn doctor(home: &Home) -> String {
    String::from_utf8(home.andon(&["doctor", "--agent", "codex"]).output().unwrap().stdout).unwrap()
}

/// What Codex adds to its config when the user trusts every hook.
fn trust(home: &Home) -> String {
    let mut config = String::new();
    for (event, groups) in hooks(home).as_object().unwrap() {
        let event =
            event.chars().map(|it| if it.is_uppercase() { format!("_{it}") } else { it.into() }).collect::<String>();
        let event = event[1..].to_lowercase();
        for (place, group) in groups.as_array().unwrap().iter().enumerate() {
            let (command, timeout) = (&group["hooks"][0]["command"], &group["hooks"][0]["timeout"]);
            let identity = json!({ "event_name": event, "hooks": [{ "async": false, "command": command, "timeout": timeout, "type": "command" }] });
            let hash: String = Sha256::digest(identity.to_string()).iter().map(|byte| format!("{byte:02x}")).collect();
            let key = format!("{}:{event}:{place}:0", home.path().join(HOOKS).display());
            config += &format!("[hooks.state.'{key}']\ntrusted_hash = 'sha256:{hash}'\n");
        }
    }
    config
}

#[test]
fn hooks_are_appended_once_and_uninstall_gives_the_bytes_back() {
    let home = Home::new();
    home.write(HOOKS, THEIRS);
    assert!(home.ok(SETUP).contains("Codex will ask you to review"));
    let (once, stop) = (home.read(HOOKS), hooks(&home)["Stop"].take());
    assert_eq!(stop[0]["hooks"][0]["command"], "say done");
    let end = if cfg!(windows) { " *> $null } catch {}; exit 0" } else { "" };
    assert!(stop[1]["hooks"][0]["command"].as_str().unwrap().ends_with(&format!(" hook --agent codex{end}")));
    assert!(home.ok(SETUP).contains("Nothing changed"));
    assert_eq!(home.read(HOOKS), once);
    assert!(!home.path().join(".codex/config.toml").exists() && !home.claude_dir.join("settings.json").exists());
    home.ok(&["uninstall"]);
    assert_eq!(home.read(HOOKS), THEIRS);
}

#[test]
fn an_outdated_hook_is_renewed_in_its_place() {
    let home = Home::new();
    let group = |command| json!({ "hooks": [{ "type": "command", "command": command }] });
    home.write(
        HOOKS,
        json!({ "hooks": { "Stop": [group("/gone/andon hook --agent codex"), group("say done")] } }).to_string(),
    );
    home.ok(SETUP);
    let stop = hooks(&home)["Stop"].take();
    assert!(!stop[0].to_string().contains("/gone/") && stop[1] == group("say done") && stop[2].is_null(), "{stop}");
    assert!(home.ok(&["uninstall"]).contains("Codex will ask again"));
    assert_eq!(hooks(&home), json!({ "Stop": [group("say done")] }));
}

#[test]
fn the_variable_names_the_directory_and_a_file_that_was_made_is_removed() {
    let (home, file) = (Home::new(), "elsewhere/hooks.json");
    let run = |arguments| {
        assert!(
            home.andon(arguments).env("CODEX_HOME", home.path().join("elsewhere")).output().unwrap().status.success()
        )
    };
    run(SETUP);
    assert!(home.read(file).contains("PermissionRequest") && !home.path().join(".codex").exists());
    run(&["uninstall"]);
    assert!(!home.path().join(file).exists());
}

#[test]
fn a_bad_file_is_refused_with_its_line() {
    for bad in ["{\n\"hooks\": {,}\n}", "{\n\"hooks\": { \"Stop\": 7 }\n}"] {
        let home = Home::new();
        home.write(HOOKS, bad);
        assert!(home.fails(SETUP).contains("line 2"));
        assert_eq!(home.read(HOOKS), bad);
    }
}

#[test]
fn doctor_says_whether_the_hooks_are_trusted() {
    let home = Home::new();
    home.write(HOOKS, THEIRS);
    home.ok(SETUP);
    let trusted = trust(&home);
    for (config, word) in [
        (String::new(), "not trusted yet"),
        (trusted.clone(), "12 events, trusted"),
        (trusted.replacen("sha256:", "sha256:0", 1), "not trusted yet"),
        (format!("{trusted}enabled = false"), "switched off"),
        ("token = 'hunter2".into(), "can't be read"),
    ] {
        home.write(".codex/config.toml", config);
        let said = doctor(&home);
        assert!(said.contains(word) && !said.contains("hunter2"), "{word} is not in {said}");
    }
}

#[test]
fn doctor_reports_a_changed_format() {
    let home = Home::new();
    let rollout = home.write(".codex/sessions/2027/01/02/rollout-a.jsonl", "{\"header\":{\"thread\":\"a\"}}\n");
    assert!(doctor(&home).contains("not in the format that andon knows"));
    fs::write(rollout, super::meta(andon::host::clock::now(), "a", "/api") + "\n").unwrap();
    assert!(!doctor(&home).contains("not in the format"));
}
