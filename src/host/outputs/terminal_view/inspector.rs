//! One session's details: its task, its last prompt and all that it asks or said, and behind those its hook events.

use super::text::{mark, padded, wrapped};
use crate::{
    base::{format, text::Text, time::Millis},
    host::outputs::table::{self, fit},
    model::view::SessionView,
};
use ratatui::{
    Frame,
    layout::Rect,
    style::Stylize,
    text::{Line, Span},
    widgets::Paragraph,
};
use unicode_width::UnicodeWidthStr;

const EVENTS_WIDTH: usize = 40;
const LABEL_WIDTH: usize = 8;

/// Under the list, with as much as fits. The prompt gives way to what the session asks.
pub fn draw_start(frame: &mut Frame, area: Rect, session: &SessionView, now: Millis) {
    let (width, height) = (usize::from(area.width), usize::from(area.height));
    let mut lines = summary(session, width, (height / 6).max(1), now);
    if lines.len() > height {
        cut(&mut lines, height, "d shows them");
    } else {
        lines.extend((height >= 10).then(Line::default));
        lines.extend(hooks(session, width, now));
    }
    frame.render_widget(Paragraph::new(lines), area);
}

/// On a page of its own, from the row `scroll`. Returns the row that it could start from.
pub fn draw_all(frame: &mut Frame, area: Rect, session: &SessionView, scroll: usize, now: Millis) -> usize {
    let (width, height) = (usize::from(area.width), usize::from(area.height));
    let mut lines =
        [summary(session, width, usize::MAX, now), vec![Line::default()], hooks(session, width, now)].concat();
    let scroll = scroll.min(lines.len().saturating_sub(height));
    lines.drain(..scroll);
    if lines.len() > height {
        cut(&mut lines, height, "PgDn shows them");
    }
    frame.render_widget(Paragraph::new(lines), area);
    scroll
}

/// A command must not seem to end where the screen does.
fn cut(lines: &mut Vec<Line<'static>>, height: usize, advice: &str) {
    let hidden = lines.split_off(height.saturating_sub(1)).len();
    lines.push(format!("… {hidden} more rows; {advice}").bold().into());
}

fn summary(session: &SessionView, width: usize, prompt_rows: usize, now: Millis) -> Vec<Line<'static>> {
    let title = fit(&session.title(), width / 2).into_owned().bold();
    let since = format::stopwatch(now.since(session.state_since).as_secs());
    let state = format!("  {} {since} ", table::state_words(session, now));
    let mut heading = Line::from(vec!["── ".dim(), mark(session), title, state.into()]);
    heading.push_span("─".repeat(width.saturating_sub(heading.width())).dim());
    let mut lines = vec![heading, fit(&facts(session, now), width).into_owned().dim().into()];
    lines.extend(labelled("Task", session.task.as_deref().unwrap_or_default(), width, prompt_rows));
    lines.extend(labelled("Prompt", &session.last_prompt, width, prompt_rows));
    let detail: &str = if session.full_detail.is_empty() { &session.detail } else { &session.full_detail };
    lines.extend(rows(detail, width));
    lines
}

/// Each line of `text`, wrapped.
fn rows(text: &str, width: usize) -> Vec<Line<'static>> {
    // No row is empty, so there are never more rows than bytes.
    let wrap = |line: &str| wrapped(&Text::new(line), width, line.len());
    text.lines().flat_map(|line| if line.is_empty() { vec![Line::default()] } else { wrap(line) }).collect()
}

/// If `text` needs more than `most` rows, it is run together and cut.
fn labelled(label: &str, text: &str, width: usize, most: usize) -> Vec<Line<'static>> {
    let width = width.saturating_sub(LABEL_WIDTH);
    let mut rows = Some(rows(text, width))
        .filter(|rows| rows.len() <= most)
        .unwrap_or_else(|| wrapped(&Text::new(text), width, most));
    for (index, row) in rows.iter_mut().enumerate() {
        row.spans.insert(0, padded(if index == 0 { label } else { "" }, LABEL_WIDTH, 0).dim());
    }
    rows
}

fn facts(session: &SessionView, now: Millis) -> String {
    let work = session.work_time(now);
    let facts = [
        table::remark(session, now),
        session.job.then(|| "job".into()),
        session.model.as_ref().map(Text::to_string),
        table::context(session).map(|(words, _)| words),
        (work.as_secs() > 0).then(|| format!("worked {}", format::stopwatch(work.as_secs()))),
    ];
    let place = [
        session.pane.as_ref().map(|pane| format!("{} {}", pane.terminal, pane.id)),
        Some(Text::new(&session.cwd).to_string()),
    ];
    let parts = facts.into_iter().chain(table::badges(session).map(Some)).chain(place);
    parts.flatten().collect::<Vec<_>>().join(" · ")
}

/// The latest events, and beside them the fields of the newest.
fn hooks(session: &SessionView, width: usize, now: Millis) -> Vec<Line<'static>> {
    if session.events.is_empty() {
        return vec!["No events yet. They come from the hooks that `andon setup` adds.".dim().into()];
    }
    let events_width = EVENTS_WIDTH.min(width / 2);
    let event = |row: usize| -> Vec<Span<'static>> {
        let Some(event) = session.events.get(row) else { return vec![padded("", events_width, 2)] };
        let lead = format!("{:>6} ago  ", format::stopwatch(now.since(event.at).as_secs()));
        let summary = padded(&event.summary, events_width.saturating_sub(lead.len()), 2);
        vec![lead.dim(), if row == 0 { summary.bold() } else { summary }]
    };
    let fields_width = width.saturating_sub(events_width + 2);
    let key_width = session.fields.iter().map(|(key, _)| key.width()).max().unwrap_or(0).min(fields_width / 2);
    let field = |(key, value): &(Text, Text)| {
        [padded(key, key_width, 2).dim(), padded(value, fields_width.saturating_sub(key_width + 2), 0)]
    };
    let row = |row| event(row).into_iter().chain(session.fields.get(row).into_iter().flat_map(field)).collect();
    (0..session.events.len().max(session.fields.len())).map(row).collect()
}
