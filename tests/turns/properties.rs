//! Totals stay right whatever the clock and the calendar do.

use super::{ALWAYS, Desk, settings};
use crate::{
    home::Home,
    remotes::{bash, hook},
    scenarios::START,
    seeded,
};
use andon::{
    base::time::Millis,
    host::store::turns::{self, TurnLog},
    model::{
        input::Input,
        process::Process,
        turns::{Record, Summary, Totals},
    },
};
use jiff::{Timestamp, tz::TimeZone};
use proptest::prelude::*;
use serde_json::json;
use std::time::Duration;

const PROJECTS: [&str; 3] = ["api", "web", "docs"];

#[derive(Clone, Debug)]
enum Step {
    /// That session goes on: from rest to work, from work to a dialog or to rest, from a dialog to work.
    Move(usize, bool),
    Pass(u64),
    Sleep(u64),
    SetBack(u64),
    Restart,
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let length = || prop_oneof![1..5_000_u64, 1..20_000_000_u64];
    let step = prop_oneof![
        8 => (0..PROJECTS.len(), any::<bool>()).prop_map(|(session, asks)| Step::Move(session, asks)),
        6 => length().prop_map(Step::Pass),
        1 => length().prop_map(Step::Sleep),
        1 => length().prop_map(Step::SetBack),
        1 => Just(Step::Restart),
    ];
    prop::collection::vec(step, 1..70)
}

/// Plays the steps, and keeps the totals beside them with a stopwatch.
fn play(steps: &[Step]) -> (Desk, Totals) {
    #[derive(Clone, Copy, PartialEq)]
    enum Doing {
        Resting,
        Working,
        Waiting,
    }
    let (mut desk, mut now, mut totals) = (Desk::new(), START, Totals::default());
    let mut doing = [Doing::Resting; PROJECTS.len()];
    for (number, step) in steps.iter().enumerate() {
        let input = match *step {
            Step::Move(session, asks) => {
                let command = bash(&format!("make {number}"));
                let (next, event, fields) = match doing[session] {
                    Doing::Resting => {
                        (Doing::Working, "UserPromptSubmit", json!({ "prompt": format!("step {number}") }))
                    }
                    Doing::Working if asks => (Doing::Waiting, "PermissionRequest", command),
                    Doing::Working => {
                        (Doing::Resting, "Stop", json!({ "last_assistant_message": format!("step {number}") }))
                    }
                    Doing::Waiting => (Doing::Working, "PostToolUse", command),
                };
                totals.turns += usize::from(std::mem::replace(&mut doing[session], next) == Doing::Resting);
                let Input::Event(event, mut origin) = hook(PROJECTS[session], event, fields) else { unreachable!() };
                origin.process = Some(Process { pid: 1000 + session as u32, start: 1 });
                Input::Event(event, origin)
            }
            Step::Pass(millis) => {
                let count = |what| doing.iter().filter(|doing| **doing == what).count() as u64;
                totals.worked += Duration::from_millis(millis * count(Doing::Working));
                totals.waited += Duration::from_millis(millis * count(Doing::Waiting));
                now = now + Duration::from_millis(millis);
                Input::Tick
            }
            Step::Sleep(millis) => {
                now = now + Duration::from_millis(millis);
                Input::Slept(Duration::from_millis(millis))
            }
            Step::SetBack(millis) => {
                now = now - Duration::from_millis(millis);
                Input::ClockSetBack
            }
            Step::Restart => {
                desk.restart();
                Input::Tick
            }
        };
        desk.take(now, &input);
    }
    (desk, totals)
}

proptest! {
    #![proptest_config(seeded::cases(200))]

    #[test]
    fn the_totals_are_a_stopwatchs_through_sleep_restarts_and_a_clock_set_back(steps in steps()) {
        let (desk, expected) = play(&steps);
        let records = desk.records();
        let summary = Summary::of(&records, &ALWAYS, desk.monitor.now());
        prop_assert_eq!(summary.totals, expected);
        prop_assert_eq!(summary.projects.iter().map(|(_, totals)| totals.worked).sum::<Duration>(), expected.worked);
        prop_assert_eq!(summary.tools.iter().map(|tool| tool.waited).sum::<Duration>(), expected.waited);
    }

    /// The third zone's clocks go forward on the night after the start, and the fourth's go back.
    #[test]
    fn the_days_of_any_zone_add_up_to_the_whole(
        steps in steps(),
        zone in prop::sample::select(&["UTC0", "NPT-5:45", "AAA8BBB,J16/0,J300", "AAA-13BBB,J300,J16/2"][..]),
    ) {
        let ((desk, expected), zone) = (play(&steps), TimeZone::posix(zone).unwrap());
        let (records, mut sum) = (desk.records(), [Duration::ZERO; 2]);
        let first = Timestamp::from_millisecond(START.0).unwrap().to_zoned_datetime(zone.clone()).date() - jiff::Span::new().days(20);
        let midnight = |day: jiff::civil::Date| Millis(day.to_zoned_datetime(zone.clone()).unwrap().timestamp().as_millisecond());
        for day in first.series(jiff::Span::new().days(1)).take(40) {
            let window = midnight(day)..midnight(day.tomorrow().unwrap());
            let totals = Summary::of(&records, &window, desk.monitor.now()).totals;
            sum = [sum[0] + totals.worked, sum[1] + totals.waited];
        }
        prop_assert_eq!(sum, [expected.worked, expected.waited]);
    }
}

proptest! {
    #![proptest_config(seeded::cases(40))]

    #[test]
    fn the_file_gives_back_what_the_entries_make_however_they_are_written(steps in steps(), batch in 1..9_usize, unwritten in 0..9_usize) {
        let (home, (desk, _)) = (Home::new(), play(&steps));
        home.paths.create_state_dir().unwrap();
        let mut log = TurnLog::of(&home.paths);
        let (written, unwritten) = desk.entries.split_at(desk.entries.len().saturating_sub(unwritten));
        for entries in written.chunks(batch) {
            entries.iter().for_each(|entry| log.append(entry.clone()));
            log.commit(START).unwrap();
        }
        let turns_of = |records: Vec<Record>| -> Vec<_> {
            let mut turns: Vec<_> = records.iter().flat_map(|it| it.all_turns().map(|turn| format!("{:?} {turn:?}", it.who))).collect();
            turns.sort();
            turns
        };
        let read = turns::read(&home.paths, &settings(), &ALWAYS, unwritten).unwrap();
        prop_assert_eq!(turns_of(read), turns_of(desk.records()));
    }
}
