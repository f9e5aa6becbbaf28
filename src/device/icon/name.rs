//! The name under the cube's icon. It is made of outlines, so that it turns with the icon.

use super::colour;
use crate::{
    base::text::Text,
    device::{
        draw::{Figure, Placement, colour::WHITE, font, point},
        protocol::{Head, State},
    },
};

/// What fits inside the screen at every angle.
const WIDTH: i32 = 94;
const LARGEST: i32 = 22;
const SMALLEST: i32 = 15;
/// How far below the centre the middle of a capital letter lies.
const MIDDLE: i32 = 36;

/// As much of `name` as the cube has room for, keeping what tells it from `others`.
pub fn fit(name: &str, others: impl Iterator<Item = impl AsRef<str>>) -> Text {
    font::shorten_among(name, others, SMALLEST, WIDTH).into()
}

/// Shrinks what is drawn so far, and writes the name in the colour of the head's state, which may not be the icon's.
pub(super) fn draw(figure: &mut Figure, head: &Head) {
    figure.place(Placement { origin: point(0.0, -19.5), axis: point(0.7, 0.0) });
    let size = (SMALLEST..=LARGEST).rfind(|&size| font::width(&head.name, size) <= WIDTH).unwrap_or(SMALLEST);
    let name = font::shorten(&head.name, size, WIDTH);
    let start = point(font::width(&name, size) as f32 / -2.0, (MIDDLE + font::cap_height(size) / 2) as f32);
    let ink = colour(head.state).towards(WHITE, if head.state == State::Idle { 25 } else { 55 });
    for letter in font::outlines(&name, size, start) {
        figure.fill(letter, ink);
    }
}
