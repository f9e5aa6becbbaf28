//! How the Tab5 behaves: tiles, pages, beeps, the screensaver and turning.

use super::desk::Desk;
use andon::device::board::Kind;
use std::time::Duration;

const MINUTE: u64 = 60_000;
const SILENCE: [u16; 0] = [];
const USAGE: &str = "usage account\tlimit=Session|27.4|7200\tlimit=Week|4.5|-1";

fn tab5() -> Desk {
    Desk::new(Kind::Tab5)
}

fn with_sessions(count: usize) -> Desk {
    let mut tab5 = tab5();
    (0..count).for_each(|index| _ = tab5.send(&format!("session s{index}\tstate=idle\tneeds=0")));
    tab5
}

/// Whose tile is at this point: opens it, and presses Go.
fn session_at(tab5: &mut Desk, x: i32, y: i32) -> String {
    let open = tab5.tap(x, y).status().get("view") == Some("detail");
    if open { tab5.tap(280, 650).output().trim().replace("GO ", "") } else { "nobody".into() }
}

#[test]
fn claude_monitors_daemon_can_drive_it() {
    let mut tab5 = tab5();
    let version = tab5.send("ping\nversion").output();
    assert!(version.contains(" protocol=8 features=events,touch,rotate,sessions,usage,"), "{version}");
    tab5.send("processing\nsessions p\ntool_start").expect("state=processing tiles=1 sessions=p tool=1");
    tab5.send("session_clear\nsession a\tlabel=api\tstate=processing\tsubagents=1\ttool=1\tproject=api\troot=C:\\api");
    tab5.send("session b\tlabel=web\tstate=idle\tsubagents=0\ttool=0\tproject=\troot=").send(USAGE);
    tab5.send("event PreToolUse\tsummary=PreToolUse/Bash\tproject=api\tsession_id=a\ttool_input.command=dir");
    tab5.wait_ms(3000).expect("state=processing subagents=0 sessions=pi tiles=2 events=1 work=3 tool=1 usage=27,5");
    // That daemon can't go to a session, so there is no Go button.
    assert_eq!(tab5.send("view detail a").expect("view=detail").tap(280, 650).output(), "");
    tab5.send("event SessionEnd\tsession_id=a\nidle\nsession_end a\nsession_end x\nusage none");
    tab5.expect("state=idle sessions=i events=0 usage=- view=grid");
    // It takes the first "version", "status" or "error" anywhere for its answer.
    assert_eq!(tab5.send("theme mech\nnonsense").wait_ms(5000).output(), "");
}

#[test]
fn an_event_for_an_unannounced_session_makes_no_lasting_tile() {
    let mut tab5 = with_sessions(1);
    tab5.send("event SessionEnd\tsession_id=x\nevent Stop\tsession_id=ghost\nevent Stop\tsession_id=real")
        .expect("tiles=3");
    tab5.send("session real\tstate=processing").wait_ms(MINUTE).expect("sessions=ip");
}

#[test]
fn tiles_keep_their_rows_until_closing_up_makes_them_larger() {
    let mut tab5 = with_sessions(6);
    tab5.send("session s5\tstate=error\nsession_end s1");
    assert_eq!(
        [(600, 100), (700, 100), (200, 500), (640, 500), (1000, 500)].map(|(x, y)| session_at(&mut tab5, x, y)),
        ["s0", "s2", "s3", "s4", "s5"]
    );
    tab5.send("session new\tstate=idle");
    assert_eq!(session_at(&mut tab5, 640, 100), "new");
    tab5.send("session_end s0\nsession_end s3");
    assert_eq!([(100, 100), (1000, 100), (1000, 500)].map(|(x, y)| session_at(&mut tab5, x, y)), ["new", "s2", "s5"]);
}

#[test]
fn a_session_that_needs_you_is_never_hidden() {
    let mut tab5 = with_sessions(40);
    tab5.send("more 8").expect("tiles=12 more=28 sessions=iiiiiiiiiiii");
    tab5.send("session s20\tstate=question\nsession s39\tstate=waiting_user").expect("more=28 sessions=iiiiiiiiiiwq");
    tab5.send("session s20\tstate=idle").expect("sessions=iiiiiiiiiiwi");
    tab5.send("more 0\nsession_end s0").expect("tiles=12 more=19");
}

