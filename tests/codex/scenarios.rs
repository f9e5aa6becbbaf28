//! The order in which Codex 0.177 was seen to do things, with one terminal. In a title, `*` is the spinner and `!` is
//! "Action Required".

use super::desk::{Desk, Sources};
use andon::model::input::Input;

const EVERY_WAY: [Sources; 4] = [Sources::Both, Sources::Titles, Sources::Hooks, Sources::Neither];

/// A terminal whose first turn has begun.
const AT_WORK: &str =
    "open 1 api; load a; title 1 api; = idle; a in api; a prompt go; a named Task; title 1 * Task | api";

/// Each is played with every set of sources, and must announce so many finished turns.
macro_rules! scenarios {
    ($($name:ident, $announced:literal: $script:literal)*) => {$(
        #[test]
        fn $name() {
            for sources in EVERY_WAY {
                assert_eq!(Desk::new(sources).play(AT_WORK).play($script).announced, $announced, "{sources:?}");
            }
        }
    )*};
}

scenarios! {
    plain_turn, 1: "= working; a done; title 1 Task | api; = done; quit 1; =; wait 60; a hook SessionEnd; unload a; ="

    permission_approved, 1: "
        a calls c; a requests c; title 1 ! Task | api; = permission /neither working; wait 5; = permission /neither working
        title 1 * Task | api; a spawns 1; = working; a finishes c; a done; title 1 Task | api; = done"

    permission_denied, 0: "
        a calls c; a calls d; a requests c; a requests d; title 1 ! Task | api; = permission /neither working
        a spawns 1; = permission /neither working; title 1 * Task | api; a esc; title 1 Task | api; = idle"

    permission_reviewed_automatically, 1: "
        a reviewed; load g; a calls c; a requests c; g under a; g begins; = working; g ends; a finishes c; a done; = done"

    another_hook_approves_and_blocks_the_stop, 1: "
        a calls c; a requests c; a spawns 1; = working; a finishes c; a hook Stop; = working; a done; = done"

    mcp_form, 0: "
        a calls c mcp__demo__ask; title 1 ! Task | api; = question /titles permission /hooks working /neither working
        a finishes c mcp__demo__ask; title 1 * Task | api; = working"

    command_outlives_its_interrupted_turn, 0: "
        a calls c; = working; a esc; title 1 Task | api; = idle; a item CommandExecution; a finishes c; = idle"

    question_and_plan, 1: "
        a asks q; title 1 ! Task | api; = question; a finishes q request_user_input; title 1 * Task | api; = working
        a item Plan; a done; title 1 Task | api; = plan; a prompt implement; = working; a done; = done"

    question_that_does_not_stop_the_turn, 1: "
        a wonders; title 1 ! Task | api; = question; a calls c; a finishes c; = question
        a steer small; title 1 * Task | api; = working; a wonders; = question; a done; = done"

    subagent_outlives_the_turn_and_asks, 1: "
        load s; s under a; s begins; s hook SubagentStart; a done; title 1 Task | api; = working
        s calls c; s requests c; title 1 ! Task | api; = permission /neither working
        title 1 Task | api; a spawns 1; = working; s finishes c; s hook SubagentStop; s ends; = done"

    side_chat_is_part_of_its_thread, 2: "
        a done; title 1 Task | api; = done; load b; b beside a; b prompt why; = working; b done; = done"

    compaction, 1: "
        a hook PreCompact auto; = compacting /titles working /neither working; a hook PostCompact auto; = working
        a done; = done; a prompt again; a esc; = idle
        a begins; a hook PreCompact manual; = compacting /titles working /neither working
        a item ContextCompaction; a hook PostCompact manual; a ends; = idle"

    errors_and_limit, 1: "
        a fails internal_server_error; = failed; a prompt again; = working; a done; = done
        a prompt more; a uses 100; a fails usage_limit_exceeded; = paused"

    new_and_resume, 1: "
        a done; title 1 Task | api; = done; wait 3; load b; title 1 api; = idle; b in api; b prompt more; b esc; quit 1; =
        open 2 api; b hook SessionEnd; reload b; title 2 more | api; = idle; b prompt on; = working"

    terminal_gone, 0: "
        quit 1; = working; open 2 api; title 2 * Task | api; a calls c; a requests c; title 2 ! Task | api
        = permission /neither working; quit 2; = permission /neither working; open 3 api; title 3 ! Task | api
        = permission /neither working; title 3 * Task | api; a spawns 1; = working; crash; ="

    turn_left_open_by_a_crash, 0: "reload a; title 1 Task | api; = idle"
}

#[test]
fn a_terminal_that_runs_its_own_threads_shows_the_latest() {
    for sources in EVERY_WAY {
        let mut desk = Desk::new(sources);
        desk.play(
            "open 1 api; load a in 1; a in api; a prompt go; a done; = done; wait 3; load b in 1; title 1 api; = idle",
        );
        assert_eq!((desk.places(), desk.sessions()[0].label.as_str()), ("b:%1".into(), "api"));
        desk.play("b in api; b prompt go; = working; quit 1; =");
        assert_eq!(desk.monitor.view().died, ["b"]);
    }
}

