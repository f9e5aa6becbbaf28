//! `andon status`: one line for a status bar or a prompt.

use super::print;
use crate::{
    base::markup,
    daemon::restore,
    host::{
        clock,
        ipc::client::{self, Failure},
        json, os,
        outputs::table,
        paths::Paths,
    },
    model::{
        state::State,
        view::{Attention, SessionView, View},
    },
};
use clap::ValueEnum;
use std::sync::Arc;

/// The longest name on the line, in terminal cells.
const NAME_WIDTH: usize = 20;

/// A tooltip of more rows, or wider ones, would run off a screen.
const TOOLTIP_ROWS: usize = 20;
const TOOLTIP_WIDTH: usize = 80;

#[derive(clap::Args)]
pub struct Args {
    #[arg(short, long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Keep running, and print a new line at each change
    #[arg(long)]
    follow: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// Plain text
    Text,
    /// With ANSI colours
    Ansi,
    /// With tmux's colours, for status-right
    Tmux,
    /// JSON for a Waybar custom module
    Waybar,
    /// JSON with the overall state and the counts
    Json,
}

pub fn run(paths: &Paths, args: &Args) -> anyhow::Result<()> {
    if !args.follow {
        return Ok(print::out(&line(Ok(&restore::view(paths, false)), args.format))?);
    }
    // A bar that quits may leave us running, and we would go on restarting the daemon for nobody.
    os::stdout::exit_with_reader();
    let mut last = None;
    Err(client::follow(paths, restore::folded_view, |view| {
        let line = line(view, args.format);
        if last.as_ref() == Some(&line) { None } else { print::out(last.insert(line)).err() }
    })
    .into())
}

/// A bar keeps its last line on show, so without the daemon that line has to be replaced.
fn line(live: Result<&View, Failure>, format: Format) -> String {
    let (empty, failure) = (View::default(), live.as_ref().err());
    let view = live.as_deref().unwrap_or(&empty);
    let parts = if failure.is_some() { vec![("! andon is not live".into(), table::DIM)] } else { parts(view) };
    let joined = |paint: &dyn Fn(&str, u8) -> String| {
        parts.iter().map(|(text, colour)| paint(text, *colour)).collect::<Vec<_>>().join("  ")
    };
    let state = view.overall_state();
    match format {
        Format::Text => joined(&|text, _| text.into()) + "\n",
        Format::Ansi => joined(&|text, colour| format!("\x1b[{colour}m{text}\x1b[0m")) + "\n",
        Format::Tmux => {
            let style = |colour: u8| colour.checked_sub(30).map_or("dim".into(), |number| format!("fg=colour{number}"));
            joined(&|text, colour| format!("#[{}]{}#[default]", style(colour), text.replace('#', "##"))) + "\n"
        }
        Format::Waybar => {
            let class = state.map_or("none", State::name);
            json::compact(&serde_json::json!({
                "text": joined(&|text, _| markup::escape(text)),
                "tooltip": markup::escape(&failure.map_or_else(|| tooltip(view), Failure::to_string)),
                "alt": class,
                "class": class,
            }))
        }
        Format::Json => {
            let count = |wanted: &dyn Fn(&SessionView) -> bool| {
                view.sessions.iter().filter(|session| !session.lost && wanted(session)).count()
            };
            json::compact(&serde_json::json!({
                "state": state,
                "sessions": view.sessions.len(),
                "needs_you": view.needing_you().count(),
                "working": count(&|session| session.state.is_working()),
                "unseen": count(&|session| session.unseen),
                "next": view.next(clock::now(), None).map(SessionView::title),
                "live": failure.is_none(),
            }))
        }
    }
}

fn tooltip(view: &View) -> String {
    let row = |session: &SessionView| {
        let row = format!("{}: {}  {}", session.title(), table::state_words(session, clock::now()), session.detail);
        table::fit(row.trim_end(), TOOLTIP_WIDTH).into_owned()
    };
    let more = view.sessions.len().checked_sub(TOOLTIP_ROWS).filter(|more| *more > 0);
    let rows = view.iter().take(TOOLTIP_ROWS).map(row).chain(more.map(|more| format!("{more} more")));
    rows.collect::<Vec<_>>().join("\n")
}

/// Such as `◆ api +1`, `● 2 working`, `✓ 1 done`: who needs you by name, and the rest by number.
fn parts(view: &View) -> Vec<(String, u8)> {
    let part = |(attention, sessions): (Attention, &[Arc<SessionView>])| {
        let (first, count) = (&sessions[0], sessions.len());
        let (mark, colour) = table::mark(first);
        let text = match (attention == Attention::NeedsYou, table::fit(&first.title(), NAME_WIDTH)) {
            (true, name) if count == 1 => format!("{mark} {name}"),
            (true, name) => format!("{mark} {name} +{}", count - 1),
            (false, _) => format!("{mark} {count} {}", attention.words(count)),
        };
        (text, colour)
    };
    view.groups().map(part).collect()
}
