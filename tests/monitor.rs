//! Properties of the model over random histories, and its clocks and alerts on a fake clock.

use crate::{
    scenarios::{START, files},
    seeded,
};
use andon::{
    agents::{
        self,
        claude::{self, host::scenario::GRAMMAR},
    },
    host::scenario::{self, Line, Step},
    model::{
        alert::Trigger,
        event::Route,
        input::Input,
        monitor::{Effect, Monitor},
        names::Worktree,
        settings::Settings,
        state::State,
        view::View,
    },
};
use proptest::{prelude::*, sample::select};
use std::time::Duration;

const ACTIONS: &[&str] = &[
    "hook S SessionStart startup",
    "hook S SessionEnd other",
    "hook S UserPromptSubmit text=pN turn=tN",
    "hook S UserPromptSubmit text=<task-notification> turn=tN",
    "hook S PreToolUse Bash text=xN call=cN turn=tN",
    "hook S PreToolUse Bash text=xN call=dN agent=aN",
    "hook S PreToolUse AskUserQuestion call=qN",
    "hook S PermissionRequest Bash text=xN",
    "hook S PermissionRequest Bash text=xN agent=aN",
    "hook S PermissionRequest ExitPlanMode",
    "hook S PostToolUse Bash call=cN turn=tN",
    "hook S PostToolUse Agent call=eN launched=subagent:aN",
    "hook S PostToolBatch",
    "hook S Elicitation shop",
    "hook S ElicitationResult shop",
    "hook S Notification permission_prompt",
    "hook S Notification idle_prompt turn=tN",
    "hook S SubagentStart agent=aN",
    "hook S SubagentStop agent=aN",
    "hook S SubagentStop helper=hN",
    "hook S PreCompact auto",
    "hook S PostCompact manual",
    "hook S Stop turn=tN tasks=",
    "hook S Stop turn=tN tasks=subagent:aN,shell:sN",
    "hook S StopFailure server_error",
    "hook S Interrupt stop",
    "file S busy",
    "file S busy age=0.1s",
    "file S idle",
    "file S shell",
    "file S menu",
    "file S permission",
    "file S question",
    "file S none",
    "file S gone",
    "file S outdated",
    "sign S tools N",
    "sign S started cN",
    "seen S",
    "exit S",
];

/// A scenario of any actions at all, most of which no client would produce, and the time of its last line.
fn history(sessions: &'static [&'static str]) -> impl Strategy<Value = (String, u64)> {
    let gap = select(&[0_u64, 1, 40, 200, 700, 5000, 700_000][..]);
    prop::collection::vec((gap, select(ACTIONS), select(sessions), 1..4_u8), 1..60).prop_map(|steps| {
        steps.into_iter().fold((String::new(), 0), |(text, at), (gap, action, session, number)| {
            let words = action.split(' ').enumerate().map(|(index, word)| match index {
                1 => session.to_owned(),
                _ if word == "N" || word.contains('=') => word.replace('N', &number.to_string()),
                _ => word.to_owned(),
            });
            (format!("{text}{}ms {}\n", at + gap, words.collect::<Vec<_>>().join(" ")), at + gap)
        })
    })
}

fn lines(text: &str) -> Vec<Line> {
    scenario::parse(&GRAMMAR, text, START).unwrap()
}

fn monitor_with(triggers: &[Trigger]) -> Monitor {
    let mut monitor = Monitor::new(agents::settings());
    monitor.configure(Settings { triggers: triggers.to_vec(), ..agents::settings() });
    monitor
}

fn played(text: &str) -> Monitor {
    let mut monitor = Monitor::new(agents::settings());
    lines(text).iter().for_each(|line| drop(monitor.handle(line.at, &line.input)));
    monitor
}

fn every_trigger() -> [Trigger; 5] {
    let after = Duration::from_secs(1);
    [
        Trigger::Change { from: None, to: None, after: Duration::ZERO },
        Trigger::Change { from: None, to: Some(vec![State::Running]), after },
        Trigger::Event("Stop".into()),
        Trigger::NeedsYou { after },
        Trigger::Finished { worked: Duration::ZERO },
    ]
}

