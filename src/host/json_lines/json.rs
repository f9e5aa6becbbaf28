//! A JSON cursor for picking a few small values out of a line that is mostly message text.
//!
//! It checks the whole structure, so a cut or spliced line is refused, but it jumps from quote to quote without
//! looking inside a string that nobody asked for. That is where it gains on a general parser.

use std::borrow::Cow;

/// Deeper nesting is refused, which bounds the stack. A tool's input rarely passes ten levels.
const MAX_DEPTH: u32 = 1000;

/// Most strings are keys and ids, which end before a vectorised search would have started up.
const SHORT_STRING: usize = 48;

/// Each method returns `None` when the text is not what it reads, and the cursor is then of no further use.
pub struct Cursor<'a> {
    rest: &'a [u8],
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { rest: text }
    }

    /// What has not been read yet.
    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    /// Steps over exactly these bytes. It compares them itself, since musl would go through them one by one.
    #[inline(always)]
    pub fn literal(&mut self, expected: &[u8]) -> Option<()> {
        let (found, rest) = self.rest.split_at_checked(expected.len())?;
        let is_equal = match (found.last_chunk::<16>(), expected.last_chunk()) {
            (Some(end), Some(expected_end)) => {
                let chunks = found.as_chunks::<16>().0.iter().zip(expected.as_chunks::<16>().0);
                chunks.fold(end == expected_end, |is_equal, (one, other)| is_equal & (one == other))
            }
            _ => memchr::arch::all::is_equal(found, expected),
        };
        is_equal.then(|| self.rest = rest)
    }

    /// The first byte of the next token.
    #[inline(always)]
    pub fn peek(&mut self) -> Option<u8> {
        loop {
            match self.rest {
                [byte, ..] if *byte > b' ' => return Some(*byte),
                [b' ' | b'\t' | b'\r', rest @ ..] => self.rest = rest,
                rest => return rest.first().copied(),
            }
        }
    }

    #[inline(always)]
    fn take(&mut self, byte: u8) -> Option<()> {
        if self.rest.first() != Some(&byte) && self.peek()? != byte {
            return None;
        }
        self.rest = self.rest.get(1..)?;
        Some(())
    }

    /// Steps over a `null`, if one is next. It stands for most things that are absent.
    #[inline(always)]
    fn null(&mut self) -> bool {
        self.peek() == Some(b'n') && self.word(b"null").is_some()
    }

    #[inline(always)]
    fn word(&mut self, word: &[u8]) -> Option<()> {
        self.rest = self.rest.strip_prefix(word)?;
        Some(())
    }

    /// Calls `item` for each part of a bracketed list. It must consume that part.
    #[inline(always)]
    fn list(&mut self, [open, close]: [u8; 2], mut item: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        if self.take(open).is_none() {
            return self.null().then_some(());
        }
        if self.take(close).is_some() {
            return Some(());
        }
        loop {
            item(self)?;
            if self.take(b',').is_none() {
                return self.take(close);
            }
        }
    }

    /// Calls `item` at each element of an array, or `null`.
    pub fn array(&mut self, item: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        self.list(*b"[]", item)
    }

    /// Calls `member` with each key of an object, or `null`, leaving the cursor at the key's value.
    #[inline(always)]
    pub fn object(&mut self, mut member: impl FnMut(&mut Self, &[u8]) -> Option<()>) -> Option<()> {
        self.list(*b"{}", |cursor| {
            let decoded;
            let key = match cursor.plain_key() {
                Some(key) => key,
                None => {
                    decoded = cursor.any_key()?;
                    &*decoded
                }
            };
            member(cursor, key)
        })
    }

    /// A key and its colon as a program writes them: short, and with no space or escape. Otherwise nothing is taken.
    #[inline(always)]
    fn plain_key(&mut self) -> Option<&'a [u8]> {
        let body = self.rest.strip_prefix(b"\"")?;
        let (key, rest) = body.split_at_checked(find_early(body)?)?;
        self.rest = rest.strip_prefix(b"\":")?;
        Some(key)
    }

    #[inline(never)]
    fn any_key(&mut self) -> Option<Cow<'a, [u8]>> {
        let key = self.string()?;
        self.take(b':').map(|()| key)
    }

    /// A string with its escapes decoded; empty for `null`.
    #[inline(always)]
    pub fn text(&mut self) -> Option<Cow<'a, [u8]>> {
        if self.null() { Some(Cow::Borrowed(&[])) } else { self.string() }
    }

    #[inline(always)]
    fn string(&mut self) -> Option<Cow<'a, [u8]>> {
        self.peek()?;
        let quoted = self.rest;
        let body = quoted.strip_prefix(b"\"")?;
        let end = find_quote_or_escape(body)?;
        if body[end] == b'"' {
            self.rest = &body[end + 1..];
            return Some(Cow::Borrowed(&body[..end]));
        }
        self.skip_string()?;
        Some(Cow::Owned(unescape(&quoted[..quoted.len() - self.rest.len()])))
    }

    /// A whole number that is not negative; zero for `null`.
    #[inline(always)]
    pub fn count(&mut self) -> Option<u64> {
        if self.null() { Some(0) } else { self.whole_number() }
    }

    /// One that begins at the very next byte.
    #[inline(always)]
    pub fn whole_number(&mut self) -> Option<u64> {
        let (mut count, mut length) = (0_u64, 0);
        while let Some(digit @ b'0'..=b'9') = self.rest.get(length) {
            (count, length) = (count.checked_mul(10)?.checked_add(u64::from(digit - b'0'))?, length + 1);
        }
        self.rest = &self.rest[length..];
        (length > 0).then_some(count)
    }

    #[inline(always)]
    fn digits(&mut self) -> Option<&'a [u8]> {
        let length = self.rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let digits;
        (digits, self.rest) = self.rest.split_at(length);
        (length > 0).then_some(digits)
    }

    /// Steps over any value.
    #[inline(always)]
    pub fn skip(&mut self) -> Option<()> {
        self.skip_within(MAX_DEPTH)
    }

    #[inline(always)]
    fn skip_within(&mut self, depth: u32) -> Option<()> {
        if self.peek()? == b'"' { self.skip_string() } else { self.skip_other(depth) }
    }

    fn skip_other(&mut self, depth: u32) -> Option<()> {
        let depth = depth.checked_sub(1)?;
        match self.peek()? {
            b'{' => self.list(*b"{}", |cursor| {
                if cursor.plain_key().is_none() {
                    cursor.any_key()?;
                }
                cursor.skip_within(depth)
            }),
            b'[' => self.list(*b"[]", |cursor| cursor.skip_within(depth)),
            b'n' => self.word(b"null"),
            b't' => self.word(b"true"),
            b'f' => self.word(b"false"),
            _ => self.skip_number(),
        }
    }

    fn skip_number(&mut self) -> Option<()> {
        self.word(b"-");
        self.digits()?;
        if self.word(b".").is_some() {
            self.digits()?;
        }
        if let [b'e' | b'E', b'+' | b'-', rest @ ..] | [b'e' | b'E', rest @ ..] = self.rest {
            self.rest = rest;
            self.digits()?;
        }
        Some(())
    }

    #[inline(always)]
    fn skip_string(&mut self) -> Option<()> {
        self.take(b'"')?;
        let end = match find_early(self.rest) {
            Some(end) if self.rest[end] == b'"' => end,
            _ => closing_quote(self.rest)?,
        };
        self.rest = &self.rest[end + 1..];
        Some(())
    }
}

