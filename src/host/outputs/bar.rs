//! A plan limit as a row of terminal cells, for `andon usage` and the terminal view.

use super::table::DIM;
use crate::{
    device::protocol::Severity,
    model::usage::{LimitView, Outlook},
};

pub enum Cell {
    Used,
    Free,
    /// Where an even pace would have got to by now.
    EvenPace,
}

pub fn cells(limit: &LimitView, width: usize) -> impl Iterator<Item = Cell> {
    let used = filled(limit.percent / 100.0, width);
    let tick = limit.even_pace.map(|pace| ((pace / 100.0 * width as f32) as usize).min(width - 1));
    (0..width).map(move |cell| match cell {
        _ if Some(cell) == tick => Cell::EvenPace,
        _ if cell < used => Cell::Used,
        _ => Cell::Free,
    })
}

/// How many of `width` cells stand for `part` of the whole. Anything above nothing shows.
pub fn filled(part: f32, width: usize) -> usize {
    ((part * width as f32).round() as usize).max(usize::from(part > 0.0)).min(width)
}

/// The ANSI code for green, amber or red.
pub fn colour(severity: Severity) -> u8 {
    match severity {
        Severity::Normal => 32,
        Severity::Warning => 33,
        Severity::Critical => 31,
    }
}

/// The ANSI code for a limit's outlook, which is dim unless it is bad.
pub fn outlook_colour(limit: &LimitView) -> u8 {
    match limit.outlook {
        Some(Outlook::Reached) => colour(Severity::Critical),
        Some(Outlook::RunsOut { .. }) => colour(Severity::Warning),
        _ => DIM,
    }
}
