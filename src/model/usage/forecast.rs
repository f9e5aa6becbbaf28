//! Where a limit is heading.
//!
//! A week is forecast from its average so far, since nights and weekends make any shorter span misleading. A limit of a
//! few hours is forecast from recent use: the present pace goes on for a while, and then gives way to the usual one.

use super::limit::{Reading, Scope};
use crate::{
    base::time::Millis,
    device::pace::{self, Pace},
};
use core::time::Duration;

/// How many minutes of use make up the present pace, and the recent one.
const PRESENT: f32 = 3.0;
const RECENT: f32 = 12.0;

/// How many minutes the present pace is expected to last.
const LASTS: f32 = 15.0;

/// The usual pace is the window's average, but at most this many times the recent one: whoever has slowed down or
/// stopped is not expected back at full speed.
const MOST_RECOVERY: f32 = 3.0;

/// A response or a refresh can take this long, so only a longer silence counts as a pause.
const LONGEST_GAP: Duration = Duration::from_mins(5);

/// Early in a window a forecast would be noise, unless this percent has gone already.
const TELLING_PERCENT: f32 = 25.0;

/// A fall of more percent than this is no crossing of two sessions' responses: the count has begun again.
const LARGEST_JITTER: f32 = 5.0;

/// The user is warned when the end is this part of a window away (an hour in five), and half of the limit has gone.
const NOTICE: f32 = 0.2;
const WARNING_PERCENT: f32 = 50.0;

/// Two moving averages of a limit's rise, in percent a minute, as of a reading.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trend {
    pub present: f32,
    pub recent: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Forecast {
    /// The percent at the reset.
    pub projected: f32,
    /// Only if that is before the reset.
    pub runs_out_at: Option<Millis>,
}

impl Trend {
    /// After a rise of `percent`, spread evenly over `span`.
    fn after(self, percent: f32, span: Duration) -> Self {
        let moved = |pace: f32, memory: f32| {
            let age = (minutes(span) / memory).max(f32::EPSILON);
            pace * libm::expf(-age) - percent / memory * libm::expm1f(-age) / age
        };
        Self { present: moved(self.present, PRESENT), recent: moved(self.recent, RECENT) }
    }
}

impl Reading {
    /// The trend of this reading, which comes after `earlier` in the same window.
    pub(super) fn trend_since(&self, earlier: &Self) -> Option<Trend> {
        let rise = self.limit.percent - earlier.limit.percent;
        let trend = earlier.trend().filter(|_| self.limit.scope() == Scope::Hours && rise >= -LARGEST_JITTER)?;
        Some(trend.after(rise, self.at.since(earlier.at)))
    }

    /// A window's first reading has only the average to go by.
    fn trend(&self) -> Option<Trend> {
        self.trend.or_else(|| self.average(self.at).map(|average| Trend { present: average, recent: average }))
    }

    /// The percent a minute since the window began.
    fn average(&self, now: Millis) -> Option<f32> {
        let gone = now.since(self.limit.resets_at? - self.limit.window?);
        Some(self.limit.percent / minutes(gone.max(LONGEST_GAP)))
    }

    pub(super) fn pace(&self, now: Millis) -> Option<Pace> {
        let (window, left) = (self.limit.window?, self.limit.resets_at?.since(now));
        Some(Pace::new(self.limit.percent, whole_seconds(window), whole_seconds(left)))
    }

    /// `None` while it is too early to tell.
    pub(super) fn forecast(&self, now: Millis) -> Option<Forecast> {
        let (pace, percent) = (self.pace(now)?, self.limit.percent);
        let in_seconds = |seconds: u32| now + Duration::from_secs(seconds.into());
        if self.limit.scope() != Scope::Hours {
            let runs_out_at =
                if let pace::Outlook::RunsOutIn(left) = pace.outlook { Some(in_seconds(left)) } else { None };
            return Some(Forecast { projected: pace.projected?, runs_out_at });
        }
        if pace.projected.is_none() && percent < TELLING_PERCENT {
            return None;
        }
        let trend = self.trend()?.after(0.0, now.since(self.at + LONGEST_GAP));
        let (present, usual) = (trend.present.max(0.0), self.average(now)?.min(MOST_RECOVERY * trend.recent.max(0.0)));
        let percent_in = |seconds: u32| {
            let ahead = seconds as f32 / 60.0;
            percent + usual * ahead - (present - usual) * LASTS * libm::expm1f(-ahead / LASTS)
        };
        let left = whole_seconds(self.limit.resets_at?.since(now));
        let projected = percent_in(left);
        let runs_out = projected > 100.0 && percent < 100.0;
        let runs_out_at = runs_out.then(|| in_seconds(first_second(left, |second| percent_in(second) >= 100.0)));
        Some(Forecast { projected, runs_out_at })
    }

    /// Whether it is time to tell the user that the limit will run out.
    pub(super) fn is_running_out(&self, now: Millis) -> bool {
        let end = self.forecast(now).and_then(|forecast| forecast.runs_out_at).zip(self.limit.window);
        self.limit.percent >= WARNING_PERCENT
            && !self.is_old(now)
            && end.is_some_and(|(at, window)| at.since(now) <= window.mul_f32(NOTICE))
    }
}

/// The first second up to `last` from which `holds` is true.
fn first_second(mut last: u32, holds: impl Fn(u32) -> bool) -> u32 {
    let mut first = 0;
    while first < last {
        let middle = first.midpoint(last);
        if holds(middle) { last = middle } else { first = middle + 1 }
    }
    last
}

fn minutes(span: Duration) -> f32 {
    span.as_secs_f32() / 60.0
}

/// To the nearest second.
pub fn whole_seconds(span: Duration) -> u32 {
    u32::try_from(span.saturating_add(Duration::from_millis(500)).as_secs()).unwrap_or(u32::MAX)
}
