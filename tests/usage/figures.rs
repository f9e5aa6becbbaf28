//! Figures that can't be true, old ones, rounding and resets, as the surfaces are given them.

use super::limits::{DAY, HOUR, Plan, at, window};
use crate::seeded;
use andon::{
    base::format,
    device::pace,
    model::usage::{News, Outlook, ProjectUse, RefreshOutcome, Split},
};
use jiff::tz::TimeZone;
use proptest::prelude::*;
use serde_json::{Value, json};

#[test]
fn a_figure_that_cannot_be_true_is_neither_shown_nor_alerted_on() {
    let bad =
        [(-5.0, HOUR), (250.0, HOUR), (1_793_700_000.0, HOUR), (1e300, HOUR), (95.0, 9 * HOUR), (95.0, -900 * DAY)];
    for (percent, reset) in bad {
        let mut plan = Plan::default();
        plan.report("a", 1, json!({"five_hour": window(40.0, HOUR)}));
        plan.clock = 60;
        let limits = json!({"five_hour": window(percent, reset)});
        let rises = [plan.report("a", 2, limits.clone()), plan.cache(60, limits)].concat();
        assert_eq!((plan.percents(), rises, plan.view().reset), (vec![40.0], vec![], vec![]), "{percent} {reset}");
    }
    let mut plan = Plan::default();
    let reply = |percent: f64| {
        json!({
            "seven_day": window(percent, DAY),
            "seven_day_breakdown": {"rows": [{"key": "chat", "percent": 400}]},
            "extra_usage": {"is_enabled": true, "used_credits": -1240},
        })
    };
    plan.cache(0, reply(103.0));
    plan.cache(DAY / 2, reply(5.0));
    assert_eq!((plan.percents(), plan.view().apps, plan.view().extra), (vec![103.0], vec![], None));
}

/// A cache with the week at 10 %, a tenth of that the only project's, and 4.5 days later the week at 80 %.
fn after_an_old_cache(fetched: i64) -> Plan {
    let (mut plan, reset) = (Plan::default(), fetched + 6 * DAY);
    plan.clock = fetched + 9 * DAY / 2;
    let scoped = json!({"kind": "weekly_scoped", "percent": 12, "resets_at": at(reset).seconds(), "scope": {"model": {"display_name": "Fable"}}});
    let apps = json!({"rows": [{"key": "claude_code", "percent": 10}, {"key": "chat", "percent": 90}]});
    let extra = json!({"is_enabled": true, "used_credits": 1240});
    let week = window(10.0, reset);
    plan.cache(
        fetched,
        json!({"seven_day": week, "limits": [scoped], "seven_day_breakdown": apps, "extra_usage": extra}),
    );
    plan.report("a", 1, json!({"seven_day": window(80.0, reset)}));
    plan.take(one_project(reset - 7 * DAY));
    plan
}

fn one_project(since: i64) -> News {
    let projects = vec![ProjectUse { root: "/api".into(), weight: 1.0, ..ProjectUse::default() }];
    News::Split(Some(Split { since: at(since), projects, ..Split::default() }))
}

#[test]
fn what_other_apps_used_stays_theirs_through_rounding_and_without_a_row_for_the_agent() {
    let both = json!([{"key": "chat", "percent": 90}, {"key": "claude_code", "percent": 10}]);
    let chats = json!([{"key": "chat", "percent": 100}]);
    for (then, rows, share) in [(41.4, &both, "4%"), (40.0, &chats, "1%"), (41.4, &chats, "0%"), (80.0, &chats, "41%")]
    {
        let mut plan = Plan::default();
        plan.cache(0, json!({"seven_day": window(then, DAY), "seven_day_breakdown": {"rows": rows}}));
        plan.take(one_project(-6 * DAY));
        (1..3).for_each(|responses| drop(plan.report("a", responses, json!({"seven_day": window(41.0, DAY)}))));
        assert_eq!(format::percent(plan.view().projects[0].week), share, "{then} {rows}");
    }
}

#[test]
fn an_old_figure_has_its_own_age_and_an_old_share_is_of_the_old_total() {
    let plan = after_an_old_cache(0);
    let (view, board) = (plan.view(), plan.board());
    let ages: Vec<_> = view.limits.iter().map(|limit| limit.age_words(at(plan.clock))).collect();
    assert_eq!((ages, view.limits[1].outlook), (vec![None, Some("as of 4 d ago".into())], None));
    assert_eq!((view.lagging_fetch(), view.extra.is_some()), (Some(at(0)), true));
    assert_eq!((board.age, board.limits[0].age), (0, None));
    assert_eq!([board.limits[1].age, board.fetched], [Some(388_800); 2]);
    assert_eq!(&*board.limits[1].label, "This week, Fable");
    // Chats had used 9 % of the limit.
    assert_eq!(format::percent(view.projects[0].week), "71%");
    assert_eq!(after_an_old_cache(-4 * DAY).view().extra, None, "that was October's");
}

