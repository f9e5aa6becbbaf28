//! `list`, `status`, `wait`, `explain` and claude-watchdog's commands.

use crate::home::{Home, Running};
use andon::{
    agents::{self, claude::host::scenario::GRAMMAR},
    base::text::is_unprintable,
    host::{
        outputs::{shorten, table},
        scenario,
    },
    model::monitor::Monitor,
};
use serde_json::{Value, json};
use std::{
    io::{BufRead, BufReader},
    process::Stdio,
    time::Duration,
};
use unicode_width::UnicodeWidthStr;

fn update(home: &Home, id: &str, more: &[&str]) {
    assert_eq!(home.ok(&[&["update", "--session-id", id, "--cwd", &format!("/srv/{id}")], more].concat()), "");
}

#[test]
fn with_no_sessions_the_output_is_claude_watchdogs() {
    let home = Home::new();
    assert_eq!(home.ok(&["list"]), "No active sessions\n");
    assert_eq!(home.ok(&["list", "-f", "json", "--no-reconcile"]), "[]\n");
    assert_eq!(home.ok(&["watch", "--interval", "5", "--no-header", "--no-reconcile"]), "No active sessions\n");
    assert_eq!(home.ok(&["reconcile"]), "No stale sessions found\n");
    assert_eq!(home.ok(&["reconcile", "--format", "json"]), "{\n  \"deleted\": []\n}\n");
}

#[test]
fn update_and_delete_work_as_claude_watchdogs_do() {
    let home = Home::new();
    update(
        &home,
        "api",
        &["--state", "running", "--session-name", "Release", "--pane-id", "3", "--pane-terminal", "kitty"],
    );
    update(&home, "api", &["--event", "PreToolUse", "--tool-name", "AskUserQuestion", "--pane-id", "4"]);
    let listed = home.ok(&["list", "--format", "json"]);
    let keys: Vec<_> = listed.lines().filter_map(|line| line.split('"').nth(1)).take(9).collect();
    assert_eq!(
        keys.join(" "),
        "session_id cwd state session_name created_at updated_at state_changed_at pane_id pane_terminal"
    );
    let session = &home.list()[0];
    let values = ["state", "session_name", "pane_id", "label", "host", "lost"].map(|key| session[key].clone());
    assert_eq!(json!(values), json!(["waiting_question", "Release", "3", "Release", null, false]));

    assert!(
        home.fails(&["update", "--session-id", "a", "--cwd", "/", "--state", "x"])
            .starts_with("Error: invalid state 'x'")
    );
    assert!(home.fails(&["update", "--session-id", "a"]).contains("--cwd"));
    assert_eq!(home.ok(&["delete", "--session-id", "api"]), "");
    assert_eq!(home.fails(&["delete", "--session-id", "api"]), "Error: session not found\n");
}

#[test]
fn update_takes_four_events_and_gives_each_its_state() {
    let home = Home::new();
    for (event, tool, state) in [
        ("UserPromptSubmit", "", "running"),
        ("Stop", "", "waiting_input"),
        ("PreToolUse", "ExitPlanMode", "waiting_approval"),
        ("PreToolUse", "Bash", "running"),
        ("PreToolUse", "AskUserQuestion", "waiting_question"),
        ("PreToolUse", "", "running"),
        ("SessionStart", "ExitPlanMode", "waiting_input"),
    ] {
        update(&home, "api", &["--event", event, "--tool-name", tool]);
        assert_eq!(home.list()[0]["state"], state, "{event} {tool}");
    }
    assert_eq!(
        home.fails(&["update", "--session-id", "api", "--cwd", "/", "--event", "PreCompact"]),
        "Error: Invalid event. Must be one of: SessionStart, UserPromptSubmit, PreToolUse, Stop\n"
    );
}

