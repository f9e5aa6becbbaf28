//! The weekly limit over its window, as a curve.

use super::{account::Account, limit::WEEK, limit_view::LimitView};
use crate::base::{format, time::Millis};
use alloc::vec::Vec;
use core::time::Duration;
use serde::{Deserialize, Serialize};

/// An hour with no reading of its own shows the last one, up to this age.
const LONGEST_HOLD: Duration = Duration::from_hours(3);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Chart {
    pub start: Millis,
    pub end: Millis,
    pub now: Millis,
    /// The top of the axis: 100, or the next multiple of 25 above the data.
    pub top: f32,
    /// The curve, to be joined by straight lines: 0 at the start, the readings, then the percent now, unless that
    /// is not known for the age of the last.
    pub points: Vec<Point>,
    /// The end of the dashed line from the last point: at the reset, or where the limit runs out.
    pub projection: Option<Point>,
    pub readings: usize,
    /// The whole percent at each hour since the start, where a reading was near enough.
    pub hours: Vec<Option<u16>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Point {
    pub at: Millis,
    pub percent: f32,
}

impl Chart {
    pub const STEP: Duration = Duration::from_hours(1);

    pub(super) fn of(week: &LimitView, account: &Account, now: Millis) -> Option<Self> {
        let (start, end) = (week.resets_at? - WEEK, week.resets_at?);
        let samples = account.history.week(start, end).filter(|sample| sample.at <= now);
        let readings: Vec<_> = samples.map(|sample| Point { at: sample.at, percent: sample.percent }).collect();
        let last_read = readings.last().map_or(week.read_at, |reading| reading.at.max(week.read_at));
        let last = Point { at: if week.lags { last_read } else { now }.max(start), percent: week.percent };
        let hours = (1..).map(|hour| start + Self::STEP * hour).take_while(|hour| *hour <= now).map(|hour| {
            let latest = readings[..readings.partition_point(|reading| reading.at <= hour)].last()?;
            (hour.since(latest.at) <= LONGEST_HOLD).then(|| format::whole_percent(latest.percent) as u16)
        });
        let points: Vec<_> =
            [Point { at: start, percent: 0.0 }].iter().chain(&readings).chain([&last]).copied().collect();
        let top = libm::ceilf(points.iter().fold(100.0, |top, point| point.percent.max(top)) / 25.0) * 25.0;
        let projection = match week.runs_out_at() {
            Some(at) => Some(Point { at: at.max(last.at), percent: 100.0 }),
            None => week.projected.filter(|_| week.percent < 100.0).map(|percent| Point { at: end, percent }),
        };
        let hours = [Some(0)].into_iter().chain(hours).collect();
        Some(Self { start, end, now, top, points, projection, readings: readings.len(), hours })
    }

    /// What to say under a curve that rests on too few readings to have a shape.
    pub fn caveat(&self) -> Option<&'static str> {
        (self.readings < 2).then_some("No earlier readings: this is the average.")
    }

    /// The height of the curve at `at`, if that is within it.
    pub fn percent_at(&self, at: Millis) -> Option<f32> {
        let next = self.points.partition_point(|point| point.at < at);
        let (from, to) = (self.points.get(next.saturating_sub(1))?, self.points.get(next)?);
        Some(from.towards(*to, at))
    }
}

impl Point {
    /// The height at `at` of the straight line from here to `other`.
    pub fn towards(self, other: Self, at: Millis) -> f32 {
        let part = at.since(self.at).as_secs_f32() / other.at.since(self.at).as_secs_f32().max(f32::MIN_POSITIVE);
        self.percent + (other.percent - self.percent) * part.min(1.0)
    }
}
