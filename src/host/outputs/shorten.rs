//! Shortens a name so that it still differs from the others on show.

use super::table::fit;
use std::ops::Deref;
use unicode_width::UnicodeWidthStr;

/// A name's start takes at least a third of the room, and never less than a letter and its `…`.
const SHORTEST_START: usize = 2;

/// `name` in `width` cells. Its end is dropped, unless that is what tells it from one of `others`; then its middle is.
pub fn among(name: &str, others: &[impl Deref<Target = str>], width: usize) -> String {
    let cut = fit(name, width);
    let Some(kept) = cut.strip_suffix('…').filter(|_| name.width() > width) else { return cut.into() };
    let alike = others.iter().map(Deref::deref).filter(|other| *other != name && other.starts_with(kept));
    let alike: Vec<&str> = alike.filter(|other| other.width() > width).collect();
    let shared = |other: &&str| -> usize {
        name.chars().zip(other.chars()).take_while(|(own, other)| own == other).map(|(own, _)| own.len_utf8()).sum()
    };
    let room = width.saturating_sub((width / 3).max(SHORTEST_START));
    let Some(differs_at) = alike.iter().map(shared).min().filter(|_| room > 0) else { return cut.into() };
    // The word that differs is kept from its start, if that is near.
    let word = name[..differs_at].rfind([' ', '-', '_', '/', '(', ':']).map(|gap| gap + 1);
    let from = word.filter(|word| name[*word..differs_at].width() < room / 2).unwrap_or(differs_at);
    let ends: Vec<&str> = alike.iter().map(|other| &other[from..]).collect();
    let end = among(&name[from..], &ends, room);
    // What the end leaves goes to the start, which must stop short of it.
    format!("{}{end}", fit(name, (width - end.width()).min(name[..from].width())))
}
