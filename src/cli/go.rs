//! `andon next` and `andon focus`.

use super::print;
use crate::{
    agents::AGENTS,
    daemon::restore,
    host::{os::clock, outputs::jump, paths::Paths},
};

#[derive(clap::Args)]
pub struct Args {
    /// A session's label, its project, or the start of its id
    name: String,
}

pub fn next(paths: &Paths) -> anyhow::Result<()> {
    let view = restore::view(paths, false);
    let Some(session) = view.next(clock::now(), None) else {
        // On standard error, since tmux would cover the pane with anything that a key binding prints.
        print::aside("Nothing needs you");
        return Ok(());
    };
    jump::from_command(paths, &AGENTS.config(paths), session)
}

pub fn focus(paths: &Paths, args: &Args) -> anyhow::Result<()> {
    jump::from_command(paths, &AGENTS.config(paths), print::one_named(&restore::view(paths, false), &args.name)?)
}
