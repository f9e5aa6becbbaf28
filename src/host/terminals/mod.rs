//! The terminals and multiplexers that andon can find a session in, a file for each.

mod titles;
mod tmux;
mod wezterm;

pub use titles::Titles;

use crate::model::pane::Pane;
use anyhow::Context;
use std::{collections::BTreeMap, time::Duration};

/// A multiplexer comes before the terminals that it runs in, because the first to locate a session wins.
pub const ALL: &[&dyn Terminal] = &[&tmux::Tmux, &wezterm::WezTerm];

/// A terminal answers in milliseconds, unless its server is stopped.
const TIMEOUT: Duration = Duration::from_secs(3);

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

/// A pane's id comes from outside, so each terminal checks its form before using it.
pub trait Terminal: Sync {
    /// The word in [`Pane::terminal`].
    fn name(&self) -> &'static str;

    /// Its name for people.
    fn title(&self) -> &'static str {
        self.name()
    }

    fn variables(&self) -> Variables;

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

    /// Brings `pane` to the front.
    fn focus(&self, pane: &Pane) -> anyhow::Result<()>;

    /// The title of each pane on the same server as `pane`, by its id.
    fn open_panes(&self, pane: &Pane) -> anyhow::Result<BTreeMap<String, String>>;
}

pub fn named(name: &str) -> anyhow::Result<&'static dyn Terminal> {
    let known = ALL.iter().copied().find(|terminal| terminal.name() == name);
    known.with_context(|| format!("`{name}` is not a terminal that andon knows; set focus_command"))
}

pub fn locate(environment: impl Fn(&str) -> Option<String>) -> Option<Pane> {
    ALL.iter().find_map(|terminal| terminal.locate(&environment))
}

/// The pane that another process was started in.
pub fn pane_of(pid: u32) -> Option<Pane> {
    let names: Vec<_> =
        ALL.iter().map(|terminal| terminal.variables()).flat_map(|own| [own.pane, own.server]).collect();
    let variables = crate::host::os::process::search::Variables::of(pid, &names);
    locate(|name| variables.get(name).map(String::from))
}

/// The pane that this command was run from.
pub fn users_pane() -> Option<Pane> {
    ALL.iter().find_map(|terminal| terminal.users_pane(&|name| std::env::var(name).ok()))
}

/// A pane whose server is not known could be on any.
pub fn is_same(one: &Pane, other: &Pane) -> bool {
    let on_one_server = socket(one).zip(socket(other)).is_none_or(|(one, other)| one == other);
    (&one.terminal, &one.id) == (&other.terminal, &other.id) && on_one_server
}

pub fn socket(pane: &Pane) -> Option<&str> {
    Some(named(&pane.terminal).ok()?.socket(pane.server.as_deref()?))
}
