//! Draws the grid, and the notice that calls you back to it from another page.

use super::{
    layout::{self, Cell, GUTTER, Grid, Scale},
    tile::{self, Setting},
    tiles::{Tile, Tiles},
    usage::{self, Reading},
};
use crate::device::{
    clock::Clock,
    draw::{Rect, colour::*, font},
    icon,
    link::Link,
    protocol::Attention,
    scene::{Align, Pen, Scene},
};
use alloc::{format, vec::Vec};

pub fn draw(scene: &mut Scene, tiles: &Tiles, usage: Option<&Reading>, link: &Link, clock: &Clock) {
    let Grid { cells, scale } = layout::grid(tiles, usage.is_some(), scene.screen);
    for (cell, content) in cells {
        let card = cell.inset(GUTTER, GUTTER);
        match (content, usage) {
            (Cell::Tile(tile), _) => {
                let backdrop = tile::card(scene, card, scale.radius, Some(&tile.light), link);
                tile::draw(scene, card, scale, backdrop, tile, Setting { tiles, link, clock });
            }
            (Cell::More, _) => more(scene, card, scale, tiles, link),
            (Cell::Usage, Some(reading)) => usage::tile(scene, card, scale, reading, clock),
            (Cell::Usage, None) => {}
        }
    }
}

/// The sessions without a tile: their number, and a dot for each but jobs. It glows only if over twelve need you at once.
fn more(scene: &mut Scene, card: Rect, scale: Scale, tiles: &Tiles, link: &Link) {
    const DOTS_A_ROW: i32 = 10;
    const PITCH: i32 = 19;
    let most_urgent = tiles.hidden().map(|tile| &tile.light).max_by_key(|light| light.urgency());
    tile::card(scene, card, scale.radius, most_urgent, link);
    let dots = tiles.hidden().count() as i32;
    let (numeral, rows) = (scale.title * 3, (dots + DOTS_A_ROW - 1) / DOTS_A_ROW);
    let mut stack = card.centred(card.width - scale.radius, numeral + scale.title_height() + rows * PITCH);
    scene.text(stack.take_top(numeral), Align::Centre, Pen(numeral, SOFT), &format!("+{}", tiles.unshown()));
    let jobs = Attention::Job.words(tiles.jobs as usize);
    let caption = match (tiles.unshown(), tiles.jobs) {
        (1, 0) => "more session".into(),
        (_, 0) => "more sessions".into(),
        (all, count) if all <= count => jobs.into(),
        (_, count) => format!("more, with {count} {jobs}"),
    };
    scene.text(stack.take_top(scale.title_height()), Align::Centre, Pen(scale.status, DIM), &caption);
    let block = stack.centred(dots.min(DOTS_A_ROW) * PITCH, stack.height);
    for (index, Tile { light, .. }) in (0..).zip(tiles.hidden()) {
        let place = Rect::new(block.x + index % DOTS_A_ROW * PITCH, block.y + index / DOTS_A_ROW * PITCH, PITCH, PITCH);
        scene.panel(
            place.centred(12, 12),
            6,
            if light.lost || light.snoozed || link.is_lost() { FAINT } else { icon::colour(light.state) },
        );
    }
}

/// If one of these tiles needs you, covers the heading of `area` with a band in its colour.
pub fn call_back<'a>(scene: &mut Scene, mut area: Rect, tiles: impl Iterator<Item = &'a Tile>) {
    const SIZE: i32 = 32;
    let waiting: Vec<&Tile> = tiles.filter(|tile| tile.light.needs_you()).collect();
    let Some(first) = waiting.iter().rev().max_by_key(|tile| tile.light.urgency()) else { return };
    let band = area.take_top(72).inset(12, 0).take_bottom(72 - GUTTER);
    scene.panel(band, 20, icon::colour(first.light.state));
    let label = font::shorten_among(&first.label, waiting.iter().map(|tile| &*tile.label), SIZE, band.width / 2);
    let (headline, detail) = match waiting.len() {
        1 => (format!("{label} needs you   "), first.detail.as_str()),
        count => (format!("{label} and {} more need you", count - 1), ""),
    };
    scene.spans(band.inset(24, 0), Align::Centre, &[(Pen(SIZE, WHITE), &headline), (Pen(24, WHITE), detail)]);
}