#[test]
fn of_the_sessions_in_one_pane_only_the_latest_stays() {
    let home = Home::new();
    for id in ["old", "new"] {
        update(&home, id, &["--state", "waiting_input", "--pane-id", "3", "--pane-terminal", "kitty"]);
        let at = andon::host::clock::now();
        crate::home::wait_until(|| andon::host::clock::now() > at);
    }
    assert_eq!(home.ok(&["list", "--no-reconcile"]).lines().count(), 3);
    assert_eq!(home.ok(&["reconcile"]), "Reconciled 1 stale session(s)\n");
    home.expect(&["new waiting_input"]);
}

#[test]
fn colour_is_used_only_when_wanted_and_no_text_can_bring_its_own() {
    let home = Home::new();
    let (api, nasty) = (home.client("api"), "a\u{1b}]0;title\u{7}\u{9b}2J\u{202e}\u{7f}\nb");
    api.hook(
        "PermissionRequest",
        json!({ "session_id": nasty, "cwd": nasty, "session_name": nasty, "tool_name": nasty }),
    );
    for command in [&["list"][..], &["list", "-f", "json"], &["explain"], &["status"], &["status", "-f", "waybar"]] {
        assert!(!home.ok(command).replace('\n', "").contains(is_unprintable), "{command:?}");
    }
    assert_eq!(home.list()[0]["session_id"], nasty);
    assert!(!home.fails(&["focus", "\u{1b}[2J"]).contains('\u{1b}'));
    assert!(home.ok(&["list", "--color", "always"]).contains("\x1b[31m◆ permission\x1b[0m"));
}

#[test]
fn the_table_is_aligned_and_fits_any_width() {
    let text = r#"0s hook 設定の確認 PermissionRequest Bash text="cargo publish --dry-run --allow-dirty" pane=%3
        5m hook a-project-with-a-name-that-goes-on-and-on-and-on Stop tasks=subagent:a,subagent:b"#;
    let (mut monitor, start) = (Monitor::new(agents::settings()), crate::scenarios::START);
    scenario::parse(&GRAMMAR, text, start).unwrap().iter().for_each(|line| drop(monitor.handle(line.at, &line.input)));
    let render = |width| table::render(&monitor.view(), start + Duration::from_secs(3900), false, Some(width));
    let expected = "\
PROJECT                           STATE         ELAPSED  TMUX  DETAIL
設定の確認                        ◆ permission  1h5m     %3    Bash: cargo publish --dry-…
a-project-with-a-name-that-goes…  ● working     1h0m     -     [2 subagents]
";
    assert_eq!(render(90), expected);
    for width in 8..160 {
        assert!(render(width).lines().all(|line| line.width() <= width), "{width}:\n{}", render(width));
    }
}

#[test]
fn explain_shows_the_evidence_and_exports_it_without_private_text() {
    let home = Home::new();
    let shop = home.client("secret-shop");
    shop.hook("UserPromptSubmit", json!({ "prompt": "private plans" }));
    let call = json!({ "tool_name": "mcp__private__buy", "tool_input": { "query": "private query" }, "tool_use_id": "private-id" });
    shop.hook("PreToolUse", call.clone());
    shop.hook("PermissionRequest", call);
    shop.file(json!({ "status": "waiting", "name": "private name", "nameSource": "user" }));
    home.expect(&["private name waiting_permission"]);
    let explained = home.ok(&["explain", "secret-shop"]);
    let places =
        ["seen on screen", "UserPromptSubmit", "→ working", "PermissionRequest", "waiting (permission prompt)"]
            .map(|words| explained.find(words));
    assert!(places[0].is_some() && places.is_sorted(), "{explained}");

    let exported = home.ok(&["explain", "--export"]);
    assert!(
        !exported.contains("private")
            && !exported.contains("secret")
            && exported.ends_with("=> project waiting_permission\n"),
        "{exported}"
    );
    assert_eq!(crate::scenarios::mistakes(&exported), [""; 0]);
    assert!(home.fails(&["explain", "other"]).contains("there are: private name"));
}

