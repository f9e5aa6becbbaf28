//! The sessions as an aligned table. Its first columns are claude-watchdog's.

use crate::model::{
    pane::{TMUX, WEZTERM},
    state::State,
    time::Millis,
    usage::moment,
    view::{SessionView, View},
};
use jiff::tz::TimeZone;
use std::{borrow::Cow, fmt::Write, time::Duration};
use unicode_width::UnicodeWidthStr;

/// The ANSI code that stands in for a colour where something is faint.
pub const DIM: u8 = 2;

const GAP: usize = 2;

/// A project or a detail is never cut shorter than this to make room for another column.
const NARROWEST_TEXT: usize = 16;

const PROJECT: usize = 0;
const STATE: usize = 1;
const ELAPSED: usize = 2;
const SESSION: usize = 3;
const PANE: usize = 4;
const DETAIL: usize = 5;

/// A state's mark, which tells it apart without colour, and its ANSI colour, which is the boards'.
pub fn mark(session: &SessionView) -> (char, u8) {
    let (mark, colour) = match session.state {
        State::Error => ('✗', 31),
        State::WaitingPermission | State::WaitingApproval => ('◆', 31),
        State::WaitingQuestion => ('◆', 34),
        State::Paused => ('‖', 35),
        State::Compacting => ('◐', 36),
        State::Running => ('●', 33),
        State::WaitingInput if session.unseen => ('✓', 32),
        State::WaitingInput => ('○', 32),
    };
    (mark, if session.lost { DIM } else { colour })
}

/// Such as `42s`, `5m30s`, `1h5m` or `2d0h12m`.
pub fn elapsed(span: Duration) -> String {
    let seconds = span.as_secs();
    match (seconds / 86_400, seconds / 3600 % 24, seconds / 60 % 60, seconds % 60) {
        (0, 0, 0, seconds) => format!("{seconds}s"),
        (0, 0, minutes, seconds) => format!("{minutes}m{seconds}s"),
        (0, hours, minutes, _) => format!("{hours}h{minutes}m"),
        (days, hours, minutes, _) => format!("{days}d{hours}h{minutes}m"),
    }
}

/// Shortens `text` to `width` terminal cells, ending in `…` if anything was dropped.
pub fn fit(text: &str, width: usize) -> Cow<'_, str> {
    if text.width() <= width {
        return text.into();
    }
    let ends = text.char_indices().map(|(index, _)| index);
    let end = ends.take_while(|end| text[..*end].width() < width).last();
    end.map(|end| format!("{}…", &text[..end])).unwrap_or_default().into()
}

/// With a `width`, the least useful columns are dropped and the texts cut until the table fits.
pub fn render(view: &View, now: Millis, colour: bool, width: Option<usize>) -> String {
    if view.sessions.is_empty() {
        return "No active sessions\n".into();
    }
    let header = ["PROJECT", "STATE", "ELAPSED", "SESSION", pane_header(view), "DETAIL"].map(String::from);
    let rows: Vec<_> = view.sessions.iter().map(|session| cells(session, now)).collect();
    let mut widths: [usize; 6] = std::array::from_fn(|column| {
        let widest = rows.iter().map(|row| row[column].width()).max().unwrap_or(0);
        if widest == 0 || header[column].is_empty() { 0 } else { widest.max(header[column].len()) }
    });
    if let Some(width) = width {
        squeeze(&mut widths, width);
    }
    let mut table = String::new();
    let colours = view.sessions.iter().map(|session| Some(mark(session).1));
    for (row, state_colour) in [(&header, None)].into_iter().chain(rows.iter().zip(colours)) {
        for (column, width) in widths.into_iter().enumerate().filter(|(_, width)| *width > 0) {
            let cell = fit(&row[column], width);
            let padding = width + GAP - cell.width();
            match (state_colour, column) {
                (Some(code), STATE) if colour => write!(table, "\x1b[{code}m{cell}\x1b[0m{:padding$}", ""),
                _ => write!(table, "{cell}{:padding$}", ""),
            }
            .ok();
        }
        table.truncate(table.trim_end_matches(' ').len());
        table.push('\n');
    }
    table
}

/// Such as `waiting (permission)`, or `paused until 14:00`.
pub fn state_words(session: &SessionView, now: Millis) -> String {
    match session.resets_at {
        _ if session.lost => "lost".into(),
        Some(at) => format!("{} until {}", session.state.label(), moment(at, now, &TimeZone::system())),
        None => session.state.label().into(),
    }
}

/// The work that goes on beside the main thread's.
pub fn badges(session: &SessionView) -> impl Iterator<Item = String> + use<> {
    let subagents = match session.subagents {
        0 => None,
        1 => Some("1 subagent".into()),
        count => Some(format!("{count} subagents")),
    };
    subagents.into_iter().chain(session.background_shell.then(|| "shell".into()))
}

fn cells(session: &SessionView, now: Millis) -> [String; 6] {
    [
        session.title().to_string(),
        format!("{} {}", mark(session).0, state_words(session, now)),
        elapsed(now.since(session.state_since)),
        elapsed(now.since(session.created_at)),
        session.pane.as_ref().map_or("-", |pane| &pane.id).into(),
        badges(session).map(|badge| format!("[{badge}] ")).collect::<String>() + &session.detail,
    ]
}

/// Empty if no session has a pane.
fn pane_header(view: &View) -> &'static str {
    let terminals = || view.sessions.iter().filter_map(|session| Some(session.pane.as_ref()?.terminal.as_str()));
    match terminals().next() {
        None => "",
        Some(_) if terminals().all(|terminal| terminal == TMUX) => "TMUX",
        Some(_) if terminals().all(|terminal| terminal == WEZTERM) => "WEZ",
        Some(_) => "PANE",
    }
}

/// Narrows columns, a step at a time, only as far as needed. A width of zero drops a column.
fn squeeze(widths: &mut [usize; 6], available: usize) {
    let steps = [
        (DETAIL, 2 * NARROWEST_TEXT),
        (PROJECT, 2 * NARROWEST_TEXT),
        (SESSION, 0),
        (DETAIL, NARROWEST_TEXT),
        (PANE, 0),
        (PROJECT, NARROWEST_TEXT),
        (DETAIL, 0),
        (ELAPSED, 0),
        (PROJECT, 4),
        (STATE, 1),
    ];
    for (column, narrowest) in steps {
        let total = widths.iter().filter(|width| **width > 0).map(|width| width + GAP).sum::<usize>() - GAP;
        match total.saturating_sub(available) {
            0 => return,
            _ if narrowest == 0 => widths[column] = 0,
            excess => widths[column] = widths[column].saturating_sub(excess).max(narrowest.min(widths[column])),
        }
    }
}
