//! What is drawn around an icon: the work ring, badges, a name and session dots.

use super::{CENTRE, Icon, colour, line, name};
use crate::device::{
    draw::{Figure, Path, Point, colour::*, point},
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
        let centre = point(32.5, 32.5);
        figure.disc(centre, 18.5, icon.backdrop).disc(centre, 16.0, BLUE);
        figure.stroke(ext(), 2.1, WHITE);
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

/// The letters are lines, so that they turn with the cube and need no font in a browser.
fn ext() -> Path {
    line([(26.5, 28.0), (21.8, 28.0), (21.8, 37.0), (26.5, 37.0)])
        .and(line([(22.5, 32.5), (25.8, 32.5)]))
        .and(line([(29.8, 28.0), (35.2, 37.0)]))
        .and(line([(35.2, 28.0), (29.8, 37.0)]))
        .and(line([(38.2, 28.0), (44.0, 28.0)]))
        .and(line([(41.1, 28.7), (41.1, 37.0)]))
}
