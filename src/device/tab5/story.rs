//! Draws what a session is about: its task, the whole of what it asks or last said, and the last prompt.

use super::tiles::Tile;
use crate::device::{
    draw::{Rect, colour::*, font},
    protocol::{LINE_BREAK, State},
    scene::{Align, Pen, Scene},
};
use alloc::{format, vec::Vec};

const HEADING: Pen = Pen(19, DIM);
/// Nothing that must be read lies this near the top, which the notice of another session's wait covers.
const HEADER: i32 = 66;
const SIZE: i32 = 24;
const LINE: i32 = 33;

/// How many times the story fills `area`.
pub fn sheets(tile: &Tile, area: Rect) -> usize {
    lines(tile, area).len().div_ceil(lines_a_sheet(area))
}

pub fn draw(scene: &mut Scene, mut area: Rect, tile: &Tile, sheet: usize) {
    let lines = lines(tile, area);
    let sheets: Vec<_> = lines.chunks(lines_a_sheet(area)).collect();
    let mut header = area.take_top(HEADER).inset(0, 6);
    scene.panel(header.take_bottom(2), 0, RULE);
    scene.text(header, Align::Left, Pen(SIZE, TEXT), "Details");
    // The story may have become shorter since the sheet was turned.
    let sheet = sheet.min(sheets.len().saturating_sub(1));
    let Some(shown) = sheets.get(sheet) else {
        scene.text(area, Align::Centre, Pen(SIZE, FAINT), "Nothing to show yet");
        return;
    };
    if sheets.len() > 1 {
        let hint = if sheet + 1 < sheets.len() { "Tap for more  ·  " } else { "" };
        let words = format!("{hint}{} of {}", sheet + 1, sheets.len());
        scene.text(area.take_bottom(LINE), Align::Right, Pen(HEADING.0, YELLOW), &words);
    }
    for (pen, line) in *shown {
        scene.text(area.take_top(LINE), Align::Left, *pen, line);
    }
}

/// One line is left below them for the sheet's number.
const fn lines_a_sheet(area: Rect) -> usize {
    ((area.height - HEADER - LINE) / LINE) as usize
}

fn lines(tile: &Tile, area: Rect) -> Vec<(Pen, &str)> {
    let Some(texts) = &tile.texts else { return Vec::new() };
    let heading = match tile.light.state {
        State::WaitingUser => "Asks for",
        State::Question => "Question",
        State::Error => "Error",
        State::Idle => "Last reply",
        _ => "Now",
    };
    let detail = if texts.detail.is_empty() { &tile.detail } else { &texts.detail };
    let parts = [("Task", &tile.task, TEXT), (heading, detail, WHITE), ("Last prompt", &texts.prompt, SOFT)];
    let mut lines = Vec::new();
    for (heading, text, colour) in parts.into_iter().filter(|part| !part.1.is_empty()) {
        lines.extend((!lines.is_empty()).then_some((HEADING, "")));
        lines.push((HEADING, heading));
        // The mark stays, so that a new line of a command can't be taken for a wrapped one.
        let wrapped = text.split_inclusive(LINE_BREAK).flat_map(|line| font::wrap(line, SIZE, area.width, usize::MAX));
        lines.extend(wrapped.map(|line| (Pen(SIZE, colour), line)));
    }
    lines
}
