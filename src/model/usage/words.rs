//! The phrases of a usage view that name a local time. Each instant is written by the zone's rules for that instant.

use super::{
    cache::{Extra, Plan},
    limit::Scope,
    view::{AccountView, Chart, LimitView, Outlook, whole_seconds},
};
use crate::{
    base::{format, time::Millis},
    device::protocol,
};
use alloc::{format, string::String, vec::Vec};
use jiff::{Timestamp, tz::TimeZone};

/// An instant outside the calendar's range reads as the nearer end of it.
pub fn timestamp(at: Millis) -> Timestamp {
    Timestamp::from_millisecond(at.0).unwrap_or(if at.0 < 0 { Timestamp::MIN } else { Timestamp::MAX })
}

pub(super) fn utc_offset(at: Millis, zone: &TimeZone) -> i32 {
    zone.to_offset(timestamp(at)).seconds()
}

/// `14:05` today, `Wed 04:00` within six days, else `20 Nov`.
pub fn moment(at: Millis, now: Millis, zone: &TimeZone) -> String {
    let local = |instant: Millis| instant.seconds() + i64::from(utc_offset(instant, zone));
    format::moment(local(at), local(now), 0)
}

impl LimitView {
    /// `resets Wed 04:00, in 5 d 11 h`.
    pub fn reset_words(&self, now: Millis, zone: &TimeZone) -> Option<String> {
        let at = self.resets_at?;
        Some(format!("resets {}, in {}", moment(at, now, zone), format::duration(whole_seconds(at.since(now)))))
    }

    /// `on pace for 67%`, `runs out Tue 18:30` or `limit reached`.
    pub fn outlook_words(&self, now: Millis, zone: &TimeZone) -> Option<String> {
        Some(match self.outlook? {
            Outlook::Reached => "limit reached".into(),
            Outlook::RunsOut { at } => format!("runs out {}", moment(at, now, zone)),
            Outlook::OnPace { percent } => format!("on pace for {}", format::percent(percent)),
        })
    }
}

impl AccountView {
    /// `5h 27% (resets 14:00)` and `7d 4%`. The week's reset is named only once it matters.
    pub fn status_line_parts(&self, now: Millis, zone: &TimeZone) -> Vec<String> {
        let part = |scope| {
            let (limit, short) = (self.limit(scope)?, scope == Scope::Hours);
            let hours = limit.window_seconds? / 3600;
            let window = if short { format!("{hours}h") } else { format!("{}d", hours / 24) };
            let reset = limit.resets_at.filter(|_| short || limit.outlook == Some(Outlook::Reached));
            // A few hours are never far enough away to need their day.
            let reset = reset.map(|at| format!(" (resets {})", moment(at, if short { at } else { now }, zone)));
            Some(format!("{window} {}{}", format::percent(limit.percent), reset.unwrap_or_default()))
        };
        [Scope::Hours, Scope::Week].into_iter().filter_map(part).collect()
    }
}

impl Chart {
    /// The start of the chart and each local midnight in it, with the name of the day that follows.
    pub fn days(&self, zone: &TimeZone) -> Vec<(Millis, &'static str)> {
        let next = |day: &jiff::ZonedDateTime| day.tomorrow().and_then(|day| day.start_of_day()).ok();
        let days = core::iter::successors(Some(timestamp(self.start).to_zoned_datetime(zone.clone())), next);
        let named = |at: Millis| (at, format::weekday(format::local_day(at.seconds(), utc_offset(at, zone))));
        days.map(|day| Millis(day.timestamp().as_millisecond())).take_while(|at| *at < self.end).map(named).collect()
    }
}

impl Plan {
    /// `Max 5x, since 14 Feb 2026`.
    pub fn words(&self, zone: &TimeZone) -> String {
        self.record().words(self.since.map_or(0, |since| utc_offset(since, zone)))
    }

    /// No agent keeps the subscription's status, so that is left empty.
    pub(super) fn record(&self) -> protocol::Plan {
        protocol::Plan { name: self.name.clone(), status: Default::default(), since: self.since.map(Millis::seconds) }
    }
}

impl Extra {
    /// `off`, or `$12.40 of $50.00 this month`.
    pub fn words(&self) -> String {
        self.record().words()
    }

    pub(super) fn record(&self) -> protocol::Extra {
        let (Self::On(spend) | Self::Full(spend)) = self.clone() else { return protocol::Extra::Off };
        let full = matches!(self, Self::Full(_));
        protocol::Extra::On { used: spend.used, cap: spend.limit, currency: spend.currency, full }
    }
}
