//! `config.toml` and `projects.json` as people save them, and with mistakes in them.

use crate::home::{Home, wait_for};
use andon::host::config::Config;
use serde_json::json;
use std::time::Duration;

fn load(config: impl AsRef<[u8]>) -> Config {
    let home = Home::new();
    home.write(home.paths.config_file(), config);
    andon::agents::AGENTS.config(&home.paths)
}

#[test]
fn it_reads_the_same_however_it_was_saved() {
    let text = "error_timeout = '1h 30m'\nfocus_command = 'echo é'\n";
    let clean = load(text);
    assert_eq!((clean.error_timeout, clean.problems.len()), (Duration::from_mins(90), 0));
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [format!("\u{feff}{text}").into_bytes(), text.replace('\n', "\r\n").into_bytes(), utf16] {
        assert_eq!(load(saved), clean);
    }
}

#[test]
fn a_mistake_names_the_file_line_and_key() {
    let mistakes: [(&[u8], _); 11] = [
        (b"notify = true\nrefresh_usage = 1", ["line 2", "refresh_usage"]),
        (b"[prices]\nopus = 4", ["line 2", "expected a table such as { input = 4 }"]),
        (b"\ndesktop_wait = 'soon'", ["line 2: expected a length of time", "desktop_wait"]),
        (b"```toml\nnotify = true\n```", ["line 1", "code fence"]),
        (b"\nnotify =\xc2\xa0true", ["line 2", "no-break"]),
        ("long_turn = “5s”".as_bytes(), ["line 1", "curly quotes"]),
        (b"notify = true\nnotfy = true", ["line 2", "unknown key `notfy`"]),
        (b"\n\nnotify = 'yes'", ["line 3", "notify"]),
        (b"error_timeout = 10", ["line 1: expected a length of time", "error_timeout"]),
        (b"notify = true\n[[hooks]\n", ["line 2", "hooks"]),
        (b"\n# caf\xe9", ["line 2", "UTF-8"]),
    ];
    for (text, words) in mistakes {
        let problem = &load(text).problems[0];
        assert!(problem.contains("config.toml") && words.iter().all(|word| problem.contains(word)), "{problem}");
    }
    assert!(load("#".repeat(2 << 20)).problems[0].contains("larger than"));
}

#[test]
fn a_key_added_below_a_table_is_told_where_it_belongs() {
    for table in ["[[remotes]]\nname = 'a'\nssh = 'a'", "[[hooks]]\non_event = 'Stop'\ncommand = 'x'", "[prices.opus]"]
    {
        for (key, words) in [("focus_command", "`focus_command` belongs at the top"), ("focus", "unknown key `focus`")]
        {
            let problem = &load(format!("{table}\n\n{key} = 'x'\n")).problems[0];
            let line = format!("line {}:", table.lines().count() + 2);
            assert!(problem.contains(words) && problem.contains(&line), "{problem}");
        }
    }
}

#[test]
fn a_mistake_in_a_remote_has_the_line_of_its_key() {
    for (entry, line) in [
        ("name = 'b'\nssh = 3", 6),
        ("ssh = 'b'\nname = '-b'", 6),
        ("name = 'b'\ncommand = 'docker exec'", 6),
        ("name = 'b'\nssh = 'b'\ncommand = ['b']", 4),
        ("ssh = 'b'", 4),
    ] {
        let problem = &load(format!("[[remotes]]\nname = 'a'\nssh = 'a'\n[[remotes]]\n{entry}")).problems[0];
        assert!(problem.contains(&format!("line {line}:")), "{problem}");
    }
}

#[test]
fn a_mistake_that_has_been_mended_is_not_told_again_with_the_next() {
    let home = Home::new();
    let problems = |text: &str| {
        home.configure(text);
        andon::agents::AGENTS.config(&home.paths).problems
    };
    assert_eq!(problems("[[remotes]]\nname = 'a'\nssh = 'a'\nmute = true").len(), 1);
    let later = problems("mute = yes\n[[remotes]]\nname = 'a'\nssh = 'a'");
    assert!(later.len() == 1 && later[0].contains("config.toml, line 1"), "{later:?}");
}

#[test]
fn nicknames_lose_stray_spaces_and_a_slip_among_them_is_named() {
    let load = |text: &str| {
        let home = Home::new();
        home.write(home.paths.projects_file(), text);
        andon::agents::AGENTS.config(&home.paths)
    };
    assert_eq!(load(r#"{" /src/api ": " Backend "}"#).nicknames.project("/src/api", None).as_str(), "Backend");
    for (text, words) in [
        ("// Mine\n{}", "line 1: JSON allows no comments"),
        ("```json\n{}\n```", "line 1: this is a Markdown code fence"),
        ("{\n\"C:\\Users\": \"Me\"}", "line 2: a backslash must be doubled"),
        ("{\"/a\":\u{a0}\"A\"}", "line 1: it has a no-break"),
        ("{\"/a\": “A”}", "line 1: it has curly quotes"),
        ("{\"/a\": \"“A”\u{a0}\" \"/b\"}", "expected `,` or `}` at line 1"),
    ] {
        let problem = &load(text).problems[0];
        assert!(problem.contains(words), "{problem}");
    }
}

#[test]
fn a_bad_hook_disables_only_itself() {
    let bad = [
        ("on_event = 'Stopp'\ncommand = 'x'", 3),
        ("on_state_change = { to = 'busy' }\ncommand = 'x'", 3),
        ("on_state_change = { to = ['plan', 'busy'] }\ncommand = 'x'", 3),
        ("on_state_change = { to = [] }\ncommand = 'x'", 3),
        ("on_state_change = { from = 3 }\ncommand = 'x'", 3),
        ("command = 'x'\non_state_change = { into = 'plan' }", 4),
        ("command = 'x'\non_usage = { above = 200 }", 4),
        ("on_event = 'Stop'", 2),
        ("on_event = 'Stop'\ncommand = ' '", 4),
        ("on_event = 'Stop'\non_state_change = {}\ncommand = 'x'", 2),
        ("on_event = 'Stop'\nafter = '5s'\ncommand = 'x'", 4),
        ("on_event = 'Stop'\ncommand = 'x'\ntimeout = 5", 5),
    ];
    for (entry, line) in bad {
        let config =
            load(format!("notify = true\n[[hooks]]\n{entry}\n[[hooks]]\non_state_change = {{}}\ncommand = 'good'"));
        assert!(
            config.notify && config.hooks.len() == 1 && config.problems[0].contains(&format!("line {line}:")),
            "{config:?}"
        );
    }
}

#[test]
fn a_mistake_leaves_the_last_good_version_in_force_even_over_a_restart() {
    let home = Home::new();
    let api = home.client("api");
    home.write(home.paths.projects_file(), json!({ "~/api": "Backend" }).to_string());
    api.hook("Stop", json!({}));
    home.expect(&["Backend waiting_input"]);
    home.write(home.paths.projects_file(), "{\n\"a\": \"b\",\n}");
    let said = || String::from_utf8(home.andon(&["list"]).output().unwrap().stderr).unwrap();
    wait_for(said, |said| said.contains("projects.json: line 2: JSON allows no trailing comma"));
    home.stop_daemon();
    home.expect(&["Backend waiting_input"]);
}
