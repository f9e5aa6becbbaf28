//! The `story` record: one of the long texts on a session's page.

use super::record::{LineWriter, Record, shortened};
use crate::base::text::Text;
use alloc::format;

/// Stands for a line break, which no record can hold.
pub const LINE_BREAK: &str = "⏎";
/// What a Tab5's line has room for after the longest id.
const MAX_BYTES: usize = 3960;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Story {
    pub id: Text,
    pub part: Part,
    pub text: Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// What the user last asked for.
    Prompt,
    /// The whole of the question, command or reply that a tile shows one line of.
    Detail,
}

impl Part {
    pub const ALL: [Self; 2] = [Self::Prompt, Self::Detail];

    const fn key(self) -> &'static str {
        match self {
            Self::Prompt => "prompt",
            Self::Detail => "detail",
        }
    }
}

impl Story {
    /// A text that is too long for a line ends in `…`.
    pub fn new(id: Text, part: Part, text: &str) -> Self {
        let text = text.replace('\n', LINE_BREAK);
        if text.len() <= MAX_BYTES {
            return Self { id, part, text: text.into() };
        }
        let end = text.floor_char_boundary(MAX_BYTES - '…'.len_utf8());
        Self { id, part, text: format!("{}…", &text[..end]).into() }
    }

    pub(super) fn decode(record: Record<'_>) -> Option<Self> {
        Part::ALL.into_iter().find_map(|part| Some(Self::new(Text::new(record.name), part, record.first(part.key())?)))
    }

    pub(super) fn encode(&self, line: &mut LineWriter) {
        line.push(shortened(&self.id)).field(self.part.key(), &self.text);
    }
}