proptest! {
    #![proptest_config(seeded::cases(400))]

    #[test]
    fn a_repeated_event_changes_nothing((text, _) in history(&["api", "web"]), route in select(&[Route::Command, Route::Plugin][..])) {
        let (mut once, mut twice) = (monitor_with(&every_trigger()), monitor_with(&every_trigger()));
        for line in lines(&text).iter().filter(|line| !matches!(line.input, Input::Clue { .. })) {
            prop_assert_eq!(once.handle(line.at, &line.input), twice.handle(line.at, &line.input));
            let mut copy = line.input.clone();
            if let Input::Event(_, origin) = &mut copy {
                origin.route = route;
            }
            prop_assert_eq!(twice.handle(line.at, &copy), [], "line {}", line.number);
            prop_assert_eq!(once.view(), twice.view(), "line {}", line.number);
        }
    }

    #[test]
    fn replaying_from_any_checkpoint_gives_the_same_view((text, _) in history(&["api", "web"]), cut in 0..60_usize) {
        let (mut live, mut restored) = (monitor_with(&every_trigger()), Monitor::new(agents::settings()));
        for (index, line) in lines(&text).iter().enumerate() {
            // The live monitor wakes at each deadline, and the replay does not.
            while let Some(due) = live.next_deadline().filter(|due| *due < line.at) {
                live.handle(due, &Input::Tick);
            }
            live.handle(line.at, &line.input);
            restored.handle(line.at, &serde_json::from_str(&serde_json::to_string(&line.input).unwrap()).unwrap());
            if index == cut {
                restored = serde_json::from_str(&serde_json::to_string(&live).unwrap()).unwrap();
                restored.configure(agents::settings());
            }
            prop_assert_eq!(live.view(), restored.view(), "line {}", line.number);
        }
    }

    #[test]
    fn a_view_never_lags_behind_what_it_was_kept_from(
        (text, _) in history(&["api", "web", "db"]),
        twists in prop::collection::vec(0..12_u8, 60),
    ) {
        let mut monitor = monitor_with(&every_trigger());
        for (mut line, twist) in lines(&text).into_iter().zip(twists) {
            let (root, branch) = ("/src/twin".to_owned(), twist.to_string().into());
            match (&mut line.input, twist) {
                (Input::Event(_, origin), 0..4) => origin.root = Some(root),
                (Input::SelfReport(_, file), 0..2) => file.name = Some("twin".into()),
                (Input::SelfReport(_, file), 2..4) => (file.background, file.job) = (true, Some("job".into())),
                (Input::SelfReport(_, file), 4..6) => (file.parked_for, file.pane) = (Some("job".into()), andon::host::terminals::locate(|_| Some(line.number.to_string()))),
                (input, 9) => (*input, line.at) = (Input::ClockSetBack, line.at - Duration::from_secs(5)),
                (input, 10) => *input = Input::Located { root, worktree: Some(Worktree { repository: "/src/api".into(), branch }) },
                _ => {}
            }
            monitor.handle(line.at, &line.input);
            let mut afresh: Monitor = serde_json::from_str(&serde_json::to_string(&monitor).unwrap()).unwrap();
            afresh.configure(agents::settings());
            prop_assert_eq!(monitor.view(), afresh.view(), "line {}", line.number);
        }
    }

    #[test]
    fn whatever_came_before_the_file_has_the_last_word((text, end) in history(&["api"]), status in select(&["idle", "busy", "permission", "question"][..])) {
        let (first, then, later) = (end + 20_000, end + 30_000, end + 40_000);
        let view = played(&format!("{text}{first}ms file api idle\n{then}ms file api {status}\n{later}ms wait")).view();
        let state = view.sessions[0].state;
        match status {
            "idle" => prop_assert!(matches!(state, State::WaitingInput | State::Error), "{state}"),
            "busy" => prop_assert_eq!(state, State::Running),
            "permission" => prop_assert_eq!(state, State::WaitingPermission),
            _ => prop_assert_eq!(state, State::WaitingQuestion),
        }
    }

    #[test]
    fn whatever_came_before_a_whole_turn_leaves_no_mark((text, end) in history(&["api"])) {
        let at = end + 20_000;
        let turn = format!("{at}ms file api gone\n{at}ms hook api UserPromptSubmit text=go turn=last\n{at}ms hook api Stop turn=last tasks=");
        let view = played(&format!("{text}{turn}")).view();
        let session = &view.sessions[0];
        prop_assert_eq!((session.state, session.subagents, session.shell_running, session.background_shell), (State::WaitingInput, 0, false, false));
    }

    #[test]
    fn changes_rebuild_the_view((text, _) in history(&["api", "web", "db"])) {
        let (mut monitor, mut copy) = (Monitor::new(agents::settings()), View::default());
        for line in lines(&text) {
            monitor.handle(line.at, &line.input);
            if let Some(change) = monitor.view().change_since(&copy) {
                copy.apply(serde_json::from_str(&serde_json::to_string(&change).unwrap()).unwrap());
            }
            prop_assert_eq!(&copy, &monitor.view());
        }
    }

    #[test]
    fn an_exported_history_plays_back_the_same((text, _) in history(&["api"])) {
        let mut monitor = Monitor::new(agents::settings());
        let step = |line: Line| {
            monitor.handle(line.at, &line.input);
            Step { at: line.at, input: line.input, state: monitor.state_of("api") }
        };
        let exported = scenario::export(&GRAMMAR, &lines(&text).into_iter().map(step).collect::<Vec<_>>());
        prop_assert_eq!(crate::scenarios::mistakes(&exported), [""; 0], "{}", exported);
    }
}

