//! Aligned tables, and that of the sessions.

use crate::{
    base::{
        format::{stopwatch, subagents},
        time::Millis,
    },
    host::terminals,
    model::{
        state::State,
        usage::moment,
        view::{Attention, SessionView, View},
    },
};
use jiff::tz::TimeZone;
use std::borrow::Cow;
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
    let header = ["PROJECT", "STATE", "ELAPSED", "SESSION", &pane_header(view), "DETAIL"].map(String::from);
    let rows: Vec<_> = [header].into_iter().chain(view.iter().map(|session| cells(session, now))).collect();
    let mut widths = widths(&rows);
    if let Some(width) = width {
        squeeze(&mut widths, width);
    }
    let colour_of =
        |row: usize, column| (colour && row > 0 && column == STATE).then(|| mark(&view.sessions[row - 1]).1);
    lay_out(&rows, widths, colour_of)
}

/// Any `rows` under a `header`, in columns as wide as their contents.
pub fn aligned<const N: usize>(header: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let rows: Vec<_> = [header.map(String::from)].into_iter().chain(rows).collect();
    lay_out(&rows, widths(&rows), |_, _| None)
}

/// The first row is the header. A column with no heading, or with nothing under it, has no width.
fn widths<const N: usize>(rows: &[[String; N]]) -> [usize; N] {
    std::array::from_fn(|column| {
        let (heading, widest) = (rows[0][column].width(), rows[1..].iter().map(|row| row[column].width()).max());
        widest.filter(|widest| *widest > 0 && heading > 0).map_or(0, |widest| widest.max(heading))
    })
}

/// `colour_of` gives the ANSI colour of the cell at a row and a column.
fn lay_out<const N: usize>(
    rows: &[[String; N]],
    widths: [usize; N],
    colour_of: impl Fn(usize, usize) -> Option<u8>,
) -> String {
    let mut table = String::new();
    for (index, row) in rows.iter().enumerate() {
        for (column, width) in widths.into_iter().enumerate().filter(|(_, width)| *width > 0) {
            let cell = fit(&row[column], width);
            table += &colour_of(index, column).map_or(cell.to_string(), |code| format!("\x1b[{code}m{cell}\x1b[0m"));
            table += &" ".repeat(width + GAP - cell.width());
        }
        table.truncate(table.trim_end_matches(' ').len());
        table.push('\n');
    }
    table
}

/// Such as `permission`, or `paused until 14:00`.
pub fn state_words(session: &SessionView, now: Millis) -> String {
    match session.resets_at {
        _ if session.lost => Attention::Lost.words(1).into(),
        Some(at) => format!("{} until {}", session.state_label(), moment(at, now, &TimeZone::system())),
        None => session.state_label().into(),
    }
}

/// The work that goes on beside the main thread's.
pub fn badges(session: &SessionView) -> impl Iterator<Item = String> + use<> {
    subagents(session.subagents).into_iter().chain(session.background_shell.then(|| "shell".into()))
}

fn cells(session: &SessionView, now: Millis) -> [String; 6] {
    [
        session.title().to_string(),
        format!("{} {}", mark(session).0, state_words(session, now)),
        stopwatch(now.since(session.state_since).as_secs()),
        stopwatch(now.since(session.created_at).as_secs()),
        session.pane.as_ref().map_or("-", |pane| &pane.id).into(),
        badges(session).map(|badge| format!("[{badge}] ")).collect::<String>() + &session.detail,
    ]
}

/// Empty if no session has a pane.
fn pane_header(view: &View) -> String {
    let mut names = view.sessions.iter().filter_map(|session| Some(session.pane.as_ref()?.terminal.as_str()));
    match names.next() {
        None => String::new(),
        Some(first) if terminals::named(first).is_ok() && names.all(|name| name == first) => first.to_uppercase(),
        Some(_) => "PANE".into(),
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
