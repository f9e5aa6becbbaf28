//! The panes that sessions are listed with.

use super::{ALL, Occupant, Terminal, occupant::Answers};
use crate::{host::os::process::search, model::pane::Pane};
use anyhow::Context;
use std::collections::BTreeMap;

/// Looks up one variable of a session's environment.
pub type Environment<'a> = &'a dyn Fn(&str) -> Option<String>;

pub struct Variables {
    /// Holds a session's [`Pane::id`].
    pub pane: &'static str,
    /// Holds its [`Pane::server`].
    pub server: &'static str,
    /// Those that the daemon must keep in order to reach the terminal.
    pub kept: &'static [&'static str],
}

pub trait Multiplexer: Terminal {
    /// The word in [`Pane::terminal`].
    fn name(&self) -> &'static str;

    fn variables(&self) -> Variables;

    /// Whether its panes are shown by clients in other terminals, rather than in windows of its own.
    fn has_clients(&self) -> bool {
        true
    }

    /// The pane of a session with this environment, if it is in this terminal.
    fn locate(&self, environment: Environment) -> Option<Pane> {
        let Variables { pane, server, .. } = self.variables();
        Some(Pane { id: environment(pane)?.into(), terminal: self.name().into(), server: environment(server) })
    }

    /// The pane that the user is in when they run a command with this environment, by hand or with a key.
    fn users_pane(&self, environment: Environment) -> Option<Pane> {
        self.locate(environment)
    }

    /// The path of the socket in a [`Pane::server`].
    fn socket<'a>(&self, server: &'a str) -> &'a str {
        server
    }

    /// The title of each pane on the same server as `pane`, by its id.
    fn open_panes(&self, pane: &Pane) -> anyhow::Result<BTreeMap<String, String>>;
}

pub fn multiplexers() -> impl Iterator<Item = &'static dyn Multiplexer> {
    ALL.iter().filter_map(|terminal| terminal.as_multiplexer())
}

pub fn named(name: &str) -> anyhow::Result<&'static dyn Multiplexer> {
    let known = multiplexers().find(|terminal| terminal.name() == name);
    known.with_context(|| format!("`{name}` is not a terminal that andon knows; set focus_command"))
}

pub fn locate(environment: impl Fn(&str) -> Option<String>) -> Option<Pane> {
    multiplexers().find_map(|terminal| terminal.locate(&environment))
}

/// The pane that another process was started in.
pub fn pane_of(pid: u32) -> Option<Pane> {
    let names: Vec<_> = multiplexers().map(Multiplexer::variables).flat_map(|own| [own.pane, own.server]).collect();
    let variables = search::Variables::of(pid, &names);
    locate(|name| variables.get(name).map(String::from)).filter(|pane| !is_inherited(pane, pid))
}

/// Whether a process has a pane's variables only from an editor or terminal that was started in that pane.
pub fn is_inherited(pane: &Pane, pid: u32) -> bool {
    let Ok(multiplexer) = named(&pane.terminal) else { return false };
    let occupant = Occupant::of_process(Some(pid), &Answers::default());
    occupant.get(multiplexer.variables().pane) == Some(pane.id.as_str()) && is_outside(multiplexer, &occupant)
}

/// Whether a process that has a multiplexer's variables is shown by something else.
fn is_outside(multiplexer: &dyn Multiplexer, occupant: &Occupant) -> bool {
    let is_above = |terminal: &&dyn Terminal| terminal.claims(occupant) && occupant.distance_to(*terminal).is_some();
    let was_handed_down = || occupant.maker().is_some() && occupant.has_inherited(multiplexer.ids());
    match occupant.distance_to(multiplexer) {
        Some(distance) => has_window_below(occupant, distance),
        None => was_handed_down() || ALL.iter().any(is_above),
    }
}

/// Whether a program with a window of its own stands between a process and the multiplexer at `distance` above it.
/// Any other that makes a terminal, such as `sudo` or Neovim, draws in the pane.
fn has_window_below(occupant: &Occupant, distance: usize) -> bool {
    const WINDOW: &str = "WINDOWID";
    let Some(maker) = occupant.maker().filter(|&maker| maker < distance) else { return false };
    let is_between = |terminal: &&dyn Terminal| {
        terminal.claims(occupant) && occupant.distance_to(*terminal).is_some_and(|at| (maker..distance).contains(&at))
    };
    let is_new = |id: &str| {
        occupant.line[maker..distance].iter().all(|&pid| search::Variables::of(pid, &[WINDOW]).get(WINDOW) != Some(id))
    };
    ALL.iter().any(is_between) || occupant.get(WINDOW).is_some_and(is_new)
}

/// The pane that this command was run from.
pub fn users_pane() -> Option<Pane> {
    let own = Occupant::of_process(Some(std::process::id()), &Answers::default());
    multiplexers().find_map(|terminal| {
        terminal.users_pane(&|name| std::env::var(name).ok()).filter(|_| !is_outside(terminal, &own))
    })
}

/// What the panes of one server have in common.
pub fn server_of(pane: &Pane) -> (String, Option<String>) {
    (pane.terminal.to_string(), socket(pane).map(String::from))
}

/// A pane whose server is not known could be on any.
pub fn is_same(one: &Pane, other: &Pane) -> bool {
    let on_one_server = socket(one).zip(socket(other)).is_none_or(|(one, other)| one == other);
    (&one.terminal, &one.id) == (&other.terminal, &other.id) && on_one_server
}

pub fn socket(pane: &Pane) -> Option<&str> {
    Some(named(&pane.terminal).ok()?.socket(pane.server.as_deref()?))
}