#[test]
fn status_names_who_needs_you_in_each_bars_own_escaping() {
    let home = Home::new();
    assert_eq!(home.ok(&["status"]), "\n");
    update(&home, "api", &["--state", "waiting_permission", "--session-name", "#(id) <b>"]);
    update(&home, "web", &["--state", "waiting_question"]);
    update(&home, "db", &["--state", "running"]);
    assert_eq!(home.ok(&["status"]), "◆ #(id) <b> +1  ● 1 working\n");
    assert_eq!(
        home.ok(&["status", "-f", "tmux"]),
        "#[fg=colour231,bg=colour160,bold] ◆ ##(id) <b> +1 #[default]#[fg=colour221,bg=colour235] ● 1 working #[default]\n"
    );
    let waybar: Value = serde_json::from_str(&home.ok(&["status", "--format", "waybar"])).unwrap();
    assert_eq!(
        json!([waybar["text"], waybar["class"]]),
        json!(["◆ #(id) &lt;b&gt; +1  ● 1 working", "waiting_permission"])
    );
}

#[test]
fn every_format_of_status_names_a_result_that_heads_the_queue() {
    let home = Home::new();
    update(&home, "db", &["--state", "running"]);
    let (docs, web) = (home.client("docs"), home.client("web"));
    [&docs, &web].iter().for_each(|client| client.hook("Stop", json!({})));
    assert_eq!(home.ok(&["status"]), "✓ docs +1 done  ● 1 working\n");
    for format in ["ansi", "tmux", "waybar"] {
        assert!(home.ok(&["status", "-f", format]).contains("✓ docs +1 done"), "{format}");
    }
    assert!(home.ok(&["status", "-f", "json"]).contains(r#""head":"docs""#));
}

#[test]
fn the_table_has_titles_agents_remarks_and_one_line_for_the_jobs() {
    let now = crate::scenarios::START + Duration::from_secs(200);
    let render = |width| table::render(&crate::terminal_view::busy_day(), now, false, Some(width));
    let expected = "\
PROJECT  AGENT   TITLE           STATE         ELAPSED  SESSION  DETAIL
api #1   claude  Tidy the build  ◆ permission  10s      3m20s    Bash: echo a⏎rm -rf b
infra    claude                  ‖ suspended   1m50s    3m20s    Suspended; `fg` resumes it
api #2   other   Fix login       ● working     3m20s    3m20s    [quiet for 3m] [ctx 91%]
web      claude                  ◆ permission  3m20s    3m20s    [snoozed for 13m] Bash: make
2 jobs: docs working ×2
";
    assert_eq!(render(120), expected);
    for width in 8..160 {
        assert!(render(width).lines().all(|line| line.width() <= width), "{width}:\n{}", render(width));
    }
}

#[test]
fn a_shortened_name_keeps_the_part_that_differs() {
    let names = [
        "checkout-service (fix-login) #1",
        "checkout-service (fix-login) #2",
        "checkout-service (new-cart)",
        "notification-service",
    ];
    let expected = ["chec…fix-logi…#1", "chec…fix-logi…#2", "checko…new-cart)", "notification-se…"];
    assert_eq!(names.map(|name| shorten::among(name, &names, 16)), expected);
}

proptest::proptest! {
    #![proptest_config(crate::seeded::cases(256))]

    #[test]
    fn two_names_fit_any_width_and_stay_apart(start in "[ab設 -]{0,40}", ends in ["[ab設 -]{0,20}", "[ab設 -]{0,20}"], width in 0..40_usize) {
        let names = ends.map(|end| format!("{start}{end}"));
        let [one, other] = names.each_ref().map(|name| shorten::among(name, &names, width));
        assert!(one.width().max(other.width()) <= width);
        assert!(width < 10 || (one == other) == (names[0] == names[1]), "{one} and {other}");
    }
}

#[test]
fn status_follows_each_change_even_across_a_restart_of_the_daemon() {
    let home = Home::new();
    let mut daemon = home.start_daemon(&[]);
    let mut status = Running(home.andon(&["status", "--follow"]).stdout(Stdio::piped()).spawn().unwrap());
    let mut lines = BufReader::new(status.0.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert_eq!(lines.next().unwrap(), "");
    update(&home, "api", &["--state", "running"]);
    assert_eq!(lines.next().unwrap(), "● 1 working");
    daemon.kill();
    update(&home, "api", &["--state", "error"]);
    assert_eq!(lines.next().unwrap(), "✗ api");
}

#[cfg(unix)]
#[test]
fn status_takes_its_line_back_while_the_daemon_is_suspended() {
    use rustix::process::Signal;
    let home = Home::new();
    let daemon = home.start_daemon(&[]);
    update(&home, "api", &["--state", "running"]);
    let mut status = Running(home.andon(&["status", "--follow"]).stdout(Stdio::piped()).spawn().unwrap());
    let mut lines = BufReader::new(status.0.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert_eq!(lines.next().unwrap(), "● 1 working");
    for (signal, line) in [(Signal::STOP, "! andon is not live"), (Signal::CONT, "● 1 working")] {
        daemon.signal(signal);
        assert_eq!(lines.next().unwrap(), line);
    }
}

#[test]
fn a_tooltip_fits_on_a_screen() {
    let home = Home::new();
    (0..22).for_each(|number| update(&home, &format!("{number:0100}"), &["--state", "running"]));
    let waybar: Value = serde_json::from_str(&home.ok(&["status", "--format", "waybar"])).unwrap();
    let rows: Vec<_> = waybar["tooltip"].as_str().unwrap().lines().collect();
    assert_eq!((rows.len(), rows[0].width(), rows[20]), (21, 80, "2 more"));
}

#[test]
fn wait_returns_at_the_state_and_fails_at_a_timeout() {
    let home = Home::new();
    update(&home, "api", &["--state", "running"]);
    assert_eq!(home.fails(&["wait", "api", "--timeout", "10ms"]), "Error: timed out\n");
    assert_eq!(home.ok(&["wait", "api", "--until", "running", "--timeout", "0"]), "running\n");
    assert!(home.fails(&["wait", "api", "--until", "asleep"]).contains("waiting_input"));
    let waiting =
        home.andon(&["wait", "api", "--until", "waiting_input,needs_you"]).stdout(Stdio::piped()).spawn().unwrap();
    update(&home, "api", &["--state", "waiting_approval"]);
    assert_eq!(waiting.wait_with_output().unwrap().stdout, b"waiting_approval\n");
}

#[test]
fn each_state_has_one_word_which_commands_show_and_take() {
    let home = Home::new();
    let words = ["failed", "permission", "plan", "question", "paused", "compacting", "working"];
    for (word, state) in words.into_iter().zip(andon::model::state::State::ALL) {
        update(&home, "api", &["--state", word]);
        assert_eq!([&home.list()[0]["state"], &home.list()[0]["state_label"]], [state.name(), word]);
        assert!(home.ok(&["list"]).contains(&format!(" {word} ")));
        assert!(home.ok(&["explain"]).starts_with(&format!("api: {word} for ")));
        assert_eq!(home.ok(&["wait", "api", "--until", word, "--timeout", "0"]).trim(), state.name());
    }
    let web = home.client("web");
    for (events, word, other) in
        [(&["SessionStart"][..], "idle", "done"), (&["UserPromptSubmit", "Stop"], "done", "idle")]
    {
        events.iter().for_each(|event| web.hook(event, json!({})));
        assert_eq!(home.ok(&["wait", "web", "--until", word, "--timeout", "30s"]), "waiting_input\n");
        assert_eq!(home.fails(&["wait", "web", "--until", other, "--timeout", "10ms"]), "Error: timed out\n");
        assert!(home.ok(&["explain", "web"]).contains(&format!("→ {word}")));
    }
}

#[test]
fn a_closed_pipe_is_not_an_error() {
    let home = Home::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = home.andon(&["list"]).stdout(writer).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}
