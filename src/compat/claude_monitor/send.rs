//! `andon send`: one word for the boards, from a script or a hook. A word that can't be delivered is no failure,
//! because an agent would show a hook's failure.

use crate::{
    device::protocol::{Command, State},
    host::{
        os,
        outputs::boards::{self, Action, Delivery, Outcome, address::Address, direct},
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

/// Returns why, for each board that was not sent the word.
pub fn run(paths: &Paths, args: &Args) -> Vec<String> {
    let say = Action::Say(args.word.word().into());
    let outcomes = direct::ask_running(paths, args.port.as_deref(), say).unwrap_or_default();
    if outcomes.is_empty() {
        send_directly(paths, args)
    } else {
        outcomes.iter().filter(|outcome| outcome.delivery == Delivery::Failed).map(Outcome::trouble).collect()
    }
}

fn send_directly(paths: &Paths, args: &Args) -> Vec<String> {
    let addresses = match &args.port {
        Some(port) => vec![Address::Port(port.clone())],
        None => boards::wanted(paths, &crate::agents::AGENTS.config(paths), &[]).0,
    };
    if addresses.is_empty() {
        return vec![boards::NO_BOARD.into()];
    }
    let send = |address: &Address| {
        let port = address.locate().with_context(|| format!("board {address} is unplugged"))?;
        direct::send(&port, std::slice::from_ref(&args.word))
    };
    addresses.iter().filter_map(|address| send(address).err()).map(|error| format!("{error:#}")).collect()
}

/// What claude-monitor's sender can say: a state, or one of the two counters.
pub(super) fn commands() -> impl Iterator<Item = Command> {
    State::ALL.map(Command::State).into_iter().chain([Command::SubagentStart, Command::SubagentStop])
}

/// andon's own names for the states will do too.
fn word(word: &str) -> Result<Command, String> {
    let own = || Some(Command::State(word.parse::<crate::model::state::State>().ok()?.on_board()));
    let words = || commands().map(|command| command.word()).collect::<Vec<_>>().join(", ");
    commands().find(|command| command.word() == word).or_else(own).ok_or_else(|| format!("the words are {}", words()))
}
