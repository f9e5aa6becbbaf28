//! When to ask the user's own agent to refresh its cache, given how the last attempts went.

use crate::base::{text::Text, time::Millis};
use alloc::{format, string::String};
use core::time::Duration;
use serde::{Deserialize, Serialize};

const INTERVAL: Duration = Duration::from_mins(5);

/// The wait doubles with each failure in a row, up to this. Asking again at once prolongs the throttling.
const LONGEST_WAIT: Duration = Duration::from_hours(1);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RefreshOutcome {
    Fresh,
    /// The client ran, and the cache stayed as it was. It doesn't say why.
    Stale,
    /// The client uses an API key, or is signed out.
    NoPlan,
    Failed(Text),
}

impl RefreshOutcome {
    pub fn words(&self, agent: &str) -> String {
        match self {
            Self::Fresh => "ok".into(),
            Self::Stale => format!("{agent} got no new figures: it is probably being throttled, or is offline"),
            Self::NoPlan => format!("{agent} has no plan limits: it uses an API key, or is signed out"),
            Self::Failed(why) => format!("the refresh failed: {why}"),
        }
    }
}

/// The last attempt.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Refresh {
    pub outcome: RefreshOutcome,
    pub at: Millis,
    pub failures: u32,
}

impl Refresh {
    pub(super) fn after(previous: Option<&Self>, outcome: RefreshOutcome, at: Millis) -> Self {
        let failures = previous.map_or(0, |previous| previous.failures).saturating_add(1);
        Self { failures: if outcome == RefreshOutcome::Fresh { 0 } else { failures }, outcome, at }
    }

    /// An attempt that seems to lie in the future was made before the clock was set back.
    pub fn is_due(&self, now: Millis) -> bool {
        !(self.at..self.next_at()).contains(&now)
    }

    pub fn next_at(&self) -> Millis {
        self.at + INTERVAL.saturating_mul(2_u32.saturating_pow(self.failures)).min(LONGEST_WAIT)
    }
}
