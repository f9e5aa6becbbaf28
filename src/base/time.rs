//! Instants and spans.

use core::{
    ops::{Add, Sub},
    time::Duration,
};
use serde::{Deserialize, Serialize};

/// An instant, in milliseconds since the Unix epoch. Arithmetic saturates, since times come from outside.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Millis(pub i64);

impl Millis {
    pub fn from_seconds(seconds: i64) -> Self {
        Self(seconds.saturating_mul(1000))
    }

    /// From Windows' count of 100 ns since 1601.
    pub fn from_file_time(ticks: i64) -> Self {
        const MILLIS_FROM_1601_TO_1970: i64 = 11_644_473_600_000;
        Self(ticks / 10_000 - MILLIS_FROM_1601_TO_1970)
    }

    pub fn seconds(self) -> i64 {
        self.0.div_euclid(1000)
    }

    /// The time from `earlier` to this instant; zero if the clock went backwards.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_millis(u64::try_from(self.0.saturating_sub(earlier.0)).unwrap_or(0))
    }
}

fn whole_millis(span: Duration) -> i64 {
    i64::try_from(span.as_millis()).unwrap_or(i64::MAX)
}

impl Add<Duration> for Millis {
    type Output = Self;

    fn add(self, span: Duration) -> Self {
        Self(self.0.saturating_add(whole_millis(span)))
    }
}

impl Sub<Duration> for Millis {
    type Output = Self;

    fn sub(self, span: Duration) -> Self {
        Self(self.0.saturating_sub(whole_millis(span)))
    }
}
