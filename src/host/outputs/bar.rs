//! A plan limit as a row of terminal cells, for `andon usage` and the terminal view.

use super::table::DIM;
use crate::{
    device::protocol::Severity,
    model::usage::{LimitView, Outlook, Source},
};

/// Each cell is `used` or `free`, but for the one where an `even_pace` would have got to by now.
pub fn cells<T: Clone>(limit: &LimitView, width: usize, [used, free, even_pace]: [T; 3]) -> Vec<T> {
    let mut cells = vec![free; width];
    cells[..filled(limit.percent / 100.0, width)].fill(used);
    if let Some(pace) = limit.even_pace {
        cells[((pace / 100.0 * width as f32) as usize).min(width - 1)] = even_pace;
    }
    cells
}

/// How many of `width` cells stand for `part` of the whole. Anything above nothing shows.
pub fn filled(part: f32, width: usize) -> usize {
    ((part * width as f32).round() as usize).max(usize::from(part > 0.0)).min(width)
}

/// Where a reading came from.
pub fn origin(source: Source, agent: &str) -> String {
    if source == Source::Account { format!("{agent}'s cache") } else { "the status line".into() }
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
