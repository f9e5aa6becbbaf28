//! `andon board add` and `remove`.

use super::look;
use crate::{
    cli::print,
    device::protocol::Version,
    host::{
        os,
        outputs::boards::{
            Action, Outcome,
            address::Address,
            direct::{self, Loan},
            pairing, port,
        },
        paths::Paths,
    },
};
use anyhow::{Context, bail};

#[derive(clap::Args)]
pub struct AddArgs {
    /// The board's port. Needed only if several are plugged in, or for a simulator
    #[arg(value_parser = os::serial::full_name)]
    port: Option<String>,
}

#[derive(clap::Args)]
pub struct RemoveArgs {
    /// Its port, its serial number, or atoms3r or tab5. Needed only if several are paired
    #[arg(value_parser = os::serial::full_name)]
    board: Option<String>,
}

pub fn add(paths: &Paths, args: &AddArgs) -> anyhow::Result<()> {
    let mut paired = pairing::read(paths)?;
    let port = match &args.port {
        Some(port) => port.clone(),
        None => match only_new_port(&paired)? {
            Some(port) => port,
            None => return Ok(print::out("Every board that is plugged in is already paired.\n")?),
        },
    };
    let address = Address::of(&port);
    let (port, version) = check(paths, &port, &address)?;
    if !paired.iter().any(|known| known.is_same(&address)) {
        paired.push(address.clone());
        pairing::write(paths, &paired)?;
    }
    // A service may lack a group that this terminal has.
    let is_troubled = |board: &&Outcome| board.report.address == address && !board.report.condition.is_open();
    if let Some(board) = look(paths)?.iter().find(is_troubled) {
        print::aside(format_args!("andon: for the daemon, {}", board.trouble()));
    }
    let how = match address {
        Address::Serial(_) => format!("by its serial number, {address}, so any port will do"),
        Address::Port(_) => "by that name, since it has no USB serial number".into(),
    };
    let kind = version.get("board").unwrap_or("board");
    Ok(print::out(&format!("Paired the {kind} ({}) on {} {how}.\n", version.firmware(), Address::Port(port)))?)
}

/// Never opens a port to find out: one of several may be another project's board.
fn only_new_port(paired: &[Address]) -> anyhow::Result<Option<String>> {
    let plugged = port::plugged_in();
    let is_new = |plugged: &&port::Plugged| !paired.iter().any(|known| known.is_same(&plugged.address()));
    match &plugged.iter().filter(is_new).map(|plugged| plugged.port.as_str()).collect::<Vec<_>>()[..] {
        [] if plugged.is_empty() => {
            bail!("no board is plugged in; connect one with a USB cable that carries data, or name its port")
        }
        [] => Ok(None),
        [port] => Ok(Some((*port).into())),
        ports => bail!(
            "several Espressif boards are plugged in; run `andon board add PORT` with one of {}",
            ports.join(", ")
        ),
    }
}

/// Returns the port on which the board has answered.
fn check(paths: &Paths, port: &str, address: &Address) -> anyhow::Result<(String, Version)> {
    let _loan = Loan::of(paths, port);
    let answer = match direct::identify(port, direct::START_TIMEOUT) {
        Ok(version) => version.map(|version| (port.into(), version)),
        Err(error) if error.is::<port::Fault>() => return Err(error),
        // The port opened and then went, as it does if opening it restarts the board.
        Err(_) => direct::await_restart(address),
    };
    answer.with_context(|| {
        format!("nothing on {port} answers as a desk display; `andon board flash` puts andon's firmware on a new board")
    })
}

pub fn remove(paths: &Paths, args: &RemoveArgs) -> anyhow::Result<()> {
    let paired = pairing::read(paths)?;
    let name = args.board.as_deref();
    let running = direct::ask_running(paths, name, Action::Look).unwrap_or_default();
    let is_meant = |address: &Address| {
        name.is_none_or(|name| address.answers_to(name) || address.is_same(&Address::of(name)))
            || running.iter().any(|outcome| outcome.report.address == *address)
    };
    let (meant, kept): (Vec<_>, Vec<_>) = paired.into_iter().partition(is_meant);
    match (&meant[..], name) {
        ([], _) if !running.is_empty() => bail!("that board is not paired, but named in config.toml or with --port"),
        ([], Some(name)) => bail!("no paired board is called `{name}`; `andon board list` shows them"),
        ([], None) => bail!("no board is paired"),
        ([address], _) => {
            pairing::write(paths, &kept)?;
            direct::ask_running(paths, None, Action::Look).ok();
            Ok(print::out(&format!("Forgot {address}.\n"))?)
        }
        (several, _) => bail!("name one of {}", several.iter().map(Address::to_string).collect::<Vec<_>>().join(", ")),
    }
}
