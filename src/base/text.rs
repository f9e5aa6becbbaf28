//! The only kind of string that a terminal, a log or a serial line accepts from outside.

use alloc::string::String;
use core::{fmt, ops::Deref};

/// One line of text that can't move a cursor, add a field or reverse what follows it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "model", derive(serde::Serialize, serde::Deserialize), serde(from = "String"))]
pub struct Text(String);

impl Text {
    /// Replaces each run of [unprintable](is_unprintable) characters with one space.
    pub fn new(raw: &str) -> Self {
        let mut clean = String::with_capacity(raw.len());
        for piece in raw.split(is_unprintable).filter(|piece| !piece.is_empty()) {
            if !clean.is_empty() {
                clean.push(' ');
            }
            clean.push_str(piece);
        }
        Self(clean)
    }

    /// Keeps at most `limit` characters, the last of which becomes `…` if any were dropped.
    #[must_use]
    pub fn cut(mut self, limit: usize) -> Self {
        if self.0.len() > limit && self.0.chars().nth(limit).is_some() {
            let end = self.0.char_indices().take(limit).last().map_or(0, |(index, _)| index);
            self.0.truncate(end);
            self.0.extend((limit > 0).then_some('…'));
        }
        self
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// Control characters (C0, DEL and C1), line separators and the marks that override direction.
pub fn is_unprintable(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

impl From<String> for Text {
    fn from(raw: String) -> Self {
        let plain = raw.bytes().all(|byte| (b' '..=b'~').contains(&byte));
        if plain || !raw.contains(is_unprintable) { Self(raw) } else { Self::new(&raw) }
    }
}

impl From<&str> for Text {
    fn from(raw: &str) -> Self {
        Self::new(raw)
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Text {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0)
    }
}
