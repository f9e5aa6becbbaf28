//! The log's own file: its format, its bounds, and what becomes of one that can't be used.

use super::{ALWAYS, Desk, command::turns as listed, settings, words};
use crate::{
    home::{Home, wait_until},
    scenarios::START,
};
use andon::host::store::turns::{self, TurnLog};
use rusqlite::Connection;
use serde_json::json;
use std::{fs, time::Duration};

fn stored(home: &Home) -> Vec<String> {
    let records = turns::read(&home.paths, &settings(), &ALWAYS, &[]).unwrap();
    let turns = records.iter().flat_map(|it| it.all_turns().map(|turn| (it.who.on_host(&it.who.label), turn)));
    turns.map(|(label, turn)| format!("{label} {}", words(turn))).collect()
}

fn home_with_fixture() -> (Home, Connection) {
    let home = Home::new();
    home.paths.create_state_dir().unwrap();
    let file = Connection::open(turns::path(&home.paths)).unwrap();
    file.execute_batch(include_str!("../stored/turns-1.sql")).unwrap();
    (home, file)
}

fn one_turn(home: &Home, project: &str) {
    let client = home.client(project);
    client.hook("UserPromptSubmit", json!({}));
    client.hook("Stop", json!({}));
}

#[test]
fn format_1_opens_whole_and_its_running_turn_goes_on() {
    let (home, _) = home_with_fixture();
    let mut turns = [
        "api #2 done: working 0-5, permission Bash 5-15, compacting 15-20, question 20-30, plan 30-35, paused 35-95",
        "api #2 interrupted: working 100-101",
        "api #2 runs: working 200-210, permission Edit 210-",
        "box:nightly failed: working 10-20",
        "box:nightly died: working 30-40",
    ];
    assert_eq!(stored(&home), turns);
    let records = turns::read(&home.paths, &settings(), &ALWAYS, &[]).unwrap();
    let (api, nightly) = (&records[0].who, &records[1].who);
    assert_eq!((&*api.agent, &*api.project, api.title.as_deref()), ("claude", "api", Some("Rate limits")));
    assert_eq!((&*api.root, api.account.as_deref()), ("/home/me/api", Some("/home/me/.claude")));
    assert_eq!((api.job, records[0].ended, nightly.job, records[1].ended), (false, false, true, true));

    let mut log = TurnLog::of(&home.paths);
    let desk = Desk::playing(
        "1s hook api UserPromptSubmit\n2s hook api Stop\n3s hook api UserPromptSubmit text=b\n4s hook api Stop\n200s hook api UserPromptSubmit text=c\n230s hook api Stop",
    );
    log.append(desk.entries.last().unwrap().clone());
    log.commit(START).unwrap();
    turns[2] = "api #2 done: working 200-210, permission Edit 210-230";
    assert_eq!(stored(&home), turns.map(|turn| turn.replace(" #2", "")));
}

#[test]
fn a_failure_or_a_limit_that_is_told_just_after_the_end_mends_the_stored_turn() {
    let limit = "rate_limit text=\"You've hit your limit\"";
    for (at, halt, turn) in [
        (6, "server_error", "api failed: working 0-5"),
        (6, limit, "api runs: working 0-5, paused 6-"),
        (60, "server_error", "api done: working 0-5"),
    ] {
        let home = Home::new();
        home.paths.create_state_dir().unwrap();
        let scenario = format!("0s hook api UserPromptSubmit\n5s hook api Stop\n{at}s hook api StopFailure {halt}");
        let mut log = TurnLog::of(&home.paths);
        for entry in Desk::playing(&scenario).entries {
            log.append(entry);
            log.commit(START).unwrap();
        }
        assert_eq!(stored(&home), [turn]);
    }
}

#[test]
fn a_turn_goes_after_35_days_and_its_session_with_the_last() {
    let (home, file) = home_with_fixture();
    let commit =
        |seconds: u64| TurnLog::of(&home.paths).commit(START + Duration::from_secs(35 * 86_400 + seconds)).unwrap();
    let sessions = || file.query_row("SELECT count(*) FROM sessions", [], |row| row.get::<_, u32>(0)).unwrap();
    commit(20);
    assert_eq!((stored(&home).len(), sessions()), (5, 2));
    commit(21);
    assert_eq!((stored(&home).len(), sessions()), (4, 2));
    commit(1000);
    assert_eq!((stored(&home).len(), sessions()), (1, 1), "the turn that runs stays");
}

#[test]
fn a_newer_file_is_refused_untouched_and_all_else_works() {
    let (home, file) = home_with_fixture();
    file.execute_batch("PRAGMA user_version = 2").unwrap();
    drop(file);
    let before = fs::read(turns::path(&home.paths)).unwrap();
    let client = home.client("api");
    client.hook("UserPromptSubmit", json!({}));
    home.expect(&["api running"]);
    assert!(home.fails(&["log"]).contains("a newer andon wrote it (format 2); upgrade andon"));
    assert!(String::from_utf8(home.andon(&["list"]).output().unwrap().stderr).unwrap().contains("upgrade andon"));
    home.stop_daemon();
    assert_eq!(fs::read(turns::path(&home.paths)).unwrap(), before);
}

#[test]
fn a_damaged_file_is_set_aside_and_a_new_one_begun() {
    let garbage = Home::new();
    garbage.paths.create_state_dir().unwrap();
    garbage.write(turns::path(&garbage.paths), "not a database".repeat(100));
    let (bad_value, file) = home_with_fixture();
    file.execute_batch("UPDATE sessions SET spans = '[[\"work\",0,null' WHERE id = 1").unwrap();
    drop(file);
    for home in [garbage, bad_value] {
        one_turn(&home, "web");
        assert_eq!(listed(&home), ["web done"]);
        let kept = fs::read_dir(home.paths.state_dir.join("set-aside")).unwrap().map(|file| file.unwrap().path());
        assert!(
            kept.filter(|path| path.extension().unwrap() == "db").any(|path| path.metadata().unwrap().len() >= 1400)
        );
        let said = String::from_utf8(home.andon(&["list"]).output().unwrap().stderr).unwrap();
        assert!(said.contains("set aside a damaged log of turns"), "{said}");
    }
}

#[test]
fn a_lock_on_the_file_holds_up_nothing_and_loses_nothing() {
    let home = Home::new();
    one_turn(&home, "api");
    assert_eq!(listed(&home), ["api done"]);
    let lock = Connection::open(turns::path(&home.paths)).unwrap();
    wait_until(|| lock.execute_batch("BEGIN EXCLUSIVE").is_ok());
    one_turn(&home, "web");
    home.expect(&[]);
    drop(lock);
    assert_eq!(listed(&home), ["api done", "web done"]);
}

#[cfg(unix)]
#[test]
fn a_deleted_file_stays_deleted_until_the_next_turn() {
    let home = Home::new();
    one_turn(&home, "api");
    home.expect(&[]);
    assert_eq!(listed(&home), ["api done"]);
    fs::remove_file(turns::path(&home.paths)).unwrap();
    assert_eq!((listed(&home).len(), turns::path(&home.paths).exists()), (0, false));
    one_turn(&home, "web");
    assert_eq!(listed(&home), ["web done"]);
}
