//! Claude's keys for its plan limits, and the window that each stands for.

use crate::{
    base::text::Text,
    model::{
        json::Object,
        usage::{Limit, WEEK},
    },
};
use core::time::Duration;

pub const SESSION: &str = "session";
pub const WEEKLY: &str = "weekly_all";

/// What a company's gateway allows. The client does not say over what time.
pub const SPEND: &str = "spend_limit";

/// A weekly limit on one model, whose name follows after a colon.
pub const SCOPED: &str = "weekly_scoped";

/// `None` without a percent: null is not zero. A kind that is new to us has no window, unless it is a weekly one.
pub fn decode(key: &str, entry: &Object, percent_key: &str) -> Option<Limit> {
    let key = Text::new(key).cut(64);
    let (window, part) = match key.as_str() {
        SESSION => (Some(Duration::from_hours(5)), None),
        WEEKLY => (Some(WEEK), None),
        other => {
            let part = other.strip_prefix("weekly_").map(|rest| rest.strip_prefix("scoped:").unwrap_or(rest));
            (part.map(|_| WEEK), part.map(|part| part.replace('_', " ").into()))
        }
    };
    let (percent, resets_at) = (entry.percent(percent_key)?, entry.instant("resets_at"));
    Some(Limit { key, window, part, percent, resets_at, severity: entry.value("severity") })
}
