//! `andon next` and `andon focus`.

use super::{name, print};
use crate::{
    agents::AGENTS,
    daemon::restore,
    host::{outputs::jump, paths::Paths},
};

#[derive(clap::Args)]
pub struct Args {
    #[arg(help = name::HELP)]
    name: String,
    /// NAME is the tag that a notification or a menu has for the session
    #[arg(long, hide = true)]
    tag: bool,
}

pub fn next(paths: &Paths) -> anyhow::Result<()> {
    // On standard error, since tmux would cover the pane with anything that a key binding prints.
    jump::to_next(paths, &AGENTS.config(paths), &restore::view(paths, false))?.into_iter().for_each(print::aside);
    Ok(())
}

pub fn focus(paths: &Paths, args: &Args) -> anyhow::Result<()> {
    let session = if args.tag { name::tagged(paths, &args.name) } else { name::look_up(paths, &args.name) }?;
    jump::from_command(paths, &AGENTS.config(paths), &session)?.into_iter().for_each(print::aside);
    Ok(())
}
