//! What one line of a transcript says about usage.
//!
//! Only `message.usage` on an `assistant` line counts. The same keys turn up in tool input, in a subagent's result and
//! in `progress` lines, so they are found by their place in the structure and never by searching.

use super::json::Cursor;
use crate::model::usage::Tokens;
use std::borrow::Cow;

/// The model of the messages that the client writes itself, such as API errors.
const SYNTHETIC: &[u8] = b"<synthetic>";

/// The fields of a line. An absent one is empty.
#[derive(Default)]
pub struct Entry<'a> {
    kind: Cow<'a, [u8]>,
    pub cwd: Cow<'a, [u8]>,
    pub timestamp: Cow<'a, [u8]>,
    pub message_id: Cow<'a, [u8]>,
    has_usage: bool,
    pub call: Call<'a>,
    /// Calls to a second model during this response, which the response's own counts leave out.
    pub advisor_calls: Vec<Call<'a>>,
}

/// One use of one model.
#[derive(Default)]
pub struct Call<'a> {
    pub model: Cow<'a, [u8]>,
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
        let mut unwanted = false;
        let whole = cursor.object(|cursor, key| {
            match key {
                b"type" => {
                    entry.kind = cursor.text()?;
                    unwanted = want == Want::Usage && !entry.is_assistant();
                    return (!unwanted).then_some(());
                }
                b"timestamp" if cursor.peek()? == b'"' => entry.timestamp = cursor.text()?,
                b"cwd" if cursor.peek()? == b'"' => entry.cwd = cursor.text()?,
                b"message" if cursor.peek()? == b'{' => entry.read_message(cursor)?,
                _ => cursor.skip()?,
            }
            Some(())
        });
        let sound = if unwanted { line.ends_with(b"}") } else { whole.is_some() && cursor.peek().is_none() };
        sound.then_some(entry)
    }

    pub fn is_response(&self) -> bool {
        self.is_assistant() && self.has_usage && *self.call.model != *SYNTHETIC
    }

    fn is_assistant(&self) -> bool {
        *self.kind == *b"assistant"
    }

    fn read_message(&mut self, cursor: &mut Cursor<'a>) -> Option<()> {
        cursor.object(|cursor, key| {
            match key {
                b"id" => self.message_id = cursor.text()?,
                b"model" => self.call.model = cursor.text()?,
                b"usage" => self.read_usage(cursor)?,
                _ => cursor.skip()?,
            }
            Some(())
        })
    }

    fn read_usage(&mut self, cursor: &mut Cursor<'a>) -> Option<()> {
        self.has_usage = cursor.peek()? == b'{';
        cursor.object(|cursor, key| match key {
            b"iterations" => cursor.array(|cursor| self.read_iteration(cursor)),
            _ => self.call.read_member(cursor, key),
        })
    }

    /// Iterations of any other type are already in the response's own counts.
    fn read_iteration(&mut self, cursor: &mut Cursor<'a>) -> Option<()> {
        let (mut call, mut advisor) = (Call::default(), false);
        cursor.object(|cursor, key| {
            match key {
                b"type" => advisor = *cursor.text()? == *b"advisor_message",
                b"model" => call.model = cursor.text()?,
                _ => call.read_member(cursor, key)?,
            }
            Some(())
        })?;
        if advisor {
            self.advisor_calls.push(call);
        }
        Some(())
    }
}

impl<'a> Call<'a> {
    /// Writes that the line doesn't class as one-hour are five-minute writes.
    pub fn tokens(&self) -> Tokens {
        let rest = self.cache_write.saturating_sub(self.counts.cache_write_1h);
        Tokens { cache_write_5m: self.counts.cache_write_5m.max(rest), ..self.counts }
    }

    #[inline(always)]
    fn read_member(&mut self, cursor: &mut Cursor<'a>, key: &[u8]) -> Option<()> {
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
