//! Draws the raw hook events of one session.

use super::tiles::Tile;
use crate::{
    base::format::stopwatch,
    device::{
        clock::Clock,
        draw::{Rect, colour::*, font},
        link::Link,
        protocol::Event,
        scene::{Align, Pen, Scene},
    },
};
use alloc::format;

const SIZE: i32 = 19;
const LINE: i32 = 26;
const KEY_COLUMN: i32 = 230;
const LINES_A_VALUE: usize = 3;

pub fn draw(scene: &mut Scene, mut area: Rect, tile: &Tile, link: &Link, clock: &Clock) {
    let host = match (link.is_armed(), link.is_lost()) {
        (false, _) => "no host yet",
        (true, false) => "host ok",
        (true, true) => "host lost",
    };
    let tool = if tile.light.tool { " (tool running)" } else { "" };
    let header = area.take_top(52);
    scene.text(header, Align::Left, Pen(24, TEXT), "Hooks");
    scene.text(header, Align::Right, Pen(SIZE, DIM), &format!("{}{tool}  ·  {host}", tile.state_label()));
    scene.panel(area.take_top(2), 0, RULE);
    let (Some(event), Some(note)) = (&tile.newest, tile.recent.front()) else {
        scene.text(area, Align::Centre, Pen(24, FAINT), "Waiting for the first hook event");
        return;
    };

    let mut headline = area.take_top(56);
    let age = format!("{} ago", stopwatch(clock.seconds_since(note.at)));
    scene.text(headline.take_right(140), Align::Right, Pen(SIZE, DIM), &age);
    let number = format!("   #{}", tile.received);
    scene.spans(headline, Align::Left, &[(Pen(26, YELLOW), &event.name), (Pen(SIZE, DIM), &number)]);

    let mut recent = area.take_bottom(46 + LINE * tile.recent.len() as i32);
    fields(scene, area, event);
    scene.panel(recent.take_top(2), 0, RULE);
    let heading = recent.take_top(44);
    scene.text(heading, Align::Left, Pen(SIZE, DIM), "Recent");
    scene.text(heading, Align::Right, Pen(SIZE, DIM), &format!("{} received", tile.received));
    for (note, number) in tile.recent.iter().zip((1..=tile.received).rev()) {
        let mut row = recent.take_top(LINE);
        scene.text(row.take_left(84), Align::Left, Pen(SIZE, FAINT), &format!("#{number}"));
        scene.text(row.take_right(100), Align::Right, Pen(SIZE, DIM), &stopwatch(clock.seconds_since(note.at)));
        scene.text(row, Align::Left, Pen(SIZE, if number == tile.received { TEXT } else { SOFT }), &note.summary);
    }
}

fn fields(scene: &mut Scene, mut area: Rect, event: &Event) {
    let id = [("session_id", event.session_id.as_str())];
    let all = event.fields.iter().map(|(key, value)| (key.as_str(), value.as_str())).chain(id);
    for (value_index, (key, value)) in all.enumerate() {
        let lines = font::wrap(value, SIZE, area.width - KEY_COLUMN, LINES_A_VALUE);
        let after = event.fields.len() - value_index;
        if (lines.len() as i32 + i32::from(after > 0)) * LINE > area.height {
            let rest = if after == 0 { "… 1 more field".into() } else { format!("… {} more fields", after + 1) };
            scene.text(area.take_top(LINE), Align::Left, Pen(SIZE, FAINT), &rest);
            return;
        }
        let mut block = area.take_top(lines.len() as i32 * LINE);
        let mut keys = block.take_left(KEY_COLUMN);
        scene.text(keys.take_left(KEY_COLUMN - 12).take_top(LINE), Align::Left, Pen(SIZE, DIM), key);
        if value.is_empty() {
            scene.text(block, Align::Left, Pen(SIZE, FAINT), "(empty)");
        }
        for line in lines {
            scene.text(block.take_top(LINE), Align::Left, Pen(SIZE, TEXT), line);
        }
    }
}
