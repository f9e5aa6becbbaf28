//! `andon board`: pairing the desk displays, and asking things of them through the daemon.

mod control;
#[cfg(feature = "flash")]
mod flash;
mod list;
mod pair;

use crate::host::{
    ipc::client,
    os,
    outputs::boards::{Action, NO_BOARD, Outcome, direct},
    paths::Paths,
    simulator,
};
use anyhow::{bail, ensure};
use clap::Subcommand;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Find a board that is plugged in, check it and pair it
    Add(pair::AddArgs),
    /// Forget a paired board
    Remove(pair::RemoveArgs),
    /// List the boards and how each stands
    List(list::Args),
    /// Ask the boards what they are showing
    Status(control::StatusArgs),
    /// Set which way up a board's picture is
    Calibrate(control::CalibrateArgs),
    /// Turn a Tab5 to a page
    View(control::ViewArgs),
    /// Save a board's screen as a PNG file
    Screenshot(control::ScreenshotArgs),
    /// Close the boards' ports for a while, so that another program can use them
    Release(control::ReleaseArgs),
    /// End a release, open the ports afresh and send everything again
    Reconnect(Which),
    /// Put firmware on a board, or say which file it needs
    #[cfg(feature = "flash")]
    Flash(flash::Args),
    Simulate(simulator::Args),
}

#[derive(clap::Args, Default)]
struct Which {
    /// Only this board: its port, its serial number, or atoms3r or tab5
    #[arg(long, short, visible_alias = "port", value_parser = os::serial::full_name)]
    board: Option<String>,
}

pub fn run(paths: &Paths, args: Args) -> anyhow::Result<()> {
    match args.command.unwrap_or_else(|| Command::List(list::Args::default())) {
        Command::Add(args) => pair::add(paths, &args),
        Command::Remove(args) => pair::remove(paths, &args),
        Command::List(args) => list::run(paths, &args),
        Command::Status(args) => control::status(paths, &args),
        Command::Calibrate(args) => control::calibrate(paths, &args),
        Command::View(args) => control::view(paths, &args),
        Command::Screenshot(args) => control::screenshot(paths, &args),
        Command::Release(args) => control::release(paths, &args),
        Command::Reconnect(which) => control::reconnect(paths, &which),
        #[cfg(feature = "flash")]
        Command::Flash(args) => flash::run(paths, &args),
        Command::Simulate(args) => simulator::run(&args),
    }
}

/// Every board, from a daemon that is started if need be.
pub(super) fn look(paths: &Paths) -> anyhow::Result<Vec<Outcome>> {
    Ok(client::with_daemon(paths, || direct::ask_running(paths, None, Action::Look))?)
}

impl Which {
    /// One outcome or more.
    fn ask(&self, paths: &Paths, action: Action) -> anyhow::Result<Vec<Outcome>> {
        let outcomes =
            client::with_daemon(paths, || direct::ask_running(paths, self.board.as_deref(), action.clone()))?;
        match &self.board {
            Some(name) => ensure!(!outcomes.is_empty(), "no board is called `{name}`; `andon board list` shows them"),
            None => ensure!(!outcomes.is_empty(), NO_BOARD),
        }
        Ok(outcomes)
    }

    /// For what can only be meant for one board: the only one, of those that `suit`, whose port is open.
    fn one(&self, paths: &Paths, suit: impl Fn(&Outcome) -> bool) -> anyhow::Result<Self> {
        let all = self.ask(paths, Action::Look)?;
        let open: Vec<_> = all.iter().filter(|outcome| outcome.report.condition.is_open()).collect();
        let suitable: Vec<_> = open.iter().copied().filter(|outcome| suit(outcome)).collect();
        match if suitable.is_empty() { &open[..] } else { &suitable } {
            [] => bail!("{}", all.iter().map(Outcome::trouble).collect::<Vec<_>>().join("\n")),
            [only] => Ok(Self { board: Some(only.report.address.to_string()) }),
            several => {
                let names: Vec<_> = several.iter().map(|outcome| outcome.report.to_string()).collect();
                bail!("choose a board with --board: {}", names.join(", "))
            }
        }
    }
}
