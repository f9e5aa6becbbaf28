//! The phrases of a usage view that name a local time. Each instant is written by the zone's rules for that instant.

use super::{
    cache::{Extra, Plan},
    chart::Chart,
    forecast::whole_seconds,
    limit::{Scope, Source},
    limit_view::{LimitView, Outlook},
};
use crate::{
    base::{format, time::Millis},
    device::protocol,
};
use alloc::{format, string::String, vec::Vec};
use jiff::{Span, Timestamp, tz::TimeZone};
use serde::Serialize;

/// Words in which `{}` stands for the local time of an instant. A browser fills that in itself, since it may be in
/// another zone than the daemon.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Phrase {
    words: String,
    at: Option<Millis>,
}

impl Phrase {
    pub fn new(words: impl Into<String>, at: Option<Millis>) -> Self {
        Self { words: words.into(), at }
    }

    pub fn local(&self, now: Millis, zone: &TimeZone) -> String {
        self.at.map_or_else(|| self.words.clone(), |at| self.words.replace("{}", &moment(at, now, zone)))
    }
}

/// An instant outside the calendar's range reads as the nearer end of it.
pub fn timestamp(at: Millis) -> Timestamp {
    Timestamp::from_millisecond(at.0).unwrap_or(if at.0 < 0 { Timestamp::MIN } else { Timestamp::MAX })
}

pub(super) fn utc_offset(at: Millis, zone: &TimeZone) -> i32 {
    zone.to_offset(timestamp(at)).seconds()
}

/// `14:05` today, `Wed 04:00` within six days, else `20 Nov 04:00`.
pub fn moment(at: Millis, now: Millis, zone: &TimeZone) -> String {
    let local = |instant: Millis| instant.seconds() + i64::from(utc_offset(instant, zone));
    format::moment(local(at), local(now), 0)
}

impl LimitView {
    /// `resets Wed 04:00, in 5 d 11 h`.
    pub fn reset_phrase(&self, now: Millis) -> Option<Phrase> {
        let left = format::duration(whole_seconds(self.resets_at?.since(now)));
        Some(Phrase::new(format!("resets {{}}, in {left}"), self.resets_at))
    }

    /// `on pace for 67%`, `runs out Tue 18:30`, `limit reached` or `reset 2 h ago`.
    pub fn outlook_phrase(&self, now: Millis) -> Option<Phrase> {
        let words = match self.outlook? {
            Outlook::Reached => "limit reached".into(),
            Outlook::RunsOut { .. } => "runs out {}".into(),
            Outlook::OnPace { percent } => format!("on pace for {}", format::percent(percent)),
            Outlook::Reset { at } => format!("reset {}", age(at, now)),
        };
        Some(Phrase::new(words, self.runs_out_at()))
    }

    pub fn reset_words(&self, now: Millis, zone: &TimeZone) -> Option<String> {
        self.reset_phrase(now).map(|phrase| phrase.local(now, zone))
    }

    pub fn outlook_words(&self, now: Millis, zone: &TimeZone) -> Option<String> {
        self.outlook_phrase(now).map(|phrase| phrase.local(now, zone))
    }

    /// `as of 4 d ago`, if the limit is shown with its age.
    pub fn age_words(&self, now: Millis) -> Option<String> {
        self.lags.then(|| format!("as of {}", age(self.read_at, now)))
    }

    /// `5h 80% (resets 17:00), runs out 15:40`, `7d 4%` or `7d 4%, as of 3 d ago`. A longer window's reset is named only
    /// once it matters. `None` for a limit on one model, which may not be the session's.
    pub fn status_line_words(&self, now: Millis, zone: &TimeZone) -> Option<String> {
        let short = self.scope == Scope::Hours;
        // A few hours are never far enough away to need their day.
        let time = |at: Millis| moment(at, if short { at } else { now }, zone);
        let reset = self.resets_at.filter(|_| short || self.outlook == Some(Outlook::Reached));
        let reset = reset.map(|at| format!(" (resets {})", time(at))).unwrap_or_default();
        let end = self.runs_out_at().map(|at| format!("runs out {}", time(at))).or_else(|| self.age_words(now));
        let end = end.map(|words| format!(", {words}")).unwrap_or_default();
        let is_named =
            self.scope != Scope::Part && (self.window_seconds.is_some() || self.source == Source::StatusLine);
        is_named.then(|| format!("{} {}{reset}{end}", self.short_label, format::percent(self.percent)))
    }
}

/// `12 min ago`.
pub fn age(at: Millis, now: Millis) -> String {
    format::age(whole_seconds(now.since(at)))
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

/// The start of the local day that is `days` after today, or the epoch if that is before it.
pub fn midnight(now: Millis, zone: &TimeZone, days: i64) -> Millis {
    let today = zone.to_datetime(timestamp(now)).date();
    let day = Span::new().try_days(days).and_then(|span| today.checked_add(span));
    let start = day.and_then(|day| day.to_zoned_datetime(zone.clone()));
    Millis(start.map_or(0, |start| start.timestamp().as_millisecond().max(0)))
}
