//! What counts as a turn, and how each ends.

use super::{ALWAYS, Desk, settings};
use crate::scenarios::{self, START};
use andon::{
    agents::{self, claude::host::scenario::GRAMMAR},
    host::scenario,
    model::{
        event::{Event, Origin},
        input::Input,
        names::Worktree,
        settings::Settings,
        turns::{Absence, Summary},
    },
};
use std::time::Duration;

const SECOND: Duration = Duration::from_secs(1);

#[track_caller]
fn logs(scenario: &str, turns: &[&str]) {
    assert_eq!(Desk::playing(scenario).turns(), turns);
}

#[test]
fn a_turn_has_its_work_and_each_wait_with_its_tool() {
    logs(
        "0s hook api SessionStart
         1s hook api UserPromptSubmit
         5s hook api PreToolUse Bash call=a
         5s hook api PermissionRequest Bash
         6s hook api PreToolUse Edit call=b
         6s hook api PermissionRequest Edit
         15s hook api PostToolUse Bash call=a
         18s hook api PostToolUse Edit call=b
         20s hook api PreToolUse AskUserQuestion call=c
         30s hook api PostToolUse AskUserQuestion call=c
         32s hook api Stop
         40s hook api UserPromptSubmit text=again",
        &[
            "api done: working 1-5, permission Bash 5-15, permission Edit 15-18, working 18-20, question 20-30, working 30-32",
            "api runs: working 40-",
        ],
    );
}

#[test]
fn each_way_of_ending_has_its_outcome() {
    for (ending, outcome) in [
        ("hook api Stop", "done"),
        ("hook api StopFailure server_error", "failed"),
        ("hook api Interrupt", "interrupted"),
        ("hook api SessionEnd", "interrupted"),
        ("delete api", "interrupted"),
        ("exit api", "died"),
    ] {
        let turn = format!("api {outcome}: working 0-9");
        logs(&format!("0s hook api UserPromptSubmit\n9s {ending}\n20s exit api"), &[&turn]);
    }
}

#[test]
fn a_session_with_no_hooks_has_turns_too() {
    logs(
        "0s file api idle\n1s file api busy\n5s file api permission\n9s file api busy\n12s file api idle
         20s file api busy\n25s exit api",
        &["api done: working 1-5, permission 5-9, working 9-12", "api died: working 20-25"],
    );
}

#[test]
fn a_job_that_exits_as_soon_as_it_is_done_has_not_died() {
    let job = "0s file api busy scripted=yes";
    logs(&format!("{job}\n9s exit api"), &["api done: working 0-9"]);
    logs(&format!("{job}\n0s hook api UserPromptSubmit\n9s hook api Stop\n9.1s exit api"), &["api done: working 0-9"]);
    logs(&format!("{job}\n0s hook api UserPromptSubmit\n9s exit api"), &["api died: working 0-9"]);
}

#[test]
fn a_plan_limit_and_a_suspension_pause_a_turn() {
    let limited = "0s hook api UserPromptSubmit\n5s hook api StopFailure rate_limit text=\"You've hit your limit\"";
    logs(
        &format!("{limited}\n60s hook api UserPromptSubmit text=on\n70s hook api Stop"),
        &["api done: working 0-5, paused 5-60, working 60-70"],
    );
    logs(&format!("{limited}\n60s hook api SessionEnd"), &["api failed: working 0-5, paused 5-60"]);
    logs(
        "0s hook api UserPromptSubmit\n5s suspend api\n9s resume api\n12s hook api Stop\n20s suspend api\n30s resume api",
        &["api done: working 0-5, paused 5-9, working 9-12"],
    );
}

#[test]
fn compacting_at_rest_is_no_turn() {
    logs(
        "0s hook api UserPromptSubmit\n5s hook api Stop\n60s hook api PreCompact auto\n70s hook api PostCompact auto\n80s wait",
        &["api done: working 0-5"],
    );
}

#[test]
fn a_session_that_is_given_up_worked_only_until_its_last_sign_of_life() {
    logs(
        "0s hook api UserPromptSubmit pid=none\n7s hook api PreToolUse Read pid=none\n2h wait",
        &["api interrupted: working 0-7"],
    );
}

#[test]
fn a_client_that_went_while_nobody_watched_has_not_worked_all_night() {
    let mut desk = Desk::playing("0s hook api UserPromptSubmit\n7s hook api PreToolUse Read\n9s wait");
    let absence = Absence { from: desk.monitor.now(), until: START + Duration::from_hours(9) };
    desk.restart();
    desk.play("9h exit api");
    desk.entries.iter_mut().for_each(|entry| absence.account_for(entry));
    assert_eq!(desk.turns(), ["api died: working 0-9"]);
}

