//! A screen as a list of things to paint. Comparing two lists finds what must be redrawn, so no page keeps track.

use super::{
    draw::{Canvas, Colour, Figure, Placement, Point, Rect, Screen, colour::BLACK, font},
    icon::{self, Icon},
};
use alloc::{string::String, vec::Vec};

/// More separate changes than this are repainted as one, which bounds the work of merging them.
const MAX_DAMAGE: usize = 32;
/// Painting under a panel narrower than this, such as a bar, costs less than going round it.
const LEAST_SOLID: i32 = 100;

#[derive(Debug, PartialEq)]
pub struct Scene {
    pub screen: Screen,
    items: Vec<Item>,
}

/// Nothing is painted outside `bounds`.
#[derive(Debug, PartialEq)]
struct Item {
    bounds: Rect,
    content: Content,
}

#[derive(Debug, PartialEq)]
enum Content {
    Panel { radius: i32, colour: Colour },
    Text { start: (i32, i32), pen: Pen, text: String },
    Icon { icon: Icon, degrees: f32 },
    Figure(Figure),
}

/// A size of text, in a colour.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pen(pub i32, pub Colour);

#[derive(Clone, Copy)]
pub enum Align {
    Left,
    Centre,
    Right,
}

impl Scene {
    pub const fn new(screen: Screen) -> Self {
        Self { screen, items: Vec::new() }
    }

    /// A rectangle with rounded corners.
    pub fn panel(&mut self, bounds: Rect, radius: i32, colour: Colour) {
        self.add(bounds, Content::Panel { radius: radius.min(bounds.width / 2).min(bounds.height / 2), colour });
    }

    /// `icon` fills the square `bounds`, turned clockwise.
    pub fn icon(&mut self, bounds: Rect, icon: Icon, degrees: f32) {
        self.add(bounds, Content::Icon { icon, degrees });
    }

    /// The figure's coordinates are the screen's.
    pub fn figure(&mut self, bounds: Rect, figure: Figure) {
        self.add(bounds, Content::Figure(figure));
    }

    /// One line in the middle of `area`'s height, shortened to its width. Returns the width used.
    pub fn text(&mut self, area: Rect, align: Align, pen: Pen, text: &str) -> i32 {
        self.spans(area, align, &[(pen, text)])
    }

    /// Like [`Scene::text`], for pieces on one baseline. The later ones are shortened first.
    pub fn spans(&mut self, area: Rect, align: Align, spans: &[(Pen, &str)]) -> i32 {
        let mut room = area.width;
        let fit = |&(pen, text): &(Pen, &str)| {
            let text = font::shorten(text, pen.0, room);
            let width = font::width(&text, pen.0);
            room -= width;
            (pen, text, width)
        };
        let fitted: Vec<(Pen, String, i32)> = spans.iter().map(fit).collect();
        let mut x = match align {
            Align::Left => area.x,
            Align::Centre => area.x + room / 2,
            Align::Right => area.x + room,
        };
        let baseline = area.y + (area.height + spans.first().map_or(0, |span| font::cap_height(span.0.0))) / 2;
        for (pen @ Pen(size, _), text, width) in fitted.into_iter().filter(|span| span.2 > 0) {
            let bounds = Rect::between(x, baseline - size, x + width, baseline + size / 4).inset(-size / 8, -size / 8);
            self.add(bounds, Content::Text { start: (x, baseline), pen, text });
            x += width;
        }
        area.width - room
    }

    fn add(&mut self, bounds: Rect, content: Content) {
        if !bounds.is_empty() {
            self.items.push(Item { bounds, content });
        }
    }

    /// Separate upright rectangles, outside which this scene looks like `old`.
    pub fn damage(&self, old: Option<&Self>) -> Vec<Rect> {
        let Some(old) = old.filter(|old| old.screen == self.screen) else { return alloc::vec![self.screen.bounds()] };
        let mut damage = Vec::new();
        let mut spoil = |item: &Item| merge(&mut damage, item.bounds.overlap(self.screen.bounds()));
        let mut unmatched = old.items.as_slice();
        for item in &self.items {
            match unmatched.iter().position(|old| old == item) {
                Some(index) => {
                    unmatched[..index].iter().for_each(&mut spoil);
                    unmatched = &unmatched[index + 1..];
                }
                None => spoil(item),
            }
        }
        unmatched.iter().for_each(spoil);
        damage
    }

    /// Sets every pixel of `area`.
    pub fn paint(&self, canvas: &mut Canvas<'_>, area: Rect) {
        // Nothing is painted that a card will cover, since each pixel is a write to slow memory.
        let solids = self.items.iter().enumerate().filter_map(|(layer, item)| Some((layer + 1, item.solid()?)));
        let solids: Vec<(usize, Rect)> = solids.filter(|solid| !solid.1.overlap(area).is_empty()).collect();
        let ground = Item { bounds: area, content: Content::Panel { radius: 0, colour: BLACK } };
        for (layer, item) in [&ground].into_iter().chain(&self.items).enumerate() {
            let above = &solids[solids.partition_point(|solid| solid.0 <= layer)..];
            item.paint_around(canvas, item.bounds.overlap(area), above);
        }
    }
}

impl Item {
    /// The part that hides whatever is under it, if that is worth going round.
    fn solid(&self) -> Option<Rect> {
        let Content::Panel { radius, .. } = self.content else { return None };
        // A corner's arc cuts 0.29 of its radius off each side of the square.
        let inset = radius / 3 + 1;
        (self.bounds.width.min(self.bounds.height) >= LEAST_SOLID).then(|| self.bounds.inset(inset, inset))
    }

    /// Paints what lies in `area` and under none of `solids`.
    fn paint_around(&self, canvas: &mut Canvas<'_>, mut area: Rect, solids: &[(usize, Rect)]) {
        if area.is_empty() {
            return;
        }
        let Some(first) = solids.iter().position(|solid| !solid.1.overlap(area).is_empty()) else {
            canvas.clip(area);
            return self.paint(canvas);
        };
        let hidden = solids[first].1.overlap(area);
        for part in [
            area.take_top(hidden.y - area.y),
            area.take_bottom(area.bottom() - hidden.bottom()),
            area.take_left(hidden.x - area.x),
            area.take_right(area.right() - hidden.right()),
        ] {
            self.paint_around(canvas, part, &solids[first + 1..]);
        }
    }

    fn paint(&self, canvas: &mut Canvas<'_>) {
        match &self.content {
            Content::Panel { radius, colour } => canvas.rounded_rect(self.bounds, *radius, *colour),
            Content::Text { start, pen, text } => canvas.text(text, pen.0, *start, pen.1),
            Content::Icon { icon, degrees } => {
                let axis = Point::towards(*degrees) * (self.bounds.width as f32 / icon::SIDE);
                canvas.figure(&icon.figure(), Placement { origin: self.bounds.centre(), axis });
            }
            Content::Figure(figure) => canvas.figure(figure, Placement::at(Point::default())),
        }
    }
}

fn merge(damage: &mut Vec<Rect>, mut area: Rect) {
    if area.is_empty() {
        return;
    }
    while let Some(index) =
        damage.iter().position(|other| damage.len() >= MAX_DAMAGE || !other.overlap(area).is_empty())
    {
        area = area.union(damage.swap_remove(index));
    }
    damage.push(area);
}
