//! `andon status`: one line for a status bar or a prompt.

mod menu;

use super::print;
use crate::{
    base::markup,
    daemon::restore,
    host::{
        clock,
        ipc::client::{self, Failure},
        json, os,
        outputs::{shorten, table},
        paths::Paths,
    },
    model::{
        state::State,
        view::{Attention, SessionView, View},
    },
};
use clap::ValueEnum;
use menu::Bar;
use std::sync::Arc;

/// The longest name on the line, in terminal cells.
const NAME_WIDTH: usize = 20;

/// A tooltip or a menu of more rows, or wider ones, would run off a screen.
const MOST_ROWS: usize = 20;
const ROW_WIDTH: usize = 80;
const TASK_WIDTH: usize = 28;

#[derive(clap::Args)]
pub struct Args {
    #[arg(short, long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Keep running, and print a new line at each change
    #[arg(long)]
    follow: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    /// Plain text
    Text,
    /// With ANSI colours
    Ansi,
    /// With tmux's colours, for status-right
    Tmux,
    /// JSON for a Waybar custom module
    Waybar,
    /// A menu for a SwiftBar plugin
    Swiftbar,
    /// A menu for an xbar plugin
    Xbar,
    /// JSON with the overall state and the counts
    Json,
}

pub fn run(paths: &Paths, args: &Args) -> anyhow::Result<()> {
    if !args.follow {
        return Ok(print::out(&line(Ok(&restore::view(paths, false)), args.format))?);
    }
    anyhow::ensure!(args.format != Format::Xbar, "xbar waits for a plugin to end, so it can't follow");
    // SwiftBar starts a new menu at this line.
    let start = if args.format == Format::Swiftbar { "~~~\n" } else { "" };
    // A bar that quits may leave us running, and we would go on restarting the daemon for nobody.
    os::stdout::exit_with_reader();
    let mut last = None;
    Err(client::follow(paths, restore::folded_view, |view| {
        let line = format!("{start}{}", line(view, args.format));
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
            let part = |(text, colour): &(String, u8)| {
                format!("#[{}] {} #[default]", tmux_style(*colour), text.replace('#', "##"))
            };
            parts.iter().map(part).collect::<String>() + "\n"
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
        Format::Swiftbar => Bar::Swift.menu(&parts, view, failure.map(Failure::to_string)),
        Format::Xbar => Bar::X.menu(&parts, view, failure.map(Failure::to_string)),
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
                "head": view.queue().next().map(SessionView::title),
                "next": view.next(clock::now(), None).map(SessionView::title),
                "live": failure.is_none(),
            }))
        }
    }
}

/// The style for one of [`table::mark`]'s ANSI codes. A bar may be any colour, and tmux's own is green, so each part
/// brings its background. Both colours are from the part of the palette that no theme changes.
fn tmux_style(colour: u8) -> &'static str {
    match colour {
        31 => "fg=colour231,bg=colour160,bold",
        34 => "fg=colour231,bg=colour26,bold",
        32 => "fg=colour114,bg=colour235",
        33 => "fg=colour221,bg=colour235",
        35 => "fg=colour183,bg=colour235",
        36 => "fg=colour116,bg=colour235",
        table::BOLD => "fg=colour231,bg=colour235,bold",
        _ => "fg=colour249,bg=colour235",
    }
}

/// Such as `api · Fix login: permission  Bash: make`.
fn session_row(view: &View, session: &SessionView) -> String {
    let agent = view.agent_to_name(session).map(String::from);
    let task = session.task.as_ref().map(|task| table::fit(task, TASK_WIDTH).into_owned());
    let name = [Some(session.title().to_string()), agent, task].into_iter().flatten().collect::<Vec<_>>();
    let row = format!("{}: {}  {}", name.join(" · "), table::state_words(session, clock::now()), session.detail);
    table::fit(row.trim_end(), ROW_WIDTH).into_owned()
}

fn tooltip(view: &View) -> String {
    let row = |session| session_row(view, session);
    let more = view.sessions.len().checked_sub(MOST_ROWS).filter(|more| *more > 0);
    let rows = view.iter().take(MOST_ROWS).map(row).chain(more.map(|more| format!("{more} more")));
    rows.collect::<Vec<_>>().join("\n")
}

/// Such as `◆ api +1`, `● 2 working`, `✓ 1 done`: first the head of the queue by name, and then the rest by number.
fn parts(view: &View) -> Vec<(String, u8)> {
    let head = view.queue().next();
    let head_of = |attention: Attention| head.filter(|head| head.attention() == attention);
    let titles: Vec<_> = view.iter().map(SessionView::title).collect();
    let part = |(attention, sessions): (Attention, &[Arc<SessionView>])| {
        let (count, words) = (sessions.len(), attention.words(sessions.len()));
        let (mark, colour) = table::mark(head_of(attention).unwrap_or(&sessions[0]));
        let Some(head) = head_of(attention) else { return (format!("{mark} {count} {words}"), colour) };
        let name = shorten::among(&head.title(), &titles, NAME_WIDTH);
        let more = if count > 1 { format!(" +{}", count - 1) } else { String::new() };
        let words = if head.needs_you { String::new() } else { format!(" {words}") };
        (format!("{mark} {name}{more}{words}"), colour)
    };
    let mut groups: Vec<_> = view.groups().collect();
    groups.sort_by_key(|(attention, _)| head_of(*attention).is_none());
    groups.into_iter().map(part).collect()
}
