//! Where each cell of the grid lies, for drawing and for taps alike.

use super::tiles::{Tile, Tiles};
use crate::device::draw::{Rect, Screen};
use alloc::vec::Vec;

/// Half the space between two cards.
pub const GUTTER: i32 = 6;
/// The least that is left clear above a card's title and below its last line.
const MARGIN: i32 = 12;

#[derive(Clone, Copy)]
pub enum Cell<'a> {
    Tile(&'a Tile),
    /// "+N".
    More,
    Usage,
    Empty,
}

/// Columns and rows for this many cells. Portrait swaps them.
pub const fn landscape_grid(cells: usize) -> (i32, i32) {
    match cells {
        ..=1 => (1, 1),
        2 => (2, 1),
        3..=4 => (2, 2),
        5..=6 => (3, 2),
        7..=8 => (4, 2),
        9..=12 => (4, 3),
        _ => (5, 3),
    }
}

/// Every cell, row by row: the tiles in their slots, then "+N", then usage.
pub fn cells(tiles: &Tiles, with_usage: bool, screen: Screen) -> Vec<(Rect, Cell<'_>)> {
    let mut cells = Vec::new();
    for tile in tiles.shown() {
        cells.resize(tile.slot.unwrap_or(0), Cell::Empty);
        cells.push(Cell::Tile(tile));
    }
    cells.extend((tiles.unshown() > 0).then_some(Cell::More));
    cells.extend(with_usage.then_some(Cell::Usage));
    let (long, short) = landscape_grid(cells.len());
    let (columns, rows) = if screen.is_landscape() { (long, short) } else { (short, long) };
    let (width, height) = (screen.bounds().width / columns, screen.bounds().height / rows);
    let grid = screen.bounds().centred(width * columns, height * rows);
    let rect =
        |index: i32| Rect::new(grid.x + index % columns * width, grid.y + index / columns * height, width, height);
    (0..columns * rows).map(rect).zip(cells.into_iter().chain(core::iter::repeat(Cell::Empty))).collect()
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
    /// The icon is the size it has in claude-monitor, unless that would push the text against the card's edge.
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
        Self { icon: icon.min((cell.height - 2 * (GUTTER + MARGIN) - text) / 2 * 2), ..scale }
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
