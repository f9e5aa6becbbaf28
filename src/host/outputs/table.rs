//! Aligned tables, and that of the sessions.

use super::shorten;
use crate::{
    base::{
        format::{percent, stopwatch, subagents},
        time::Millis,
    },
    host::terminals,
    model::{
        remark::FULL_CONTEXT,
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

/// The one for what should stand out without a colour.
pub const BOLD: u8 = 1;

const GAP: usize = 2;

/// A project, a title or a detail is never cut shorter than this to make room for another column.
const NARROWEST_TEXT: usize = 16;

const PROJECT: usize = 0;
const AGENT: usize = 1;
const TITLE: usize = 2;
const STATE: usize = 3;
const ELAPSED: usize = 4;
const SESSION: usize = 5;
const PANE: usize = 6;
const DETAIL: usize = 7;
const COLUMNS: usize = 8;

/// A state's mark, which tells it apart without colour, and its ANSI colour, which is the boards'. Red and blue are
/// for what needs you now.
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
    match session.attention() {
        Attention::Job => ('·', DIM),
        Attention::Failed if session.unseen => (mark, BOLD),
        Attention::Lost | Attention::Snoozed | Attention::Failed => (mark, DIM),
        _ => (mark, colour),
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
    let sessions: Vec<_> = view.iter().filter(|session| !is_job(session)).collect();
    let header = ["PROJECT", "AGENT", "TITLE", "STATE", "ELAPSED", "SESSION", &pane_header(&sessions), "DETAIL"];
    let rows = sessions.iter().map(|session| cells(view, session, now));
    let mut rows: Vec<_> = [header.map(String::from)].into_iter().chain(rows).collect();
    let mut widths = widths(&rows);
    if let Some(width) = width.filter(|_| !sessions.is_empty()) {
        squeeze(&mut widths, width, &NARROWING);
    }
    for column in [PROJECT, TITLE] {
        keep_apart(&mut rows[1..], column, widths[column]);
    }
    let colour_of = |row: usize, column| (colour && row > 0 && column == STATE).then(|| mark(sessions[row - 1]).1);
    let table = if sessions.is_empty() { String::new() } else { lay_out(&rows, widths, colour_of) };
    table + &jobs(view).map_or_else(String::new, |jobs| format!("{}\n", fit(&jobs, width.unwrap_or(usize::MAX))))
}

/// Whether it is only a job, and needs nobody.
pub fn is_job(session: &SessionView) -> bool {
    session.attention() == Attention::Job
}

/// All the jobs on one line, such as `3 jobs: docs working ×2, notes idle`.
pub fn jobs(view: &View) -> Option<String> {
    let jobs = view.iter().filter(|session| is_job(session));
    let mut jobs: Vec<_> = jobs.map(|job| format!("{} {}", job.title(), state_word(job))).collect();
    jobs.sort_unstable();
    let counted =
        |same: &[String]| if same.len() > 1 { format!("{} ×{}", same[0], same.len()) } else { same[0].clone() };
    let listed = jobs.chunk_by(String::eq).map(counted).collect::<Vec<_>>().join(", ");
    (!jobs.is_empty()).then(|| format!("{} {}: {listed}", jobs.len(), Attention::Job.words(jobs.len())))
}

/// Any `rows` under a `header`, in columns as wide as their contents.
pub fn aligned<const N: usize>(header: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let rows: Vec<_> = [header.map(String::from)].into_iter().chain(rows).collect();
    lay_out(&rows, widths(&rows), |_, _| None)
}

/// The same within `available` cells. Each of the `steps` narrows one column, if need be, as far as a width; zero drops it.
pub fn fitted<const N: usize>(
    header: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
    available: usize,
    steps: &[(usize, usize)],
) -> String {
    let mut rows: Vec<_> = [header.map(String::from)].into_iter().chain(rows).collect();
    let mut widths = widths(&rows);
    squeeze(&mut widths, available, steps);
    keep_apart(&mut rows[1..], 0, widths[0]);
    lay_out(&rows, widths, |_, _| None)
}

/// Shortens the names in one column so that they still differ.
fn keep_apart<const N: usize>(rows: &mut [[String; N]], column: usize, width: usize) {
    let names: Vec<_> = rows.iter().map(|row| row[column].clone()).collect();
    rows.iter_mut().for_each(|row| row[column] = shorten::among(&row[column], &names, width));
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

pub fn state_word(session: &SessionView) -> &'static str {
    if session.suspended { "suspended" } else { session.state_label() }
}

/// Such as `permission`, or `paused until 14:00`.
pub fn state_words(session: &SessionView, now: Millis) -> String {
    match session.resets_at {
        _ if session.lost => Attention::Lost.words(1).into(),
        Some(at) => format!("{} until {}", session.state_label(), moment(at, now, &TimeZone::system())),
        None => state_word(session).into(),
    }
}

/// The work that goes on beside the main thread's.
pub fn badges(session: &SessionView) -> impl Iterator<Item = String> + use<> {
    subagents(session.subagents).into_iter().chain(session.background_shell.then(|| "shell".into()))
}

/// Such as `wakes in 4m`.
pub fn remark(session: &SessionView, now: Millis) -> Option<String> {
    let remark = session.remark()?;
    Some(match remark.span(now)?.as_secs() {
        seconds @ 60..3570 => format!("{} {}m", remark.words, (seconds + 30) / 60),
        seconds => format!("{} {}", remark.words, stopwatch(seconds)),
    })
}

/// Such as `ctx 83%`, and whether that is so full that it is shown even where there is little room.
pub fn context(session: &SessionView) -> Option<(String, bool)> {
    session.context_percent.map(|used| (format!("ctx {}", percent(used as f32)), used > FULL_CONTEXT))
}

fn cells(view: &View, session: &SessionView, now: Millis) -> [String; COLUMNS] {
    let full_context = context(session).and_then(|(words, is_full)| is_full.then_some(words));
    let notes = remark(session, now).into_iter().chain(full_context).chain(badges(session));
    [
        session.title().to_string(),
        view.agent_to_name(session).unwrap_or_default().into(),
        session.task.as_deref().unwrap_or_default().into(),
        format!("{} {}", mark(session).0, state_words(session, now)),
        stopwatch(now.since(session.state_since).as_secs()),
        stopwatch(now.since(session.created_at).as_secs()),
        session.pane.as_ref().map_or("-", |pane| &pane.id).into(),
        notes.map(|note| format!("[{note}] ")).collect::<String>() + &session.detail,
    ]
}

/// Empty if no session has a pane.
fn pane_header(sessions: &[&SessionView]) -> String {
    let mut names = sessions.iter().filter_map(|session| Some(session.pane.as_ref()?.terminal.as_str()));
    match names.next() {
        None => String::new(),
        Some(first) if terminals::named(first).is_ok() && names.all(|name| name == first) => first.to_uppercase(),
        Some(_) => "PANE".into(),
    }
}

/// How the sessions' table gives way.
const NARROWING: [(usize, usize); 14] = [
    (TITLE, 2 * NARROWEST_TEXT),
    (DETAIL, 2 * NARROWEST_TEXT),
    (PROJECT, 2 * NARROWEST_TEXT),
    (SESSION, 0),
    (TITLE, NARROWEST_TEXT),
    (DETAIL, NARROWEST_TEXT),
    (PANE, 0),
    (PROJECT, NARROWEST_TEXT),
    (AGENT, 0),
    (TITLE, 0),
    (DETAIL, 0),
    (ELAPSED, 0),
    (PROJECT, 4),
    (STATE, 1),
];

/// Narrows columns, a step at a time, only as far as needed. A width of zero drops a column.
fn squeeze(widths: &mut [usize], available: usize, steps: &[(usize, usize)]) {
    for &(column, narrowest) in steps {
        let total = widths.iter().filter(|width| **width > 0).map(|width| width + GAP).sum::<usize>();
        match total.saturating_sub(available.saturating_add(GAP)) {
            0 => return,
            _ if narrowest == 0 => widths[column] = 0,
            excess => widths[column] = widths[column].saturating_sub(excess).max(narrowest.min(widths[column])),
        }
    }
}
