//! What one line of a transcript says about usage.
//!
//! Only `message.usage` on an `assistant` line counts. The same keys turn up in tool input, in a subagent's result and
//! in `progress` lines, so they are found by their place in the structure and never by searching.

// Clippy overlooks a `const` block on targets that keep thread-locals through the system, as MinGW does.
#![cfg_attr(windows, allow(clippy::missing_const_for_thread_local))]

use super::{
    json::Cursor,
    shapes::{Counts, Shapes},
};
use crate::model::usage::Tokens;
use std::{borrow::Cow, cell::RefCell};

/// The model of the messages that the client writes itself, such as API errors.
const SYNTHETIC: &[u8] = b"<synthetic>";

thread_local! {
    static SHAPES: RefCell<Shapes<Usage>> = const { RefCell::new(Shapes::NONE) };
    /// How the last response's line ended: soundly, and with nothing wanted. A session's lines mostly end alike.
    static ENDING: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// The fields of a line. An absent one is empty.
#[derive(Default)]
pub struct Entry<'a> {
    kind: Cow<'a, [u8]>,
    pub cwd: Cow<'a, [u8]>,
    pub timestamp: Cow<'a, [u8]>,
    pub message_id: Cow<'a, [u8]>,
    pub request_id: Cow<'a, [u8]>,
    pub uuid: Cow<'a, [u8]>,
    /// Whether the line says that its response has not ended yet.
    pub is_streaming: bool,
    has_usage: bool,
    pub call: Call<'a>,
    /// Calls to a second model during this response, which the response's own counts leave out.
    pub advisor_calls: Vec<Call<'a>>,
}

/// One use of one model.
#[derive(Default)]
pub struct Call<'a> {
    pub model: Cow<'a, [u8]>,
    pub usage: Usage,
}

#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub fast: bool,
    pub us_only: bool,
    /// All cache writes. Older clients give only this.
    cache_write: u64,
    counts: Tokens,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Want {
    Usage,
    UsageAndCwd,
}

impl<'a> Entry<'a> {
    /// `None` if the line is broken. A line that can't hold anything wanted is read only as far as its type.
    pub fn read(line: &'a [u8], want: Want) -> Option<Self> {
        let mut entry = Self::default();
        let mut cursor = Cursor::new(line);
        // What follows the last member that was wanted, and whether that needs no reading.
        let (mut ending, mut is_done) = (line, false);
        let whole = cursor.object(|cursor, key| {
            match key {
                b"type" => {
                    entry.kind = cursor.text()?;
                    is_done = want == Want::Usage && !entry.is_assistant();
                }
                b"timestamp" if cursor.peek()? == b'"' => entry.timestamp = cursor.text()?,
                b"cwd" if want == Want::UsageAndCwd && cursor.peek()? == b'"' => entry.cwd = cursor.text()?,
                b"requestId" if cursor.peek()? == b'"' => entry.request_id = cursor.text()?,
                b"uuid" if cursor.peek()? == b'"' => entry.uuid = cursor.text()?,
                b"message" if cursor.peek()? == b'{' => entry.read_message(cursor)?,
                _ => return cursor.skip(),
            }
            ending = cursor.rest();
            let is_same = |known: &Vec<u8>| known.len() == ending.len() && cursor.literal(known).is_some();
            is_done = is_done || (want == Want::Usage && !ending.is_empty() && ENDING.with_borrow(is_same));
            (!is_done).then_some(())
        });
        if is_done {
            return line.trim_ascii_end().ends_with(b"}").then_some(entry);
        }
        whole.filter(|()| cursor.peek().is_none())?;
        if want == Want::Usage && entry.is_assistant() {
            ENDING.with_borrow_mut(|known| ending.clone_into(known));
        }
        Some(entry)
    }

    pub fn is_response(&self) -> bool {
        self.is_assistant() && self.has_usage && *self.call.model != *SYNTHETIC
    }

    pub fn is_users(&self) -> bool {
        *self.kind == *b"user"
    }

    fn is_assistant(&self) -> bool {
        *self.kind == *b"assistant"
    }

