//! What a released andon stored opens, whole, and what can't be read is kept. The files in `stored/` are as the
//! releases wrote them, and are never edited: a change that these tests refuse needs a migration.

use crate::home::{Home, wait_until};
use andon::{
    agents,
    host::{
        clock,
        outputs::boards::{address::Address, pairing},
        outputs::session_json,
        store::{
            inbox::{Inbox, Stamp},
            journal::{self, Journal},
        },
    },
    model::{input::Input, monitor::Monitor},
};
use proptest::prelude::*;
use rusqlite::Connection;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

const JOURNALS: [&str; 2] = ["1.sql", "0.1.1/journal.sql"];

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored").join(name)
}

fn home_with(journal: &str) -> (Home, Connection) {
    let home = Home::new();
    home.paths.create_state_dir().unwrap();
    let stored = Connection::open(journal::path(&home.paths)).unwrap();
    stored.execute_batch(&fs::read_to_string(fixture(journal)).unwrap()).unwrap();
    (home, stored)
}

fn column(stored: &Connection, query: &str) -> Vec<String> {
    stored.prepare(query).unwrap().query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

fn open(home: &Home) -> Monitor {
    let (mut journal, monitor) = Journal::open(&home.paths, &agents::settings()).unwrap();
    journal.commit(&monitor).unwrap();
    monitor
}

fn set_aside(home: &Home) -> Vec<String> {
    let files = fs::read_dir(home.paths.state_dir.join("set-aside")).into_iter().flatten();
    files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect()
}

fn doctor(home: &Home) -> String {
    String::from_utf8(home.andon(&["doctor"]).output().unwrap().stdout).unwrap()
}

/// The paths at which `new` lacks what `old` has. An empty value may be left out.
fn losses(old: &Value, new: &Value, path: &str) -> Vec<String> {
    let within = |step: String, old, new| losses(old, new, &format!("{path}/{step}"));
    match old {
        Value::Object(old) => old.iter().flat_map(|(key, old)| within(key.clone(), old, &new[key])).collect(),
        Value::Array(old) => {
            old.iter().enumerate().flat_map(|(at, old)| within(at.to_string(), old, &new[at])).collect()
        }
        _ if old == new || (new.is_null() && [json!(""), json!(false), json!(0)].contains(old)) => Vec::new(),
        _ => vec![format!("{path}: {old} became {new}")],
    }
}

#[track_caller]
fn assert_written_again<T: Serialize + DeserializeOwned>(json: &str) {
    let again = serde_json::to_string(&serde_json::from_str::<T>(json).unwrap()).unwrap();
    assert_eq!(losses(&json.parse().unwrap(), &again.parse().unwrap(), ""), [""; 0]);
}

#[test]
fn every_key_and_word_that_a_release_stored_is_read_and_written_again() {
    let mut kinds = BTreeSet::new();
    for journal in JOURNALS {
        let (_home, stored) = home_with(journal);
        assert_written_again::<Monitor>(&column(&stored, "SELECT monitor FROM checkpoint")[0]);
        for input in column(&stored, "SELECT input FROM events") {
            assert_written_again::<Input>(&input);
            kinds.insert(input.split('"').nth(1).unwrap().to_owned());
        }
    }
    assert_eq!(kinds.len(), 16, "journal format 1 has sixteen kinds of input: {kinds:?}");
    assert_eq!(losses(&json!({"a": [1, {"b": "c"}]}), &json!({"a": [1, {"d": "c"}]}), "").len(), 1);
}

#[test]
fn the_first_releases_journal_opens_whole() {
    let view = open(&home_with(JOURNALS[0]).0).view();
    // The first three, and the history, are known only from the checkpoint.
    let sessions: Vec<_> =
        view.iter().map(|session| format!("{} {} {}", session.label, session.state, session.detail)).collect();
    let expected = [
        "api waiting_permission Bash: cargo publish",
        "docs paused You've hit your limit",
        "web running Read: a.rs",
        "later running go",
    ];
    assert_eq!(sessions, expected);
    let usage = view.usage.current().unwrap();
    assert_eq!((usage.limits[0].percent, usage.chart.as_ref().unwrap().readings), (46.0, 3));
}

#[test]
fn the_journal_of_0_1_1_shows_what_that_release_listed() {
    let (home, _) = home_with(JOURNALS[1]);
    let monitor = open(&home);
    let view = monitor.view();
    let listed: Vec<Value> = serde_json::from_slice(&fs::read(fixture("0.1.1/list.json")).unwrap()).unwrap();
    assert_eq!(view.sessions.len(), listed.len());
    for mut old in listed {
        let session = view.session(old["session_id"].as_str().unwrap()).unwrap();
        let new = serde_json::to_value(session_json::Session::new(session, monitor.now())).unwrap();
        // The one is wording, and the other had run on a little by the time it was listed.
        old.as_object_mut().unwrap().retain(|key, _| key != "state_label" && key != "work_seconds");
        assert_eq!(losses(&old, &new, &session.key), [""; 0]);
    }
    let usage = view.usage.account("/home/me/.claude").unwrap();
    assert_eq!(usage.limits.iter().map(|limit| limit.percent).collect::<Vec<_>>(), [24.0, 47.0, 97.0]);
    assert_eq!((readings(&monitor), usage.projects[0].tokens.total()), (22, 1087));
    assert!(set_aside(&home).is_empty());
}

fn readings(monitor: &Monitor) -> usize {
    monitor.usage().account("/home/me/.claude").map_or(0, |account| account.history.samples().len())
}

#[test]
fn the_inbox_and_the_boards_of_0_1_1_are_read() {
    let files: Vec<_> = fs::read_dir(fixture("0.1.1/inbox")).unwrap().flatten().collect();
    assert_eq!(files.len(), 2);
    files.iter().for_each(|file| assert_written_again::<Input>(&fs::read_to_string(file.path()).unwrap()));

    let home = Home::new();
    home.write(home.paths.state_dir.join("boards.json"), r#"[{"serial": "34:B7:DA:00:00:01"}, {"port": "COM3"}]"#);
    let boards = [Address::Serial("34:B7:DA:00:00:01".into()), Address::Port("COM3".into())];
    assert_eq!(pairing::read(&home.paths).unwrap(), boards);
}

/// A home whose journal has only a checkpoint, as it is once the events have expired.
fn with_checkpoint_alone() -> (Home, Connection, String) {
    let (home, stored) = home_with(JOURNALS[1]);
    stored.execute("DELETE FROM events", []).unwrap();
    let checkpoint = column(&stored, "SELECT monitor FROM checkpoint").remove(0);
    (home, stored, checkpoint)
}

#[test]
fn a_checkpoint_with_an_unknown_word_is_kept_and_costs_only_what_had_that_word() {
    let (home, stored, checkpoint) = with_checkpoint_alone();
    let whole = open(&home);
    for (word, unknown) in [(r#""Shown""#, r#""Seen""#), (r#""statusline""#, r#""bar""#), (r#""pid":"#, r#""id":"#)] {
        let damaged = checkpoint.replace(word, unknown);
        assert_ne!(damaged, checkpoint);
        stored.execute("UPDATE checkpoint SET monitor = ?", [&damaged]).unwrap();
        let salvaged = open(&home);
        assert_eq!((readings(&salvaged), readings(&whole)), (11, 11));
        assert_eq!(salvaged.view().session("tree").unwrap().detail.as_str(), "fixed");
        assert!(set_aside(&home).contains(&damaged));
        assert_eq!(readings(&open(&home)), 11);
    }
    assert_eq!(set_aside(&home).len(), 3);
}

#[test]
fn a_checkpoint_that_is_cut_short_or_of_a_later_version_is_kept_and_doctor_says_so() {
    for change in ["monitor = substr(monitor, 1, 900)", "version = 2"] {
        let (home, stored, _) = with_checkpoint_alone();
        stored.execute(&format!("UPDATE checkpoint SET {change}"), []).unwrap();
        let damaged = column(&stored, "SELECT monitor FROM checkpoint");
        assert!(doctor(&home).contains("set aside an unreadable checkpoint"));
        assert_eq!(set_aside(&home), damaged);
        assert!(home.log().contains("set aside an unreadable checkpoint"));
    }
}

#[test]
fn a_damaged_checkpoint_is_not_written_over_while_it_cannot_be_set_aside() {
    let (home, stored, _) = with_checkpoint_alone();
    stored.execute("UPDATE checkpoint SET monitor = 'half'", []).unwrap();
    home.write(home.paths.state_dir.join("set-aside"), "a file in the folder's place");
    assert!(doctor(&home).contains("can't set aside"));
    assert_eq!(column(&stored, "SELECT monitor FROM checkpoint"), ["half"]);
}

#[test]
fn an_unreadable_row_of_the_journal_is_kept_and_costs_only_itself() {
    let (home, stored) = home_with(JOURNALS[0]);
    stored.execute(r#"INSERT INTO events VALUES (4000, 17, NULL, NULL, '{"weather":"fine"}')"#, []).unwrap();
    assert_eq!(open(&home).view().sessions.len(), 4);
    assert_eq!(set_aside(&home), ["17 {\"weather\":\"fine\"}\n"]);
}

#[test]
fn an_unreadable_event_in_the_inbox_is_kept_and_doctor_says_so() {
    let home = Home::new();
    let api = home.client("api");
    home.write(home.paths.state_dir.join(format!("inbox/{}.json", Stamp::now().0)), r#"{"weather":"fine"}"#);
    api.hook("Stop", json!({}));
    home.expect(&["api waiting_input"]);
    wait_until(|| Inbox::of(&home.paths).waiting().is_empty());
    assert_eq!(set_aside(&home), [r#"{"weather":"fine"}"#]);
    assert!(doctor(&home).contains("set aside unreadable events of the inbox"));
}

#[test]
fn an_event_that_only_the_outgoing_daemon_could_not_read_is_taken_by_the_next() {
    let home = Home::new();
    let event = |session| json!({"hook": [{"session": session, "name": "Stop", "cwd": session}, {"route": "command"}]});
    let an_hour_ago = Stamp(((clock::now().0 - 3_600_000) * 1000) << 10);
    for (stamp, session) in [(Stamp::now(), "api"), (an_hour_ago, "stale")] {
        home.write(home.paths.state_dir.join(format!("set-aside/inbox-{}.json", stamp.0)), event(session).to_string());
    }
    home.expect(&["api waiting_input"]);
    assert_eq!(set_aside(&home), [event("stale").to_string()]);
}

#[test]
fn a_second_corrupt_journal_does_not_replace_the_first() {
    let home = Home::new();
    for content in ["first ", "second "] {
        home.write(journal::path(&home.paths), content.repeat(900));
        open(&home);
    }
    assert_eq!(set_aside(&home), ["first ".repeat(900)]);
    assert_eq!(home.read(andon::host::store::set_aside::corrupt_journal(&home.paths)), "second ".repeat(900));
}

proptest! {
    #![proptest_config(crate::seeded::cases(24))]

    #[test]
    fn a_value_of_the_wrong_type_anywhere_in_a_checkpoint_costs_at_most_one_reading(place: prop::sample::Index) {
        let (home, stored, _) = with_checkpoint_alone();
        let leaves = column(&stored, "SELECT fullkey FROM checkpoint, json_tree(monitor) WHERE atom NOTNULL");
        let damage = "UPDATE checkpoint SET monitor = json_replace(monitor, ?, json('[[[]]]'))";
        stored.execute(damage, [place.get(&leaves)]).unwrap();
        prop_assert!(readings(&open(&home)) >= 10);
        prop_assert_eq!(set_aside(&home).len(), 1);
    }
}
