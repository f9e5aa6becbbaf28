//! Situations that no recording has: several clients and conversations, a late log, and files that can't be read.

use super::{
    stand_in::{Launch, REFUSED, directory},
    watched::{Watched, shown},
};
use andon::model::view::View;
use serde_json::json;

/// Each session's id, pid and pane.
fn places(view: &View) -> Vec<(String, u32, String)> {
    let pane =
        |pane: &Option<andon::model::pane::Pane>| pane.as_ref().map(|pane| pane.id.to_string()).unwrap_or_default();
    let mut places: Vec<_> =
        view.sessions.iter().map(|one| (one.id.to_string(), one.pid.unwrap(), pane(&one.pane))).collect();
    places.sort();
    places
}

fn in_pane<'a>(mut launch: Launch<'a>, pane: &str) -> Launch<'a> {
    launch.command.env("TMUX_PANE", pane);
    launch
}

#[test]
fn two_clients_in_one_folder_keep_their_own_conversations_and_dialogs() {
    let mut watched = Watched::new();
    let mut first = in_pane(Launch::new(&watched.home, "api"), "%1").start(&watched.ticks);
    let mut second = in_pane(Launch::new(&watched.home, "api"), "%2").start(&watched.ticks);
    watched.expect(&["waiting_input", "waiting_input"]);
    first.open("ses_a").prompt("One").call("bash", json!({ "command": "ls" }));
    second.open("ses_b").prompt("Two").ask_to_run("rm x");
    watched.expect(&["running: bash: ls", "waiting_permission: bash: rm x"]);
    let expected = [("ses_a".into(), first.pid(), "%1".into()), ("ses_b".into(), second.pid(), "%2".into())];
    assert_eq!(places(&watched.look()), expected);

    // The same conversation, taken up in the other terminal.
    second.fail("MessageAbortedError", "Aborted");
    first.answer("Listed.").open("ses_b").prompt("Three");
    let expected =
        [(format!("opencode-{}", second.pid()), second.pid(), "%2".into()), ("ses_b".into(), first.pid(), "%1".into())];
    assert_eq!(places(&watched.look()), expected);
}

#[test]
fn clients_that_start_together_get_no_pane_where_only_time_could_tell_them_apart() {
    let mut watched = Watched::new();
    let [mut first, mut second] =
        ["%1", "%2"].map(|pane| in_pane(Launch::new(&watched.home, "api"), pane).spawn(&watched.ticks));
    second.boot();
    first.boot();
    first.open("ses_a").prompt("One");
    second.open("ses_b").prompt("Two");
    let places = places(&watched.look());
    assert_eq!(places.iter().map(|(id, _, pane)| (&**id, &**pane)).collect::<Vec<_>>(), [("ses_a", ""), ("ses_b", "")]);
}

#[cfg(target_os = "linux")]
#[test]
fn clients_that_start_together_are_told_apart_by_where_they_stand_in_the_log() {
    let mut watched = Watched::new();
    let [mut first, mut second] =
        ["%1", "%2"].map(|pane| in_pane(Launch::with(&watched.home, "api", &[]), pane).spawn(&watched.ticks));
    second.boot();
    first.boot();
    first.open("ses_a").prompt("One");
    second.open("ses_b").prompt("Two");
    let expected = [("ses_a".into(), first.pid(), "%1".into()), ("ses_b".into(), second.pid(), "%2".into())];
    assert_eq!(places(&watched.look()), expected);
}

#[test]
fn a_conversation_that_works_on_in_the_background_is_listed_until_the_next_prompt() {
    let (mut watched, mut client) = Watched::with_client();
    client.prompt("Long");
    watched.expect(&["running: Long"]);
    client.open("ses_b").prompt("Short");
    assert_eq!(watched.look().sessions.len(), 2);
    client.open("ses_a").answer("At last.");
    watched.expect(&["running: Short", "waiting_input unseen: At last."]);
    client.open("ses_b").answer("Soon.").prompt("More");
    watched.expect(&["running: More"]);
}

