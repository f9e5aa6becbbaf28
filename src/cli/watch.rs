//! `andon watch`, which is also what `andon` alone does.

use super::list;
use crate::host::{
    outputs::terminal_view::{self, Screen},
    paths::Paths,
};
use std::{
    env,
    io::{self, IsTerminal},
};

#[derive(Default, clap::Args)]
pub struct Args {
    /// Start without the top line
    #[arg(short = 't', long)]
    no_header: bool,
    /// Has no effect, since each change shows at once
    #[arg(short = 'n', long, value_name = "SECONDS")]
    interval: Option<u64>,
    /// Has no effect, since the daemon notices closed panes by itself
    #[arg(long)]
    no_reconcile: bool,
}

pub fn run(paths: &Paths, args: &Args) -> anyhow::Result<()> {
    let mut screen = Screen::default();
    (screen.needs_setup, screen.hides_header) = (crate::agents::AGENTS.need_setup(paths), args.no_header);
    show(paths, screen)
}

/// Piped, or in a terminal that can't move its cursor, it prints the list.
pub fn show(paths: &Paths, screen: Screen) -> anyhow::Result<()> {
    if io::stdout().is_terminal() && !env::var("TERM").is_ok_and(|term| term == "dumb") {
        terminal_view::run(
            paths,
            crate::daemon::restore::folded_view,
            |paths| crate::agents::AGENTS.config(paths),
            screen,
        )
    } else {
        list::run(paths, &list::Args::default())
    }
}
