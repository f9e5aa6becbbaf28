//! The font (Inter Medium, as `build.rs` extracted it), and fitting text to a width. Sizes are pixels to the em.

use super::{Path, Placement, Point, path::Segment, point};
use alloc::{format, string::String, vec::Vec};

pub(super) struct Glyph {
    pub code: u16,
    advance: u16,
    start: u32,
    length: u16,
}

include!(concat!(env!("OUT_DIR"), "/glyphs.rs"));
static OUTLINES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/outlines.bin"));

/// Stands for every character that the font lacks.
const MISSING: char = '\u{25a1}';
const ELLIPSIS: char = '…';

impl Glyph {
    fn of(character: char) -> &'static Self {
        let find = |character: char| GLYPHS.binary_search_by_key(&u32::from(character), |glyph| glyph.code.into());
        let index = match character {
            ' '..='~' => character as usize - ' ' as usize,
            _ => find(character).or_else(|_| find(MISSING)).unwrap_or(0),
        };
        &GLYPHS[index]
    }

    /// The outline in pixels, with the origin on the baseline.
    pub fn path(&self, size: i32) -> Path {
        let scale = size as f32 / EM as f32;
        let mut bytes = &OUTLINES[self.start as usize..][..self.length.into()];
        let mut segments = Vec::new();
        while let Some((&letter, rest)) = bytes.split_first() {
            let coordinate = |at: usize| f32::from(i16::from_le_bytes([rest[at], rest[at + 1]])) * scale;
            let nth = |index: usize| -> Point { point(coordinate(index * 4), -coordinate(index * 4 + 2)) };
            let (segment, points) = match letter {
                b'M' => (Segment::Move(nth(0)), 1),
                b'L' => (Segment::Line(nth(0)), 1),
                _ => (Segment::Cubic(nth(0), nth(1), nth(2)), 3),
            };
            segments.push(segment);
            bytes = &rest[points * 4..];
        }
        Path(segments)
    }
}

/// Each glyph with its distance from the start of the text, in half pixels.
pub(super) fn lay_out(text: &str, size: i32) -> impl Iterator<Item = (&'static Glyph, i32)> {
    text.chars().map(Glyph::of).scan(0, move |pen: &mut i32, glyph| {
        let start = (*pen * size * 2 + EM / 2) / EM;
        *pen += i32::from(glyph.advance);
        Some((glyph, start))
    })
}

/// Each glyph's outline, for text that is turned. `start` is on the baseline.
pub fn outlines(text: &str, size: i32, start: Point) -> impl Iterator<Item = Path> {
    let glyphs = lay_out(text, size).filter(|(glyph, _)| glyph.length > 0);
    glyphs.map(move |(glyph, half_pixels)| {
        Path(glyph.path(size).placed(Placement::at(start + point(half_pixels as f32 / 2.0, 0.0))).collect())
    })
}

/// The height of a capital letter.
pub const fn cap_height(size: i32) -> i32 {
    (size * 8 + 5) / 11
}

pub fn width(text: &str, size: i32) -> i32 {
    let units = text.chars().fold(0, |sum: i32, character| sum.saturating_add(Glyph::of(character).advance.into()));
    units.saturating_mul(size).saturating_add(EM - 1) / EM
}

/// The longest start of `text` that is no wider than `room`.
fn fitting(text: &str, size: i32, room: i32) -> &str {
    let mut units = room * EM / size;
    let too_far = |character: char| {
        units -= i32::from(Glyph::of(character).advance);
        units < 0
    };
    &text[..text.find(too_far).unwrap_or(text.len())]
}

/// `text` if it fits in `room`, else as much as fits before an ellipsis.
pub fn shorten(text: &str, size: i32, room: i32) -> String {
    if fitting(text, size, room).len() == text.len() {
        return text.into();
    }
    let room = room - width(ELLIPSIS.encode_utf8(&mut [0; 4]), size);
    fitting(text, size, room).trim_end().chars().chain((room >= 0).then_some(ELLIPSIS)).collect()
}

/// Like [`shorten`], but if that would leave only what one of `others` begins with too, the cut is made before the
/// word in which they differ.
pub fn shorten_among(text: &str, others: impl Iterator<Item = impl AsRef<str>>, size: i32, room: i32) -> String {
    let plain = shorten(text, size, room);
    if plain == text {
        return plain;
    }
    let in_common = |other: &str| {
        let same = text.bytes().zip(other.bytes()).take_while(|(one, other)| one == other).count();
        if other == text { 0 } else { text.floor_char_boundary(same) }
    };
    let same = others.map(|other| in_common(other.as_ref())).max().unwrap_or(0);
    let kept = plain.trim_end_matches(ELLIPSIS).len();
    if text[..same].trim_end().len() < kept || kept == 0 {
        return plain;
    }
    let word = text[..same].rfind([' ', '-', '_', '.', '/', ':']).map_or(0, |gap| gap + 1);
    // Where the word itself is too long, the cut is made inside it.
    let is_short = width(&text[word..text.ceil_char_boundary(same + 1)], size) <= room / 3;
    let rest = &text[if is_short { word } else { same }..];
    let start_room = (room - width(&format!("{ELLIPSIS}{rest}"), size) - 1).max(room / 5);
    shorten(&format!("{}{ELLIPSIS}{rest}", fitting(text, size, start_room).trim_end()), size, room)
}

/// Breaks `text` into at most `most` lines, after a space or a slash, else between a name's parts. The last may not fit.
pub fn wrap(mut text: &str, size: i32, room: i32, most: usize) -> Vec<&str> {
    let mut lines = Vec::new();
    while lines.len() + 1 < most {
        let line = fitting(text, size, room);
        if line.len() == text.len() || line.is_empty() {
            break;
        }
        let last_of = |marks: [char; 3]| line.rfind(marks).filter(|&gap| gap > line.len() / 2);
        let gap = last_of([' ', '/', '\\']).or_else(|| last_of(['-', '_', '.']));
        let (line, rest) = text.split_at(gap.map_or(line.len(), |gap| gap + 1));
        lines.push(line.trim_end());
        text = rest.trim_start();
    }
    lines.push(text);
    lines
}
