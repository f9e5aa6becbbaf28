//! What is drawn around an icon: the work ring, badges, a name and session dots.

use super::{CENTRE, Icon, colour, line, name};
use crate::device::{
    draw::{Colour, Figure, Path, Point, colour::*, point},
    protocol::{Attention, State},
};

const ORBIT: f32 = 60.0;
const RING_WIDTH: f32 = 3.0;
const LAP_SECONDS: u32 = 600;

pub(super) fn draw(figure: &mut Figure, icon: &Icon) {
    if let Some(seconds) = icon.work {
        work_ring(figure, seconds);
    }
    if icon.tool && icon.state == State::Processing {
        shell_mark(figure, icon.backdrop);
    }
    if icon.attention == Attention::Done && icon.state == State::Idle || icon.unseen_failure {
        let centre = point(-40.0, -40.0);
        figure.disc(centre, 15.0, icon.backdrop).disc(centre, 10.5, WHITE);
    }
    if let Some(head) = &icon.head {
        name::draw(figure, head);
    }
    if icon.sessions.len() > 1 {
        let step = Point::towards(10.0);
        let mut centre = Point::towards(90.0 - 5.0 * (icon.sessions.len() - 1) as f32) * ORBIT;
        for &state in &icon.sessions {
            figure.disc(centre, 5.2, icon.backdrop).disc(centre, 3.7, colour(state));
            centre = centre.turned(step);
        }
    }
    if icon.host_lost {
        let centre = point(0.0, -58.5);
        figure.disc(centre, 7.5, icon.backdrop).ring(centre, 3.75, 2.5, GREY, None);
    }
}

/// One lap for ten minutes: yellow, then amber, then red, each over the one before.
fn work_ring(figure: &mut Figure, seconds: u32) {
    let laps = [RULE, YELLOW, AMBER, RED];
    let lap = (seconds / LAP_SECONDS) as usize;
    let done = seconds % LAP_SECONDS;
    let sweep =
        laps.get(lap + 1).filter(|_| done >= 3).map(|&colour| (360.0 * done as f32 / LAP_SECONDS as f32, colour));
    figure.ring(CENTRE, ORBIT, RING_WIDTH, laps[lap.min(3)], sweep);
}

/// A terminal's window with the prompt `>_`. That is made of lines, so it turns with the cube and needs no font.
fn shell_mark(figure: &mut Figure, backdrop: Colour) {
    for (margin, colour) in [(4.5, backdrop), (2.0, TEXT), (0.0, CARD)] {
        let (across, down) = (15.0 + margin, 11.5 + margin);
        let corners = [(-across, -down), (across, -down), (across, down), (-across, down)];
        figure.fill(Path::rounded(&corners.map(|(x, y)| point(29.0 + x, 31.0 + y)), 5.5 + margin), colour);
    }
    figure.stroke(line([(20.0, 25.5), (26.5, 31.0), (20.0, 36.5)]).and(line([(30.5, 36.5), (38.0, 36.5)])), 3.2, WHITE);
}
