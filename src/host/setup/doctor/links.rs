//! The doctor's checks of the links to boards and other machines.

use crate::{
    host::{
        agent_setup::{Finding, fault, note, ok},
        config::Remote,
        outputs::boards::status::{BoardStatus, Condition},
        sources::remotes::{Failure, check::Reached},
    },
    model::problem::Problem,
};

/// `link` was tried from here just now, and `lost` is what the daemon says of its own.
pub fn check_remote(remote: &Remote, link: Result<Reached, Failure>, lost: Option<&Problem>) -> Finding {
    match (link, lost) {
        (Ok(reached), None) => ok(format!("{}: {reached}", remote.name)),
        (Ok(_), Some(lost)) => note(
            format!("this shell reaches it, but for the daemon {lost}"),
            "It tries again, also with this shell's SSH agent. If this lasts, run `andon setup` here, \
             which gives the service this shell's PATH and containers.",
        ),
        (Err(failure), _) => {
            let fact = Problem::out_of_reach(&remote.name, &failure).to_string();
            if failure.may_be_off() { note(fact, "The daemon connects once it is back.") } else { fault(fact, "") }
        }
    }
}

pub fn check_board(board: &BoardStatus) -> Finding {
    let fact = format!("{board} is {}", board.condition);
    match board.condition {
        Condition::Connected | Condition::Connecting | Condition::Named => ok(fact),
        Condition::Unplugged => note(fact, "Plug it in, with a cable that carries data."),
        Condition::Released(_) => note(fact, "Run `andon board reconnect`."),
        Condition::Unresponsive => fault(fact, "Restart it, or run `andon board flash`."),
        Condition::Unusable(_) => fault(fact, "The daemon tries it again every two seconds."),
    }
}