#[test]
fn a_sleep_is_neither_work_nor_waiting() {
    let mut desk =
        Desk::playing("0s hook api UserPromptSubmit\n0s hook web UserPromptSubmit\n4s hook web PermissionRequest Bash");
    desk.take(START + 110 * SECOND, &Input::Slept(100 * SECOND));
    desk.play("115s hook api Stop\n115s hook web Stop");
    let web = "web done: working 0-4, permission Bash 4-10, permission Bash 110-115";
    assert_eq!(desk.turns(), ["api done: working 0-10, working 110-115", web]);
    let records = desk.records();
    let tools = Summary::of(&records, &ALWAYS, desk.monitor.now()).tools;
    assert_eq!((tools.len(), tools[0].dialogs, tools[0].waited), (1, 1, 11 * SECOND));
}

#[test]
fn a_restart_mends_what_a_crash_kept_from_the_log() {
    let steps = [
        "0s hook api UserPromptSubmit",
        "5s hook api Stop",
        "9s hook api UserPromptSubmit text=b",
        "12s hook api Interrupt",
    ];
    // Each step or two in turn reach the journal and not the log.
    for lost in [0..1, 1..2, 2..3, 3..4, 2..4] {
        let mut desk = Desk::playing(&steps[..lost.start].join("\n"));
        let written = desk.entries.len();
        desk.play(&steps[lost.clone()].join("\n"));
        desk.entries.truncate(written);
        desk.restart();
        desk.play(&steps[lost.end..].join("\n"));
        assert_eq!(desk.turns(), ["api done: working 0-5", "api interrupted: working 9-12"], "{lost:?}");
    }
}

#[test]
fn nothing_is_logged_of_an_ignored_directory_or_while_the_log_is_off() {
    for hiding in [Settings { ignored: vec!["/home/me/api".into()], ..settings() }, agents::settings()] {
        let mut desk = Desk::playing("0s hook api UserPromptSubmit\n5s hook api Stop");
        desk.monitor.configure(hiding);
        desk.play("10s hook api UserPromptSubmit text=b\n15s hook api Stop");
        desk.monitor.configure(settings());
        desk.play("20s hook api UserPromptSubmit text=c\n25s hook api Stop");
        assert_eq!(desk.turns(), ["api done: working 0-5", "api done: working 20-25"]);
    }
}

#[test]
fn a_turn_counts_once_though_the_log_is_off_for_a_part_of_it() {
    for hiding in [Settings { ignored: vec!["/home/me/api".into()], ..settings() }, agents::settings()] {
        let mut desk = Desk::playing("0s hook api UserPromptSubmit\n5s wait");
        desk.monitor.configure(hiding);
        desk.play("10s wait");
        desk.monitor.configure(settings());
        desk.play("15s hook api Stop");
        assert_eq!(super::outcomes(&desk.entries), "done");
    }
}

#[test]
fn a_session_that_is_resumed_after_it_was_cut_short_begins_another_turn() {
    let desk = Desk::playing(
        "0s hook api UserPromptSubmit\n5s hook api SessionEnd\n6s hook api UserPromptSubmit text=b\n9s hook api Stop",
    );
    assert_eq!(desk.turns(), ["api interrupted: working 0-5", "api done: working 6-9"]);
}

#[test]
fn a_number_and_a_title_that_come_after_the_turn_are_logged() {
    let mut desk = Desk::new();
    for (id, name, title) in [
        ("a", "UserPromptSubmit", None),
        ("a", "Stop", None),
        ("a", "Notification", Some("Late")),
        ("b", "SessionStart", None),
    ] {
        let (cwd, title) = (Some("/src/api".into()), title.map(Into::into));
        let event = Event { session: id.into(), name: name.into(), cwd, title, ..Event::default() };
        desk.take(START, &Input::Event(Box::new(event), Origin::default()));
        assert_eq!(desk.records()[0].who.title.is_some(), !matches!(name, "UserPromptSubmit" | "Stop"));
    }
    assert_eq!(desk.turns(), ["api #1 done: "]);
}

