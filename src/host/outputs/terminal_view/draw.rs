//! Lays a frame out. Only the terminal's own sixteen colours are used, on its own background, and
//! nothing is told by colour alone.

use super::{
    inspector,
    screen::{KEYS, Page, Screen},
    sessions,
    text::{mark, wrapped},
    usage,
};
use crate::{
    base::{text::Text, time::Millis},
    model::view::Attention,
};
use ratatui::{
    Frame,
    layout::{Constraint, Layout, Margin, Rect},
    style::{Color, Style, Stylize},
    text::{Line, Span},
    widgets::{Paragraph, Wrap},
};

/// The details are left out when they would get fewer rows than this.
const FEWEST_DETAIL_ROWS: u16 = 7;

/// Blank lines set the parts apart from this height up.
const ROOMY: u16 = 18;

/// A message ends with what to do about it, so it is wrapped, to at most this many rows.
const MESSAGE_ROWS: usize = 3;

/// Each key, what it does, and the narrowest screen that mentions it.
const HINTS: [(&str, &str, usize); 9] = [
    ("↑↓", "choose", 0),
    ("⏎", "go", 0),
    ("n", "next", 0),
    ("m", "seen", 68),
    ("z", "snooze", 68),
    ("/", "filter", 78),
    ("d", "details", 0),
    ("?", "help", 0),
    ("q", "quit", 0),
];

pub fn draw(frame: &mut Frame, screen: &mut Screen, now: Millis) {
    let area = frame.area().inner(Margin::new(1, 0));
    if screen.page == Page::Help && area.height < ROOMY {
        return frame.render_widget(help(), area);
    }
    let gap = u16::from(area.height >= ROOMY);
    let width = usize::from(area.width);
    let mut top = Vec::from_iter((!screen.hides_header).then(|| header(screen, width, now)));
    top.extend(screen.dashboard.iter().map(|address| Line::from(vec!["Dashboard: ".dim(), address.clone().into()])));
    top.extend(warnings(screen, width));
    top.extend((gap > 0 && !top.is_empty()).then(Line::default));
    let mut bottom =
        if screen.page == Page::Sessions { usage::lines(&screen.view.usage, now, area) } else { Vec::new() };
    bottom.extend((gap > 0 && !bottom.is_empty()).then(Line::default));
    bottom.extend(footer(screen, width));
    let heights = [Constraint::Length(top.len() as u16), Constraint::Fill(1), Constraint::Length(bottom.len() as u16)];
    let [top_area, body, bottom_area] = Layout::vertical(heights).areas(area);

    frame.render_widget(Paragraph::new(top), top_area);
    frame.render_widget(Paragraph::new(bottom), bottom_area);
    let body = Rect { height: body.height.saturating_sub(gap), ..body };
    match (screen.page, screen.selected()) {
        (Page::Help, _) => frame.render_widget(help(), body),
        (_, None) if !screen.view.sessions.is_empty() => frame.render_widget("No session matches.", body),
        (_, None) => frame.render_widget(welcome(screen), body),
        (Page::Details, Some(session)) => {
            screen.details_scroll = inspector::draw_all(frame, body, session, screen.details_scroll, now);
        }
        (Page::Sessions, Some(session)) => {
            let rows = u16::try_from(screen.matching.sessions.len().min(screen.listed() + 1) + 1).unwrap_or(u16::MAX);
            // A long list keeps two thirds of the room.
            let spare = body.height.saturating_sub(rows).max(body.height / 3);
            let details = if spare >= FEWEST_DETAIL_ROWS { spare } else { 0 };
            let [list, details] = Layout::vertical([Constraint::Fill(1), Constraint::Length(details)]).areas(body);
            inspector::draw_start(frame, details, session, now);
            sessions::draw(frame, list, screen, now);
        }
    }
    if screen.disconnected.is_some() {
        frame.buffer_mut().set_style(body, Style::new().fg(Color::Reset).dim());
    }
}

/// The least urgent counts are left out of a narrow one. The most urgent comes before a limit's warning.
fn header(screen: &Screen, width: usize, now: Millis) -> Line<'static> {
    const GAP: &str = "   ";
    let mut line = Line::from(vec!["andon".bold(), screen.subtitle.dim()]);
    let mut counts = Vec::new();
    for (attention, sessions) in screen.view.groups() {
        let count = Span::from(format!("{} {}", sessions.len(), attention.words(sessions.len())));
        let count = if attention == Attention::NeedsYou { count.bold() } else { count };
        counts.push(Line::from(vec![GAP.into(), mark(&sessions[0]), count]));
    }
    let spare = width.saturating_sub(line.width() + counts.first().map_or(0, Line::width));
    let warning = usage::warning(&screen.view.usage, now, spare.min(width / 2).saturating_sub(GAP.len()));
    let warning = warning.map(|words| Span::from(format!("{GAP}{words}")).bold()).filter(|it| it.width() <= spare);
    let room = width - warning.as_ref().map_or(0, Span::width);
    for count in counts {
        if line.width() + count.width() > room {
            break;
        }
        line.extend(count);
    }
    line.extend(warning);
    line
}

fn warnings(screen: &Screen, width: usize) -> Vec<Line<'static>> {
    let disconnected = screen.disconnected.iter().map(|reason| format!("Not live: {reason}"));
    let warnings = disconnected.chain(screen.view.problems.iter().map(ToString::to_string));
    let rows = warnings.flat_map(|warning| wrapped(&format!("! {warning}"), width, MESSAGE_ROWS));
    rows.take(MESSAGE_ROWS).map(|row| row.red().bold()).collect()
}

fn footer(screen: &Screen, width: usize) -> Vec<Line<'static>> {
    match &screen.notice {
        Some(notice) => wrapped(notice, width, MESSAGE_ROWS).into_iter().map(Stylize::bold).collect(),
        None if screen.is_typing || !screen.filter.is_empty() => vec![filter(screen)],
        None => {
            let hints = HINTS.iter().filter(|(.., narrowest)| width >= *narrowest);
            vec![hints.flat_map(|(key, action, _)| [key.bold(), format!(" {action}  ").dim()]).collect()]
        }
    }
}

fn filter(screen: &Screen) -> Line<'static> {
    let typed = format!("/{}", Text::new(&screen.filter));
    let cursor = if screen.is_typing { " ".reversed() } else { " ".into() };
    let count = format!("  {} of {}  ", screen.matching.sessions.len(), screen.view.sessions.len());
    let enter = if screen.is_typing { " keep  " } else { " go  " };
    Line::from(vec![typed.bold(), cursor, count.dim(), "⏎".bold(), enter.dim(), "Esc".bold(), " clear".dim()])
}

fn help() -> Paragraph<'static> {
    Paragraph::new(KEYS.map(|(keys, action)| Line::from(vec![format!("{keys:10}").bold(), action.into()])).to_vec())
}

fn welcome(screen: &Screen) -> Paragraph<'static> {
    let step = |command: &str, effect: &'static str| Line::from(vec![format!("  {command:13}").bold(), effect.into()]);
    let mut lines = vec![
        Line::from("No session is running. Start an agent in any terminal, and it shows up here."),
        Line::default(),
    ];
    lines.extend(screen.needs_setup.then(|| step("andon setup", "adds what each one waits for, and usage")));
    lines.push(step("andon demo", "shows made-up sessions in the meantime"));
    Paragraph::new(lines).wrap(Wrap { trim: false })
}
