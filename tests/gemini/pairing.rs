//! Which session each client in a folder has open.

use super::stamp;
use andon::{
    agents::gemini::pairing::{Client, Left, Opening, pair, switches},
    base::time::Millis,
};
use serde_json::{Value, json};

/// Times are in seconds. A session that is only a guess has a question mark.
fn paired(starts: &[i64], openings: &[(i64, &str)], typed: &[(i64, &str, &str)]) -> Vec<String> {
    paired_again(&starts.iter().map(|&at| client(at, None)).collect::<Vec<_>>(), openings, typed, &[])
}

fn client(at: i64, guessed: Option<&str>) -> Client<'_> {
    Client { started_at: Millis::from_seconds(at), hooked: None, guessed }
}

fn paired_again(
    clients: &[Client],
    openings: &[(i64, &str)],
    typed: &[(i64, &str, &str)],
    left: &[Left],
) -> Vec<String> {
    let openings = openings.iter().map(|&(at, session)| Opening { at: Millis::from_seconds(at), session }).collect();
    let entry = |&(at, first, message): &(i64, &str, &str)| json!({ "sessionId": first, "message": message, "timestamp": stamp(Millis::from_seconds(at)) });
    let log = typed.iter().map(entry).collect::<Value>().to_string();
    let pairings = pair(clients, openings, &switches(&log), left).into_iter();
    pairings
        .map(|one| one.map_or("-".into(), |one| format!("{}{}", one.session, if one.is_sure { "" } else { "?" })))
        .collect()
}

#[test]
fn a_client_has_the_first_session_that_opened_after_it_started() {
    assert_eq!(paired(&[100, 200], &[(50, "old"), (103, "a"), (203, "b")], &[]), ["a", "b"]);
    assert_eq!(paired(&[100], &[(50, "a"), (103, "a")], &[]), ["a"]);
    assert_eq!(paired(&[100, 200], &[(203, "b")], &[]), ["-", "b"]);
}

#[test]
fn the_session_of_a_client_that_has_exited_is_nobodys() {
    assert_eq!(paired(&[100], &[(103, "a"), (150, "job")], &[(120, "a", "Hello")]), ["a"]);
    assert_eq!(paired(&[100], &[(103, "a"), (150, "x"), (160, "y")], &[(160, "x", "/clear")]), ["a"]);
}

#[test]
fn clear_and_resume_move_the_client_in_which_they_were_typed() {
    let openings = [(103, "a"), (203, "b"), (300, "c"), (400, "d"), (560, "old")];
    let typed = [(300, "a", "/clear"), (400, "a", "/clear"), (500, "b", "/resume")];
    assert_eq!(paired(&[100, 200], &openings, &typed), ["d", "old"]);
    // The menu was left, and a prompt typed.
    assert_eq!(paired(&[100], &[(103, "a"), (300, "job")], &[(200, "a", "/resume"), (210, "a", "Go")]), ["a"]);
}

#[test]
fn clients_that_start_together_are_not_told_apart() {
    assert_eq!(paired(&[100, 101], &[(103, "a"), (104, "b")], &[]), ["a?", "b?"]);
    // Both stopped to ask something.
    assert_eq!(paired(&[100, 200], &[(300, "a"), (400, "b")], &[]), ["b?", "a?"]);
}

#[test]
fn a_guess_and_its_doubt_outlast_the_rival() {
    let (openings, typed) = ([(103, "a"), (104, "b"), (200, "c")], [(200, "b", "/clear")]);
    assert_eq!(paired_again(&[client(101, Some("b"))], &openings, &[], &[]), ["b?"]);
    for guessed in ["b", "c"] {
        assert_eq!(paired_again(&[client(101, Some(guessed))], &openings, &typed, &[]), ["c?"]);
    }
    // The guess was wrong, and its file has gone with the rival.
    assert_eq!(paired_again(&[client(101, Some("b"))], &openings[..1], &[], &[]), ["a?"]);
}

#[test]
fn a_client_that_has_yet_to_open_a_session_does_not_inherit_one() {
    let opening = Opening { at: Millis::from_seconds(203), session: "job" };
    let left = [pair(&[client(200, None)], vec![opening], &[], &[])[0].unwrap().left(Millis::from_seconds(250))];
    let waiting = [client(100, None)];
    assert_eq!(paired_again(&waiting, &[(203, "job")], &[], &left), ["-"]);
    assert_eq!(paired_again(&waiting, &[(203, "job"), (300, "a")], &[], &left), ["a"]);
    assert_eq!(paired_again(&waiting, &[(203, "job"), (300, "job")], &[], &left), ["job"]);
}
