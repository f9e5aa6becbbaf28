//! Which readings are believed, and what is made of them, on a fake clock.

use andon::{
    agents::claude::{self, cache::CacheFile},
    base::time::Millis,
    compat::claude_monitor,
    device::protocol::{self, Command, Severity},
    model::{
        names::Nicknames,
        usage::{
            AccountView, Cache, News, Outlook, ProjectUse, RefreshOutcome, Rise, SessionUsage, Source, Split, Usage,
            UsageView, moment, timestamp,
        },
    },
};
use jiff::tz::TimeZone;
use serde_json::{Value, json};
use std::time::Duration;

pub const ACCOUNT: &str = "/home/me/.claude";
pub const HOUR: i64 = 3600;
pub const DAY: i64 = 24 * HOUR;

/// Tuesday 3 November 2026, 10:00 UTC.
const START: i64 = 1_793_700_000;

#[derive(Default)]
pub struct Plan {
    pub usage: Usage,
    /// Seconds since [`START`].
    pub clock: i64,
}

pub fn at(seconds: i64) -> Millis {
    Millis::from_seconds(START + seconds)
}

pub fn window(percent: f64, resets: i64) -> Value {
    json!({"used_percentage": percent, "utilization": percent, "resets_at": timestamp(at(resets)).to_string()})
}

fn decode(file: Value) -> Cache {
    serde_json::from_str::<CacheFile>(&file.to_string()).unwrap().into()
}

impl Plan {
    fn decoded(&self, responses: u32, limits: Value) -> SessionUsage {
        let cost = json!({"total_cost_usd": f64::from(responses) * 0.01, "total_duration_ms": self.clock * 1000});
        claude::status_line::decode(&json!({"cost": cost, "rate_limits": limits}).to_string(), None).unwrap().usage
    }

    pub fn report(&mut self, session: &str, responses: u32, limits: Value) -> Vec<Rise> {
        let (report, before) = (self.decoded(responses, limits), self.usage.clone());
        let rises = self.usage.take_report(ACCOUNT, session, &report, at(self.clock));
        assert!(before == self.usage || before.is_new_report(session, &report));
        rises
    }

    pub fn take(&mut self, news: News) -> Vec<Rise> {
        self.usage.take(ACCOUNT, &news, at(self.clock))
    }

    pub fn cache(&mut self, fetched: i64, reply: Value) -> Vec<Rise> {
        self.take(News::Cache(decode(
            json!({"cachedUsageUtilization": {"fetchedAtMs": at(fetched), "utilization": reply}}),
        )))
    }

    pub fn whole_view(&self) -> UsageView {
        // What is shown must survive a checkpoint, and the way to a surface.
        let restored: Usage = serde_json::from_str(&serde_json::to_string(&self.usage).unwrap()).unwrap();
        serde_json::from_str(
            &serde_json::to_string(&restored.view(|_| &claude::DIALECT, &Nicknames::default(), at(self.clock)))
                .unwrap(),
        )
        .unwrap()
    }

    pub fn view(&self) -> AccountView {
        self.whole_view().account(ACCOUNT).cloned().unwrap_or_default()
    }

    /// What the limits' part of that session's status line reads once it has reported.
    pub fn line(&mut self, session: &str, responses: u32, limits: Value) -> String {
        self.report(session, responses, limits.clone());
        let (now, report) = (at(self.clock), self.decoded(responses, limits));
        let limits = self.usage.status_line_limits(ACCOUNT, &report, now);
        limits.iter().filter_map(|limit| limit.status_line_words(now, &TimeZone::UTC)).collect::<Vec<_>>().join(" · ")
    }

    /// The record that a board decodes.
    pub fn board(&self) -> protocol::Usage {
        let line =
            Command::Usage(self.whole_view().record(at(self.clock), &TimeZone::UTC).map(Into::into)).encode(4096);
        let Ok(Command::Usage(Some(usage))) = Command::decode(line.trim_end()) else { panic!("{line}") };
        *usage
    }

    pub fn percents(&self) -> Vec<f32> {
        self.view().limits.iter().map(|limit| limit.percent).collect()
    }
}

