//! Which terminal shows which thread, when there are several.

use super::desk::{Desk, Sources};
use crate::seeded;
use proptest::prelude::*;

const TWO_IN_TURN: &str =
    "open 1 api; load a; wait 3; open 2 api; load b; a in api; a prompt one; b in api; b prompt two";
const TWO_AT_ONCE: &str = "open 1 api; open 2 api; load a; load b";

fn places(sources: Sources, scripts: &[&str]) -> String {
    Desk::new(sources).play(&scripts.join(";")).play("wait 2").places()
}

#[test]
fn terminals_that_start_in_turn_are_told_apart_by_time() {
    assert_eq!(places(Sources::Neither, &[TWO_IN_TURN]), "a:%1 b:%2");
}

#[test]
fn terminals_that_start_together_are_told_apart_by_folder_name_or_activity() {
    let by_folder = "open 1 api; open 2 web; load a; load b; = idle idle; a in web; a prompt go";
    assert_eq!(places(Sources::Neither, &[by_folder]), "a:%2 b:%1");
    let by_name = "a in api; a prompt one; b in api; b prompt two; title 1 * two | api; title 2 * one | api";
    assert_eq!(places(Sources::Titles, &[TWO_AT_ONCE, by_name]), "a:%2 b:%1");
    let by_activity = "a in api; a prompt go; b in api; b prompt go; title 1 * go | api; title 2 * go | api; a done; title 2 go | api";
    assert_eq!(places(Sources::Titles, &[TWO_AT_ONCE, by_activity]), "a:%2 b:%1");
}

#[test]
fn what_nothing_settles_has_no_pane_and_says_why() {
    let mut desk = Desk::new(Sources::Hooks);
    desk.play(TWO_AT_ONCE).play("= idle idle; a in api; a prompt go; a calls c; a requests c; = permission idle");
    assert_eq!(desk.places(), "a:- b:-");
    for session in desk.sessions() {
        assert_eq!((session.project.as_str(), session.pid), ("api", None));
        assert!(session.unplaced.unwrap().contains("can't tell apart"));
    }
}

#[test]
fn a_new_thread_takes_the_place_and_number_of_the_one_that_its_terminal_left() {
    let mut desk = Desk::new(Sources::Titles);
    desk.play(TWO_IN_TURN)
        .play("a done; b done; title 1 one | api; title 2 two | api; wait 3; load c; title 1 api; wait 2");
    assert_eq!(desk.places(), "b:%2 c:%1");
    assert_eq!(desk.sessions().iter().map(|it| it.label.as_str()).collect::<Vec<_>>(), ["api #2", "api #1"]);
}

#[test]
fn with_no_titles_a_new_thread_is_placed_once_the_old_one_is_unloaded() {
    let after_new = "a done; b done; wait 3; load c; c in api; c prompt three";
    assert_eq!(places(Sources::Hooks, &[TWO_IN_TURN, after_new]), "a:%1 b:%2 c:-");
    assert_eq!(places(Sources::Hooks, &[TWO_IN_TURN, after_new, "wait 60; unload b"]), "a:%1 c:%2");
}

#[test]
fn the_thread_of_a_terminal_that_has_quit_goes_to_no_other() {
    assert_eq!(places(Sources::Neither, &[TWO_IN_TURN, "b done; quit 2"]), "a:%1");
    assert_eq!(places(Sources::Neither, &[TWO_IN_TURN, "quit 2"]), "a:%1 b:-");
    assert_eq!(places(Sources::Neither, &[TWO_IN_TURN, "quit 2; open 3 api; wait 1; load c"]), "a:%1 b:- c:%3");
    assert_eq!(places(Sources::Neither, &[TWO_IN_TURN, "quit 2; open 3 api"]), "a:%1 b:%3");
}

#[test]
fn a_reviewer_that_has_yet_to_be_used_is_no_session() {
    assert_eq!(places(Sources::Neither, &["open 1 api; load a; load g"]), "a:%1");
}

proptest! {
    #![proptest_config(seeded::cases(32))]

    /// Terminals open in any folders, at once or not, and their users prompt and start new threads in any order.
    #[test]
    fn a_prompted_thread_is_never_given_the_wrong_pane(
        openings in prop::collection::vec((prop::sample::select(vec!["api", "web"]), any::<bool>()), 2..4),
        acts in prop::collection::vec((0..3_usize, any::<bool>()), 1..6),
        has_titles: bool,
    ) {
        let mut desk = Desk::new(if has_titles { Sources::Both } else { Sources::Hooks });
        let (mut shown, mut to_load) = (Vec::new(), Vec::new());
        for (number, (folder, waits)) in openings.iter().enumerate() {
            desk.play(&format!("open {number} {folder}; title {number} {folder}"));
            shown.push(format!("t{number}-first"));
            to_load.push(number);
            if *waits || number + 1 == openings.len() {
                for number in to_load.drain(..).rev() { desk.play(&format!("load t{number}-first")); }
                desk.play("wait 3");
            }
        }
        for (act, (number, is_new)) in acts.into_iter().enumerate() {
            let number = number % openings.len();
            let folder = openings[number].0;
            if is_new {
                shown[number] = format!("t{number}-{act}");
                desk.play(&format!("load {}; title {number} {folder}; wait 2", shown[number]));
            }
            let id = &shown[number];
            desk.play(&format!("{id} in {folder}; {id} prompt {id}; title {number} * {id} | {folder}; wait 2"));
            let pane = desk.sessions().into_iter().find(|session| session.id == *id).unwrap().pane.map(|pane| pane.id.to_string());
            prop_assert!(pane == Some(format!("%{number}")) || (pane.is_none() && !has_titles), "{id} is in {pane:?}");
            desk.play(&format!("{id} done; title {number} {id} | {folder}"));
        }
    }
}