#[test]
fn a_full_resync_keeps_places_and_clocks_and_does_not_beep_again() {
    let mut tab5 = with_sessions(3);
    tab5.send("session s0\tstate=waiting_user\nsession s1\tstate=processing").wait_ms(5000).notes();
    tab5.send("session_clear").wait_ms(100).send("session s1\tstate=processing\nsession s0\tstate=waiting_user");
    assert_eq!(tab5.wait_ms(2000).notes(), SILENCE);
    tab5.expect("sessions=wp").send("session_end s0").expect("work=7");
    tab5.send("session_clear").expect("tiles=1 state=idle");
}

#[test]
fn the_hosts_clocks_survive_a_restart_and_an_old_wait_is_no_news() {
    let mut tab5 = tab5();
    tab5.send("session a\tstate=processing\tfor=30\twork=700").wait_ms(2000).expect("work=702");
    assert_eq!(tab5.send("session b\tstate=waiting_user\tfor=300").wait_ms(3000).notes(), SILENCE);
    // One dialog follows another with no other state between them.
    assert_eq!(tab5.send("session b\tstate=waiting_user\tfor=0").wait_ms(3000).notes(), [880, 1175]);
}

#[test]
fn a_new_wait_question_or_error_beeps_after_a_second_on_any_page() {
    let states = [("waiting_user", [880, 1175]), ("question", [784, 988]), ("error", [660, 440])];
    for (view, (state, notes)) in ["saver", "usage", "detail s0"].into_iter().zip(states) {
        let mut tab5 = with_sessions(2);
        tab5.send(USAGE).send(&format!("view {view}\nsession new\tstate={state}"));
        assert_eq!(tab5.wait_ms(999).notes(), SILENCE);
        assert_eq!(tab5.wait_ms(5000).expect("screen=on").notes(), notes);
    }
}

#[test]
fn some_waits_make_no_sound() {
    let mut tab5 = with_sessions(1);
    tab5.send("session s0\tstate=waiting_user").wait_ms(900).send("session s0\tstate=processing").wait_ms(2000);
    tab5.send("session old\tstate=error\tneeds=0\nsession far\tstate=question\tlost=1").wait_ms(2000);
    tab5.send("waiting_user").wait_ms(2000).expect("state=processing");
    tab5.send("mute 1\nsession s0\tstate=error").wait_ms(2000).send("mute 0").wait_ms(2000);
    assert_eq!(tab5.notes(), SILENCE);
}

#[test]
fn the_screensaver_starts_only_at_rest_and_returns_to_the_open_page() {
    let mut tab5 = with_sessions(1);
    tab5.send("session s0\tstate=question").wait_ms(11 * MINUTE).expect("view=grid");
    tab5.send("session s0\tstate=idle\nview detail").wait_ms(10 * MINUTE - 1).expect("view=detail").wait_ms(1);
    assert_eq!(tab5.expect("view=saver screen=saver").board().backlight, 70);
    tab5.tap(9, 9).expect("view=detail").wait_ms(9 * MINUTE).expect("view=detail");
    for ending in ["session s0\tstate=processing", "session s1", "session_end s1", "view usage"] {
        tab5.send("view saver").expect("view=saver").send(ending).expect("view=detail");
    }
    tab5.send("view saver").tilt([0.0, 1.0, 0.0], 1000).expect("view=detail");
    tab5.send("ping\nview saver").jump_ms(MINUTE).expect("view=detail screen=dim");
}

#[test]
fn a_tap_on_a_dark_screen_only_wakes_it_and_it_stays_awake() {
    let mut tab5 = with_sessions(1);
    tab5.send("ping").wait_ms(30 * MINUTE).expect("screen=off");
    tab5.tap(600, 300).wait_ms(MINUTE).expect("screen=dim view=grid");
}

#[test]
fn pages_open_and_close_with_their_subjects() {
    let mut tab5 = with_sessions(2);
    tab5.send("view usage\nview detail\nview detail unknown").expect("view=grid");
    tab5.send(USAGE).tap(1000, 500).expect("view=usage").tap(1000, 500).expect("view=grid");
    tab5.send("view usage").expect("view=usage").send("usage none").expect("view=grid");
    tab5.tap(1000, 100).expect("view=detail").send("session_end s0").expect("view=detail");
    tab5.send("session_end s1").expect("view=grid");
}

