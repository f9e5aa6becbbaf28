//! Points, rectangles and turns. y runs down, so angles run clockwise from 3 o'clock.

use core::ops::{Add, Mul, Sub};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    pub x: f32,
    pub y: f32,
}

pub const fn point(x: f32, y: f32) -> Point {
    Point { x, y }
}

impl Point {
    /// The point at distance 1 in this direction. It is slow on a board: prefer repeated [`Point::turned`].
    pub fn towards(degrees: f32) -> Self {
        let (y, x) = libm::sincosf(degrees.to_radians());
        Self { x, y }
    }

    /// Turned by the angle of `by`, and scaled by its length.
    #[must_use]
    pub fn turned(self, by: Self) -> Self {
        point(self.x * by.x - self.y * by.y, self.x * by.y + self.y * by.x)
    }

    /// Turned a quarter clockwise.
    #[must_use]
    pub fn across(self) -> Self {
        point(-self.y, self.x)
    }

    pub fn dot(self, other: Self) -> f32 {
        self.x * other.x + self.y * other.y
    }

    pub fn length(self) -> f32 {
        libm::sqrtf(self.dot(self))
    }

    #[must_use]
    pub fn unit(self) -> Self {
        self * (1.0 / self.length())
    }
}

impl Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        point(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Point {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        point(self.x - other.x, self.y - other.y)
    }
}

impl Mul<f32> for Point {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        point(self.x * factor, self.y * factor)
    }
}

/// Turns and scales by `axis`, which is where (1, 0) goes, then moves to `origin`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    pub origin: Point,
    pub axis: Point,
}

impl Placement {
    pub const fn at(origin: Point) -> Self {
        Self { origin, axis: point(1.0, 0.0) }
    }

    pub fn apply(self, point: Point) -> Point {
        point.turned(self.axis) + self.origin
    }

    #[must_use]
    pub fn then(self, outer: Self) -> Self {
        Self { origin: outer.apply(self.origin), axis: self.axis.turned(outer.axis) }
    }
}

/// Whole pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rect {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

impl Rect {
    pub const fn new(x: i32, y: i32, width: i32, height: i32) -> Self {
        Self { x, y, width, height }
    }

    pub const fn between(left: i32, top: i32, right: i32, bottom: i32) -> Self {
        Self::new(left, top, right - left, bottom - top)
    }

    pub const fn right(self) -> i32 {
        self.x + self.width
    }

    pub const fn bottom(self) -> i32 {
        self.y + self.height
    }

    pub const fn is_empty(self) -> bool {
        self.width <= 0 || self.height <= 0
    }

    pub fn corner(self) -> Point {
        point(self.x as f32, self.y as f32)
    }

    pub fn centre(self) -> Point {
        self.corner() + point(self.width as f32, self.height as f32) * 0.5
    }

    pub fn contains(self, (x, y): (i32, i32)) -> bool {
        (self.x..self.right()).contains(&x) && (self.y..self.bottom()).contains(&y)
    }

    #[must_use]
    pub fn overlap(self, other: Self) -> Self {
        let (right, bottom) = (self.right().min(other.right()), self.bottom().min(other.bottom()));
        Self::between(self.x.max(other.x), self.y.max(other.y), right, bottom)
    }

    #[must_use]
    pub fn union(self, other: Self) -> Self {
        let (right, bottom) = (self.right().max(other.right()), self.bottom().max(other.bottom()));
        Self::between(self.x.min(other.x), self.y.min(other.y), right, bottom)
    }

    #[must_use]
    pub const fn inset(self, across: i32, down: i32) -> Self {
        Self::new(self.x + across, self.y + down, self.width - 2 * across, self.height - 2 * down)
    }

    /// A rectangle of this size with the same centre.
    #[must_use]
    pub const fn centred(self, width: i32, height: i32) -> Self {
        Self::new(self.x + (self.width - width) / 2, self.y + (self.height - height) / 2, width, height)
    }

    /// Cuts a strip off the top, and returns it.
    pub const fn take_top(&mut self, height: i32) -> Self {
        let strip = Self { height, ..*self };
        (self.y, self.height) = (self.y + height, self.height - height);
        strip
    }

    pub const fn take_bottom(&mut self, height: i32) -> Self {
        self.height -= height;
        Self { y: self.bottom(), height, ..*self }
    }

    pub const fn take_left(&mut self, width: i32) -> Self {
        let strip = Self { width, ..*self };
        (self.x, self.width) = (self.x + width, self.width - width);
        strip
    }

    pub const fn take_right(&mut self, width: i32) -> Self {
        self.width -= width;
        Self { x: self.right(), width, ..*self }
    }
}

/// A panel as its viewer sees it. Layout is upright; drawing maps it straight to the panel's own pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Screen {
    /// The panel's own width and height.
    pub panel: (i32, i32),
    /// Clockwise quarter turns of the picture on the panel.
    pub rotation: u8,
}

impl Screen {
    /// The whole upright picture.
    pub const fn bounds(self) -> Rect {
        let (width, height) = self.panel;
        if self.rotation.is_multiple_of(2) { Rect::new(0, 0, width, height) } else { Rect::new(0, 0, height, width) }
    }

    pub const fn is_landscape(self) -> bool {
        self.bounds().width > self.bounds().height
    }

    pub const fn to_panel(self, upright: Rect) -> Rect {
        let (from_right, from_bottom) =
            (self.bounds().width - upright.right(), self.bounds().height - upright.bottom());
        match self.rotation {
            0 => upright,
            1 => Rect::new(from_bottom, upright.x, upright.height, upright.width),
            2 => Rect::new(from_right, from_bottom, upright.width, upright.height),
            _ => Rect::new(upright.y, from_right, upright.height, upright.width),
        }
    }

    pub const fn pixel_to_panel(self, (x, y): (i32, i32)) -> (i32, i32) {
        let pixel = self.to_panel(Rect::new(x, y, 1, 1));
        (pixel.x, pixel.y)
    }

    pub const fn pixel_to_upright(self, pixel: (i32, i32)) -> (i32, i32) {
        Self { panel: (self.bounds().width, self.bounds().height), rotation: (4 - self.rotation) % 4 }
            .pixel_to_panel(pixel)
    }

    pub(super) fn placement(self) -> Placement {
        let axis = (0..self.rotation).fold(point(1.0, 0.0), |axis, _| axis.across());
        Placement { origin: self.to_panel(Rect::default()).corner(), axis }
    }
}