    fn read_message(&mut self, cursor: &mut Cursor<'a>) -> Option<()> {
        cursor.object(|cursor, key| {
            match key {
                b"id" => self.message_id = cursor.text()?,
                b"model" => self.call.model = cursor.text()?,
                b"stop_reason" => {
                    self.is_streaming = cursor.peek()? == b'n';
                    cursor.skip()?;
                }
                b"usage" => self.read_usage(cursor)?,
                _ => cursor.skip()?,
            }
            Some(())
        })
    }

    fn read_usage(&mut self, cursor: &mut Cursor<'a>) -> Option<()> {
        self.has_usage = cursor.peek()? == b'{';
        let (text, mut counts) = (cursor.rest(), Counts::default());
        if let Some(numbered) = SHAPES.with_borrow(|shapes| shapes.read(cursor, &mut counts)) {
            self.call.usage = numbered.with(&counts);
            return Some(());
        }
        self.parse_usage(cursor)?;
        if self.has_usage && self.advisor_calls.is_empty() {
            let read = |cursor: &mut Cursor| {
                let mut numbered = Entry::default();
                numbered.parse_usage(cursor).map(|()| numbered.call.usage)
            };
            SHAPES.with_borrow_mut(|shapes| shapes.learn(&text[..text.len() - cursor.rest().len()], read));
        }
        Some(())
    }

    fn parse_usage(&mut self, cursor: &mut Cursor<'a>) -> Option<()> {
        self.call.usage = Usage::default();
        cursor.object(|cursor, key| match key {
            b"iterations" => cursor.array(|cursor| self.read_iteration(cursor)),
            _ => self.call.usage.read_member(cursor, key),
        })
    }

    /// Iterations of any other type are already in the response's own counts.
    fn read_iteration(&mut self, cursor: &mut Cursor<'a>) -> Option<()> {
        let (mut call, mut advisor) = (Call::default(), false);
        cursor.object(|cursor, key| {
            match key {
                b"type" => advisor = *cursor.text()? == *b"advisor_message",
                b"model" => call.model = cursor.text()?,
                _ => call.usage.read_member(cursor, key)?,
            }
            Some(())
        })?;
        if advisor {
            self.advisor_calls.push(call);
        }
        Some(())
    }
}

impl Usage {
    /// With each count, which is its number, replaced by that one of `counts`.
    fn with(self, counts: &Counts) -> Self {
        let Tokens { input, output, cache_write_5m, cache_write_1h, cache_read } = self.counts;
        let [input, output, cache_write_5m, cache_write_1h, cache_read, cache_write] =
            [input, output, cache_write_5m, cache_write_1h, cache_read, self.cache_write].map(|it| counts[it as usize]);
        Self { counts: Tokens { input, output, cache_write_5m, cache_write_1h, cache_read }, cache_write, ..self }
    }

    /// Writes that the line doesn't class as one-hour are five-minute writes.
    pub fn tokens(&self) -> Tokens {
        let rest = self.cache_write.saturating_sub(self.counts.cache_write_1h);
        Tokens { cache_write_5m: self.counts.cache_write_5m.max(rest), ..self.counts }
    }

    #[inline(always)]
    fn read_member(&mut self, cursor: &mut Cursor, key: &[u8]) -> Option<()> {
        match key {
            b"input_tokens" => self.counts.input = cursor.count()?,
            b"output_tokens" => self.counts.output = cursor.count()?,
            b"cache_read_input_tokens" => self.counts.cache_read = cursor.count()?,
            b"cache_creation_input_tokens" => self.cache_write = cursor.count()?,
            b"cache_creation" => cursor.object(|cursor, key| {
                match key {
                    b"ephemeral_5m_input_tokens" => self.counts.cache_write_5m = cursor.count()?,
                    b"ephemeral_1h_input_tokens" => self.counts.cache_write_1h = cursor.count()?,
                    _ => cursor.skip()?,
                }
                Some(())
            })?,
            b"speed" if cursor.peek()? == b'"' => self.fast = *cursor.text()? == *b"fast",
            b"inference_geo" if cursor.peek()? == b'"' => self.us_only = *cursor.text()? == *b"us",
            _ => cursor.skip()?,
        }
        Some(())
    }
}
