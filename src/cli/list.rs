//! `andon list`.

use super::print::{self, Format};
use crate::{
    compat::claude_watchdog::edit,
    daemon::restore,
    host::{
        clock, json,
        outputs::{session_json, table},
        paths::Paths,
    },
};
use clap::ColorChoice;

#[derive(Default, clap::Args)]
pub struct Args {
    /// A table, or JSON for scripts
    #[arg(short, long, value_enum, default_value_t)]
    format: Format,
    /// Whether to colour the states
    #[arg(long, value_name = "WHEN", default_value_t)]
    color: ColorChoice,
    /// Don't ask the terminals which panes have closed
    #[arg(long)]
    no_reconcile: bool,
}

pub fn run(paths: &Paths, args: &Args) -> anyhow::Result<()> {
    let mut view = restore::view(paths, false);
    if !args.no_reconcile && edit::drop_closed_panes(paths, &view).is_ok_and(|dropped| !dropped.is_empty()) {
        view = restore::view(paths, false);
    }
    print::problems(&view);
    let now = clock::now();
    Ok(print::out(&match args.format {
        Format::Json => json::pretty(
            &view.sessions.iter().map(|session| session_json::Session::new(session, now)).collect::<Vec<_>>(),
        ),
        Format::Text => table::render(&view, now, print::wants_colour(args.color), print::terminal_width()),
    })?)
}
