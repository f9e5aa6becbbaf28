//! What `setup` and `uninstall` do to `settings.json`.

use super::{Machine, SETTINGS, assert_says};
use crate::home::{run_hook, wait_until};
use andon::agents::claude::EVENTS;
use serde_json::json;
use std::{collections::BTreeSet, fs};

const OTHERS_HOOK: &str = r#"{
  "hooks": {
    "Stop": [
      { "hooks": [{ "type": "command", "command": "say andon hook" }] }
    ]
  }
}
"#;

fn hooked_events(machine: &Machine) -> BTreeSet<String> {
    machine.settings()["hooks"].as_object().unwrap().keys().cloned().collect()
}

#[test]
fn the_hook_that_setup_writes_reports_from_a_path_with_spaces_and_accents() {
    let machine = Machine::new();
    assert_says(&machine.setup(), "andon board add");
    let handler = &machine.settings()["hooks"]["PermissionRequest"][0]["hooks"][0];
    assert_eq!(
        (&handler["type"], &handler["args"], &handler["async"]),
        (&json!("command"), &json!(["hook"]), &json!(null))
    );
    let program = handler["command"].as_str().unwrap();
    assert!(program.contains("Zoë O'Neil") && !program.contains('\\'), "{program}");

    let api = machine.client("api");
    let payload = api.payload("PermissionRequest", json!({ "tool_name": "Bash" }));
    run_hook(machine.command(program).arg("hook").env("CLAUDE_PID", api.pid().to_string()), payload.as_bytes());
    machine.expect(&["api waiting_permission"]);
    assert_says(&machine.uninstall(), "Stopped the daemon");
    assert!(machine.daemon().is_none() && !fs::exists(program).unwrap());
}

#[test]
fn a_client_that_has_yet_to_notice_an_uninstall_does_not_bring_the_daemon_back() {
    let machine = Machine::new();
    let api = machine.client("api");
    machine.setup();
    machine.uninstall();
    api.hook("Stop", json!({}));
    api.status_line(json!({}));
    // A daemon starts sooner than this ends.
    machine.setup();
    assert!(machine.daemon().is_none(), "{}", machine.log());

    api.hook("UserPromptSubmit", json!({}));
    wait_until(|| machine.daemon().is_some());
}

#[test]
fn a_second_run_changes_nothing_and_uninstall_restores_every_byte() {
    let machine = Machine::new();
    for original in [
        OTHERS_HOOK,
        "\u{feff}{\r\n\t\"model\": \"caf\\u00e9\",\r\n\t\"n\": 1.50\r\n}",
        r#"{"hooks":{"Stop":[],"Notification":[ ]},"half":"\ud83d"}"#,
        r#"{ "statusLine": { "command": "\u007e\/line.sh", "type": "command" }, "hooks": { } }"#,
        "{\n\n}",
        " \n",
    ] {
        machine.write(SETTINGS, original);
        machine.setup();
        let installed = machine.read(SETTINGS);
        assert_eq!(installed.starts_with('\u{feff}'), original.starts_with('\u{feff}'));
        assert!(!original.contains('\r') || !installed.replace("\r\n", "").contains('\n'), "{installed}");
        assert_says(&machine.setup(), "Nothing changed");
        assert_eq!(machine.read(SETTINGS), installed);
        machine.uninstall();
        assert_eq!(machine.read(SETTINGS), original);
        assert_says(&machine.uninstall(), "Nothing changed");
    }
}

#[test]
fn our_own_status_line_is_redrawn_on_a_timer_and_the_users_timer_stays() {
    for (line, seconds) in [
        (None, json!(30)),
        (Some(json!({ "type": "command", "command": "andon statusline" })), json!(30)),
        (Some(json!({ "type": "command", "command": "andon statusline", "refreshInterval": 60 })), json!(60)),
        (Some(json!({ "type": "command", "command": "~/line.sh" })), json!(null)),
    ] {
        let machine = Machine::with_settings(line.map_or(json!({}), |line| json!({ "statusLine": line })).to_string());
        machine.setup();
        assert_eq!(machine.settings()["statusLine"]["refreshInterval"], seconds);
    }
}

#[test]
fn a_missing_file_is_created_and_goes_again_unless_the_user_has_added_to_it() {
    let machine = Machine::new();
    fs::remove_dir(&machine.claude_dir).unwrap();
    machine.setup();
    machine.uninstall();
    assert!(!machine.path().join(SETTINGS).exists());

    machine.setup();
    machine.write(SETTINGS, machine.read(SETTINGS).replacen('{', "{\n  \"model\": \"opus\",", 1));
    machine.uninstall();
    assert_eq!(machine.read(SETTINGS), "{\n  \"model\": \"opus\"\n}\n");
}

