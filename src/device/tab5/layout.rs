//! Where each cell of the grid lies, for drawing and for taps alike.

use super::tiles::{Tile, Tiles};
use crate::device::draw::{Rect, Screen};
use alloc::vec::Vec;

/// Half the space between two cards.
pub const GUTTER: i32 = 6;
/// The least that is left clear above a card's title and below its last line.
const MARGIN: i32 = 12;
/// The least on each side of an icon, for the marks in the corners.
const BESIDE_ICON: i32 = 48;

#[derive(Clone, Copy)]
pub enum Cell<'a> {
    Tile(&'a Tile),
    /// "+N".
    More,
    Usage,
}

/// Columns and rows for this many cells. Portrait swaps them. No grid has room for a row more than it needs.
pub const fn landscape_grid(cells: usize) -> (i32, i32) {
    match cells {
        ..=1 => (1, 1),
        2 => (2, 1),
        3 => (3, 1),
        4 => (2, 2),
        5..=6 => (3, 2),
        7..=8 => (4, 2),
        9 => (3, 3),
        10 => (5, 2),
        11..=12 => (4, 3),
        _ => (5, 3),
    }
}

pub struct Grid<'a> {
    /// Row by row: the tiles in the order of their slots, then "+N", then usage. Together they fill the screen.
    pub cells: Vec<(Rect, Cell<'a>)>,
    /// The same for all, so that a wider cell doesn't seem to matter more.
    pub scale: Scale,
}

/// A tile's slot decides its row. The cells of a row that is not full share its whole width.
pub fn grid(tiles: &Tiles, with_usage: bool, screen: Screen) -> Grid<'_> {
    let mut slots = Vec::new();
    for tile in tiles.shown() {
        slots.resize(tile.slot.unwrap_or(0), None);
        slots.push(Some(Cell::Tile(tile)));
    }
    slots.extend((tiles.unshown() > 0).then_some(Some(Cell::More)));
    slots.extend(with_usage.then_some(Some(Cell::Usage)));
    let (long, short) = landscape_grid(slots.len());
    let (columns, rows) = if screen.is_landscape() { (long, short) } else { (short, long) };
    let Rect { width, height, .. } = screen.bounds();
    let mut cells = Vec::new();
    for (row, slots) in (0..).zip(slots.chunks(columns as usize)) {
        let count = slots.iter().flatten().count() as i32;
        let (top, bottom) = (row * height / rows, (row + 1) * height / rows);
        let rect = |column: i32| Rect::between(column * width / count, top, (column + 1) * width / count, bottom);
        cells.extend((0..count).map(rect).zip(slots.iter().flatten().copied()));
    }
    Grid { cells, scale: Scale::of(Rect::new(0, 0, width / columns, height / rows)) }
}

/// The sizes of a cell's parts.
#[derive(Clone, Copy)]
pub struct Scale {
    pub icon: i32,
    pub title: i32,
    pub status: i32,
    pub detail: i32,
    pub radius: i32,
}

impl Scale {
    /// The icon is the size it has in claude-monitor, unless that would crowd the text or the corners.
    pub fn of(cell: Rect) -> Self {
        let band = match cell.height {
            600.. => 56,
            300.. => 40,
            _ => 32,
        };
        let icon = (cell.height - 2 * band).min(cell.width - 32) * 4 / 5 / 2 * 2;
        let scale = match icon {
            340.. => Self { icon, title: 48, status: 32, detail: 28, radius: 28 },
            180.. => Self { icon, title: 30, status: 22, detail: 21, radius: 20 },
            _ => Self { icon, title: 23, status: 17, detail: 16, radius: 16 },
        };
        let text = scale.title_height() + scale.status_height() + scale.detail_height();
        let room = (cell.height - 2 * (GUTTER + MARGIN) - text).min(cell.width - 2 * BESIDE_ICON);
        Self { icon: icon.min(room / 2 * 2), ..scale }
    }

    /// The middle of `area` that a tile's parts fill, the gap on each side of its icon, and its lines of detail.
    /// Room for those is kept whether or not there are any, so that the icon never jumps.
    pub fn stack(self, area: Rect) -> (Rect, i32, i32) {
        let fixed = self.title_height() + self.icon + self.status_height();
        let lines = ((area.height - fixed - self.radius) / self.detail_height()).clamp(1, 2);
        let height = fixed + lines * self.detail_height();
        let gap = ((area.height - height - MARGIN) / 4).clamp(0, self.radius);
        (area.centred(area.width, height + 2 * gap), gap, lines)
    }

    pub const fn title_height(self) -> i32 {
        self.title * 7 / 5
    }

    pub const fn status_height(self) -> i32 {
        self.status * 4 / 3
    }

    pub const fn detail_height(self) -> i32 {
        self.detail * 7 / 5
    }
}