#[test]
fn the_jobs_are_at_work_while_one_is_and_then_stand_as_the_last_to_end() {
    let mut desk = Desk::playing(
        "0s file api busy scripted=yes\n0s hook api UserPromptSubmit\n1s file web busy scripted=yes\n5s exit web",
    );
    let word = |desk: &Desk| Summary::of(&desk.records(), &ALWAYS, desk.monitor.now()).lanes[0].word();
    assert_eq!(word(&desk), "working");
    desk.play("9s exit api");
    assert_eq!(word(&desk), "died");
}

#[test]
fn a_dialog_is_asked_once_though_its_client_is_suspended_meanwhile() {
    let desk = Desk::playing(
        "0s hook api UserPromptSubmit\n1s hook api PermissionRequest Bash\n3s suspend api\n5s resume api\n8s hook api Stop",
    );
    let tools = Summary::of(&desk.records(), &ALWAYS, desk.monitor.now()).tools;
    assert_eq!((tools[0].dialogs, tools[0].waited), (1, 5 * SECOND));
}

#[test]
fn a_title_is_kept_unless_it_may_be_the_prompt() {
    for (agent, prompt, attended, kept) in [
        ("codex", "UserPromptSubmit", None, true),
        ("codex", "UserPromptSubmit", Some(false), false),
        ("gemini", "BeforeAgent", None, false),
    ] {
        let event = Event { session: "a".into(), name: prompt.into(), title: Some("Words".into()), ..Event::default() };
        let mut desk = Desk::new();
        desk.take(START, &Input::Event(Box::new(event), Origin { agent: agent.into(), attended, ..Origin::default() }));
        assert_eq!((desk.turns().len(), desk.records()[0].who.title.is_some()), (1, kept), "{agent}");
    }
}

#[test]
fn two_folders_of_one_name_are_two_projects_and_a_worktree_is_its_repositorys() {
    let mut desk = Desk::new();
    let worktree = Some(Worktree { repository: "/src/web".into(), branch: "fix".into() });
    desk.take(START, &Input::Located { root: "/src/fix".into(), worktree });
    for (id, cwd) in
        [("a", "/acme/api"), ("b", "/acme/api"), ("c", "/globex/api"), ("d", "/src/web"), ("e", "/src/fix")]
    {
        let (name, cwd) = ("UserPromptSubmit".into(), Some(cwd.into()));
        let event = Event { session: id.into(), name, cwd, ..Event::default() };
        desk.take(START, &Input::Event(Box::new(event), Origin::default()));
    }
    let records = desk.records();
    let projects = Summary::of(&records, &ALWAYS, START).projects;
    let turns: Vec<_> = projects.iter().map(|(name, totals)| (name.as_str(), totals.turns)).collect();
    assert_eq!(turns, [("acme/api", 2), ("globex/api", 1), ("web", 2)]);
}

#[test]
fn a_turn_of_very_many_dialogs_is_bounded_and_keeps_its_totals() {
    let dialog = |at| {
        format!(
            "{}s hook api PermissionRequest Bash text=a{at}\n{}s hook api PostToolUse Bash text=a{at}\n",
            3 * at + 1,
            3 * at + 3
        )
    };
    let dialogs: String = (0..1600).map(dialog).collect();
    let desk = Desk::playing(&format!("0s hook api UserPromptSubmit\n{dialogs}4801s hook api Stop"));
    let turn = &desk.records()[0].turns[0];
    let totals = turn.totals(START);
    assert_eq!((turn.spans.len(), totals.worked, totals.waited), (3000, 1601 * SECOND, 3200 * SECOND));
    assert!(turn.spans.windows(2).all(|pair| pair[0].until == Some(pair[1].from)));
}

#[test]
fn every_recording_gives_the_same_turns_with_a_restart_after_each_step() {
    let mut turns = 0;
    for (name, text) in ["recorded", "rules"].into_iter().flat_map(scenarios::files) {
        let mut restarted = Desk::new();
        for line in scenario::parse(&GRAMMAR, &text, START).unwrap() {
            restarted.take(line.at, &line.input);
            restarted.restart();
        }
        let steady = Desk::playing(&text).turns();
        let unnamed = |turns: &[String]| -> Vec<String> {
            turns
                .iter()
                .map(|turn| {
                    turn.rsplit_once(": ")
                        .map(|(name, spans)| format!("{} {spans}", name.rsplit(' ').next().unwrap()))
                        .unwrap()
                })
                .collect()
        };
        assert_eq!(unnamed(&restarted.turns()), unnamed(&steady), "{name}");
        turns += steady.len();
    }
    assert!(turns > 100, "{turns}");
}
