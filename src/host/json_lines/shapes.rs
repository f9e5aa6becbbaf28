//! Reads a value that differs from an earlier one only in its counts, by comparing the text between them. A block of
//! token counts is mostly long keys, written the same way on every line, so this is several times quicker than parsing.

use super::json::Cursor;

/// A client writes two or three, and its versions differ.
const MOST_SHAPES: usize = 4;

/// A value with more counts or bytes than this is not remembered.
const MOST_COUNTS: usize = 23;
const MOST_BYTES: usize = 2048;

/// A value's counts, numbered from 1. Number 0, which stands for one that is absent, is 0.
pub type Counts = [u64; MOST_COUNTS + 1];

/// The latest come first.
pub struct Shapes<T>(Vec<Shape<T>>);

struct Shape<T> {
    /// The text before each count, and that after the last.
    before: Vec<Box<[u8]>>,
    after: Box<[u8]>,
    /// What the value reads as, when each count is replaced by its number.
    reading: T,
}

impl<T: Copy> Shapes<T> {
    pub const NONE: Self = Self(Vec::new());

    /// If the next value has a known shape, takes it, fills in its `counts`, and returns the shape's reading.
    pub fn read(&self, cursor: &mut Cursor, counts: &mut Counts) -> Option<T> {
        self.0.iter().find_map(|shape| {
            let mut ahead = Cursor::new(cursor.rest());
            for (before, count) in shape.before.iter().zip(&mut counts[1..]) {
                ahead.literal(before)?;
                *count = ahead.whole_number()?;
            }
            ahead.literal(&shape.after)?;
            *cursor = ahead;
            Some(shape.reading)
        })
    }

    /// Remembers the shape of `text`, which is a whole object, unless `read` finds that it won't do.
    pub fn learn(&mut self, text: &[u8], read: impl FnOnce(&mut Cursor) -> Option<T>) {
        if text.len() > MOST_BYTES {
            return;
        }
        let (mut before, mut numbered, mut rest) = (Vec::<Box<[u8]>>::new(), Vec::new(), text);
        let begins_count =
            |text: &[u8], at: usize| text[at].is_ascii_digit() && text[..at].trim_ascii_end().ends_with(b":");
        while let Some(at) = (0..rest.len()).find(|&at| begins_count(rest, at)) {
            before.push(rest[..at].into());
            numbered.extend([&rest[..at], before.len().to_string().as_bytes()].concat());
            rest = &rest[at + rest[at..].iter().take_while(|byte| byte.is_ascii_digit()).count()..];
        }
        numbered.extend(rest);
        if let Some(reading) = read(&mut Cursor::new(&numbered)).filter(|_| before.len() <= MOST_COUNTS) {
            self.0.truncate(MOST_SHAPES - 1);
            self.0.insert(0, Shape { before, after: rest.into(), reading });
        }
    }
}
