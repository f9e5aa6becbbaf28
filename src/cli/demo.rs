//! `andon demo`.

use super::{board, open, print, watch};
use crate::host::{
    self,
    demo::Demo,
    os,
    outputs::{
        boards::{
            direct::{self, Loan},
            status::Condition,
        },
        terminal_view::Screen,
    },
    paths::Paths,
};
use anyhow::ensure;
use std::io::{self, IsTerminal};

#[derive(clap::Args)]
pub struct Args {
    /// Show it in the browser too
    #[arg(long)]
    browser: bool,
    /// Show it on your boards too, until it ends
    #[arg(long)]
    board: bool,
    /// Show it on the board at this serial port too; may be repeated
    #[arg(long = "port", value_name = "DEVICE", value_parser = os::serial::full_name)]
    ports: Vec<String>,
}

pub fn run(paths: &Paths, args: &Args) -> anyhow::Result<()> {
    let mut ports = args.ports.clone();
    if args.board {
        let boards = board::look(paths)?.into_iter().map(|outcome| outcome.report);
        ports.extend(boards.filter(|board| board.condition == Condition::Connected).filter_map(|board| board.port));
        ensure!(
            !ports.is_empty(),
            "no board is connected; `andon board list` shows them, and `andon board add` pairs one"
        );
    }
    let _loans: Vec<_> = ports.iter().map(|port| Loan::of(paths, port)).collect();
    let demo = Demo::start(crate::agents::ALL, &ports)?;
    for board in board::look(&demo.paths)? {
        ensure!(board.report.condition == Condition::Connected, board.trouble());
    }
    let shown = show(&demo, args.browser, !ports.is_empty());
    drop(demo);
    // A board that no daemon takes back would go on showing made-up sessions.
    for port in &ports {
        direct::blank(port).ok();
    }
    shown
}

fn show(demo: &Demo, browser: bool, on_boards: bool) -> anyhow::Result<()> {
    let address = browser.then(|| open::dashboard(&demo.paths)).transpose()?;
    if let Some(address) = &address {
        print::out(&format!("{address}\n"))?;
    }
    if !io::stdout().is_terminal() && (browser || on_boards) {
        host::runtime()?.block_on(os::spawn::termination_or_hangup());
        return Ok(());
    }
    let mut screen = Screen::default();
    (screen.subtitle, screen.dashboard) = (" demo", address);
    watch::show(&demo.paths, screen)
}
