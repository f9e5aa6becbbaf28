//! Walks a text word by word, and collects the places of its secrets.
//!
//! The walk is linear. A rule looks only a short way ahead, or to the next space or quote, or else masks what it
//! passed; and of a long secret only the end is read again.

use super::{generated, names, programs::Command, until, urls};
use alloc::vec::Vec;
use core::ops::Range;

/// One secret may hide the name that introduces the next, so this much of its end is still read.
const REREAD_BYTES: usize = 64;

/// A word in its place.
pub struct Word<'a> {
    pub text: &'a str,
    /// The word before it. The first word of a field's value has the field's name here.
    pub previous: &'a str,
    /// What stands between the two.
    pub gap: &'a str,
    /// The text up to the word's start.
    pub before: &'a str,
    /// The text from the word's start on.
    pub onwards: &'a str,
    /// The text from the word's end on.
    pub after: &'a str,
}

/// The secrets in `raw`, and where the walk ended: past `enough` bytes if there are none, or else at the end.
pub fn secrets<'a>(field: &'a str, raw: &'a str, enough: usize) -> (Vec<Range<usize>>, usize) {
    let (mut places, mut found, mut command) = (Vec::new(), Vec::new(), Command::default());
    let (mut end, mut previous, mut in_url) = (0, field, false);
    while end < raw.len() && (end <= enough || !places.is_empty()) {
        let (gap, onwards) = raw[end..].split_at(gap_length(&raw[end..]));
        let (text, after) = onwards.split_at(until(onwards, |character| !is_in_word(character)).len());
        let word = Word { text, previous, gap, before: &raw[..end + gap.len()], onwards, after };
        in_url = gap.contains("://") || (in_url && !gap.contains(char::is_whitespace));
        (end, previous) = (raw.len() - after.len(), text);

        command.read(&word, &mut found);
        found
            .extend([names::value(&word), urls::secret(&word), generated::secret(&word, in_url)].into_iter().flatten());
        for secret in found.drain(..).filter(|secret| !secret.is_empty()) {
            // Every rule returns a slice of `raw`.
            let start = secret.as_ptr().addr() - raw.as_ptr().addr();
            places.push(start..start + secret.len());
            end = end.max(raw.floor_char_boundary((start + secret.len()).saturating_sub(REREAD_BYTES)));
        }
    }
    (places, end)
}

pub fn is_in_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '-' | '.' | '+' | '~')
}

/// The bytes before the next word. An escape in nested JSON, such as `\n`, is part of the gap.
fn gap_length(text: &str) -> usize {
    let mut escaped = false;
    let starts_word = |character: char| {
        let starts = is_in_word(character) && !(escaped && matches!(character, 'n' | 'r' | 't'));
        escaped = character == '\\';
        starts
    };
    text.find(starts_word).unwrap_or(text.len())
}