#[test]
fn idle_sessions_neither_lower_nor_refresh_a_reading_but_a_new_response_does() {
    let mut plan = Plan::default();
    plan.report("active", 1, json!({"five_hour": window(40.0, 2 * HOUR)}));
    for clock in [60, 120] {
        plan.clock = clock;
        plan.report("idle", 3, json!({"five_hour": window(10.0, 2 * HOUR + 1)}));
        plan.report("expired", 9, json!({"five_hour": window(100.0, -HOUR)}));
        plan.report("active", 1, json!({"five_hour": window(40.0, 2 * HOUR)}));
        assert_eq!((plan.percents(), plan.view().read_at), (vec![40.0], Some(at(0))));
    }
    plan.report("active", 2, json!({"five_hour": window(2.0, 2 * HOUR)}));
    assert_eq!((plan.percents(), plan.view().read_at), (vec![2.0], Some(at(120))));
}

#[test]
fn a_redraw_cannot_undo_a_fall_that_a_response_reported() {
    let mut plan = Plan::default();
    plan.report("idle", 1, json!({"five_hour": window(40.0, 2 * HOUR)}));
    plan.report("active", 1, json!({"five_hour": window(40.0, 2 * HOUR)}));
    plan.report("active", 2, json!({"five_hour": window(2.0, 2 * HOUR)}));
    plan.report("idle", 1, json!({"five_hour": window(40.0, 2 * HOUR)}));
    assert_eq!(plan.percents(), [2.0]);
}

#[test]
fn a_first_report_counts_if_higher_or_of_a_newer_window_and_windows_expire() {
    let mut plan = Plan::default();
    plan.report("a", 1, json!({"five_hour": window(40.0, HOUR), "seven_day": window(4.0, DAY)}));
    plan.report("b", 1, json!({"five_hour": window(41.0, HOUR), "seven_day": null}));
    assert_eq!(plan.percents(), [41.0, 4.0]);
    plan.report("c", 1, json!({"five_hour": window(1.0, 5 * HOUR), "seven_day": {"used_percentage": null}}));
    plan.report("d", 1, json!({"five_hour": window(90.0, HOUR)}));
    assert_eq!(plan.percents(), [1.0, 4.0]);
    assert_eq!(plan.usage.next_deadline(at(30)), Some(at(60)));
    plan.clock = 5 * HOUR;
    assert_eq!(plan.percents(), [4.0]);
    assert_eq!(plan.usage.next_deadline(at(DAY)), None);
}

#[test]
fn an_absurd_reset_time_holds_back_neither_later_readings_nor_their_alerts() {
    let mut plan = Plan::default();
    plan.report("a", 1, json!({"five_hour": window(95.0, 900 * DAY)}));
    plan.report("b", 1, json!({"five_hour": window(20.0, HOUR)}));
    assert_eq!(plan.percents(), [20.0]);
    assert!(plan.report("b", 2, json!({"five_hour": window(91.0, HOUR)}))[0].crosses(90.0));
}

#[test]
fn a_threshold_is_crossed_once_a_window_though_reset_times_jitter() {
    let mut plan = Plan::default();
    let mut crossings = |clock, percent, resets_at: &str| {
        plan.clock = clock;
        let rises = plan.cache(clock, json!({"five_hour": {"utilization": percent, "resets_at": resets_at}}));
        rises.iter().filter(|rise| rise.crosses(90.0)).count()
    };
    assert_eq!(crossings(0, 89, "2026-11-03T11:59:59.9+00:00"), 0);
    assert_eq!(crossings(1, 91, "2026-11-03T11:59:59.684355+00:00"), 1);
    assert_eq!(crossings(2, 91, "2026-11-03T12:00:00.1+00:00"), 0);
    assert_eq!(crossings(3, 50, "2026-11-03T12:00:00Z"), 0);
    assert_eq!(crossings(4, 95, "2026-11-03T12:00:00Z"), 0);
    assert_eq!(crossings(3 * HOUR, 92, "2026-11-03T17:00:00Z"), 1);
}

