//! Token counts, split the way they are priced.

use core::{iter::Sum, ops::AddAssign};
use serde::{Deserialize, Serialize};

/// The counts of one response, or a sum of them. Sums saturate, since counts come from outside.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Tokens {
    pub input: u64,
    pub output: u64,
    pub cache_write_5m: u64,
    pub cache_write_1h: u64,
    pub cache_read: u64,
}

impl Tokens {
    /// Everything that was sent to the model, cached or not.
    pub fn prompt(&self) -> u64 {
        [self.cache_write_5m, self.cache_write_1h, self.cache_read].into_iter().fold(self.input, u64::saturating_add)
    }

    /// For comparing work whose models' prices are not known: the cost in tokens of input, at the ratios usual among vendors.
    pub fn typical_weight(&self) -> f64 {
        let written = self.cache_write_5m as f64 + self.cache_write_1h as f64;
        self.input as f64 + 1.25 * written + 0.1 * self.cache_read as f64 + 6.0 * self.output as f64
    }

    pub fn total(&self) -> u64 {
        self.prompt().saturating_add(self.output)
    }
}

impl AddAssign for Tokens {
    fn add_assign(&mut self, other: Self) {
        self.input = self.input.saturating_add(other.input);
        self.output = self.output.saturating_add(other.output);
        self.cache_write_5m = self.cache_write_5m.saturating_add(other.cache_write_5m);
        self.cache_write_1h = self.cache_write_1h.saturating_add(other.cache_write_1h);
        self.cache_read = self.cache_read.saturating_add(other.cache_read);
    }
}

impl Sum for Tokens {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        let mut sum = Self::default();
        counts.for_each(|tokens| sum += tokens);
        sum
    }
}
