//! A plan limit's average pace so far. It is the forecast for a week, and on a board whose host sends none.

use super::protocol::Severity;

/// Before this much of a window has passed, one burst of work would project to nonsense.
const LEAST_ELAPSED: f32 = 0.05;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pace {
    /// How much of the window has passed, from 0 to 1: where an even pace would be now.
    pub elapsed: f32,
    /// The percent at the reset, if the average so far holds. `None` early in the window.
    pub projected: Option<f32>,
    pub outlook: Outlook,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outlook {
    Reached,
    TooEarly,
    /// It reaches 100 % this many seconds from now, before the reset.
    RunsOutIn(u32),
    /// It ends the window at this percent.
    OnPaceFor(f32),
    /// Its window ended this many seconds ago. Only a host can say so.
    ResetAgo(u32),
}

impl Pace {
    /// `window` is the limit's length and `left` the time until its reset, both in seconds.
    pub fn new(percent: f32, window: u32, left: u32) -> Self {
        let gone = window.saturating_sub(left) as f32;
        let elapsed = gone / window.max(1) as f32;
        let projected = (elapsed >= LEAST_ELAPSED).then(|| percent / elapsed);
        let outlook = match projected {
            _ if percent >= 100.0 => Outlook::Reached,
            None => Outlook::TooEarly,
            Some(end) if end > 100.0 => Outlook::RunsOutIn(libm::roundf(gone * (100.0 - percent) / percent) as u32),
            Some(end) => Outlook::OnPaceFor(end),
        };
        Self { elapsed, projected, outlook }
    }
}

/// The colour of a limit's bar: green, amber or red. What the server reported can only raise it.
pub fn severity(percent: f32, reported: Option<Severity>) -> Severity {
    let by_percent = match percent {
        ..50.0 => Severity::Normal,
        ..80.0 => Severity::Warning,
        _ => Severity::Critical,
    };
    by_percent.max(reported.unwrap_or(Severity::Normal))
}
