//! `andon send`: one word for the boards, from a script or a hook. A word that can't be delivered is no failure,
//! because Claude Code would show a hook's.

use super::{board, print};
use crate::{
    device::protocol::{Command, State},
    host::{
        os,
        outputs::boards::{self, Action, Delivery, address::Address, direct},
        paths::Paths,
    },
};
use anyhow::Context;

#[derive(clap::Args)]
pub struct Args {
    /// processing, waiting_user, question, error, paused, compacting, idle, off, subagent_start or subagent_stop
    #[arg(value_parser = word)]
    word: Command,
    /// Only the board on this port, which is opened directly if no daemon is using it
    #[arg(long, value_name = "DEVICE", value_parser = os::serial::full_name)]
    port: Option<String>,
}

pub fn run(paths: &Paths, args: &Args) -> anyhow::Result<()> {
    let say = Action::Say(args.word.word().into());
    let outcomes = direct::ask_running(paths, args.port.as_deref(), say).unwrap_or_default();
    let troubles: Vec<_> = if outcomes.is_empty() {
        send_directly(paths, args)
    } else {
        outcomes.iter().filter(|outcome| outcome.delivery == Delivery::Failed).map(board::trouble).collect()
    };
    troubles.iter().for_each(|trouble| print::aside(format_args!("andon: not sent: {trouble}")));
    Ok(())
}

fn send_directly(paths: &Paths, args: &Args) -> Vec<String> {
    let addresses = match &args.port {
        Some(port) => vec![Address::Port(port.clone())],
        None => boards::wanted(paths, &crate::agents::AGENTS.config(paths), &[]).0,
    };
    if addresses.is_empty() {
        return vec![board::NO_BOARD.into()];
    }
    let send = |address: &Address| {
        let port = address.locate().with_context(|| format!("board {address} is unplugged"))?;
        direct::send(&port, std::slice::from_ref(&args.word))
    };
    addresses.iter().filter_map(|address| send(address).err()).map(|error| format!("{error:#}")).collect()
}

/// andon's own names for the states will do too.
fn word(word: &str) -> Result<Command, String> {
    let counters = [Command::SubagentStart, Command::SubagentStop];
    let commands = || State::ALL.map(Command::State).into_iter().chain(counters.clone());
    let named = commands().find(|command| command.word() == word);
    named.or_else(|| Some(Command::State(word.parse::<crate::model::state::State>().ok()?.on_board()))).ok_or_else(
        || format!("the words are {}", commands().map(|command| command.word()).collect::<Vec<_>>().join(", ")),
    )
}
