//! The only kinds of string that a terminal, a log or a serial line accepts from outside.

use alloc::{string::String, vec::Vec};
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
    pub fn cut(self, limit: usize) -> Self {
        Self(cut(self.0, limit, 0))
    }

    /// Keeps at most `limit` characters of the start and the end, with `…` between them.
    #[must_use]
    pub fn cut_middle(self, limit: usize) -> Self {
        Self(cut(self.0, limit, kept_of_end(limit)))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// Several lines, each of which is as safe as a [`Text`], with `\n` between them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "model", derive(serde::Serialize, serde::Deserialize), serde(from = "String"))]
pub struct Passage(String);

impl Passage {
    /// Any line break becomes `\n`, and any other [unprintable](is_unprintable) character a space.
    pub fn new(raw: &str) -> Self {
        let safe = |character| match character {
            '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}' => '\n',
            _ if is_unprintable(character) => ' ',
            _ => character,
        };
        let is_blank = |character: char| character.is_whitespace() || is_unprintable(character);
        Self(raw.trim_matches(is_blank).replace("\r\n", "\n").chars().map(safe).collect())
    }

    /// With `⏎` between the lines that are not blank, so that two commands can't be read as one.
    pub fn on_one_line(&self) -> Text {
        Text(self.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("⏎"))
    }

    /// As [`Text::cut`].
    #[must_use]
    pub fn cut(self, limit: usize) -> Self {
        Self(cut(self.0, limit, 0))
    }

    /// As [`Text::cut_middle`].
    #[must_use]
    pub fn cut_middle(self, limit: usize) -> Self {
        Self(cut(self.0, limit, kept_of_end(limit)))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// It depends on the limit alone, so a text that is given a prefix and cut again still has one gap.
fn kept_of_end(limit: usize) -> usize {
    limit / 8 * 3
}

/// At most `limit` characters: the start, `…`, and the last `of_end`.
fn cut(mut text: String, limit: usize, of_end: usize) -> String {
    if text.len() > limit && text.chars().nth(limit).is_some() {
        let index = |place: Option<(usize, char)>, otherwise| place.map_or(otherwise, |(index, _)| index);
        let start = index(text.char_indices().take(limit - of_end).last(), 0);
        let end = index(text.char_indices().rev().take(of_end).last(), text.len());
        text.replace_range(start..end, if limit > 0 { "…" } else { "" });
        text.shrink_to_fit();
    }
    text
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

impl From<String> for Passage {
    fn from(raw: String) -> Self {
        Self::new(&raw)
    }
}

impl From<&str> for Passage {
    fn from(raw: &str) -> Self {
        Self::new(raw)
    }
}

impl Deref for Passage {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Passage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0)
    }
}

/// A passage adds nothing to a hash, so an event has the same digest when it comes from the disk without its own.
impl core::hash::Hash for Passage {
    fn hash<H: core::hash::Hasher>(&self, _: &mut H) {}
}
