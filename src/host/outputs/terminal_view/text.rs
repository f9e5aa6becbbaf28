//! The styled and fitted text that the view's parts are made of.

use crate::{
    host::outputs::table::{self, fit},
    model::view::SessionView,
};
use ratatui::{
    style::{Color, Style},
    text::{Line, Span},
};
use unicode_width::UnicodeWidthStr;

/// The style for one of [`table::mark`]'s ANSI codes.
pub fn ansi(code: u8) -> Style {
    match code {
        30.. => Style::new().fg(Color::Indexed(code - 30)),
        table::BOLD => Style::new().bold(),
        _ => Style::new().dim(),
    }
}

pub fn mark(session: &SessionView) -> Span<'static> {
    let (mark, code) = table::mark(session);
    Span::styled(format!("{mark} "), ansi(code))
}

/// `text` cut or padded to `width` cells, and then `gap` more.
pub fn padded(text: &str, width: usize, gap: usize) -> Span<'static> {
    let text = fit(text, width);
    format!("{text}{}", " ".repeat(width + gap - text.width())).into()
}

/// `text` in rows of `width` cells, broken at spaces where it has any. The last of `most` rows is cut.
pub fn wrapped(mut text: &str, width: usize, most: usize) -> Vec<Line<'static>> {
    let mut rows = Vec::new();
    while text.width() > width && rows.len() + 1 < most {
        let ends = text.char_indices().take_while(|(end, _)| text[..*end].width() <= width);
        let end = ends.max_by_key(|(end, next)| (*next == ' ' && text[..*end].width() > width / 2, *end));
        let (row, rest) = text.split_at(end.map_or(0, |(end, _)| end));
        rows.push(row.to_owned().into());
        text = rest.trim_start();
    }
    rows.extend((!text.is_empty()).then(|| fit(text, width).into_owned().into()));
    rows
}
