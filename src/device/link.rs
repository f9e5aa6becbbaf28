//! Whether the host is still there, and how bright the screen is without it.

use super::{clock::Clock, protocol::Command};
use core::time::Duration;

/// Two missed heartbeats.
const LOST_AFTER: Duration = Duration::from_secs(60);
/// How long a screen stays lit with nothing to show.
pub const DARK_AFTER: Duration = Duration::from_secs(30 * 60);

#[derive(Clone, Copy, Debug, Default)]
pub struct Link {
    /// A host that never pings, such as a script, is never missed.
    armed: bool,
    lost: bool,
    heard_at: Duration,
    /// When something last happened that should light the screen.
    pub woken_at: Duration,
    /// Whether the host has shown that it is andon, and so will act on `GO`.
    understands_go: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backlight {
    On,
    Dim,
    Saver,
    Off,
}

impl Link {
    /// Notes a line from the host; `None` if it was no command.
    pub fn hear(&mut self, command: Option<&Command>, now: Duration) {
        if command.is_some_and(|command| !command.is_heartbeat()) {
            return;
        }
        if self.lost {
            *self = Self { lost: false, woken_at: now, ..*self };
        }
        self.heard_at = now;
        match command {
            Some(Command::Ping) => self.armed = true,
            Some(Command::Overall(..) | Command::Mute(_)) => self.understands_go = true,
            Some(Command::Session(session)) => self.understands_go |= session.activity.needs_you.is_some(),
            _ => {}
        }
    }

    pub fn advance(&mut self, clock: &Clock) {
        self.lost = self.armed && clock.reached(self.heard_at + LOST_AFTER);
    }

    pub const fn is_lost(&self) -> bool {
        self.lost
    }

    pub const fn can_go(&self) -> bool {
        self.understands_go && !self.lost
    }

    pub const fn is_armed(&self) -> bool {
        self.armed
    }

    pub fn backlight(&self, clock: &Clock) -> Backlight {
        match self.lost {
            false => Backlight::On,
            true if clock.reached(self.heard_at.max(self.woken_at) + DARK_AFTER) => Backlight::Off,
            true => Backlight::Dim,
        }
    }

    pub const fn word(&self) -> &'static str {
        match (self.armed, self.lost) {
            (false, _) => "unarmed",
            (true, false) => "ok",
            (true, true) => "lost",
        }
    }
}

impl Backlight {
    pub const fn word(self) -> &'static str {
        match self {
            Self::On => "on",
            Self::Dim => "dim",
            Self::Saver => "saver",
            Self::Off => "off",
        }
    }
}