#[test]
fn a_scoped_limit_can_be_the_tightest_and_null_is_not_zero() {
    let mut plan = Plan::default();
    let scoped = |model: &str, percent| json!({"kind": "weekly_scoped", "percent": percent, "scope": {"model": {"display_name": model}}});
    let limits = json!([
        scoped("A", json!(1)),
        scoped("B", json!(2)),
        scoped("C", json!(3)),
        scoped("Fable", json!(95)),
        scoped("X", json!(null)),
        7
    ]);
    plan.cache(0, json!({"five_hour": null, "seven_day": window(26.0, DAY), "seven_day_opus": null, "limits": limits, "tangerine": {}}));
    assert_eq!(plan.percents(), [26.0, 1.0, 2.0, 3.0, 95.0]);
    let tightest: Vec<_> = plan.view().limits.into_iter().filter(|limit| limit.tightest).collect();
    assert_eq!(
        (&*tightest[0].key, tightest[0].severity, tightest.len()),
        ("weekly_scoped:Fable", Severity::Critical, 1)
    );
    let board = plan.whole_view().record(at(0), &TimeZone::UTC).unwrap().limits;
    assert_eq!((board.len(), &*board[3].label), (4, "This week (Fable)"));
}

#[test]
fn the_cache_and_the_status_line_each_win_when_they_are_later() {
    let mut plan = Plan { clock: 100, ..Plan::default() };
    plan.report("a", 1, json!({"five_hour": window(27.0, HOUR)}));
    plan.cache(50, json!({"five_hour": window(31.0, HOUR), "seven_day": window(18.0, DAY)}));
    let sources =
        |plan: &Plan| plan.view().limits.iter().map(|limit| (limit.percent, limit.source)).collect::<Vec<_>>();
    // The session's first report may be of any age, so the cache's higher figure must be the later one.
    assert_eq!(sources(&plan), [(31.0, Source::Account), (18.0, Source::Account)]);
    plan.report("a", 2, json!({"five_hour": window(3.0, HOUR)}));
    plan.cache(60, json!({"five_hour": window(32.0, HOUR), "seven_day": window(19.0, DAY)}));
    assert_eq!(sources(&plan), [(3.0, Source::StatusLine), (19.0, Source::Account)]);
    plan.clock = 200;
    plan.cache(150, json!({"five_hour": window(2.0, HOUR), "seven_day": window(19.0, DAY)}));
    plan.cache(160, json!({"five_hour": null, "limits": []}));
    plan.take(News::Cache(Cache::default()));
    assert_eq!((plan.percents(), plan.view().read_at), (vec![2.0, 19.0], Some(at(150))));
}

#[test]
fn another_login_does_not_inherit_the_figures() {
    let mut plan = Plan::default();
    let usage = json!({"fetchedAtMs": at(0), "accountUuid": "one", "utilization": {"five_hour": window(31.0, HOUR)}});
    for (login, expected) in [("one", vec![31.0]), ("two", vec![])] {
        plan.take(News::Cache(decode(
            json!({"cachedUsageUtilization": usage, "oauthAccount": {"accountUuid": login}}),
        )));
        assert_eq!(plan.percents(), expected);
    }
}

#[test]
fn a_throttled_refresh_backs_off_and_keeps_the_figures_with_their_age() {
    let mut plan = Plan::default();
    plan.cache(0, json!({"seven_day": window(18.0, DAY)}));
    let mut wait = |outcome| {
        plan.take(News::Refresh(outcome));
        let wait = plan.view().refresh.unwrap().next_at().since(at(plan.clock)).as_secs();
        plan.clock += wait as i64;
        assert_eq!(
            (plan.percents(), plan.view().read_at, plan.view().limits[0].resets_at),
            (vec![18.0], Some(at(0)), Some(at(DAY)))
        );
        wait / 60
    };
    assert_eq!([(); 5].map(|()| wait(RefreshOutcome::Stale)), [10, 20, 40, 60, 60]);
    assert_eq!(wait(RefreshOutcome::Fresh), 5);
    assert!(RefreshOutcome::Stale.words("Claude Code").contains("throttled"));
}

