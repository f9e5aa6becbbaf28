//! Splits a stream of JSON lines in constant memory, however long a line is.

use super::json::{closing_quote, ends_in_escape};
use std::io::{self, Read};

/// Small enough to stay in a core's own cache between the read and the search.
const BUFFER_BYTES: usize = 256 << 10;

/// Each byte is read to the same place in a page as it has in the system's cache. A few bytes further on, where an
/// allocator puts a buffer, some processors take four times as long over the copy.
const PAGE_BYTES: usize = 4096;

/// In a line that outgrows the buffer, longer strings are emptied. No id, time or path is this long.
const MAX_STRING_BYTES: usize = 4096;

/// What is left of such a line is cut here, and then reads as broken. It would need some 100,000 values.
const MAX_LINE_BYTES: usize = 2 << 20;

pub enum Line<'a> {
    /// A line without its newline, and the offset of the next.
    Whole(&'a [u8], u64),
    /// What follows the last newline. Its writer may not have finished.
    Last(&'a [u8]),
}

/// One thread's buffer, reused from file to file.
pub struct Splitter(Box<[u8]>);

impl Default for Splitter {
    fn default() -> Self {
        Self(vec![0; BUFFER_BYTES + 2 * PAGE_BYTES].into())
    }
}

impl Splitter {
    /// Calls `each` with every line of `source`, whose first byte is at `offset`.
    pub fn split(&mut self, mut source: impl Read, mut offset: u64, mut each: impl FnMut(Line)) -> io::Result<()> {
        let first_page = self.0.as_ptr().addr().wrapping_neg() % PAGE_BYTES;
        let place_of = |offset: u64| first_page + (offset % PAGE_BYTES as u64) as usize;
        let mut long: Option<LongLine> = None;
        // The buffer starts with `held` bytes of an unfinished line, and `offset` is that of its first byte.
        let mut held = 0;
        loop {
            let base = place_of(offset);
            let buffer = &mut self.0[base..base + BUFFER_BYTES];
            let filled = match source.read(&mut buffer[held..]) {
                Ok(0) => break,
                Ok(count) => held + count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Err(error) => return Err(error),
            };
            let mut start = 0;
            for end in memchr::memchr_iter(b'\n', &buffer[held..filled]).map(|found| held + found) {
                let (line, next) = (&buffer[start..end], offset + end as u64 + 1);
                match long.take() {
                    None => each(Line::Whole(line, next)),
                    Some(long) => each(Line::Whole(&long.finish(line), next)),
                }
                start = end + 1;
            }
            if start == 0 && filled == buffer.len() {
                long.get_or_insert_default().push(buffer);
                start = filled;
            }
            (held, offset) = (filled - start, offset + start as u64);
            self.0.copy_within(base + start..base + filled, place_of(offset));
        }
        let last = &self.0[place_of(offset)..][..held];
        match long {
            None => each(Line::Last(last)),
            Some(long) => each(Line::Last(&long.finish(last))),
        }
        Ok(())
    }
}

/// A line taken in piece by piece, with its long strings emptied.
#[derive(Default)]
struct LongLine {
    kept: Vec<u8>,
    open_string: Option<OpenString>,
}

struct OpenString {
    /// Where its contents begin in `kept`.
    start: usize,
    length: usize,
    /// Whether the last piece ended between a backslash and the byte that it escapes.
    escaping: bool,
}

impl LongLine {
    fn push(&mut self, mut piece: &[u8]) {
        while !piece.is_empty() && self.kept.len() < MAX_LINE_BYTES {
            let quote = match &mut self.open_string {
                None => {
                    let quote = memchr::memchr(b'"', piece);
                    self.kept.extend(&piece[..quote.unwrap_or(piece.len())]);
                    quote
                }
                Some(string) => {
                    let from = usize::from(string.escaping);
                    let quote = closing_quote(&piece[from..]).map(|quote| from + quote);
                    let contents = &piece[..quote.unwrap_or(piece.len())];
                    string.escaping = ends_in_escape(&contents[from..]);
                    string.length += contents.len();
                    if string.length <= MAX_STRING_BYTES {
                        self.kept.extend(contents);
                    } else {
                        self.kept.truncate(string.start);
                    }
                    quote
                }
            };
            let Some(quote) = quote else { return };
            self.kept.push(b'"');
            let opened = OpenString { start: self.kept.len(), length: 0, escaping: false };
            self.open_string = self.open_string.is_none().then_some(opened);
            piece = &piece[quote + 1..];
        }
    }

    fn finish(mut self, last_piece: &[u8]) -> Vec<u8> {
        self.push(last_piece);
        self.kept
    }
}
