//! Whose each figure is: several directories, and several logins in one.

use super::limits::{ACCOUNT, DAY, HOUR, Plan, at, window};
use crate::terminal_view::{busy_day, frame, text};
use andon::{agents::claude, model::view::View};
use serde_json::{Value, json};

fn week(percent: f64, resets: i64) -> Value {
    json!({"seven_day": window(percent, resets)})
}

fn titles(plan: &Plan) -> Vec<String> {
    plan.whole_view().accounts.iter().map(|it| format!("{} {}", it.title(), it.limits[0].percent)).collect()
}

#[test]
fn directories_that_end_alike_are_told_apart_and_keep_their_places() {
    let mut plan = Plan::default();
    for (turn, account) in (1..).zip([ACCOUNT, "/home/me/work/.claude"].repeat(2)) {
        let limits = json!({"five_hour": window(f64::from(turn), HOUR), "seven_day": window(9.0, DAY)});
        let report = claude::status_line::decode(&json!({"rate_limits": limits}).to_string(), None).unwrap().usage;
        plan.clock = turn.into();
        plan.usage.take_report(account, account, &report, at(plan.clock));
        let labels: Vec<_> = plan.board().limits.into_iter().map(|limit| limit.label.to_string()).collect();
        match turn {
            1 => assert_eq!(labels, ["5-hour limit", "This week"]),
            _ => assert_eq!(labels, ["me/.claude 5h", "me/.claude 7d", "work/.claude 5h", "work/.claude 7d"]),
        }
    }
    assert_eq!(titles(&plan), ["Claude Code (me/.claude) 3", "Claude Code (work/.claude) 4"]);
    assert_eq!(&*plan.board().account, "me/.claude");
}

#[test]
fn each_login_of_a_directory_has_its_own_line_figures_and_alerts() {
    let mut plan = Plan::default();
    for responses in 1..4 {
        assert_eq!(plan.line("a", responses, week(8.0, DAY)), "7d 8%");
        assert!(plan.line("b", responses, week(16.0, 4 * DAY)).starts_with("7d 16%"));
    }
    assert_eq!(titles(&plan), ["Claude Code 8", "Claude Code (2nd login) 16"]);
    assert_eq!(plan.line("idle", 1, week(3.0, 4 * DAY)), "7d 16%");
    assert_eq!(plan.line("api key", 1, json!(null)), "");
    assert!(plan.report("a", 5, week(12.0, DAY))[0].crosses(10.0));
    assert!(!plan.report("b", 5, week(17.0, 4 * DAY))[0].crosses(10.0));

    // The directory's own login is the one that its cache is of.
    plan.cache(0, week(17.0, 4 * DAY));
    assert_eq!(titles(&plan), ["Claude Code 17", "Claude Code (2nd login) 12"]);
    plan.clock = 2 * DAY;
    plan.report("new", 1, week(1.0, 8 * DAY));
    assert_eq!(titles(&plan), ["Claude Code 17", "Claude Code (2nd login) 1"]);
}

#[test]
fn a_week_that_was_ended_early_is_no_second_login() {
    let mut plan = Plan::default();
    plan.report("a", 1, week(80.0, 3 * DAY));
    plan.clock = DAY;
    plan.report("b", 0, json!(null));
    plan.report("b", 1, week(2.0, 8 * DAY - HOUR));
    assert_eq!(titles(&plan), ["Claude Code 2"]);
}

#[test]
fn logins_that_only_their_five_hours_tell_apart_keep_their_own_lines() {
    for weeks in [json!(null), window(9.0, DAY)] {
        let mut plan = Plan::default();
        let limits = |percent, resets| json!({"five_hour": window(percent, resets), "seven_day": weeks});
        for responses in [1, 2, 2, 3, 3] {
            assert!(plan.line("a", responses, limits(8.0, HOUR)).starts_with("5h 8% "));
            assert!(plan.line("b", responses, limits(16.0, 3 * HOUR)).starts_with("5h 16% "));
        }
        plan.report("a", 4, limits(9.0, HOUR));
        assert!(plan.line("b", 3, limits(16.0, 3 * HOUR)).starts_with("5h 16% "));
    }
}

#[test]
fn a_session_behind_a_gateway_and_one_on_the_plan_do_not_show_each_others_limits() {
    let mut plan = Plan::default();
    for responses in 1..3 {
        assert_eq!(plan.line("plan", responses, week(8.0, DAY)), "7d 8%");
        assert_eq!(plan.line("gateway", responses, json!({"spend_limit": window(62.0, 20 * DAY)})), "spend 62%");
    }
}

#[test]
fn of_two_names_of_a_directory_the_later_reading_stands_and_alerts_only_once() {
    for (first, second) in [(ACCOUNT, "/link"), ("/link", ACCOUNT)] {
        let mut plan = Plan::default();
        for (clock, account, percent) in [(0, first, 10.0), (1, second, 91.0)] {
            let line = json!({"rate_limits": week(percent, DAY)}).to_string();
            plan.usage.take_report(
                account,
                account,
                &claude::status_line::decode(&line, None).unwrap().usage,
                at(clock),
            );
        }
        plan.clock = 2;
        plan.usage.rename("/link", ACCOUNT, at(plan.clock));
        assert_eq!(titles(&plan), ["Claude Code 91"]);
        assert!(!plan.report("a", 1, week(92.0, DAY))[0].crosses(90.0));
    }
}

#[test]
fn the_limit_that_runs_out_is_shown_whole_however_many_accounts_there_are() {
    let mut plan = Plan::default();
    for (name, hours) in
        [("a", 1.0), ("b", 1.0), ("c", 1.0), ("d", 1.0), ("with-a-name-that-is-far-too-long-to-fit", 60.0)]
    {
        let limits = json!({"five_hour": window(hours, 4 * HOUR), "seven_day": window(65.0, DAY)});
        let report = claude::status_line::decode(&json!({"rate_limits": limits}).to_string(), None).unwrap().usage;
        plan.usage.take_report(&format!("/home/{name}"), name, &report, at(0));
    }
    assert_eq!(plan.board().limits.iter().map(|limit| limit.percent).collect::<Vec<_>>(), [65.0, 65.0, 65.0, 60.0]);
    let usage = plan.whole_view();
    let words = usage.first_to_run_out().unwrap().1.outlook_words(at(0), &jiff::tz::TimeZone::system()).unwrap();
    for width in 50..120 {
        let screen = text(&frame(View { usage: usage.clone().into(), ..busy_day() }, at(0), (width, 24)));
        let header = screen.lines().next().unwrap();
        assert!(
            header.contains("1 needs you") && header.contains("   wi") && header.ends_with(&format!("… 5h {words}")),
            "{screen}"
        );
        assert!(screen.lines().any(|row| row.contains("… 5h  ") && row.contains(&format!("60%  {words}"))), "{screen}");
    }
}

#[test]
fn logins_whose_weeks_end_an_hour_apart_are_told_apart_by_their_five_hours() {
    let mut plan = Plan::default();
    for responses in 1..4 {
        plan.report("a", responses, json!({"five_hour": window(10.0, HOUR), "seven_day": window(8.0, DAY)}));
        plan.report(
            "b",
            responses,
            json!({"five_hour": window(70.0, 3 * HOUR), "seven_day": window(96.0, DAY + HOUR)}),
        );
    }
    assert_eq!(titles(&plan), ["Claude Code 10", "Claude Code (2nd login) 70"]);
    assert_eq!(plan.line("a", 4, week(8.0, DAY)), "5h 10% (resets 11:00) · 7d 8%");
}
