//! The picture of a state, with its overlays, in a square from -64 to 64. Boards and the dashboard share it.

mod hourglass;
pub mod name;
mod overlay;

use super::{
    draw::{Colour, Figure, Path, Placement, Point, colour::*, point},
    protocol::{Attention, Head, State},
};
use alloc::{format, string::String, vec::Vec};

/// The side of the square.
pub const SIDE: f32 = 128.0;
/// Three swells in two seconds.
pub const PULSE_FRAMES: u32 = 60;
/// At 0.1 radians a frame, this is six turns of a gear and eight of its satellite.
const GEAR_FRAMES: u32 = 377;
const CENTRE: Point = point(0.0, 0.0);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Icon {
    pub state: State,
    /// Thirtieths of a second since the state began. Keep it at 0 when nothing moves.
    pub frame: u32,
    /// Gives the gear its satellite.
    pub subagents: bool,
    /// Seconds of work, for the ring.
    pub work: Option<u32>,
    /// A dot for each session, when there are several.
    pub sessions: Vec<State>,
    /// The shell mark: a command is running.
    pub tool: bool,
    pub host_lost: bool,
    /// Gives an unseen result its dot, fades an old error or a snoozed session, and greys one that is out of reach.
    pub attention: Attention,
    /// An old error that you have not been to, which has the dot too.
    pub unseen_failure: bool,
    /// Named under the icon, which shrinks to make room.
    pub head: Option<Head>,
    /// What it is drawn on, which also parts the overlays from the icon.
    pub backdrop: Colour,
}

pub const fn colour(state: State) -> Colour {
    match state {
        State::Error | State::WaitingUser => RED,
        State::Question => BLUE,
        State::Paused => AMBER,
        State::Compacting => GREY,
        State::Processing => YELLOW,
        State::Idle => GREEN,
        State::Off => GLASS,
    }
}

impl Icon {
    /// At rest, with no overlays.
    pub fn new(state: State) -> Self {
        Self { state, frame: if state == State::Paused { hourglass::HALF_DRAINED } else { 0 }, ..Self::default() }
    }

    /// A whole `<svg>` element, with no styles or scripts. Gears have the class `gear` or `satellite`, and turn
    /// about the middle of their own box.
    pub fn svg(&self) -> String {
        let root = r#"xmlns="http://www.w3.org/2000/svg" viewBox="-64 -64 128 128""#;
        format!(r#"<svg {root} stroke-linecap="round" stroke-linejoin="round">{}</svg>"#, self.figure().svg())
    }

    pub fn figure(&self) -> Figure {
        let mut figure = Figure::default();
        let ink = colour(self.state);
        match self.state {
            State::Off => return figure,
            State::Processing | State::Compacting => self.gears(&mut figure),
            State::WaitingUser => sign(&mut figure, ink, line([(0.0, -27.0), (0.0, 6.0)]), 13.0),
            State::Question => {
                let hook = Path::arc(point(0.0, -15.0), 15.5, 190.0, 205.0);
                sign(&mut figure, ink, hook.curve_to(point(8.5, -0.3), point(0.5, -0.5), point(0.0, 7.5)), 12.0);
            }
            State::Error => {
                figure.disc(CENTRE, 56.0, ink);
                figure.stroke(line([(-21.0, -21.0), (21.0, 21.0)]), 13.0, WHITE);
                figure.stroke(line([(21.0, -21.0), (-21.0, 21.0)]), 13.0, WHITE);
            }
            State::Idle => {
                figure.disc(CENTRE, 56.0, ink);
                figure.stroke(line([(-27.0, 3.0), (-8.0, 22.0), (28.0, -19.0)]), 13.0, WHITE);
            }
            State::Paused => hourglass::draw(&mut figure, self.frame),
        }
        if self.state.needs_you() && (1..PULSE_FRAMES).contains(&self.frame) {
            let swell = Point::towards(self.frame as f32 * 9.0).y.abs();
            figure.place(Placement { origin: CENTRE, axis: point(1.0 + 0.1 * swell, 0.0) });
        }
        match self.attention {
            Attention::Failed | Attention::Snoozed => figure.recolour(|colour| colour.towards(self.backdrop, 45)),
            Attention::Lost => figure.recolour(|colour| colour.greyed().towards(self.backdrop, 50)),
            _ => {}
        }
        overlay::draw(&mut figure, self);
        figure
    }

    fn gears(&self, figure: &mut Figure) {
        let degrees = ((self.frame % GEAR_FRAMES) as f32 * 0.1).to_degrees();
        let mut add = |gear: &Gear, centre: Point, degrees: f32, class: &'static str| {
            figure.fill(gear.path(centre, degrees), colour(self.state)).class(class);
        };
        if self.state == State::Compacting {
            // Two arrows press inwards, so that it differs from work by more than its colour.
            add(&Gear { teeth: 8, tip: 52.0, body: 38.0, hole: 28.0 }, CENTRE, degrees, "gear");
            let arrow = |side: f32| line([(-10.0, 16.5 * side), (0.0, 6.5 * side), (10.0, 16.5 * side)]);
            figure.stroke(arrow(-1.0).and(arrow(1.0)), 6.5, GREY);
        } else if self.subagents {
            add(&Gear { teeth: 8, tip: 40.0, body: 29.0, hole: 11.0 }, point(-11.0, 11.0), degrees, "gear");
            let satellite = Gear { teeth: 6, tip: 19.0, body: 12.0, hole: 4.5 };
            add(&satellite, point(26.5, -26.5), 45.0 - degrees * 8.0 / 6.0, "satellite");
        } else {
            add(&Gear { teeth: 8, tip: 52.0, body: 38.0, hole: 14.0 }, CENTRE, degrees, "gear");
        }
    }
}

fn line<const N: usize>(points: [(f32, f32); N]) -> Path {
    Path::through(points.map(|(x, y)| point(x, y)))
}

/// An octagon with a white rim, and a mark above a dot.
fn sign(figure: &mut Figure, ink: Colour, mark: Path, width: f32) {
    let (first, step) = (point(0.923_879_5, 0.382_683_43), point(1.0, 1.0) * core::f32::consts::FRAC_1_SQRT_2);
    for (radius, reach, colour) in [(58.5, 7.0, WHITE), (52.0, 4.5, ink)] {
        let corners = core::iter::successors(Some(first * radius), |corner| Some(corner.turned(step)));
        figure.fill(Path::rounded(&corners.take(8).collect::<Vec<_>>(), reach), colour);
    }
    figure.stroke(mark, width, WHITE).disc(point(0.0, 26.5), 7.5, WHITE);
}

struct Gear {
    teeth: u8,
    tip: f32,
    body: f32,
    hole: f32,
}

impl Gear {
    fn path(&self, centre: Point, degrees: f32) -> Path {
        let pitch = 360.0 / f32::from(self.teeth);
        let (root, tip) = (Point::towards(pitch * 0.28) * self.body, Point::towards(pitch * 0.16) * self.tip);
        let tooth = [point(root.x, -root.y), point(tip.x, -tip.y), tip, root];
        let step = Point::towards(pitch);
        let headings = core::iter::successors(Some(Point::towards(degrees)), |heading| Some(heading.turned(step)));
        let corners = headings.take(self.teeth.into()).flat_map(|heading| tooth.map(|at| centre + at.turned(heading)));
        Path::rounded(&corners.collect::<Vec<_>>(), self.tip * 0.07).with_hole(centre, self.hole)
    }
}