#[test]
fn a_turn_shows_before_the_log_is_written_and_a_log_that_stays_silent_is_reported() {
    let (mut watched, mut client) = Watched::with_client();
    client.unwritten = Some(String::new());
    client.prompt("Run it").ask_to_run("touch made");
    watched.expect(&["running: bash: touch made"]);
    assert_eq!(watched.look().problems, []);
    watched.ticks.skip(6);
    let said = watched.look().problems[0].to_string();
    assert!(said.contains("can't be seen") && said.contains("OPENCODE_LOG_LEVEL"), "{said}");
    client.flush();
    watched.expect(&["waiting_permission: bash: touch made"]);
    assert_eq!(watched.look().problems, []);
}

#[test]
fn a_request_is_about_a_call_of_its_own_sort_and_time() {
    let (mut watched, mut client) = Watched::with_client();
    client.prompt("Go").call("webfetch", json!({ "url": "http://localhost/slow" }));
    let write = client.call("write", json!({ "filePath": "a.txt" }));
    client.ask("edit");
    watched.expect(&["waiting_permission: write: a.txt"]);
    client.end(&write);
    watched.expect(&["running: webfetch: http://localhost/slow"]);
    watched.ticks.skip(2);
    client.call("edit", json!({ "filePath": "b.txt" }));
    watched.expect(&["running: edit: b.txt"]);
    client.ask("external_directory");
    watched.expect(&["waiting_permission: edit: b.txt"]);
}

#[test]
fn a_refusal_with_a_reason_lets_the_turn_go_on_and_a_plan_waits_for_approval() {
    let (mut watched, mut client) = Watched::with_client();
    let call = client.prompt("Go").ask_to_run("rm x");
    client.end_in_error(&call, &REFUSED.replace('.', " with the following feedback: plan first")).calls_done();
    watched.expect(&["running: Go"]);
    client.step("plan").call("plan_exit", json!({}));
    watched.expect(&["waiting_approval"]);
}

#[test]
fn a_turn_whose_next_step_never_comes_is_over_but_not_done() {
    let (mut watched, mut client) = Watched::with_client();
    client.prompt("Go").calls_done();
    watched.expect(&["running: Go"]);
    watched.ticks.skip(6);
    watched.expect(&["waiting_input"]);
    client.step("build");
    watched.expect(&["running"]);
}

#[test]
fn a_turn_that_ended_before_its_client_was_seen_is_no_news() {
    let mut watched = Watched::new();
    let mut client = watched.start();
    client.open("ses_a").prompt("Go").answer("Long ago.");
    watched.expect(&["waiting_input"]);
    watched.expect(&["waiting_input"]);
}

#[test]
fn unknown_rows_and_lines_are_skipped() {
    let (mut watched, mut client) = Watched::with_client();
    client.prompt("Go").part(json!({ "type": "hologram" }));
    client.message(json!({ "role": "narrator" }));
    client.log(&format!("novelty size={}\n\u{0}not a line", "x".repeat(200_000)));
    watched.expect(&["running: Go"]);
    client.database.execute("DELETE FROM message WHERE data ->> 'role' = 'narrator'", []).unwrap();
    client.ask_to_run("ls");
    watched.expect(&["waiting_permission: bash: ls"]);
}

#[test]
fn a_changed_format_is_reported_in_place_of_a_state() {
    let changes = [
        "ALTER TABLE message RENAME COLUMN data TO body",
        "DROP TABLE part",
        "UPDATE message SET data = json_remove(data, '$.time')",
        "UPDATE part SET data = json_remove(data, '$.state.status')",
        "DELETE FROM message",
    ];
    for change in changes {
        let (mut watched, mut client) = Watched::with_client();
        client.prompt("Go").ask_to_run("ls");
        watched.expect(&["waiting_permission: bash: ls"]);
        client.database.execute_batch(change).unwrap();
        watched.ticks.skip(6);
        let view = watched.look();
        assert!(view.sessions.is_empty() && view.problems[0].to_string().contains("format"), "{change}: {view:?}");
        drop(client);
        assert_eq!(watched.look().problems, []);
    }
}

