//! Pace, and how figures are written.

use crate::seeded;
use andon::{
    base::format,
    device::{
        pace::{Outlook, Pace, severity},
        protocol::{Extra, HostClock, Plan, Severity},
    },
};
use proptest::prelude::*;

#[test]
fn pace_projects_the_average_so_far() {
    let steady = Pace::new(40.0, 18000, 7200);
    assert!(matches!(steady.outlook, Outlook::OnPaceFor(end) if (end - 66.67).abs() < 0.01));
    assert_eq!(steady.elapsed, 0.6);
    let fast = Pace::new(75.0, 18000, 10800);
    assert_eq!((fast.projected, fast.outlook), (Some(187.5), Outlook::RunsOutIn(2400)));
    assert_eq!(Pace::new(100.0, 18000, 17999).outlook, Outlook::Reached);
    for (window, left) in [(18000, 17200), (18000, 99999), (0, 0)] {
        assert_eq!(Pace::new(30.0, window, left).outlook, Outlook::TooEarly);
    }
}

#[test]
fn a_reported_severity_only_raises_the_colour() {
    use Severity::*;
    let cases = [(49.9, None), (50.0, None), (80.0, Some(Normal)), (1.0, Some(Warning)), (1.0, Some(Critical))];
    assert_eq!(
        cases.map(|(percent, reported)| severity(percent, reported)),
        [Normal, Warning, Critical, Warning, Critical]
    );
}

#[test]
fn spans_are_written_for_a_glance() {
    assert_eq!(
        [0_u32, 42, 303, 3599, 3900, 173_520].map(format::stopwatch),
        ["0s", "42s", "5m03s", "59m59s", "1h5m", "2d0h12m"]
    );
    assert_eq!([1, 3541, 7500, 471_600].map(format::duration), ["1 min", "1 h 00 min", "2 h 05 min", "5 d 11 h"]);
    assert_eq!([59, 60, 14_399, 400_000].map(format::age), ["just now", "1 min ago", "3 h ago", "4 d ago"]);
    assert_eq!([0.0, 0.4, 4.5].map(format::share), ["0%", "<1%", "5%"]);
}

#[test]
fn moments_are_in_the_hosts_local_time() {
    // Thursday 5 November 2026, 13:00 local.
    let clock = HostClock { now: 1_793_894_400, utc_offset: -10800 };
    let moments = [3929, 39_570, 6 * 86_400, 15 * 86_400]
        .map(|later| format::moment(clock.now + later, clock.now, clock.utc_offset));
    assert_eq!(moments, ["14:05", "Fri 00:00", "Wed 13:00", "20 Nov 13:00"]);
}

#[test]
fn plans_and_money_leave_out_what_is_unknown() {
    let plan = |status: &str, since| Plan { name: "Pro".into(), status: status.into(), since }.words(0);
    assert_eq!([plan("", None), plan("past_due", None)], ["Pro", "Pro, past due"]);
    assert_eq!(plan("active", Some(1_771_100_000)), "Pro, active since 14 Feb 2026");
    let extra = |cap: Option<&str>, currency: &str, full| {
        Extra::On { used: "3.10".into(), cap: cap.map(Into::into), currency: currency.into(), full }.words()
    };
    assert_eq!(extra(None, "", false), "$3.10 this month, no limit");
    assert_eq!(extra(Some("9.00"), "BRL", false), "R$3.10 of R$9.00 this month");
    assert_eq!(extra(Some("3.10"), "EUR", true), "EUR 3.10 of EUR 3.10 this month, limit reached");
}

proptest! {
    #![proptest_config(seeded::cases(3000))]

    #[test]
    fn dates_agree_with_a_calendar_library(at in 0_i64..14_000_000_000) {
        let expected = jiff::Timestamp::from_second(at).unwrap().strftime("%a %-d %b %Y").to_string();
        prop_assert_eq!(format!("{} {}", format::weekday(format::local_day(at, 0)), format::date(at, 0)), expected);
    }
}