#[test]
fn pace_projection_and_run_out_time() {
    let mut plan = Plan::default();
    plan.report("a", 1, json!({"five_hour": window(40.0, 7200), "seven_day": window(3.0, 7 * DAY - HOUR)}));
    let words = |plan: &Plan| {
        plan.view().limits.iter().map(|limit| limit.outlook_words(at(0), &TimeZone::UTC)).collect::<Vec<_>>()
    };
    assert_eq!(words(&plan), [Some("on pace for 67%".into()), None]);
    assert_eq!(plan.line("new", 0, json!(null)), "5h 40% (resets 12:00) · 7d 3%");
    plan.report("a", 2, json!({"five_hour": window(75.0, 10_800)}));
    assert_eq!(
        (plan.view().limits[0].outlook, plan.view().blocked_until()),
        (Some(Outlook::RunsOut { at: at(2400) }), None)
    );
    plan.report("a", 3, json!({"five_hour": window(100.0, 10_800)}));
    assert_eq!((words(&plan)[0].as_deref(), plan.view().blocked_until()), (Some("limit reached"), Some(at(10_800))));
}

#[test]
fn instants_are_written_by_the_zones_rules_for_that_instant() {
    // Summer time ended here on Sunday 1 November 2026.
    let zone = TimeZone::posix("EST5EDT,M3.2.0,M11.1.0").unwrap();
    let mut plan = Plan { clock: -4 * DAY, ..Plan::default() };
    plan.report("a", 1, json!({"seven_day": window(3.0, 0)}));
    assert_eq!(plan.view().limits[0].reset_words(at(-4 * DAY), &zone).unwrap(), "resets Tue 05:00, in 4 d 0 h");
    assert_eq!(moment(at(-3 * DAY), at(-4 * DAY), &zone), "Sat 06:00");
    let days = plan.view().chart.unwrap().days(&zone);
    let hours: Vec<_> = days.windows(2).map(|pair| (pair[0].1, pair[1].0.since(pair[0].0).as_secs() / 3600)).collect();
    assert_eq!(hours, [("Tue", 18), ("Wed", 24), ("Thu", 24), ("Fri", 24), ("Sat", 24), ("Sun", 25), ("Mon", 24)]);
}

#[test]
fn history_keeps_changes_and_hourly_repeats_for_35_days() {
    let mut plan = Plan::default();
    for (number, (minutes, percent)) in (1..).zip([(0, 1.0), (30, 1.0), (61, 1.0), (62, 2.4), (400, 9.0)]) {
        plan.clock = minutes * 60;
        plan.report("a", number, json!({"seven_day": window(percent, 7 * DAY - HOUR - 60 + i64::from(number))}));
    }
    let chart = plan.view().chart.unwrap();
    assert_eq!(chart.points.iter().map(|point| point.percent).collect::<Vec<_>>(), [0.0, 1.0, 1.0, 2.4, 9.0, 9.0]);
    assert_eq!(chart.hours, [Some(0), None, Some(1), Some(2), Some(2), Some(2), None, None]);

    let kept = |plan: &Plan| plan.usage.account(ACCOUNT).unwrap().history.samples().len();
    let line = r#"{"t":"2026-10-20T07:00:00.0000000-03:00","p":4.5,"r":null}"#;
    let imported = News::History(vec![claude_monitor::history::sample(line).unwrap(); 2]);
    for _ in 0..2 {
        plan.take(imported.clone());
        assert_eq!(kept(&plan), 5);
    }
    plan.clock = 35 * DAY + HOUR;
    plan.take(News::History(Vec::new()));
    assert_eq!(kept(&plan), 3);
}

#[test]
fn plans_and_extra_usage_are_named_as_claude_monitor_names_them() {
    for (kind, tier, name) in [
        ("claude_max", json!("default_claude_max_20x"), "Max 20x"),
        ("claude_pro", json!(null), "Pro"),
        ("claude_new_thing", json!(5), "New Thing"),
    ] {
        let cache = decode(json!({"oauthAccount": {"organizationType": kind, "organizationRateLimitTier": tier}}));
        assert_eq!(&*cache.plan.unwrap().name, name);
    }
    for (reply, words) in [
        (json!({"spend": {"enabled": false}}), "off"),
        (
            json!({"extra_usage": {"is_enabled": true, "used_credits": 310, "currency": "EUR"}}),
            "EUR 3.10 this month, no limit",
        ),
        (
            json!({"spend": {"enabled": true, "severity": "critical", "used": {"amount_minor": 5, "exponent": 0}, "limit": {"amount_minor": 500}}}),
            "$5.00 of $5.00 this month, limit reached",
        ),
    ] {
        let cache = decode(json!({"cachedUsageUtilization": {"fetchedAtMs": 1, "utilization": reply}}));
        assert_eq!(cache.extra.unwrap().words(), words);
    }
}

