//! Paints upright shapes and text straight into a panel's own pixels.

use super::{
    Colour, Figure, Path, Placement, Rect, Screen,
    figure::Shape,
    font,
    glyphs::Glyphs,
    ink::Ink,
    outline::trace,
    point,
    raster::{Raster, Target},
    round::{self, Round},
};

/// Working memory and cached glyphs, kept from frame to frame.
#[derive(Default)]
pub struct Tools {
    raster: Raster,
    glyphs: Glyphs,
}

pub struct Canvas<'a> {
    target: Target<'a, u16>,
    screen: Screen,
    tools: &'a mut Tools,
}

impl<'a> Canvas<'a> {
    /// `pixels` holds the part of the panel that shows the upright rectangle `window`.
    pub fn new(pixels: &'a mut [u16], window: Rect, screen: Screen, tools: &'a mut Tools) -> Self {
        let window = screen.to_panel(window);
        Self { target: Target { pixels, window, clip: window }, screen, tools }
    }

    /// Confines what follows to `area`, which must lie in the window.
    pub fn clip(&mut self, area: Rect) {
        self.target.clip = self.screen.to_panel(area);
    }

    /// Three plain rectangles and four quarter discs, which cost far less than following an outline down every row.
    pub fn rounded_rect(&mut self, rect: Rect, radius: i32, colour: Colour) {
        let (clip, mut middle) = (self.target.clip, self.screen.to_panel(rect));
        let centres = middle.inset(radius, radius);
        for (mut edge, y) in [(middle.take_top(radius), centres.y), (middle.take_bottom(radius), centres.bottom())] {
            for (corner, x) in [(edge.take_left(radius), centres.x), (edge.take_right(radius), centres.right())] {
                self.target.clip = corner.overlap(clip);
                if !self.target.clip.is_empty() {
                    let disc =
                        Round { centre: point(x as f32, y as f32), inner: 0.0, outer: radius as f32, sweep: None };
                    round::paint(&mut self.target, &disc, colour, Placement::at(point(0.0, 0.0)));
                }
            }
            self.target.clip = clip;
            self.cover(edge, colour);
        }
        self.cover(middle, colour);
    }

    /// `area` is in the panel's own pixels.
    fn cover(&mut self, area: Rect, colour: Colour) {
        let (area, ink) = (area.overlap(self.target.clip), Ink::new(colour));
        if !area.is_empty() {
            (area.y..area.bottom()).for_each(|y| ink.cover(self.target.row(y, area.x, area.right())));
        }
    }

    pub fn figure(&mut self, figure: &Figure, placement: Placement) {
        let placement = placement.then(self.screen.placement());
        for layer in &figure.0 {
            let placement = layer.placement.then(placement);
            match &layer.shape {
                Shape::Fill(path) => self.outline(path, None, layer.colour, placement),
                Shape::Stroke(path, width) => self.outline(path, Some(*width), layer.colour, placement),
                Shape::Round(shape) => round::paint(&mut self.target, shape, layer.colour, placement),
            }
        }
    }

    /// Writes one line, starting at `x` on the baseline `y`.
    pub fn text(&mut self, text: &str, size: i32, (x, y): (i32, i32), colour: Colour) {
        let ink = Ink::new(colour);
        for (glyph, half_pixels) in font::lay_out(text, size) {
            let mask = self.tools.glyphs.mask(glyph, size, half_pixels, self.screen, &mut self.tools.raster);
            let origin = self.screen.to_panel(Rect::new(x + half_pixels / 2, y, 0, 0));
            let bounds = Rect { x: origin.x + mask.bounds.x, y: origin.y + mask.bounds.y, ..mask.bounds };
            let area = bounds.overlap(self.target.clip);
            if area.is_empty() {
                continue;
            }
            for y in area.y..area.bottom() {
                let coverage = &mask.coverage[((y - bounds.y) * bounds.width + area.x - bounds.x) as usize..];
                for (pixel, &covered) in self.target.row(y, area.x, area.right()).iter_mut().zip(coverage) {
                    match covered {
                        0 => {}
                        255 => *pixel = ink.pixel,
                        _ => ink.blend(pixel, covered),
                    }
                }
            }
        }
    }

    fn outline(&mut self, path: &Path, stroke: Option<f32>, colour: Colour, placement: Placement) {
        let (raster, ink) = (&mut self.tools.raster, Ink::new(colour));
        trace(path.placed(placement), stroke.map(|width| width * placement.axis.length()), raster);
        raster.fill(self.screen.panel.0, &mut self.target, |run, covered| match run {
            [pixel] => ink.blend(pixel, covered),
            _ if covered == 255 => ink.cover(run),
            _ => run.iter_mut().for_each(|pixel| ink.blend(pixel, covered)),
        });
    }
}
