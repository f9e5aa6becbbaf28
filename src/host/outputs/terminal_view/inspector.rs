//! One session's details, and its hook inspector.

use super::text::{mark, padded, wrapped};
use crate::{
    base::{format, text::Text, time::Millis},
    host::outputs::table::{self, fit},
    model::view::SessionView,
};
use ratatui::{
    Frame,
    layout::{Constraint, Layout, Rect},
    style::Stylize,
    text::Line,
    widgets::Paragraph,
};
use unicode_width::UnicodeWidthStr;

const EVENTS_WIDTH: u16 = 40;

/// Enough for the longest detail on the narrowest screen.
const DETAIL_ROWS: usize = 4;

pub fn draw(frame: &mut Frame, area: Rect, session: &SessionView, now: Millis) {
    let width = usize::from(area.width);
    let title = fit(&session.title(), width / 3).into_owned().bold();
    let state = format!(
        "  {} {} ",
        table::state_words(session, now),
        format::stopwatch(now.since(session.state_since).as_secs())
    );
    let mut heading = Line::from(vec!["── ".dim(), mark(session), title, state.into()]);
    heading.push_span("─".repeat(width.saturating_sub(heading.width())).dim());
    let mut summary = vec![heading, fit(&facts(session, now), width).into_owned().dim().into()];
    summary.extend(wrapped(&session.detail, width, DETAIL_ROWS));

    let heights = [Constraint::Length(summary.len() as u16), Constraint::Fill(1)];
    let [summary_area, hooks] = Layout::vertical(heights).spacing(u16::from(area.height >= 10)).areas(area);
    frame.render_widget(Paragraph::new(summary), summary_area);
    if session.events.is_empty() {
        return frame.render_widget("No hook events yet. `andon setup` adds the hooks.".dim(), hooks);
    }
    let widths = [Constraint::Length(EVENTS_WIDTH.min(area.width / 2)), Constraint::Fill(1)];
    let [events_area, fields_area] = Layout::horizontal(widths).spacing(2).areas(hooks);
    frame.render_widget(events(session, now, events_area.width.into()), events_area);
    frame.render_widget(fields(session, fields_area.width.into()), fields_area);
}

fn facts(session: &SessionView, now: Millis) -> String {
    let work = session.work_time(now);
    let facts = [
        session.model.as_ref().map(Text::to_string),
        session.context_percent.map(|percent| format!("ctx {}", format::percent(percent as f32))),
        (work.as_secs() > 0).then(|| format!("worked {}", format::stopwatch(work.as_secs()))),
    ];
    let place = [
        session.pane.as_ref().map(|pane| format!("{} {}", pane.terminal, pane.id)),
        Some(Text::new(&session.cwd).to_string()),
    ];
    let parts = facts.into_iter().chain(table::badges(session).map(Some)).chain(place);
    parts.flatten().collect::<Vec<_>>().join(" · ")
}

fn events(session: &SessionView, now: Millis, width: usize) -> Paragraph<'static> {
    let lines = session.events.iter().enumerate().map(|(index, event)| {
        let lead = format!("{:>6} ago  ", format::stopwatch(now.since(event.at).as_secs()));
        let summary = padded(&event.summary, width.saturating_sub(lead.len()), 0);
        Line::from(vec![lead.dim(), if index == 0 { summary.bold() } else { summary }])
    });
    Paragraph::new(lines.collect::<Vec<_>>())
}

fn fields(session: &SessionView, width: usize) -> Paragraph<'_> {
    let key_width = session.fields.iter().map(|(key, _)| key.width()).max().unwrap_or(0).min(width / 2);
    let line = |(key, value): &(Text, Text)| {
        Line::from(vec![padded(key, key_width, 2).dim(), padded(value, width.saturating_sub(key_width + 2), 0)])
    };
    Paragraph::new(session.fields.iter().map(line).collect::<Vec<_>>())
}