/// Where a string ends, given what follows its opening quote.
pub fn closing_quote(body: &[u8]) -> Option<usize> {
    memchr::memchr_iter(b'"', body).find(|&quote| !ends_in_escape(&body[..quote]))
}

/// Whether the byte that follows `text` is escaped.
pub fn ends_in_escape(text: &[u8]) -> bool {
    text.iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1
}

#[inline(always)]
fn find_quote_or_escape(body: &[u8]) -> Option<usize> {
    find_early(body).or_else(|| memchr::memchr2(b'"', b'\\', body))
}

/// The first quote or backslash, if it comes early. Tests eight bytes at a time.
#[inline(always)]
fn find_early(body: &[u8]) -> Option<usize> {
    const ONES: u64 = u64::from_ne_bytes([1; 8]);
    // Sets the top bit of the lowest byte that equals `byte`. Bits above it may be wrong, and are never looked at.
    let marks = |word: u64, byte: u8| {
        let differences = word ^ (ONES * u64::from(byte));
        differences.wrapping_sub(ONES) & !differences & (ONES << 7)
    };
    for (index, chunk) in body.first_chunk::<SHORT_STRING>()?.as_chunks().0.iter().enumerate() {
        let word = u64::from_le_bytes(*chunk);
        let found = marks(word, b'"') | marks(word, b'\\');
        if found != 0 {
            return Some(index * 8 + found.trailing_zeros() as usize / 8);
        }
    }
    None
}

/// Half a surrogate pair has no decoding, and is kept as written rather than costing its line.
#[cold]
fn unescape(quoted: &[u8]) -> Vec<u8> {
    serde_json::from_slice::<String>(quoted).map_or_else(|_| quoted[1..quoted.len() - 1].to_vec(), String::into_bytes)
}
