//! Which window a process is in.

use super::{Occupant, mark::Mark};
use crate::host::os::{
    process::{self, search},
    window::{self, Manager, Window},
};
use anyhow::{Context, ensure};
use std::{
    collections::BTreeSet,
    thread,
    time::{Duration, Instant},
};

const NO_WAY_ON_WAYLAND: &str = "can't raise a window on this Wayland desktop; set focus_command";

/// What a terminal tells of the window that has a tab. `WINDOWID` goes stale when the tab is moved to another.
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
pub enum Which {
    /// The one that the process's variables name, if they do.
    Named,
    X11(u32),
    /// The one with this [`Window::id`].
    Listed(String),
    /// The only one whose title begins so.
    Titled(String),
}

/// The windows of the program that a process runs in. There is at least one.
pub struct Candidates<'a> {
    occupant: &'a Occupant,
    manager: &'static dyn Manager,
    pub windows: Vec<Window>,
    /// The one of them that the terminal or the process's variables name.
    named: Option<Window>,
}

pub fn any_owned_by(occupant: &Occupant, pids: &[u32]) -> bool {
    let owner = Candidates::of(occupant).ok().flatten().and_then(|candidates| candidates.owner());
    owner.is_some_and(|owner| pids.contains(&owner))
}

impl<'a> Candidates<'a> {
    /// `None` if it is in no window, as on a console or over SSH.
    pub fn of(occupant: &'a Occupant) -> anyhow::Result<Option<Self>> {
        Self::told(occupant, &Which::Named)
    }

    /// The same, with the terminal's word on `which` it is.
    pub fn told(occupant: &'a Occupant, which: &Which) -> anyhow::Result<Option<Self>> {
        if occupant.line.is_empty() {
            return Ok(None);
        }
        let desktop = occupant.desktop();
        let (manager, is_wayland) = (window::manager(desktop), desktop.get("WAYLAND_DISPLAY").is_some());
        let list = |manager: &dyn Manager| {
            let of_whom = Some(&occupant.line).filter(|_| !manager.lists_all());
            occupant.once(format!("{desktop:?} {of_whom:?}"), || manager.list(desktop, &occupant.line))
        };
        let all = manager.map(list).transpose();
        let all = all.context("can't list the desktop's windows")?.unwrap_or_default();
        let of = |pid: &u32| all.iter().filter(|window| window.pid == Some(*pid)).cloned().collect::<Vec<_>>();
        let is_named = |window: &&Window| match which {
            Which::Named => window.x11_id.is_some() && window.x11_id == occupant.id("WINDOWID").ok(),
            Which::X11(id) => window.x11_id == Some(*id),
            Which::Listed(id) => window.id == *id,
            Which::Titled(title) => window.title.starts_with(title),
        };
        let mut fitting = all.iter().filter(is_named);
        let named = fitting.next().filter(|_| fitting.next().is_none()).cloned();
        // A sandboxed terminal gives the desktop a pid of its own namespace.
        let by_name_alone = || named.clone().filter(|_| !occupant.has_inherited(&["WINDOWID"])).map(|it| vec![it]);
        let windows = occupant.line.iter().map(of).find(|windows| !windows.is_empty()).or_else(by_name_alone);
        let lists_wayland = all.iter().any(|window| window.x11_id.is_none());
        let is_in_terminal = occupant.pid().and_then(search::terminal).is_some();
        ensure!(windows.is_some() || !is_wayland || lists_wayland || !is_in_terminal, NO_WAY_ON_WAYLAND);
        Ok(manager.zip(windows).map(|(manager, windows)| {
            let named = named.filter(|named| windows.contains(named));
            Self { occupant, manager, windows, named }
        }))
    }

    fn owner(&self) -> Option<u32> {
        self.windows[0].pid
    }

    /// The process's window, if that is known with no more ado.
    pub fn certain(&self) -> Option<&Window> {
        self.named.as_ref().or(self.windows.first().filter(|_| self.windows.len() == 1))
    }

    /// Whether the window that had the focus when they were listed could be the process's.
    pub fn may_have_focus(&self) -> bool {
        self.certain().map_or_else(|| self.windows.iter().any(|it| it.is_focused), |it| it.is_focused)
    }

    /// The window that shows a mark in the process's title, and so has its tab in front.
    pub fn marked(&self) -> anyhow::Result<Window> {
        ensure!(self.manager.tells_titles(), self.doubt());
        let marked = Mark::set(self).with_context(|| self.doubt())?.find(Mark::TIMEOUT);
        marked.with_context(|| format!("{}, as no window shows its title; bring its tab to the front", self.doubt()))
    }

    /// What only a mark can settle.
    pub fn doubt(&self) -> String {
        match self.certain() {
            Some(_) => "can't tell that its tab is the one in front".into(),
            None => format!("can't tell which of its terminal's {} windows has it", self.windows.len()),
        }
    }

    pub fn occupant(&self) -> &Occupant {
        self.occupant
    }

    /// The window that shows `title` within `timeout`.
    pub fn await_title(&self, title: &str, timeout: Duration) -> Option<Window> {
        let began = Instant::now();
        while began.elapsed() < timeout {
            let afresh = self.manager.list(self.occupant.desktop(), &self.occupant.line).unwrap_or_default();
            if let Some(window) = afresh.into_iter().find(|it| it.title.contains(title)) {
                return Some(window);
            }
            thread::sleep(Duration::from_millis(5));
        }
        None
    }

    pub fn raise(&self, window: &Window) -> anyhow::Result<()> {
        self.manager.raise(self.occupant.desktop(), window).context("can't raise its window")
    }

    /// Whether the process is known to have its window to itself.
    pub fn has_no_tabs(&self) -> bool {
        self.terminals() == Some(self.windows.len())
    }

    /// Whether some window is known to hold more than one terminal.
    pub fn has_tabs(&self) -> bool {
        self.terminals() > Some(self.windows.len())
    }

    /// How many terminals the windows' program has made. `None` unless it made the process's.
    fn terminals(&self) -> Option<usize> {
        let maker = self.occupant.maker().map(|at| self.occupant.line[at]);
        let owner = maker.filter(|_| cfg!(unix) && maker == self.owner())?;
        let mut terminals: BTreeSet<_> = process::children(owner).into_iter().filter_map(search::terminal).collect();
        search::terminal(owner).map(|own| terminals.remove(&own));
        Some(terminals.len())
    }
}
