//! Replies on their way to a host that may be slow, or not there at all.

use super::{board::Board, protocol::Reply};
use alloc::vec::Vec;
use core::time::Duration;

/// A screenshot's row, and room for several answers behind it. A reply that doesn't fit is dropped whole.
const MAX_BYTES: usize = 8192;
/// A host that takes nothing for this long has gone. The next one must not get its answers, least of all a `GO`.
const GIVE_UP_AFTER: Duration = Duration::from_secs(2);

pub struct Outbox {
    bytes: Vec<u8>,
    progress_at: Duration,
    /// Part of a line has left.
    mid_line: bool,
}

impl Default for Outbox {
    /// The chip's ROM logs to the same port, and with nobody reading it leaves half a line there.
    fn default() -> Self {
        Self { bytes: Vec::new(), progress_at: Duration::ZERO, mid_line: true }
    }
}

/// Nobody is reading, and what was queued has been dropped.
pub struct Stalled;

impl Outbox {
    pub const fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    pub fn push(&mut self, reply: &Reply, now: Duration) {
        if self.is_empty() {
            self.progress_at = now;
            // End a line that was abandoned, so that it can't swallow this one.
            self.bytes.extend(self.mid_line.then_some(b'\n'));
        }
        let line = reply.encode();
        if self.bytes.len() + line.len() <= MAX_BYTES {
            self.bytes.extend_from_slice(line.as_bytes());
        }
    }

    /// Sends what the board will take.
    pub fn flush(&mut self, board: &mut impl Board, now: Duration) -> Result<(), Stalled> {
        if !self.is_empty() && now >= self.progress_at + GIVE_UP_AFTER {
            self.bytes.clear();
            return Err(Stalled);
        }
        while !self.is_empty() {
            let sent = board.write(&self.bytes).min(self.bytes.len());
            let Some(last) = self.bytes.drain(..sent).next_back() else { break };
            (self.progress_at, self.mid_line) = (now, last != b'\n');
        }
        Ok(())
    }
}
