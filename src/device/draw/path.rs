//! Outlines made of lines and curves.

use super::{Placement, Point, point};
use alloc::vec::Vec;
use core::fmt;

/// How far along its tangents a cubic's handles go to make a quarter circle of radius 1.
const QUARTER_HANDLE: f32 = 0.552_284_8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Segment {
    Move(Point),
    Line(Point),
    Cubic(Point, Point, Point),
}

/// Contours, which filling closes. Clockwise ones add ink and anticlockwise ones inside them make holes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Path(pub(super) Vec<Segment>);

impl Path {
    pub fn through(points: impl IntoIterator<Item = Point>) -> Self {
        let segment = |(index, to): (usize, Point)| if index == 0 { Segment::Move(to) } else { Segment::Line(to) };
        Self(points.into_iter().enumerate().map(segment).collect())
    }

    pub fn disc(centre: Point, radius: f32) -> Self {
        Self::default().circle(centre, radius, 1.0)
    }

    /// A polygon with each corner rounded off, from `reach` before it to `reach` after it.
    pub fn rounded(corners: &[Point], reach: f32) -> Self {
        let mut segments = Vec::with_capacity(corners.len() * 2 + 5);
        let mut arriving = (corners[0] - corners[corners.len() - 1]).unit() * reach;
        for (index, &corner) in corners.iter().enumerate() {
            let leaving = (corners[(index + 1) % corners.len()] - corner).unit() * reach;
            let slack = 1.0 - QUARTER_HANDLE;
            segments.push(if index == 0 { Segment::Move } else { Segment::Line }(corner - arriving));
            segments.push(Segment::Cubic(corner - arriving * slack, corner + leaving * slack, corner + leaving));
            arriving = leaving;
        }
        Self(segments)
    }

    /// An open arc, clockwise from `start` through `sweep` degrees.
    pub fn arc(centre: Point, radius: f32, start: f32, sweep: f32) -> Self {
        let pieces = (sweep / 90.0) as u32 + 1;
        let quarter_piece = Point::towards(sweep / pieces as f32 / 4.0);
        let half_piece = quarter_piece.turned(quarter_piece);
        let handle = 4.0 / 3.0 * quarter_piece.y / quarter_piece.x;
        Self::default().sweep(centre, Point::towards(start) * radius, half_piece.turned(half_piece), handle, pieces)
    }

    #[must_use]
    pub fn with_hole(self, centre: Point, radius: f32) -> Self {
        self.circle(centre, radius, -1.0)
    }

    #[must_use]
    pub fn line_to(mut self, to: Point) -> Self {
        self.0.push(Segment::Line(to));
        self
    }

    #[must_use]
    pub fn curve_to(mut self, first_handle: Point, second_handle: Point, to: Point) -> Self {
        self.0.push(Segment::Cubic(first_handle, second_handle, to));
        self
    }

    /// Adds the contours of `other`.
    #[must_use]
    pub fn and(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    fn circle(self, centre: Point, radius: f32, direction: f32) -> Self {
        self.sweep(centre, point(radius, 0.0), point(0.0, direction), QUARTER_HANDLE * direction, 4)
    }

    fn sweep(mut self, centre: Point, mut spoke: Point, step: Point, handle: f32, pieces: u32) -> Self {
        self.0.push(Segment::Move(centre + spoke));
        for _ in 0..pieces {
            let next = spoke.turned(step);
            let (from, to) = (centre + spoke, centre + next);
            self = self.curve_to(from + spoke.across() * handle, to - next.across() * handle, to);
            spoke = next;
        }
        self
    }

    pub(super) fn placed(&self, placement: Placement) -> impl Iterator<Item = Segment> {
        self.0.iter().map(move |segment| match *segment {
            Segment::Move(to) => Segment::Move(placement.apply(to)),
            Segment::Line(to) => Segment::Line(placement.apply(to)),
            Segment::Cubic(a, b, to) => Segment::Cubic(placement.apply(a), placement.apply(b), placement.apply(to)),
        })
    }
}

/// As the `d` of an SVG path.
impl fmt::Display for Path {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|segment| match segment {
            Segment::Move(to) => write!(formatter, "M{:.2} {:.2}", to.x, to.y),
            Segment::Line(to) => write!(formatter, "L{:.2} {:.2}", to.x, to.y),
            Segment::Cubic(a, b, to) => {
                write!(formatter, "C{:.2} {:.2} {:.2} {:.2} {:.2} {:.2}", a.x, a.y, b.x, b.y, to.x, to.y)
            }
        })
    }
}