#[test]
fn a_broken_file_is_refused_untouched_with_its_line() {
    let cases: [(&[u8], &str); 7] = [
        (
            b"{\n  \"permissions\": {\n    \"deny\": [\"Read(.env)\"],\n  }\n}\n",
            "line 3: JSON allows no trailing comma",
        ),
        (b"{\r\n  // mine\r\n}", "line 2: JSON allows no comments"),
        (b"{\n  \"a\": 1\n  \"b\": 2\n}", "line 3"),
        (b"\n[]", "line 2: the whole file should be an object"),
        (b"{\n\"name\": \"Zo\xeb\"}", "line 2 is not UTF-8"),
        (b"\xff\xfe{\0}\0", "UTF-16"),
        (&[b'['; 200_000], "line 1"),
    ];
    for (content, reason) in cases {
        let machine = Machine::with_settings(content);
        for command in [&["setup", "--no-service"][..], &["uninstall"]] {
            let refusal = machine.run(command).unwrap_err();
            assert_says(&refusal, reason);
            assert_says(&refusal, "settings.json");
        }
        assert_eq!(fs::read(machine.path().join(SETTINGS)).unwrap(), content);
        assert!(!machine.paths.state_dir.exists());
    }
}

#[test]
fn hooks_of_the_wrong_shape_are_refused() {
    for (content, reason) in [
        ("{\n\"hooks\": []}", "line 2: `hooks` should be an object"),
        ("{\n\"hooks\": {\n\"Stop\": {}\n}\n}", "line 3: `hooks.Stop` should be an array"),
    ] {
        let machine = Machine::with_settings(content);
        assert_says(&machine.run(&["setup", "--no-service"]).unwrap_err(), reason);
        assert_eq!(machine.read(SETTINGS), content);
    }
}

#[test]
fn our_hooks_are_recognised_after_the_client_has_rewritten_the_file() {
    let machine = Machine::with_settings(OTHERS_HOOK);
    let mut expected = machine.settings();
    machine.setup();
    let mut rewritten = machine.settings();
    rewritten["theme"] = json!("dark");
    rewritten["hooks"]["Stop"][1]["hooks"][0].as_object_mut().unwrap().remove("timeout");
    let handlers = rewritten["hooks"]["Stop"][0]["hooks"].as_array_mut().unwrap();
    handlers.push(json!({ "type": "command", "command": "'/old place/andon' hook" }));
    machine.write(SETTINGS, format!("{rewritten:#}"));

    machine.setup();
    let stop = machine.settings()["hooks"]["Stop"].clone();
    assert_eq!((stop.as_array().unwrap().len(), &stop[0]), (2, &expected["hooks"]["Stop"][0]));
    machine.uninstall();
    expected["theme"] = json!("dark");
    assert_eq!(machine.settings(), expected);
}

#[test]
fn a_dry_run_shows_the_diff_without_secrets_and_writes_nothing() {
    let original = "{\n\t\"apiKeyHelper\": \"echo sk-ant-api03-0123456789abcdef0123\"\n}\n";
    let machine = Machine::with_settings(original);
    let output = machine.run(&["setup", "--no-service", "--dry-run"]).unwrap();
    assert_says(&output, "\n+        \"PermissionRequest\": [");
    assert!(!output.contains("0123456789"), "{output}");
    assert_eq!(machine.read(SETTINGS), original);
    assert!(!machine.paths.state_dir.exists());
}

#[test]
fn interrupt_is_hooked_unless_a_client_here_would_refuse_it() {
    let machine = Machine::new();
    let all: BTreeSet<String> = EVENTS.iter().map(ToString::to_string).collect();
    let missing_after_setup = || {
        machine.setup();
        all.symmetric_difference(&hooked_events(&machine)).cloned().collect::<Vec<_>>()
    };
    assert_eq!(missing_after_setup(), [""; 0]);
    // A client that is not on the PATH is known by its transcripts, for as long as those are recent.
    let transcript = machine.write(".claude/projects/api/s.jsonl", "{\"version\":\"2.1.326\"}\n{\"type\":\"mode\"}\n");
    assert_eq!(missing_after_setup(), ["Interrupt"]);
    fs::File::options().write(true).open(transcript).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    assert_eq!(missing_after_setup(), [""; 0]);
    machine.install_client("2.1.326");
    assert_eq!(missing_after_setup(), ["Interrupt"]);
    machine.install_client("2.10.0");
    assert_eq!(missing_after_setup(), [""; 0]);

    let mut editor = machine.client("editor");
    editor.file(json!({ "version": "2.1.286" }));
    assert_eq!(missing_after_setup(), ["Interrupt"]);
    editor.process.kill();
    assert_eq!(missing_after_setup(), [""; 0]);
}