/// Each alert as the whole seconds at which it fired, and its trigger's place.
fn alerts(triggers: &[Trigger], text: &str) -> Vec<(u64, usize)> {
    let mut monitor = monitor_with(triggers);
    let effects = lines(text).into_iter().flat_map(|line| monitor.handle(line.at, &line.input));
    effects
        .filter_map(|effect| {
            if let Effect::Alert(alert) = effect {
                Some((alert.at.since(START).as_secs(), alert.trigger))
            } else {
                None
            }
        })
        .collect()
}

#[test]
fn each_recorded_turn_finishes_once_and_an_interrupted_one_never() {
    let recorded = files("recorded");
    let finishes = |name: &str| {
        let (_, text) = recorded.iter().find(|(file, _)| file.strip_suffix(".txt") == Some(name)).unwrap();
        alerts(&[Trigger::Finished { worked: Duration::ZERO }], text).len()
    };
    for name in [
        "permission_approved",
        "queued_prompt",
        "stop_blocked",
        "subagent_background",
        "subagent_permission_background",
    ] {
        assert_eq!(finishes(name), 1, "{name}");
    }
    for name in
        ["interrupt_tool", "interrupt_tool-2.1.286", "permission_denied_esc-2.1.286", "plan_rejected", "error_500"]
    {
        assert_eq!(finishes(name), 0, "{name}");
    }
}

#[test]
fn background_subagents_finish_once_and_the_reminder_adds_nothing() {
    let rules = files("rules");
    let text = |name: &str| &rules.iter().find(|(file, _)| file == name).unwrap().1;
    let finished = [Trigger::Finished { worked: Duration::ZERO }];
    assert_eq!(alerts(&finished, text("background_subagents.txt")), [(5, 0)]);
    assert_eq!(alerts(&finished, text("idle_reminder.txt")), [(5, 0)]);
    assert_eq!(alerts(&finished, text("esc_without_a_hook.txt")), []);
}

#[test]
fn only_a_wait_that_lasts_is_announced() {
    let text = "0s hook api PermissionRequest Bash\n1s hook api PostToolUse Bash\n10s hook api PermissionRequest Edit\n1h wait";
    let after = Duration::from_secs(30);
    let triggers = [
        Trigger::NeedsYou { after: Duration::from_secs(3) },
        Trigger::Change { from: None, to: Some(vec![State::WaitingPermission]), after },
    ];
    assert_eq!(alerts(&triggers, text), [(13, 0), (40, 1)]);
}

#[test]
fn a_short_turn_and_a_session_that_only_started_are_not_announced() {
    let triggers = [Trigger::Finished { worked: Duration::from_secs(30) }, Trigger::NeedsYou { after: Duration::ZERO }];
    let text = "0s hook api SessionStart\n1s hook api UserPromptSubmit\n9s hook api Stop\n20s hook api UserPromptSubmit\n60s hook api Stop\n2h exit api";
    assert_eq!(alerts(&triggers, text), [(60, 0)]);
}

#[test]
fn an_error_that_was_only_covered_is_not_announced_again() {
    let text = "0s hook api StopFailure\n1s hook api PreCompact manual\n2s hook api PostCompact manual\n3s hook api UserPromptSubmit\n4s hook api StopFailure";
    assert_eq!(alerts(&[Trigger::NeedsYou { after: Duration::ZERO }], text), [(0, 0), (4, 0)]);
}

#[test]
fn a_new_turn_is_not_described_by_a_dialog_whose_end_was_missed() {
    let asked =
        "0s hook api PreToolUse Bash text=old call=c1 turn=t1\n0s hook api PermissionRequest Bash text=old turn=t1";
    let turn = [
        "9s hook api UserPromptSubmit text=go turn=t2",
        "9s hook api PreToolUse Bash text=new call=c2 turn=t2",
        "9s hook api PermissionRequest Bash text=new turn=t2",
    ];
    for file in ["", "0.1s file api permission"] {
        for missed in 0..turn.len() {
            let text = format!("{asked}\n{file}\n{}", turn[missed..].join("\n"));
            let session = &played(&text).view().sessions[0];
            assert_eq!((session.detail.as_str(), session.shell_running), ("Bash: new", false), "{text}");
        }
    }
}

