//! Makes display text out of prompts, commands and results: likely secrets masked, then cut.
//!
//! A secret is known by what introduces it ([`names`], [`programs`], [`urls`]) or by its own look ([`generated`]).
//! [`scan`] tries those rules on each word in turn.

mod generated;
mod names;
mod programs;
mod scan;
mod urls;
mod values;

use crate::base::text::{Passage, Text};
use alloc::string::String;
use names::Name;

/// Enough to recognise a command; little enough to keep a day of them.
pub const DISPLAY_CHARACTERS: usize = 160;

/// How much of a long value is looked at. It leaves room for masked secrets to shrink the text.
pub const INSPECTED_BYTES: usize = 2048;

pub const MASK: &str = "***";

/// The display text for `raw`.
pub fn display(raw: &str) -> Text {
    display_field("", raw)
}

/// The display text for the value of a field called `name`.
pub fn display_field(name: &str, raw: &str) -> Text {
    if Name::of(name).is_some_and(|name| name.when_assigned().is_secret(raw)) {
        return MASK.into();
    }
    // A character takes at most four bytes, so beyond this the text is sure to be cut.
    let (mut shown, rest) = mask_start(name, whole_words(raw, INSPECTED_BYTES), 4 * DISPLAY_CHARACTERS, MASK);
    if rest.is_empty() && raw.len() > INSPECTED_BYTES {
        shown.push('…');
    }
    // A field may hold a command, and two lines of one must not read as one.
    let has_lines = !name.is_empty() && shown.contains(['\n', '\r']);
    if has_lines { Passage::new(&shown).on_one_line() } else { Text::from(shown) }.cut(DISPLAY_CHARACTERS)
}

/// The start of `raw`, in at most so many `bytes`. A word that they would cut is left out, as half a secret may not
/// look like one.
pub fn whole_words(raw: &str, bytes: usize) -> &str {
    /// So much of a secret is known for one.
    const LONGEST_LEFT_OUT: usize = 256;
    if raw.len() <= bytes {
        return raw;
    }
    let start = &raw[..raw.floor_char_boundary(bytes)];
    // Compact JSON has no spaces, so there only the last run of letters goes.
    let shorter =
        [start.trim_end_matches(|last: char| last.is_ascii_graphic()), start.trim_end_matches(scan::is_in_word)];
    shorter.into_iter().find(|kept| start.len() - kept.len() <= LONGEST_LEFT_OUT).unwrap_or(start)
}

/// All of `raw`, with likely secrets masked.
pub fn mask(raw: &str) -> String {
    mask_with(raw, MASK)
}

/// All of `raw`, with `mark` in the place of each likely secret.
pub fn mask_with(raw: &str, mark: &str) -> String {
    mask_start("", raw, usize::MAX, mark).0
}

/// Masks until there are more than `enough` bytes to show. Also returns what it did not get to.
fn mask_start<'a>(field: &'a str, raw: &'a str, enough: usize, mark: &str) -> (String, &'a str) {
    let (mut secrets, end) = scan::secrets(field, raw, enough);
    secrets.sort_unstable_by_key(|secret| secret.start);
    let (mut shown, mut done) = (String::new(), 0);
    for secret in secrets {
        if secret.start > done || shown.is_empty() {
            shown.extend([&raw[done..secret.start], mark]);
        }
        done = done.max(secret.end);
    }
    shown.push_str(&raw[done..end]);
    (shown, &raw[end..])
}

/// The start of `text`, up to the first character for which `end` holds.
fn until(text: &str, end: impl Fn(char) -> bool) -> &str {
    &text[..text.find(end).unwrap_or(text.len())]
}

/// Whether `word` is one of `list`, in any case.
fn is_among(word: &str, list: &[&str]) -> bool {
    list.iter().any(|listed| listed.eq_ignore_ascii_case(word))
}

/// Whether `word` ends in one of `list`, in any case.
fn ends_in(word: &str, list: &[&str]) -> bool {
    let tail = |length: usize| word.get(word.len().checked_sub(length)?..);
    list.iter().any(|end| tail(end.len()).is_some_and(|tail| tail.eq_ignore_ascii_case(end)))
}