/// A week at 20 %, half of it Claude Code's, in seven projects.
fn full_plan() -> Plan {
    let mut plan = Plan::default();
    let reply = json!({
        "five_hour": window(27.0, 2 * HOUR),
        "seven_day": window(20.0, 7 * DAY - 2 * HOUR),
        "seven_day_breakdown": {"rows": [{"key": "claude_code", "percent": 50}, {"key": "chat", "display_name": "Chats", "percent": 50}, {"key": "cowork", "percent": 0}]},
        "extra_usage": {"is_enabled": true, "used_credits": 1240, "monthly_limit": 5000},
    });
    let account =
        json!({"organizationRateLimitTier": "default_claude_max_5x", "subscriptionCreatedAt": "2026-02-14T20:13:20Z"});
    plan.take(News::Cache(decode(
        json!({"cachedUsageUtilization": {"fetchedAtMs": at(0), "utilization": reply}, "oauthAccount": account}),
    )));
    let project = |(name, weight): (char, f64)| ProjectUse {
        root: format!("/src/{name}"),
        weight,
        weight_today: weight / 2.0,
        ..ProjectUse::default()
    };
    let projects = ('a'..).zip([40.0, 20.0, 10.0, 10.0, 10.0, 6.0, 4.0]).map(project).collect();
    plan.take(News::Split(Some(Split { since: at(-2 * HOUR), today_ends: at(HOUR), projects, ..Split::default() })));
    plan
}

#[test]
fn projects_share_claude_codes_part_of_the_week_until_the_day_or_the_week_ends() {
    let mut plan = full_plan();
    let shares = |plan: &Plan| {
        plan.view()
            .projects
            .iter()
            .map(|row| format!("{} {:.1} {:.1}", row.name, row.week, row.today))
            .collect::<Vec<_>>()
    };
    assert_eq!(shares(&plan), ["a 4.0 2.0", "b 2.0 1.0", "c 1.0 0.5", "d 1.0 0.5", "e 1.0 0.5", "other 1.0 0.5"]);
    plan.clock = HOUR;
    assert_eq!(shares(&plan)[0], "a 4.0 0.0");
    plan.clock = 8 * DAY;
    plan.report("a", 1, json!({"seven_day": window(1.0, 14 * DAY)}));
    assert_eq!((shares(&plan), plan.view().apps), (vec![], vec![]));
}

#[test]
fn boards_and_claude_monitors_clients_get_the_forms_they_know() {
    let (view, zone) = (full_plan().whole_view(), TimeZone::fixed(jiff::tz::offset(-3)));
    let line = Command::Usage(view.record(at(0) + Duration::from_secs(12), &zone).map(Into::into)).encode(4096);
    let expected = "usage account\tage=12\tlimit=5-hour limit|27|7188|normal\tlimit=This week|20|597588|normal\
        \tsplit=Claude Code:50|Chats:50\tnow=1793700012|-10800\twindows=18000|604800\tplan=Max 5x||1771100000\
        \textra=on|12.40|50.00|USD\thistory=1793692800|3600|0,,20\tproject=a|4|2\tproject=b|2|1";
    assert!(
        line.starts_with(expected) && line.trim_end().ends_with("\tproject=other|1|0.5\toutlooks=pace:45|none"),
        "{line}"
    );

    let reply = claude_monitor::usage::reply(&view, false, &zone);
    let session = json!({"key": "session", "label": "5-hour limit", "percent": 27.0, "resets_at": "2026-11-03T09:00:00.0000000-03:00", "severity": "normal"});
    assert_eq!((&reply["limits"][0], &reply["read_at"]), (&session, &json!("2026-11-03T07:00:00")));
    assert_eq!(reply["extra_usage"], json!({"state": "on", "currency": "USD", "used": "12.40", "limit": "50.00"}));
    assert_eq!(
        (&reply["week_by_hour"], &reply["plan"]["since"]),
        (&json!("1793692800|3600|0,,20"), &json!("2026-02-14"))
    );
    assert_eq!(UsageView::default().record(at(0), &zone), None);
    assert_eq!(claude_monitor::usage::reply(&UsageView::default(), true, &zone)["limits"], json!([]));
}
