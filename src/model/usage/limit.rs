//! One plan limit, as last read.

use crate::{
    device::{protocol::Severity, text::Text},
    model::{json::Object, time::Millis},
};
use alloc::{format, string::String};
use core::{cmp::Ordering, time::Duration};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

pub const SESSION: &str = "session";
pub const WEEKLY: &str = "weekly_all";
pub const SCOPED: &str = "weekly_scoped";

pub const WEEK: Duration = Duration::from_hours(7 * 24);
const FIVE_HOURS: Duration = Duration::from_hours(5);

/// Two readings of one window can give reset times a little apart. The next window's is a whole length away.
pub const WEEK_TOLERANCE: Duration = Duration::from_mins(90);
const SESSION_TOLERANCE: Duration = Duration::from_mins(5);

/// A limit can pass 100 %, but not by this much.
const MOST_PERCENT: f32 = 999.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Limit {
    /// `session`, `weekly_all`, `weekly_scoped:<model>`, or a kind that is new to us.
    pub key: Text,
    pub percent: f32,
    pub resets_at: Option<Millis>,
    /// The server's own opinion.
    pub severity: Option<Severity>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    StatusLine,
    /// Claude Code's cache of what the account reports.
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
}

impl Limit {
    /// `None` without a percent: null is not zero.
    pub(super) fn decode(key: &str, entry: &Object, percent_key: &str) -> Option<Self> {
        Some(Self {
            key: Text::new(key).cut(64),
            percent: percent(entry, percent_key)?,
            resets_at: instant(entry, "resets_at"),
            severity: entry.value("severity"),
        })
    }

    pub fn label(&self) -> Text {
        match (self.key.as_str(), self.key.split_once(':')) {
            (SESSION, _) => "Current session".into(),
            (WEEKLY, _) => "This week".into(),
            (SCOPED, _) => "This week (scoped)".into(),
            (_, Some((SCOPED, model))) => format!("This week ({model})").into(),
            (kind, _) => kind.replace('_', " ").into(),
        }
    }

    pub fn window(&self) -> Option<Duration> {
        match self.key.as_str() {
            SESSION => Some(FIVE_HOURS),
            key => key.starts_with("weekly").then_some(WEEK),
        }
    }

    /// Whether this limit's window is older than, the same as or newer than `other`'s, if both are known.
    pub(super) fn compare_window(&self, other: &Self) -> Option<Ordering> {
        let tolerance = if self.window() == Some(WEEK) { WEEK_TOLERANCE } else { SESSION_TOLERANCE };
        let (own, other) = (self.resets_at?, other.resets_at?);
        Some(if near(own, other, tolerance) { Ordering::Equal } else { own.cmp(&other) })
    }

    /// Whether this must be later than `other`, whenever it was read: use only grows within a window.
    fn supersedes(&self, other: &Self) -> bool {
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
    /// A reset that lies whole windows ahead is a mistake, and must not make every true reading look old.
    pub(super) fn is_plausible(&self) -> bool {
        self.limit
            .resets_at
            .zip(self.limit.window())
            .is_none_or(|(resets_at, window)| resets_at <= self.at + 2 * window)
    }

    /// Whether `other` is the better word, whenever it was read.
    pub(super) fn yields_to(&self, other: &Limit) -> bool {
        other.supersedes(&self.limit)
            || (!self.is_plausible() && other.compare_window(&self.limit) == Some(Ordering::Less))
    }

    /// Without a reset time, a reading is good for one window at the most.
    pub fn expires_at(&self) -> Millis {
        self.limit.resets_at.unwrap_or(self.at + self.limit.window().unwrap_or(WEEK))
    }
}

pub(super) fn near(one: Millis, other: Millis, tolerance: Duration) -> bool {
    one.since(other).max(other.since(one)) <= tolerance
}

pub(super) fn percent(object: &Object, key: &str) -> Option<f32> {
    object.value::<f32>(key).filter(|percent| *percent >= 0.0).map(|percent| percent.min(MOST_PERCENT))
}

/// RFC 3339 text or Unix seconds.
pub(super) fn instant(object: &Object, key: &str) -> Option<Millis> {
    let instant = match object.value::<f64>(key) {
        Some(seconds) => jiff::Timestamp::from_millisecond((seconds * 1000.0) as i64),
        None => object.string(key)?.parse(),
    };
    instant.ok().map(|instant| Millis(instant.as_millisecond()))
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
