//! Keeps the coverage of recently drawn glyphs, already turned for the panel.

use super::{
    Placement, Rect, Screen,
    font::Glyph,
    outline::trace,
    path::Segment,
    point,
    raster::{Raster, Target},
};
use alloc::{collections::BTreeMap, vec, vec::Vec};

/// The busiest page needs about half of this. When it is full, everything is forgotten.
const MAX_BYTES: usize = 160 * 1024;
/// A mask's share of the map and of the allocator's own records.
const OVERHEAD: usize = 80;
/// From this size up, half a pixel's error in spacing can't be seen.
const WHOLE_PIXEL_SIZE: i32 = 26;

pub(super) struct Mask {
    /// Relative to the glyph's origin, along the panel's axes.
    pub bounds: Rect,
    pub coverage: Vec<u8>,
}

#[derive(Default)]
pub(super) struct Glyphs {
    masks: BTreeMap<u32, Mask>,
    bytes: usize,
}

impl Glyphs {
    /// The mask for a glyph that starts `half_pixels` along its line.
    pub fn mask(&mut self, glyph: &Glyph, size: i32, half_pixels: i32, screen: Screen, raster: &mut Raster) -> &Mask {
        if self.bytes > MAX_BYTES {
            *self = Self::default();
        }
        let half = if size < WHOLE_PIXEL_SIZE { half_pixels & 1 } else { 0 };
        let key = u32::from(glyph.code) << 16 | (size << 3 | half << 2) as u32 | u32::from(screen.rotation);
        self.masks.entry(key).or_insert_with(|| {
            let axis = screen.placement().axis;
            let mask = render(glyph, size, Placement { origin: axis * (half as f32 / 2.0), axis }, raster);
            self.bytes += mask.coverage.len() + OVERHEAD;
            mask
        })
    }
}

fn render(glyph: &Glyph, size: i32, placement: Placement, raster: &mut Raster) -> Mask {
    let path = glyph.path(size);
    // A font puts a point at every extreme of an outline, so the handles can be left out.
    let pixels = path.placed(placement).map(|(Segment::Move(to) | Segment::Line(to) | Segment::Cubic(_, _, to))| {
        Rect::new(libm::floorf(to.x) as i32, libm::floorf(to.y) as i32, 1, 1)
    });
    let bounds = pixels.reduce(Rect::union).unwrap_or_default();
    let window = Rect { x: 0, y: 0, ..bounds };
    let mut coverage = vec![0; (bounds.width * bounds.height) as usize];
    trace(path.placed(placement.then(Placement::at(point(0.0, 0.0) - bounds.corner()))), None, raster);
    let mut target = Target { pixels: &mut coverage, window, clip: window };
    raster.fill(window.width, &mut target, |run, covered| run.fill(lighten(covered)));
    Mask { bounds, coverage }
}

/// A panel shows half the value as less than half the light, which would thin light text on a dark ground.
fn lighten(coverage: u8) -> u8 {
    coverage + (u32::from(coverage) * u32::from(255 - coverage) / 640) as u8
}