#[test]
fn a_stop_hook_is_told_that_the_turn_is_over_before_the_file_says_so() {
    let mut monitor = monitor_with(&[Trigger::Event("Stop".into())]);
    let lines = lines("0s file api busy\n5s hook api Stop");
    let effects: Vec<_> = lines.iter().flat_map(|line| monitor.handle(line.at, &line.input)).collect();
    let Some(Effect::Alert(alert)) = effects.last() else { panic!("{effects:?}") };
    assert_eq!((alert.previous, alert.state), (Some(State::Running), Some(State::WaitingInput)));
}

#[test]
fn a_full_limit_makes_a_429_a_pause_which_ends_if_nothing_resumes() {
    let limits = serde_json::json!({ "five_hour": { "used_percentage": 100, "resets_at": START.seconds() + 3600 } });
    let payload = serde_json::json!({ "session_id": "api", "rate_limits": limits }).to_string();
    let full = Input::Vitals(claude::status_line::decode(&payload, Some("/home/me/.claude".into())).unwrap());
    let failure = lines("0s hook api StopFailure rate_limit").remove(0).input;
    for inputs in [[&full, &failure], [&failure, &full]] {
        let mut monitor = Monitor::new(agents::settings());
        inputs.iter().for_each(|input| drop(monitor.handle(START, input)));
        let mut after = |minutes| {
            monitor.handle(START + Duration::from_mins(minutes), &Input::Tick);
            monitor.view().sessions.remove(0)
        };
        let (paused, later) = (after(62), after(65));
        assert_eq!((paused.state, paused.resets_at), (State::Paused, Some(START + Duration::from_hours(1))));
        assert_eq!((later.state, later.unseen), (State::WaitingInput, true));
    }
}

#[test]
fn the_work_clock_holds_during_a_dialog_and_restarts_with_each_turn() {
    let turn = "0s hook api UserPromptSubmit\n10s hook api PermissionRequest Bash\n70s hook api PostToolUse Bash\n";
    let work =
        |text: &str, seconds| played(text).view().sessions[0].work_time(START + Duration::from_secs(seconds)).as_secs();
    assert_eq!(work(turn, 75), 15);
    assert_eq!(work(&format!("{turn}80s hook api Stop"), 500), 20);
    assert_eq!(work(&format!("{turn}80s hook api Stop\n90s hook api UserPromptSubmit"), 93), 3);
}

#[test]
fn setting_the_clock_back_keeps_spans_and_deadlines() {
    let mut monitor = played("1h file api busy\n1h10s hook api PreToolUse Bash call=c1");
    monitor.handle(START, &Input::ClockSetBack);
    assert_eq!(START.since(monitor.view().sessions[0].state_since).as_secs(), 9);
    lines("1s file api idle\n2s wait").iter().for_each(|line| drop(monitor.handle(line.at, &line.input)));
    assert_eq!(monitor.state_of("api"), Some(State::WaitingInput));
}

#[test]
fn a_sleep_is_no_work_and_runs_out_no_timeout_but_a_wait_lasts_through_it() {
    let mut monitor = monitor_with(&[Trigger::NeedsYou { after: Duration::from_mins(1) }]);
    let before =
        "0s hook busy UserPromptSubmit pid=none\n0s hook full PreCompact auto\n0s hook asking PermissionRequest Bash
                  0s hook failed StopFailure\n20s wait";
    lines(before).iter().for_each(|line| drop(monitor.handle(line.at, &line.input)));
    let slept = Duration::from_hours(8);
    let woke = START + Duration::from_secs(20) + slept;
    let effects = monitor.handle(woke, &Input::Slept(slept));
    let owed = |effect: &Effect| matches!(effect, Effect::Alert(alert) if monitor.debts().owes(alert, monitor.debts().trigger_of(alert).unwrap(), woke));
    assert_eq!(effects.iter().filter(|effect| owed(effect)).count(), 2);
    let view = monitor.view();
    assert_eq!(view.session("busy").unwrap().work_time(woke), Duration::from_secs(20));
    assert_eq!(monitor.state_of("full"), Some(State::Compacting));
    assert!(view.session("failed").unwrap().needs_you);

    monitor.handle(woke + Duration::from_mins(15), &Input::Tick);
    assert_eq!(monitor.state_of("busy"), None);
    assert_ne!(monitor.state_of("full"), Some(State::Compacting));
    assert!(!monitor.view().session("failed").unwrap().needs_you);
}

#[test]
fn copies_by_two_routes_count_once_even_with_other_events_between() {
    let monitor = played(
        "0s hook api PermissionRequest Bash text=ls
         0s hook api PreToolUse Read call=c2
         0s hook api PermissionRequest Bash text=ls route=plugin
         0s hook api PreToolUse Read call=c2 route=plugin
         1s hook api PostToolUse Bash
         1s hook api PermissionRequest Bash text=ls",
    );
    let session = &monitor.view().sessions[0];
    assert_eq!((session.state, session.events[0].number), (State::WaitingPermission, 4));
}