#[test]
fn a_client_that_would_ignore_our_arguments_is_refused() {
    let machine = Machine::with_settings("{}");
    machine.install_client("2.1.100");
    assert_says(&machine.run(&["setup", "--no-service"]).unwrap_err(), "claude update");
    assert_eq!(machine.read(SETTINGS), "{}");
}

#[test]
fn the_program_stays_until_the_last_account_is_uninstalled() {
    for (is_copy, slip) in [(false, ""), (true, ""), (false, ",")] {
        let machine = Machine::new();
        machine.setup();
        if is_copy {
            machine.write("work/settings.json", machine.read(SETTINGS));
        }
        machine.run_for_work(&["setup", "--no-service"]);
        let (program, settings) = (machine.hooked_program(), machine.read("work/settings.json"));
        machine.write("work/settings.json", format!("{settings}{slip}"));
        assert_says(&machine.uninstall(), "work still uses it");
        assert!(program.exists());
        machine.write("work/settings.json", settings);
        machine.run_for_work(&["uninstall"]);
        assert!(!program.exists());
    }
}

#[cfg(unix)]
mod unix {
    use super::*;
    use crate::home::feed;
    use std::os::unix::fs::PermissionsExt;

    #[test]
    fn a_link_survives_and_its_target_keeps_its_mode_and_lines() {
        let machine = Machine::new();
        let original = "{\n    \"hooks\": {\n        \"Stop\" :  [ ]\n    },\n\n    \"model\":   \"opus\"\n}\n";
        let target = machine.write("dotfiles/claude.json", original);
        fs::set_permissions(&target, PermissionsExt::from_mode(0o640)).unwrap();
        let link = machine.link(SETTINGS, "../dotfiles/claude.json");

        let output = machine.setup();
        assert!(link.is_symlink() && fs::read_dir(target.parent().unwrap()).unwrap().count() == 1);
        assert_eq!(fs::metadata(&target).unwrap().permissions().mode() & 0o777, 0o640);
        let theirs =
            machine.read(&target).split_inclusive('\n').filter(|line| !line.contains("andon")).collect::<String>();
        assert_eq!(theirs, original.replace("[ ]", "[\n        ],").replace("\"opus\"", "\"opus\","));

        let backup = output.lines().find_map(|line| line.strip_prefix("  backup")).unwrap().trim();
        assert_eq!(machine.read(backup), original);
        assert_eq!(fs::metadata(backup).unwrap().permissions().mode() & 0o777, 0o600);
        machine.uninstall();
        assert!(link.is_symlink() && machine.read(&target) == original);
    }

    #[test]
    fn a_link_to_a_file_not_yet_written_is_followed() {
        let machine = Machine::new();
        let link = machine.link(SETTINGS, machine.vacant("dotfiles/claude.json"));
        machine.setup();
        assert!(link.is_symlink() && machine.read("dotfiles/claude.json").contains("SessionStart"));
    }

    #[test]
    fn a_file_that_setup_made_stays_once_it_has_been_moved_among_the_dotfiles() {
        let machine = Machine::new();
        machine.setup();
        let kept = machine.write("dotfiles/claude.json", machine.read(SETTINGS));
        machine.link(SETTINGS, kept);
        machine.uninstall();
        assert_eq!((machine.read(SETTINGS), machine.read("dotfiles/claude.json")), ("{}\n".into(), "{}\n".into()));
    }

    #[test]
    fn a_read_only_file_is_left_alone() {
        let machine = Machine::with_settings("{}");
        fs::set_permissions(machine.path().join(SETTINGS), PermissionsExt::from_mode(0o444)).unwrap();
        assert_says(&machine.run(&["setup", "--no-service"]).unwrap_err(), "read-only");
        assert_eq!((machine.read(SETTINGS), fs::read_dir(&machine.claude_dir).unwrap().count()), ("{}".into(), 1));
    }

    #[test]
    fn a_wrapped_status_line_gets_the_same_input_and_prints_the_same() {
        let command = r#"printf '\033[32m%s\033[0m\n' "it's $(cat) in $PWD"; exit 3"#;
        let original = json!({ "statusLine": { "type": "command", "command": command, "padding": 2 } }).to_string();
        let machine = Machine::with_settings(&original);
        let payload = br#"{"session_id": "s", "model": {"display_name": "Opus"}}"#;
        let run = |command: &str| feed(machine.command("/bin/sh").args(["-c", command]), payload);

        machine.setup();
        machine.setup();
        let line = &machine.settings()["statusLine"];
        let wrapper = line["command"].as_str().unwrap();
        assert_eq!((wrapper.matches("statusline --wrap").count(), &line["padding"]), (1, &json!(2)));
        assert_eq!(run(wrapper), run(command));
        machine.uninstall();
        assert_eq!(machine.read(SETTINGS), original);
    }
}
