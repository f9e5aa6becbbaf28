//! One session's page: its tile at full size, its story or its hook events, and its buttons.

use super::{
    inspector,
    layout::{GUTTER, Scale},
    story,
    tile::{self, Setting},
    tiles::Tile,
};
use crate::device::{
    draw::{Rect, Screen, colour::*},
    link::Link,
    protocol::Button,
    scene::{Align, Pen, Scene},
};
use alloc::vec::Vec;

const BUTTON_STRIP: i32 = 100;

/// What is shown beside the tile.
#[derive(Clone, Copy)]
pub enum Side {
    /// Counted from 0, where it is too long for one sheet.
    Story(usize),
    Hooks,
}

/// What a tap does, other than close the page.
#[derive(Clone, Copy)]
pub enum Tap {
    Press(Button),
    Turn(Side),
}

/// The session's card, and what is beside it.
pub fn panes(screen: Screen) -> (Rect, Rect) {
    let mut rest = screen.bounds();
    let session = if screen.is_landscape() { rest.take_left(560) } else { rest.take_top(660) };
    (session.inset(GUTTER, GUTTER), rest)
}

pub fn tap(at: (i32, i32), screen: Screen, tile: &Tile, side: Side, link: &Link) -> Option<Tap> {
    let button = buttons(screen, tile, side, link).into_iter().find(|button| button.0.contains(at));
    button.map(|button| button.2).or_else(|| {
        let (sheet, area) = (sheet(tile, side)? + 1, story_area(screen));
        (area.contains(at) && sheet < story::sheets(tile, area)).then_some(Tap::Turn(Side::Story(sheet)))
    })
}

pub fn draw(scene: &mut Scene, tile: &Tile, side: Side, setting: Setting<'_>) {
    let (screen, link) = (scene.screen, setting.link);
    let (mut card, beside) = panes(screen);
    let icon = if screen.is_landscape() { 422 } else { 358 };
    let scale = Scale { icon, title: 44, status: 30, detail: 26, radius: 28 };
    let backdrop = tile::card(scene, card, scale.radius, Some(&tile.light), link);
    if link.can_go() {
        card.take_bottom(BUTTON_STRIP);
    }
    tile::draw(scene, card, scale, backdrop, tile, setting);
    match sheet(tile, side) {
        Some(sheet) => story::draw(scene, story_area(screen), tile, sheet),
        None => inspector::draw(scene, beside.inset(24, 12), tile, link, setting.clock),
    }
    for (mut strip, words, tap) in buttons(screen, tile, side, link) {
        let is_go = matches!(tap, Tap::Press(Button::Go));
        let (margin, ground, ink) = if is_go { (24, TEXT, CARD) } else { (8, RULE, TEXT) };
        let button = strip.take_top(76).inset(margin, 0);
        scene.panel(button, 38, ground);
        scene.text(button, Align::Centre, Pen(30, ink), words);
    }
}

/// Which sheet of the story is showing. With a host that sends no story, the hook events always are.
fn sheet(tile: &Tile, side: Side) -> Option<usize> {
    if let (Side::Story(sheet), Some(_)) = (side, &tile.texts) { Some(sheet) } else { None }
}

fn story_area(screen: Screen) -> Rect {
    let mut area = panes(screen).1.inset(24, GUTTER);
    area.take_bottom(BUTTON_STRIP + 8);
    area
}

/// Each has a whole strip, since a finger is wider than it aims, and keeps its place when another goes.
fn buttons(screen: Screen, tile: &Tile, side: Side, link: &Link) -> Vec<(Rect, &'static str, Tap)> {
    let ((mut card, beside), light) = (panes(screen), &tile.light);
    let mut strip = beside.inset(16, GUTTER).take_bottom(BUTTON_STRIP);
    let third = strip.width / 3;
    let (left, middle) = (strip.take_left(third), strip.take_left(third));
    let has_story = sheet(tile, side).is_some();
    let can_ask = has_story && link.can_go();
    let all = [
        (link.can_go(), card.take_bottom(BUTTON_STRIP), "Go to this session  →", Tap::Press(Button::Go)),
        (can_ask && light.unseen, left, "Seen", Tap::Press(Button::Seen)),
        (can_ask && light.place.is_some(), middle, "Snooze", Tap::Press(Button::Snooze)),
        (can_ask && light.snoozed, middle, "Unsnooze", Tap::Press(Button::Unsnooze)),
        (has_story, strip, "Hooks", Tap::Turn(Side::Hooks)),
    ];
    all.into_iter().filter(|button| button.0).map(|(_, strip, words, tap)| (strip, words, tap)).collect()
}