#[test]
fn a_locked_database_changes_nothing_until_it_can_be_read() {
    let mut watched = Watched::new();
    let mut client = watched.start();
    client.database.execute_batch("PRAGMA journal_mode = DELETE").unwrap();
    client.open("ses_a").prompt("Go");
    watched.expect(&["running: Go"]);
    client.database.execute_batch("BEGIN EXCLUSIVE").unwrap();
    client.answer("Done.");
    let view = watched.look_once();
    assert_eq!((shown(&view), view.problems.len()), (vec!["running: Go".into()], 0));
    client.database.execute_batch("COMMIT").unwrap();
    watched.expect(&["waiting_input unseen: Done."]);
}

#[test]
fn a_clients_own_variables_say_which_files_are_its() {
    let mut watched = Watched::new();
    let mut stranger = Launch::new(&watched.home, "web");
    stranger.command.env("XDG_DATA_HOME", watched.home.path().join("elsewhere"));
    let mut language_server = Launch::new(&watched.home, "api");
    language_server.command.env("BUN_BE_BUN", "1");
    let _others = [stranger, language_server].map(|launch| launch.spawn(&watched.ticks));
    let mut launch = Launch::new(&watched.home, "api");
    launch.command.env("OPENCODE_DB", "own.db");
    launch.database = directory(&watched.home).join("own.db");
    let mut client = launch.start(&watched.ticks);
    client.open("ses_a").prompt("Go");
    watched.expect(&["running: Go"]);
}

#[test]
fn a_call_of_an_unknown_status_is_passed_over_and_doctor_reports_it() {
    let (mut watched, mut client) = Watched::with_client();
    client.prompt("Go").part(json!({ "type": "tool", "tool": "bash", "state": { "status": "queued" } }));
    watched.expect(&["running: Go"]);
    assert!(watched.look().problems[0].to_string().contains("format has changed"));
    let doctor = watched.home.andon(&["doctor", "--agent", "opencode"]).output().unwrap();
    assert!(!doctor.status.success() && String::from_utf8_lossy(&doctor.stdout).contains("no known status"));
}

#[test]
fn a_conversation_that_was_left_is_not_read_until_it_is_prompted_again() {
    let (mut watched, mut client) = Watched::with_client();
    client.prompt("One").answer("Done");
    let (step, broken) = (client.newest("assistant"), json!({ "role": null }));
    client.patch("message", &step, &broken);
    watched.ticks.skip(10);
    client.open("ses_b").prompt("Two");
    watched.expect(&["running: Two"]);
    client.unwritten = Some(String::new());
    client.open("ses_a").prompt("Three");
    watched.expect(&["running: Three", "running: Two"]);
}

#[test]
fn nothing_is_made_beside_a_database_that_its_client_has_yet_to_open() {
    let mut watched = Watched::new();
    let client = watched.start();
    client.database.close().unwrap();
    watched.expect(&["waiting_input"]);
    assert!(!directory(&watched.home).join("opencode.db-wal").exists());
}

#[test]
#[cfg(target_os = "linux")]
fn a_build_of_another_channel_has_the_database_that_it_holds_open() {
    let mut watched = Watched::new();
    let mut launch = Launch::new(&watched.home, "api");
    watched.home.write(&launch.database, "");
    launch.database.set_file_name("opencode-beta.db");
    launch.command.stderr(std::fs::File::open(watched.home.write(&launch.database, "")).unwrap());
    let mut client = launch.start(&watched.ticks);
    client.open("ses_a").prompt("Go");
    watched.expect(&["running: Go"]);
}

/// `expect` fails if one more look would tell anything.
#[test]
fn a_step_from_before_the_clock_was_set_back_is_told_once() {
    let (mut watched, mut client) = Watched::with_client();
    client.prompt("Go");
    let ahead = json!({ "time": { "created": watched.ticks.next().0 + 3_600_000 } });
    client.patch("message", &client.newest("assistant"), &ahead);
    watched.expect(&["running: Go"]);
}
