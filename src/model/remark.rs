//! The few words about time that go beside a session's state, such as `wakes in 4m`.

use super::view::SessionView;
use crate::base::time::Millis;
use core::time::Duration;
use serde::Serialize;

/// A prompt cache is mentioned for this long before it expires.
const CACHE_NOTICE: Duration = Duration::from_mins(2);

/// Context use over this percent is shown even where there is little room.
pub const FULL_CONTEXT: f64 = 80.0;

/// `words`, and then the time between now and `at`. It holds no present time, so a surface can tick it by itself.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Remark {
    pub words: &'static str,
    pub at: Millis,
    /// It is shown from this instant, and until that one if there is one.
    pub from: Millis,
    pub until: Option<Millis>,
}

impl Remark {
    /// The time that follows the words, or `None` while the remark is not shown.
    pub fn span(&self, now: Millis) -> Option<Duration> {
        let is_shown = self.from <= now && self.until.is_none_or(|until| now < until);
        is_shown.then(|| now.since(self.at).max(self.at.since(now)))
    }
}

impl SessionView {
    pub fn remark(&self) -> Option<Remark> {
        let countdown = |words, at, from| Remark { words, at, from, until: Some(at) };
        let snoozed = self.snoozed_until.map(|at| countdown("snoozed for", at, self.state_since));
        let wakes = self.wakes_at.map(|at| countdown("wakes in", at, self.state_since));
        let quiet = self.quiet_since.map(|at| Remark { words: "quiet for", at, from: at, until: None });
        let cache = self.cache_expires_at.filter(|_| self.needs_you || self.unseen);
        let cache = cache.map(|at| countdown("cache expires in", at, at - CACHE_NOTICE));
        snoozed.or(wakes).or(quiet).or(cache).filter(|_| !self.lost)
    }
}
