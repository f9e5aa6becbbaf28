//! Bytes on their way to a board. The protocol has no flow control and a board drops what its receive buffer can't
//! hold, so this reckons how full that buffer is from the slowest pace at which the board reads.

use crate::device::protocol::{Command, Feature, Version};
use std::time::{Duration, Instant};

/// How much of a board's buffer a line may find taken, so that small news never holds up a change of state.
#[derive(Clone, Copy, Debug)]
pub enum Priority {
    /// A heartbeat, or something that the user asked for.
    First,
    State,
    /// What a session is doing, its events, and plan usage.
    Detail,
}

#[derive(Clone, Copy, Debug)]
struct Intake {
    buffer: u32,
    bytes_a_second: u32,
}

impl Intake {
    fn of(version: &Version) -> Self {
        let buffer = if version.has(Feature::Sessions) || version.has(Feature::Events) { 8192 } else { 1024 };
        // The original firmware takes a sixteenth of its buffer in a pass of up to 50 ms. andon's takes all of it
        // at each frame, and is allowed 200 ms for one.
        let bytes_a_second = if version.has(Feature::Overall) { buffer * 5 } else { buffer / 16 * 20 };
        Self { buffer, bytes_a_second }
    }

    fn time_for(self, bytes: usize) -> Duration {
        Duration::from_secs(bytes as u64) / self.bytes_a_second
    }

    /// The most that may be waiting when a line of `length` bytes is added.
    fn room_before(self, length: usize, priority: Priority) -> usize {
        // An eighth is kept for the bytes that arrive just after a pass has read.
        let eighths = |count: u32| (self.buffer / 8 * count) as usize;
        match priority {
            Priority::First => eighths(7).saturating_sub(length),
            Priority::State => eighths(6).saturating_sub(length),
            Priority::Detail => eighths(1),
        }
    }
}

pub struct Outbox {
    /// Lines that the port has yet to take.
    unwritten: Vec<u8>,
    intake: Intake,
    line_limit: usize,
    /// When the board will have read everything that was queued.
    read_by: Instant,
}

/// The board has no room for a line until this time.
#[derive(Clone, Copy, Debug)]
pub struct Full(pub Instant);

impl Outbox {
    pub fn new(now: Instant) -> Self {
        let unknown = Version::default();
        Self { unwritten: Vec::new(), intake: Intake::of(&unknown), line_limit: unknown.line_limit(), read_by: now }
    }

    pub fn suit(&mut self, version: &Version) {
        (self.intake, self.line_limit) = (Intake::of(version), version.line_limit());
    }

    pub fn offer(&mut self, command: &Command, priority: Priority, now: Instant) -> Result<(), Full> {
        self.offer_line(&command.encode(self.line_limit), priority, now)
    }

    /// `line` ends with its `\n`.
    pub fn offer_line(&mut self, line: &str, priority: Priority, now: Instant) -> Result<(), Full> {
        let allowed = self.intake.time_for(self.intake.room_before(line.len(), priority));
        if self.read_by > now + allowed {
            return Err(Full(self.read_by - allowed));
        }
        self.read_by = self.read_by.max(now) + self.intake.time_for(line.len());
        self.unwritten.extend_from_slice(line.as_bytes());
        Ok(())
    }

    pub fn unwritten(&self) -> &[u8] {
        &self.unwritten
    }

    pub fn mark_written(&mut self, count: usize) {
        self.unwritten.drain(..count);
    }
}
