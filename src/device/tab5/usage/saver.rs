//! The screensaver: a card of plan usage that drifts, and bounces off the edges.

use super::{Reading, TITLE, rows};
use crate::device::{
    clock::Clock,
    draw::{Rect, colour::*},
    icon,
    protocol::State,
    scene::{Align, Pen, Scene},
};
use alloc::format;
use core::time::Duration;

const WIDTH: i32 = 600;
const HEADER: i32 = 64;
const FOOTER: i32 = 56;

/// The `unseen` failures and results are counted on the card, since it hides their tiles.
pub fn draw(scene: &mut Scene, reading: Option<&Reading>, unseen: &[State], began: Duration, clock: &Clock) {
    let rows = reading.map_or(1, |reading| rows::count(&reading.usage));
    let height = HEADER + 16 + rows::TALLEST * rows + if unseen.is_empty() { 0 } else { FOOTER };
    // The moment it began is as good as a random number for where it starts and which way it goes.
    let frames = (began.as_millis() as u32).wrapping_mul(0x9e37_79b9) >> 16;
    let frames = frames + clock.frames_since(began) % (1 << 24);
    let screen = scene.screen.bounds();
    let (x, y) = (bounce(frames * 7 / 10, screen.width - WIDTH), bounce(frames / 2, screen.height - height));
    let card = Rect::new(x, y, WIDTH, height);
    scene.panel(card, 24, CARD);

    let mut body = card.inset(28, 8);
    let header = body.take_top(HEADER);
    scene.text(header, Align::Left, Pen(24, DIM), TITLE);
    if !unseen.is_empty() {
        let mut footer = body.take_bottom(FOOTER);
        scene.panel(footer.take_top(2), 0, RULE);
        for state in [State::Error, State::Idle].into_iter().filter(|state| unseen.contains(state)) {
            scene.panel(footer.take_left(26).take_left(14).centred(14, 14), 7, icon::colour(state));
            let news = format!("{} {}", unseen.iter().filter(|other| **other == state).count(), state.label(true));
            let width = scene.text(footer, Align::Left, Pen(22, TEXT), &news);
            footer.take_left(width + 32);
        }
    }
    if let Some(current) = reading.map(|reading| reading.at(clock)) {
        scene.text(header, Align::Right, Pen(19, DIM), &current.updated());
        rows::draw(scene, body, current, rows::Notes::Resets);
    } else {
        scene.text(body.take_top(56), Align::Left, Pen(32, TEXT), "No usage data yet");
        scene.text(body.take_top(32), Align::Left, Pen(19, DIM), "waiting for the host to send it");
    }
}

/// Where something is after travelling `distance` to and fro between 0 and `room`.
fn bounce(distance: u32, room: i32) -> i32 {
    let room = room.max(1);
    room - ((distance % (2 * room as u32)) as i32 - room).abs()
}
