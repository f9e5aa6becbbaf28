//! Extracts the outlines of the boards' font, so that a board carries no font parser and the repository no font.
//!
//! `src/device/draw/font.rs` reads what this writes.

use skrifa::{
    FontRef, MetadataProvider,
    instance::{LocationRef, Size},
    outline::OutlinePen,
};
use std::{env, error::Error, fs, ops::RangeInclusive, path::PathBuf};

/// Latin with its accents, Greek, Cyrillic, punctuation, currencies, arrows, `⏎` and the box for the rest.
const CHARACTERS: [RangeInclusive<char>; 10] = [
    ' '..='~',
    '\u{a0}'..='\u{24f}',
    '\u{300}'..='\u{4ff}',
    '\u{1e00}'..='\u{1eff}',
    '\u{2010}'..='\u{2027}',
    '\u{20a0}'..='\u{20bf}',
    '\u{2190}'..='\u{2193}',
    '\u{23ce}'..='\u{23ce}',
    '\u{25a1}'..='\u{25a1}',
    '\u{2713}'..='\u{2713}',
];
/// Where Inter keeps digits of equal width, with which a running clock doesn't shuffle sideways.
const TABULAR_ZERO: u32 = 0xe071;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let font = FontRef::new(ttf_inter::REGULAR)?;
    let metrics = font.glyph_metrics(Size::unscaled(), LocationRef::default());
    let (mut table, mut outlines) = (String::new(), Outlines(Vec::new()));
    for character in CHARACTERS.into_iter().flatten() {
        let code = character.to_digit(10).map_or(character.into(), |digit| TABULAR_ZERO + digit);
        let Some(id) = font.charmap().map(code) else {
            assert!(!character.is_ascii(), "the font lacks {character:?}");
            continue;
        };
        let start = outlines.0.len();
        font.outline_glyphs().get(id).ok_or("a glyph has no outline")?.draw(Size::unscaled(), &mut outlines)?;
        let (advance, length) = (metrics.advance_width(id).unwrap_or(0.0) as u16, outlines.0.len() - start);
        table +=
            &format!("Glyph {{ code: {}, advance: {advance}, start: {start}, length: {length} }},", character as u32);
    }
    let em = font.metrics(Size::unscaled(), LocationRef::default()).units_per_em;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("glyphs.rs"), format!("const EM: i32 = {em}; static GLYPHS: &[Glyph] = &[{table}];"))?;
    Ok(fs::write(out.join("outlines.bin"), outlines.0)?)
}

/// Each segment is SVG's letter for it, then its coordinates as little-endian `i16`.
struct Outlines(Vec<u8>);

impl Outlines {
    fn push(&mut self, letter: u8, coordinates: &[f32]) {
        self.0.push(letter);
        self.0.extend(coordinates.iter().flat_map(|value| (value.round() as i16).to_le_bytes()));
    }
}

impl OutlinePen for Outlines {
    fn move_to(&mut self, x: f32, y: f32) {
        self.push(b'M', &[x, y]);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.push(b'L', &[x, y]);
    }

    fn quad_to(&mut self, _: f32, _: f32, _: f32, _: f32) {
        unreachable!("the font's outlines are cubic");
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.push(b'C', &[x1, y1, x2, y2, x, y]);
    }

    fn close(&mut self) {}
}
