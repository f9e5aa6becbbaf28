//! One plan limit, as last read.

use super::forecast::Trend;
use crate::{
    base::{format::capitalised, text::Text, time::Millis},
    device::protocol::Severity,
};
use alloc::{format, string::String};
use core::{cmp::Ordering, time::Duration};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

pub const WEEK: Duration = Duration::from_hours(7 * 24);

/// Two readings of one window can give reset times a little apart. The next window's is a whole length away.
pub const WEEK_TOLERANCE: Duration = Duration::from_mins(90);
pub(super) const HOURS_TOLERANCE: Duration = Duration::from_mins(5);

/// The request that crosses a limit is let through, so a window can end a little over it.
pub const MOST_PERCENT: f32 = 125.0;

/// A cap on spending has no such bound, since it can be lowered at any time. This is all that a row has room for.
const MOST_PERCENT_OF_A_CAP: f32 = 999.0;

/// A reading is old after one such part of its window: half an hour in five.
const FRESH_PART: u32 = 10;

const HOUR: Duration = Duration::from_hours(1);
const YEAR: Duration = Duration::from_hours(366 * 24);

#[derive(Clone, Debug, PartialEq)]
pub struct Limit {
    /// The agent's own name for it.
    pub key: Text,
    /// The time from one reset to the next, if known.
    pub window: Option<Duration>,
    /// What it limits, such as one model, if not all use.
    pub part: Option<Text>,
    pub percent: f32,
    pub resets_at: Option<Millis>,
    /// The server's own opinion.
    pub severity: Option<Severity>,
}

/// What a limit holds back, in the order shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Scope {
    /// All use, for less than a week.
    Hours,
    /// All use, for a week. Its readings are charted, and shared out among the projects.
    Week,
    Part,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    StatusLine,
    /// The agent's cache of what the account reports.
    Account,
}

impl Source {
    pub fn word(self) -> &'static str {
        match self {
            Self::StatusLine => "statusline",
            Self::Account => "account",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Reading {
    pub limit: Limit,
    pub source: Source,
    pub at: Millis,
    /// It came from a session with no new response, so it may be much older than `at`.
    pub secondhand: bool,
    /// `None` until a limit of a few hours has been read twice in its window.
    pub trend: Option<Trend>,
    /// The user has been told that the limit will run out in this window.
    pub warned: bool,
}

impl Limit {
    pub fn scope(&self) -> Scope {
        match (self.window, &self.part) {
            (_, Some(_)) => Scope::Part,
            (Some(WEEK), _) => Scope::Week,
            (Some(window), _) if window < WEEK => Scope::Hours,
            _ => Scope::Other,
        }
    }

    /// `5-hour limit`, `This week`, or either with the part of use that it limits.
    pub fn label(&self) -> Text {
        self.with_part(match self.length() {
            _ if self.window == Some(WEEK) => "This week".into(),
            Some((count, unit)) => format!("{count}-{unit} limit"),
            None => capitalised(&self.key.replace('_', " ")),
        })
    }

    /// `5h`, `7d` or `spend`, likewise.
    pub fn short_label(&self) -> Text {
        self.with_part(match self.length() {
            Some((count, unit)) => format!("{count}{}", &unit[..1]),
            None => self.key.trim_end_matches("_limit").replace('_', " "),
        })
    }

    fn length(&self) -> Option<(u64, &'static str)> {
        let hours = self.window?.as_secs().div_ceil(3600);
        Some(if hours > 24 && hours % 24 == 0 { (hours / 24, "day") } else { (hours, "hour") })
    }

    fn with_part(&self, label: String) -> Text {
        self.part.as_ref().map_or_else(|| label.clone(), |part| format!("{label} ({part})")).into()
    }

    /// Whether these figures can have been true `at` this time. A reset is at most a window away, give or take the
    /// server's rounding and a clock that is off.
    pub fn is_possible(&self, at: Millis) -> bool {
        let (most, furthest) = self
            .window
            .map_or((MOST_PERCENT_OF_A_CAP, at + YEAR), |window| (MOST_PERCENT, at + window + (window / 7).max(HOUR)));
        (0.0..=most).contains(&self.percent)
            && self.resets_at.is_none_or(|reset| (at - YEAR..=furthest).contains(&reset))
    }

    pub(super) fn is_same_window(&self, other: &Self) -> bool {
        self.compare_window(other) == Some(Ordering::Equal)
    }

    /// Whether this limit's window is older than, the same as or newer than `other`'s, if both are known.
    pub(super) fn compare_window(&self, other: &Self) -> Option<Ordering> {
        let tolerance = if self.window == Some(WEEK) { WEEK_TOLERANCE } else { HOURS_TOLERANCE };
        let (own, other) = (self.resets_at?, other.resets_at?);
        Some(if near(own, other, tolerance) { Ordering::Equal } else { own.cmp(&other) })
    }

    /// Whether this must be later than `other`, whenever it was read: use only grows within a window.
    pub(super) fn supersedes(&self, other: &Self) -> bool {
        match self.compare_window(other) {
            Some(Ordering::Less) => false,
            Some(Ordering::Greater) => true,
            // An account with no window open reports 0 % and no reset time.
            None if self.resets_at.is_some() && other.percent == 0.0 => true,
            Some(Ordering::Equal) | None => self.percent > other.percent,
        }
    }
}

impl Reading {
    pub(super) fn new(limit: &Limit, source: Source, at: Millis) -> Self {
        Self { limit: limit.clone(), source, at, secondhand: false, trend: None, warned: false }
    }

    /// Whether much may have been used since. A full window stays full until its reset.
    pub(super) fn is_old(&self, now: Millis) -> bool {
        let Limit { window, percent, resets_at, .. } = self.limit;
        let stays_full = percent >= 100.0 && window.is_some() && resets_at.is_some();
        !stays_full && now.since(self.at) > window.unwrap_or(WEEK) / FRESH_PART
    }

    /// Without a reset time, a reading is good for one window at the most.
    pub fn expires_at(&self) -> Millis {
        self.limit.resets_at.unwrap_or(self.at + self.limit.window.unwrap_or(WEEK))
    }
}

pub(super) fn near(one: Millis, other: Millis, tolerance: Duration) -> bool {
    one.since(other).max(other.since(one)) <= tolerance
}

impl Serialize for Severity {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.word())
    }
}

impl<'de> Deserialize<'de> for Severity {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_word(&String::deserialize(deserializer)?).ok_or_else(|| D::Error::custom("unknown severity"))
    }
}