#[test]
fn exec_is_a_job_whose_requests_open_no_dialog() {
    let mut desk = Desk::new(Sources::Hooks);
    desk.play("load a exec 7; a in api; a prompt go; a calls c; a requests c; = working");
    assert!(desk.sessions()[0].job);
    assert_eq!(desk.play("a done; = idle; unload a; =").announced, 0);
}

#[test]
fn the_detail_says_what_is_asked_with_or_without_hooks() {
    for (sources, command) in [(Sources::Both, "Bash: run c"), (Sources::Titles, "run c")] {
        let mut desk = Desk::new(sources);
        let mut detail = |script| desk.play(script).sessions()[0].detail.to_string();
        assert_eq!(detail(AT_WORK), "go");
        assert_eq!(detail("a calls c; a requests c; title 1 ! Task | api; = permission"), command);
        assert_eq!(detail("a finishes c; a wonders; = question"), "Size?");
        assert_eq!(detail("a done; = done"), "Finished");
        assert_eq!(desk.sessions()[0].task.as_deref(), Some("Task"));
    }
}

#[test]
fn only_a_session_whose_dialogs_cannot_be_seen_says_so() {
    for sources in EVERY_WAY {
        let detail = Desk::new(sources).play(AT_WORK).sessions().remove(0).detail;
        assert_eq!(detail.as_str(), if sources == Sources::Neither { "Blind · go" } else { "go" });
    }
}

#[test]
fn a_session_that_works_and_runs_none_of_the_hooks_says_so() {
    for sources in [Sources::Hooks, Sources::UnloadedHooks] {
        let mut desk = Desk::new(sources);
        assert_eq!(desk.play(AT_WORK).sessions()[0].detail.as_str(), "go");
        let detail = desk.play("wait 2; a calls c").sessions().remove(0).detail;
        assert_eq!(detail.contains("restart Codex"), sources == Sources::UnloadedHooks, "{detail}");
    }
}

#[test]
fn compacting_is_not_logged_as_an_interruption() {
    for sources in EVERY_WAY {
        let mut desk = Desk::new(sources);
        desk.play(AT_WORK).play("a done; = done; a begins; a hook PreCompact manual; wait 2; a item ContextCompaction");
        desk.play("a hook PostCompact manual; a ends; = idle");
        assert_eq!(crate::turns::outcomes(&desk.logged), "done done", "{sources:?}");
    }
}

#[test]
fn a_title_that_never_shows_activity_hides_no_request() {
    Desk::new(Sources::Both).play(AT_WORK).play("title 1 Task | api; a calls c; a requests c; = permission");
}

#[test]
fn a_changed_format_is_admitted_and_leaves_the_state_to_the_hooks() {
    let strange = r#"a writes {"kind":"turn"}"#;
    let mut desk = Desk::new(Sources::Titles);
    assert!(desk.play(AT_WORK).play(strange).sessions()[0].detail.contains("format has changed"));
    Desk::new(Sources::Both).play(AT_WORK).play(strange).play("= working; a hook Stop; = done");
}

#[test]
fn a_paused_session_has_the_reset_time_of_its_own_agents_account() {
    let mut desk = Desk::new(Sources::Neither);
    let used_up_at = desk.play(AT_WORK).now;
    desk.play("a uses 100; a fails usage_limit_exceeded; = paused");
    assert_eq!(desk.sessions()[0].resets_at.map(|at| at.seconds()), Some(used_up_at.seconds() + 7200));

    // Another agent's 429, from an account that is not known, is not explained by that limit.
    let payload = r#"{"session_id":"z","hook_event_name":"StopFailure","error":"rate_limit"}"#;
    let throttled = andon::agents::claude::hook::decode(payload, &Default::default()).unwrap();
    desk.enter(&Input::Event(Box::new(throttled), Default::default()));
    desk.play("= paused failed");
    let vitals = andon::model::vitals::Vitals {
        account: Some(super::desk::ACCOUNT.into()),
        session: "z".into(),
        ..Default::default()
    };
    assert_eq!(desk.monitor.status_line(&vitals, &jiff::tz::TimeZone::UTC).as_str(), "");
}

#[test]
fn each_turn_is_logged_once_with_its_outcome() {
    let script = "= working; a done; = done; a prompt b; = working; a esc; title 1 Task | api; = idle
        a prompt c; = working; a fails internal_server_error; = failed; a prompt d; = working";
    for sources in EVERY_WAY {
        let outcomes = crate::turns::outcomes(&Desk::new(sources).play(AT_WORK).play(script).logged);
        assert_eq!(outcomes, "done interrupted failed runs", "{sources:?}");
    }
}
