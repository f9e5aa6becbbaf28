//! Plan usage on the Tab5: a tile, a page and the screensaver, which share their rows.

mod chart;
pub mod page;
mod rows;
pub mod saver;

use super::layout::Scale;
use crate::{
    base::format,
    device::{
        clock::Clock,
        draw::{Colour, Rect, colour::*},
        pace::{self, Outlook, Pace},
        protocol::{HostClock, Limit, Severity, Usage},
        scene::{Align, Pen, Scene},
    },
};
use alloc::string::String;
use core::time::Duration;

const TITLE: &str = "Plan usage";
/// Nothing here is shown to the second, so time moves in steps and the screen rests between them.
const STEP_SECONDS: u32 = 10;

/// A `usage` line, and when it arrived.
pub struct Reading {
    pub usage: Usage,
    received: Duration,
}

/// A reading as it stands now, with the board's own timer added to the host's times.
#[derive(Clone, Copy)]
struct Current<'a> {
    usage: &'a Usage,
    elapsed: u32,
}

impl Reading {
    /// `None` if there is no limit to show.
    pub fn new(usage: Usage, received: Duration) -> Option<Self> {
        (!usage.limits.is_empty()).then_some(Self { usage, received })
    }

    fn at(&self, clock: &Clock) -> Current<'_> {
        Current { usage: &self.usage, elapsed: clock.seconds_since(self.received) / STEP_SECONDS * STEP_SECONDS }
    }
}

impl Current<'_> {
    fn updated(self) -> String {
        alloc::format!("updated {}", format::age(self.usage.age.saturating_add(self.elapsed)))
    }

    fn clock(self) -> Option<HostClock> {
        self.usage.clock.map(|clock| HostClock { now: clock.now + i64::from(self.elapsed), ..clock })
    }

    fn resets_in(self, limit: &Limit) -> Option<u32> {
        limit.resets_in.map(|seconds| seconds.saturating_sub(self.elapsed))
    }

    fn pace(self, limit: &Limit) -> Option<Pace> {
        Some(Pace::new(limit.percent, limit.window?, self.resets_in(limit)?))
    }

    fn outlook(self, limit: &Limit) -> Option<Outlook> {
        match limit.outlook {
            Some(Outlook::RunsOutIn(seconds)) => Some(Outlook::RunsOutIn(seconds.saturating_sub(self.elapsed))),
            Some(Outlook::ResetAgo(seconds)) => Some(Outlook::ResetAgo(seconds.saturating_add(self.elapsed))),
            told => told.or_else(|| Some(self.pace(limit)?.outlook)),
        }
    }

    /// The words for a limit's outlook, and their colour.
    fn outlook_words(self, limit: &Limit) -> Option<(Colour, String)> {
        Some(match self.outlook(limit)? {
            Outlook::Reached => (colour(Severity::Critical).towards(WHITE, 25), "limit reached".into()),
            Outlook::TooEarly => return None,
            Outlook::RunsOutIn(seconds) => {
                let when = self.moment(seconds).unwrap_or_else(|| alloc::format!("in {}", format::duration(seconds)));
                (colour(Severity::Warning), alloc::format!("runs out {when}"))
            }
            Outlook::OnPaceFor(end) => (DIM, alloc::format!("on pace for {}", format::percent(end))),
            Outlook::ResetAgo(seconds) => (DIM, alloc::format!("reset {}", format::age(seconds))),
        })
    }

    /// The local time this many seconds from now.
    fn moment(self, seconds: u32) -> Option<String> {
        let clock = self.clock()?;
        let local =
            |at: i64| at + i64::from(self.usage.shift.filter(|shift| shift.now <= at).unwrap_or(clock).utc_offset);
        Some(format::moment(local(clock.now + i64::from(seconds)), local(clock.now), 0))
    }

    /// `words`, and after them an age that the figure has of its own.
    fn aged(self, words: &str, age: Option<u32>) -> String {
        let with_age = |age: u32| alloc::format!("{words} ({})", format::age(age.saturating_add(self.elapsed)));
        age.map_or_else(|| words.into(), with_age)
    }

    /// A heading, which says whose its figures are if the limits are of several accounts.
    fn heading(self, words: &str) -> String {
        if self.usage.account.is_empty() { words.into() } else { alloc::format!("{}: {words}", self.usage.account) }
    }
}

const fn colour(severity: Severity) -> Colour {
    match severity {
        Severity::Normal => Colour(56, 176, 72),
        Severity::Warning => Colour(240, 160, 32),
        Severity::Critical => Colour(224, 48, 48),
    }
}

fn bar_colour(limit: &Limit) -> Colour {
    colour(pace::severity(limit.percent, limit.severity))
}

pub fn tile(scene: &mut Scene, card: Rect, scale: Scale, reading: &Reading, clock: &Clock) {
    let current = reading.at(clock);
    scene.panel(card, scale.radius, CARD);
    let (mut stack, gap, _) = scale.stack(card.inset(scale.radius + 4, 0));
    scene.text(stack.take_top(scale.title_height()), Align::Centre, Pen(scale.title, WHITE), TITLE);
    stack.take_top(gap);
    let footer = stack.take_bottom(scale.status_height());
    scene.text(footer, Align::Centre, Pen(scale.detail.min(scale.status * 4 / 5).max(16), DIM), &current.updated());
    rows::draw(scene, stack, current, rows::Notes::Resets);
}