#[test]
fn an_old_reading_has_its_age_and_no_forecast_though_nothing_newer_is_known() {
    let mut plan = Plan { clock: 3 * DAY, ..Plan::default() };
    let rises = plan.cache(0, json!({"seven_day": window(90.0, 5 * DAY)}));
    assert!(!rises[0].warns);
    assert_eq!(plan.line("new", 0, json!(null)), "7d 90%, as of 3 d ago");
    assert_eq!(plan.whole_view().first_to_run_out(), None);
    assert_eq!(plan.board().limits[0].outlook, Some(pace::Outlook::TooEarly));
    let chart = plan.view().chart.unwrap();
    assert_eq!((chart.points.last().unwrap().at, chart.projection), (at(0), None));
}

#[test]
fn a_reading_grows_old_at_a_deadline_unless_its_limit_is_full() {
    for (percent, age) in [(40.0, Some("as of 31 min ago".to_owned())), (100.0, None)] {
        let mut plan = Plan::default();
        plan.report("a", 1, json!({"five_hour": window(percent, 2 * HOUR)}));
        plan.clock = HOUR / 2;
        assert!(!plan.view().limits[0].lags);
        plan.clock = plan.usage.next_deadline(at(plan.clock)).unwrap().since(at(0)).as_secs() as i64;
        assert_eq!(plan.view().limits[0].age_words(at(plan.clock)), age);
    }
}

#[test]
fn a_window_that_has_ended_keeps_its_place_and_says_so() {
    let mut plan = Plan::default();
    plan.cache(0, json!({"five_hour": window(90.0, HOUR), "seven_day": window(50.0, DAY)}));
    let shown = |plan: &Plan| {
        let (view, now) = (plan.view(), at(plan.clock));
        let words =
            view.all_limits().into_iter().map(|it| (it.percent, it.outlook_words(now, &TimeZone::UTC).unwrap()));
        words.map(|(percent, words)| format!("{percent} {words}")).collect::<Vec<_>>()
    };
    plan.clock = 3 * HOUR;
    plan.cache(plan.clock, json!({"five_hour": null, "seven_day": window(50.0, DAY)}));
    assert_eq!(shown(&plan), ["0 reset 2 h ago", "50 on pace for 57%"]);
    plan.clock = 3 * DAY;
    assert_eq!(shown(&plan), ["0 reset 2 d ago", "0 reset 2 d ago"]);
    assert_eq!(plan.board().limits[1].outlook, Some(pace::Outlook::ResetAgo(172_800)));
    assert_eq!(plan.usage.next_deadline(at(plan.clock)), None);
    plan.report("a", 1, json!({"five_hour": window(2.0, 3 * DAY + HOUR)}));
    assert_eq!((plan.percents(), plan.view().reset.len()), (vec![2.0], 1));

    let mut plan = Plan { clock: 9 * DAY, ..Plan::default() };
    assert_eq!(plan.cache(0, json!({"seven_day": window(95.0, DAY)})), []);
    assert_eq!(shown(&plan), ["0 reset 8 d ago"], "first read long after");
}

#[test]
fn a_gateways_spend_limit_is_a_limit() {
    let mut plan = Plan::default();
    assert_eq!(plan.line("a", 1, json!({"spend_limit": window(62.8, 20 * DAY)})), "spend 63%");
    assert_eq!(plan.line("a", 2, json!({"spend_limit": window(180.0, 20 * DAY)})), "spend 180% (resets 23 Nov 10:00)");
    let limit = &plan.view().limits[0];
    assert_eq!((&*limit.key, &*limit.label, limit.outlook), ("spend_limit", "Spend limit", Some(Outlook::Reached)));
}

#[test]
fn a_failed_refresh_is_no_news_once_limits_have_arrived() {
    let mut plan = Plan::default();
    plan.take(News::Refresh(RefreshOutcome::NoPlan));
    assert!(plan.view().failed_refresh().is_some());
    plan.clock = 5;
    plan.report("a", 1, json!({"five_hour": window(40.0, HOUR)}));
    assert_eq!(plan.view().failed_refresh(), None);
}

proptest! {
    #![proptest_config(seeded::cases(400))]

    #[test]
    fn a_board_rounds_as_the_host_does_and_only_a_full_limit_reads_100(
        percent in prop_oneof![0.0..110.0_f64, 99.4..100.0_f64, 26.4..26.6_f64, 0.0..1.0_f64],
    ) {
        let mut plan = Plan::default();
        let limits: Value = json!({"five_hour": window(percent, HOUR)});
        plan.report("a", 1, limits);
        let (host, board) = (plan.percents()[0], plan.board().limits[0].percent);
        prop_assert_eq!(format::share(host), format::share(board));
        prop_assert_eq!(format::percent(host), format::percent(board));
        prop_assert_eq!(format::whole_percent(host) >= 100, host >= 100.0);
    }
}
