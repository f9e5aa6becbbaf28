//! The terminals, multiplexers and editors that andon can find a session in, a file for each.
//!
//! Every function here blocks, each step for a limited time. So none is for the monitor's thread, or for any other that
//! drives a runtime. The exception is `panes.rs`, which but for [`users_pane`] only asks the kernel.

mod apple_script;
mod editors;
mod ghostty;
#[cfg(target_os = "linux")]
mod gnome_terminal;
mod iterm;
#[cfg(unix)]
mod kitty;
#[cfg(target_os = "linux")]
mod konsole;
mod looking;
mod mark;
mod occupant;
mod panes;
mod terminal_app;
mod titles;
mod tmux;
mod trip;
mod wezterm;
mod windows;
mod zellij;

pub use looking::in_front;
pub use panes::{
    Environment, Multiplexer, Variables, is_inherited, is_same, locate, multiplexers, named, pane_of, server_of,
    socket, users_pane,
};
pub use titles::Titles;
pub use trip::{Trip, go_to, go_to_process, reach, select_pane};

use occupant::{Occupant, User};
use std::time::Duration;
use windows::Which;

/// Where the variables of several are set and nothing else tells, the first wins. So a multiplexer comes before the
/// terminals that it runs in.
const ALL: &[&dyn Terminal] = &[
    &tmux::Tmux,
    &zellij::Zellij,
    &editors::CURSOR,
    &editors::VS_CODE_INSIDERS,
    &editors::VS_CODE,
    &wezterm::WezTerm,
    #[cfg(unix)]
    &kitty::Kitty,
    #[cfg(target_os = "linux")]
    &konsole::Konsole,
    #[cfg(target_os = "linux")]
    &gnome_terminal::GnomeTerminal,
    &ghostty::Ghostty,
    &iterm::ITerm,
    &terminal_app::TerminalApp,
];

/// A terminal answers in milliseconds, unless its server is stopped.
pub const TIMEOUT: Duration = Duration::from_secs(3);

/// Whatever has panes or tabs for a process to run in. Its variables come from outside, so it checks their form.
pub trait Terminal: Sync {
    /// Its name for people.
    fn title(&self) -> &'static str;

    /// What it calls the place that a process has in it.
    fn part(&self) -> &'static str {
        "tab"
    }

    /// The first word of its processes' names, in lower case.
    fn programs(&self) -> &'static [&'static str];

    /// The variables that it gives to what it runs. `focus_command` gets them too.
    fn ids(&self) -> &'static [&'static str];

    /// Whether the process has its variables, which may be inherited.
    fn claims(&self, occupant: &Occupant) -> bool {
        occupant.get(self.ids()[0]).is_some()
    }

    /// Whether a claim is worth anything when none of the process's ancestors is one of its programs.
    fn may_be_out_of_sight(&self, _occupant: &Occupant) -> bool {
        true
    }

    /// Finds the process's place, and changes nothing. It fails if [`Self::select`] is bound to.
    fn look(&self, occupant: &Occupant) -> anyhow::Result<Found>;

    /// Brings that place to the front of its window or client.
    fn select(&self, occupant: &Occupant) -> anyhow::Result<Shown>;

    /// Whether the user may have the process's place in front of them on another machine.
    fn is_seen_from_afar(&self, _occupant: &Occupant) -> bool {
        self.as_multiplexer().is_some()
    }

    /// Itself, if sessions are listed with their panes in it.
    fn as_multiplexer(&self) -> Option<&dyn Multiplexer> {
        None
    }
}

pub struct Found {
    /// `None` if the terminal does not tell.
    is_selected: Option<bool>,
    shown: Shown,
}

/// Where a pane or tab is on show.
pub enum Shown {
    /// In one of the terminal's windows, which is for the desktop to raise.
    InWindow(Which),
    /// In a window that the terminal raises itself.
    InOwnWindow,
    /// By the first of these clients, each of which runs in a terminal of its own. The user may be at any.
    ByClients(Vec<u32>),
}

/// The names of all terminals' ids.
pub fn id_names() -> impl Iterator<Item = &'static str> {
    ALL.iter().flat_map(|terminal| terminal.ids()).copied().chain(["WINDOWID"])
}
