//! The weekly limit's readings over the last five weeks.

use super::limit::{MOST_PERCENT, WEEK_TOLERANCE, near};
use crate::base::time::Millis;
use alloc::vec::Vec;
use core::time::Duration;

pub const KEPT_FOR: Duration = Duration::from_hours(35 * 24);

/// An unchanged percent is noted again after this long, which tells a quiet hour from one without readings.
const REPEAT_AFTER: Duration = Duration::from_hours(1);

/// Five weeks of hourly samples and every tenth of a percent, with room to spare. The oldest go first.
const MOST_SAMPLES: usize = 8000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    pub at: Millis,
    pub percent: f32,
    pub resets_at: Option<Millis>,
}

impl Sample {
    /// Whether it is neither too old to keep nor from the future.
    pub fn is_kept(&self, now: Millis) -> bool {
        (now - KEPT_FOR..=now).contains(&self.at)
    }

    pub fn is_possible(&self) -> bool {
        (0.0..=MOST_PERCENT).contains(&self.percent)
    }

    fn repeats(&self, earlier: &Self) -> bool {
        let same_window = match (self.resets_at, earlier.resets_at) {
            (Some(own), Some(other)) => near(own, other, WEEK_TOLERANCE),
            (own, other) => own == other,
        };
        self.at == earlier.at || (same_window && self.percent == earlier.percent && self.at < earlier.at + REPEAT_AFTER)
    }
}

/// Oldest first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct WeeklyHistory(pub Vec<Sample>);

impl WeeklyHistory {
    /// Adding a sample a second time changes nothing.
    pub fn add(&mut self, samples: &[Sample], now: Millis) {
        for sample in samples.iter().filter(|sample| sample.is_kept(now)) {
            let place = self.0.partition_point(|known| known.at <= sample.at);
            if !self.0[..place].last().is_some_and(|earlier| sample.repeats(earlier)) {
                self.0.insert(place, *sample);
            }
        }
        let expired = self.0.partition_point(|sample| sample.at < now - KEPT_FOR);
        self.0.drain(..expired.max(self.0.len().saturating_sub(MOST_SAMPLES)));
    }

    pub fn samples(&self) -> &[Sample] {
        &self.0
    }

    /// The samples of the week from `start` to `end`. One with no reset time belongs to the week it was taken in.
    pub fn week(&self, start: Millis, end: Millis) -> impl Iterator<Item = &Sample> {
        let since = &self.0[self.0.partition_point(|sample| sample.at < start)..];
        let is_of_week = move |sample: &&Sample| sample.resets_at.is_none_or(|reset| near(reset, end, WEEK_TOLERANCE));
        since.iter().filter(is_of_week).filter(|sample| sample.is_possible())
    }
}
