//! The list of sessions, one to a row.

use super::{
    screen::Screen,
    text::{ansi, mark, padded},
};
use crate::{
    base::{format, time::Millis},
    host::outputs::{shorten, table},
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

/// Below this width a state is given in one word, and most extras are left to the details.
const WIDE: usize = 90;

/// The selection's bar, a mark and its space.
const LEAD: usize = 4;
const GAP: usize = 2;
const TIME: usize = 6;

/// A task is left out rather than cut shorter than this.
const SHORTEST_TASK: usize = 8;

/// How much of an agent's name a narrow screen shows.
const AGENT_LETTERS: usize = 2;

pub fn draw(frame: &mut Frame, area: Rect, screen: &mut Screen, now: Millis) {
    let (selected, total) = (screen.selected_index(), screen.listed());
    // One row goes to the count of those that don't fit.
    let room = usize::from(area.height).saturating_sub(usize::from(total > area.height.into())).max(1);
    screen.scroll = screen.scroll.clamp((selected + 1).saturating_sub(room), selected).min(total.saturating_sub(room));
    let (view, width) = (&screen.matching, usize::from(area.width));
    let shown: Vec<_> = view.iter().take(total).skip(screen.scroll).take(room).collect();

    let is_wide = width >= WIDE;
    let state = |session: &SessionView| {
        if is_wide || session.lost { table::state_words(session, now) } else { table::state_word(session).into() }
    };
    let agent = |session: &SessionView| -> String {
        let letters = screen.view.agent_to_name(session).unwrap_or_default().chars();
        letters.take(if is_wide { usize::MAX } else { AGENT_LETTERS }).collect()
    };
    // On a narrow screen, a task is worth its room only where it tells equal labels apart, in place of their numbers.
    let task = |session: &SessionView| session.task.clone().filter(|_| is_wide || session.number.is_some());
    let widest = |cell: &dyn Fn(&SessionView) -> usize| shown.iter().copied().map(cell).max().unwrap_or(0);
    let title_width = widest(&|session| session.title().width()).min(width / 4);
    let with_task =
        |session: &SessionView| task(session).map_or(0, |task| session.title().width() + GAP + task.width());
    let name_width = widest(&with_task).min(width / if is_wide { 3 } else { 4 }).max(title_width);
    let agent_width = widest(&|session| agent(session).width());
    let agent_gap = GAP.min(agent_width);
    let state_width = widest(&|session| state(session).width());
    let taken = LEAD + name_width + agent_width + agent_gap + state_width + TIME + 3 * GAP;
    let titles: Vec<_> = view.iter().map(SessionView::title).collect();
    let tasks: Vec<_> = view.iter().filter_map(task).collect();

    let row = |(index, session): (usize, &SessionView)| {
        let chosen = screen.scroll + index == selected;
        let (colour, is_lively) =
            (table::mark(session).1, session.needs_you || session.unseen || session.state.is_working());
        let tone = if is_lively && colour != table::DIM { Style::new() } else { Style::new().dim() };
        let whole = shorten::among(&session.title(), &titles, title_width);
        let number = session.number.filter(|_| !is_wide).map(|number| format!(" #{number}")).unwrap_or_default();
        let beside_task = whole.strip_suffix(&number).unwrap_or(&whole);
        let task_width = name_width.saturating_sub(beside_task.width() + GAP);
        let task = task(session).filter(|task| task_width >= SHORTEST_TASK.min(task.width()));
        let title = if task.is_some() { beside_task } else { &whole }.to_owned();
        let task = task.map(|task| format!("{:GAP$}{}", "", shorten::among(&task, &tasks, task_width)));
        let task = padded(&task.unwrap_or_default(), name_width.saturating_sub(title.width()), GAP);
        let remark = table::remark(session, now);
        let detail = remark.as_deref().into_iter().chain([session.detail.as_str()]).filter(|part| !part.is_empty());
        let extras = extras(session, is_wide);
        let detail_width = width.saturating_sub(taken + extras.iter().map(Span::width).sum::<usize>());
        let mut line = Line::from(vec![
            if chosen { "▌ ".bold() } else { "  ".into() },
            mark(session),
            if chosen || session.needs_you { title.bold() } else { title.into() },
            task.dim(),
            padded(&agent(session), agent_width, agent_gap).dim(),
            padded(&state(session), state_width, GAP).style(if session.needs_you { ansi(colour).bold() } else { tone }),
            format!("{:>TIME$}  ", format::stopwatch(now.since(session.state_since).as_secs())).dim(),
            padded(&detail.collect::<Vec<_>>().join(" · "), detail_width, 0).style(tone),
        ]);
        line.extend(extras);
        line
    };
    let mut lines: Vec<_> = shown.iter().copied().enumerate().map(row).collect();
    let hidden = [(screen.scroll, "above"), (total - screen.scroll - shown.len(), "below")];
    let hidden = hidden.iter().filter(|(count, _)| *count > 0).map(|(count, side)| format!("{count} more {side}"));
    let rest = hidden.chain(table::jobs(view).filter(|_| total < view.sessions.len())).collect::<Vec<_>>().join(", ");
    lines.push(padded(&format!("{:LEAD$}{rest}", ""), width, 0).dim().into());
    frame.render_widget(Paragraph::new(lines), area);
}

fn extras(session: &SessionView, is_wide: bool) -> Vec<Span<'static>> {
    let context = table::context(session).filter(|(_, is_full)| is_wide || *is_full).map(|(words, is_full)| {
        let words = format!("  {words:>7}");
        if is_full { words.red() } else { words.dim() }
    });
    table::badges(session).filter(|_| is_wide).map(|badge| format!("  {badge}").cyan()).chain(context).collect()
}
