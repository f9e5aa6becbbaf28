//! Turns samples of the button or the touch panel into presses.

use core::time::Duration;

/// A contact counts as a new press only after it has been seen open twice, this far apart. One sample would not do: a
/// GT911 reports no finger between two of its scans, and the next sample may come after a slow frame.
pub const DEBOUNCE: Duration = Duration::from_millis(40);

#[derive(Clone, Copy)]
pub enum Contact {
    Open,
    Closed,
    Opening { until: Duration },
}

impl Contact {
    /// Returns whether this is a new press.
    pub fn sample(&mut self, is_down: bool, now: Duration) -> bool {
        let was_open = matches!(self, Self::Open);
        *self = match *self {
            _ if is_down => Self::Closed,
            Self::Closed => Self::Opening { until: now + DEBOUNCE },
            Self::Opening { until } if now < until => Self::Opening { until },
            Self::Opening { .. } | Self::Open => Self::Open,
        };
        was_open && is_down
    }

    /// When it must next be sampled, even if nothing touches it.
    pub const fn due(self) -> Option<Duration> {
        if let Self::Opening { until } = self { Some(until) } else { None }
    }
}
