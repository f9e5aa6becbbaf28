//! The list of sessions, one to a row.

use super::{
    screen::Screen,
    text::{ansi, mark, padded},
};
use crate::{
    base::{format, time::Millis},
    host::outputs::table,
    model::view::SessionView,
};
use ratatui::{
    Frame,
    layout::Rect,
    style::{Style, Stylize},
    text::{Line, Span},
    widgets::Paragraph,
};
use unicode_width::UnicodeWidthStr;

/// Below this width a state is given in one word, and the extras are left to the details.
const WIDE: usize = 90;

/// The selection's bar, a mark and its space.
const LEAD: usize = 4;
const GAP: usize = 2;
const TIME: usize = 6;

/// A context this full is about to be compacted.
const FULL_CONTEXT: f64 = 80.0;

pub fn draw(frame: &mut Frame, area: Rect, screen: &mut Screen, now: Millis) {
    let (selected, total) = (screen.selected_index(), screen.view.sessions.len());
    // One row goes to the count of those that don't fit.
    let room = usize::from(area.height).saturating_sub(usize::from(total > area.height.into())).max(1);
    screen.scroll = screen.scroll.clamp((selected + 1).saturating_sub(room), selected).min(total.saturating_sub(room));
    let shown: Vec<_> = screen.view.iter().skip(screen.scroll).take(room).collect();

    let width = usize::from(area.width);
    let state = |session: &SessionView| {
        if width >= WIDE || session.lost { table::state_words(session, now) } else { session.state_label().into() }
    };
    let widest = |cell: &dyn Fn(&SessionView) -> usize| shown.iter().copied().map(cell).max().unwrap_or(0);
    let name_width = widest(&|session| session.title().width()).min(width / 4);
    let state_width = widest(&|session| state(session).width());
    let extras_width = if width >= WIDE { widest(&|session| Line::from(extras(session)).width()) } else { 0 };
    let detail_width = width.saturating_sub(LEAD + name_width + state_width + TIME + 3 * GAP + extras_width);

    let row = |(index, session): (usize, &SessionView)| {
        let chosen = screen.scroll + index == selected;
        let calm = session.lost || !(session.needs_you || session.unseen || session.state.is_working());
        let state_style = if session.needs_you { ansi(table::mark(session).1).bold() } else { Style::new() };
        let mut line = Line::from(vec![
            if chosen { "▌ ".bold() } else { "  ".into() },
            mark(session),
            padded(&session.title(), name_width, GAP).style(if chosen || session.needs_you {
                Style::new().bold()
            } else {
                Style::new()
            }),
            padded(&state(session), state_width, GAP).style(if calm { Style::new().dim() } else { state_style }),
            format!("{:>TIME$}  ", format::stopwatch(now.since(session.state_since).as_secs())).dim(),
            padded(&session.detail, detail_width, 0).style(if calm { Style::new().dim() } else { Style::new() }),
        ]);
        if extras_width > 0 {
            let extras = extras(session);
            line.push_span(" ".repeat(extras_width - extras.iter().map(Span::width).sum::<usize>()));
            line.extend(extras);
        }
        line
    };
    let mut lines: Vec<_> = shown.iter().copied().enumerate().map(row).collect();
    let hidden = [(screen.scroll, "above"), (total - screen.scroll - shown.len(), "below")];
    let hidden = hidden.iter().filter(|(count, _)| *count > 0).map(|(count, side)| format!("{count} more {side}"));
    lines.push(format!("    {}", hidden.collect::<Vec<_>>().join(", ")).dim().into());
    frame.render_widget(Paragraph::new(lines), area);
}

fn extras(session: &SessionView) -> Vec<Span<'static>> {
    let context = session.context_percent.map(|percent| {
        let text = format!("  ctx {:>3}", format::percent(percent as f32));
        if percent >= FULL_CONTEXT { text.red() } else { text.dim() }
    });
    table::badges(session).map(|badge| format!("  {badge}").cyan()).chain(context).collect()
}