#[test]
fn it_turns_only_when_held_well_round_for_half_a_second() {
    let mut tab5 = with_sessions(2);
    tab5.expect("rot=3 sector=0").tilt([0.6, 0.8, 0.0], 2000).expect("rot=3");
    tab5.tilt([0.0, 1.0, 0.0], 400).tilt([0.0, 0.1, 1.0], 100).tilt([0.0, 1.0, 0.0], 400).expect("rot=3");
    tab5.wait_ms(200).expect("rot=0 sector=1");
    assert_eq!(tab5.tap(360, 1000).tap(360, 600).output(), "GO s1\n");
    tab5.send("calibrate rot=2").expect("rot=2 offset=1").send("calibrate sign=-1").expect("rot=2 offset=3");
    tab5.tilt([-1.0, 0.0, 0.0], 600).expect("rot=1 sector=2").send("calibrate offset=90").expect("rot=1 offset=3");
}

#[test]
fn a_finger_that_goes_unreported_just_before_a_slow_frame_taps_once() {
    let mut tab5 = with_sessions(1);
    for (touch, until_next_sample) in [(Some((300, 300)), 10), (None, 80), (Some((300, 300)), 10), (None, 10)] {
        tab5.board().touch = touch;
        tab5.step().board().now += Duration::from_millis(until_next_sample);
    }
    tab5.expect("view=detail");
}

#[test]
fn a_machine_that_comes_back_within_reach_ends_the_screensaver() {
    for state in ["waiting_user", "processing"] {
        let mut tab5 = tab5();
        tab5.send(&format!("session far\tstate={state}\tlost=1\tfor=0")).jump_ms(11 * MINUTE).expect("view=saver");
        tab5.send(&format!("session far\tstate={state}\tfor=660")).expect("view=grid screen=on");
    }
}

#[test]
fn a_tile_gives_way_to_any_session_that_matters_more() {
    let mut tab5 = tab5();
    (0..12).for_each(|index| _ = tab5.send(&format!("session s{index}\tstate=paused\tlost=1")));
    let rising = [("idle", 'i'), ("error\tneeds=0", 'e'), ("processing", 'p'), ("question", 'q')];
    for (state, code) in rising {
        (0..12).for_each(|index| _ = tab5.send(&format!("session {code}{index}\tstate={state}")));
        tab5.expect(&format!("sessions={}", code.to_string().repeat(12)));
    }
}

#[test]
fn the_queue_has_tiles_before_work_does_and_in_its_order() {
    let mut tab5 = tab5();
    (0..12).for_each(|index| _ = tab5.send(&format!("session w{index}\tstate=processing\tneeds=0")));
    (2..14).for_each(|place| _ = tab5.send(&format!("session d{place}\tstate=idle\tunseen=1\tplace={place}")));
    tab5.expect("sessions=iiiiiiiiiiii").send("session old\tstate=error\tneeds=0\tunseen=1\tplace=1");
    assert_eq!(session_at(&mut tab5, 100, 100), "old");
    // The cell after the twelve tiles opens the next in the queue.
    assert_eq!(session_at(&mut tab5, 1000, 600), "d13");
}

#[test]
fn seen_and_snooze_are_offered_where_they_apply_and_the_host_would_act() {
    let mut tab5 = tab5();
    let mut presses = |lines: &str| {
        tab5.send(lines);
        [690, 920].map(|x| tab5.send("view detail a").tap(x, 650).output()).concat()
    };
    assert_eq!(presses("session a\tstate=idle\tneeds=0\tunseen=1"), "");
    assert_eq!(presses("story a\tprompt=\nsession a\tneeds=0\tunseen=1\tplace=1"), "SEEN a\nSNOOZE a\n");
    assert_eq!(presses("session a\tstate=question\tneeds=1\tplace=1"), "SNOOZE a\n");
    assert_eq!(presses("session a\tneeds=0\tsnoozed=1"), "UNSNOOZE a\n");
    assert_eq!(presses("session a\tstate=processing\tneeds=0"), "");
    assert_eq!(presses("session_clear\nsession a\tstate=idle\tneeds=0\tunseen=1"), "");
}

#[test]
fn a_long_story_is_turned_to_its_end_and_the_hooks_are_behind_it() {
    let mut tab5 = with_sessions(1);
    // Fifteen lines fit a sheet, and the heading takes one.
    tab5.send(&format!("story s0\tdetail={}\nview detail", "echo a⏎".repeat(40)));
    tab5.tap(900, 300).tap(900, 300).expect("view=detail").tap(900, 300).expect("view=grid");
    let story = tab5.send("view detail").screenshot();
    assert!(tab5.tap(1150, 650).expect("view=detail").screenshot() != story);
    tab5.tap(900, 300).expect("view=grid");
}
