//! Which window a process is in.

use super::{Occupant, mark::Mark};
use crate::host::os::{
    process::{self, search},
    window::{self, Manager, Window},
};
use anyhow::{Context, ensure};
use std::collections::BTreeSet;

const NO_WAY_ON_WAYLAND: &str = "can't raise a window on this Wayland desktop; set focus_command";

/// The windows of the program that a process runs in. There is at least one.
pub struct Candidates<'a> {
    occupant: &'a Occupant,
    manager: &'static dyn Manager,
    pub windows: Vec<Window>,
    /// The one of them that the process's variables name.
    named: Option<Window>,
}

pub fn any_owned_by(occupant: &Occupant, pids: &[u32]) -> bool {
    let owner = Candidates::of(occupant).ok().flatten().and_then(|candidates| candidates.owner());
    owner.is_some_and(|owner| pids.contains(&owner))
}

impl<'a> Candidates<'a> {
    /// `None` if it is in no window, as on a console or over SSH.
    pub fn of(occupant: &'a Occupant) -> anyhow::Result<Option<Self>> {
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
        let id = occupant.id::<u32>("WINDOWID").ok();
        let named = all.iter().find(|window| id.is_some() && window.x11_id == id).cloned();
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

    /// The process's window, which a mark in its title may have to tell from the others.
    pub fn find(&self) -> anyhow::Result<Window> {
        if let Some(window) = self.certain() {
            return Ok(window.clone());
        }
        let unsure = || format!("can't tell which of its terminal's {} windows has it", self.windows.len());
        let marked = Mark::set(self).with_context(unsure)?.find(Mark::TIMEOUT);
        marked.with_context(|| format!("{}, as none shows its title; bring its tab to the front", unsure()))
    }

    pub fn occupant(&self) -> &Occupant {
        self.occupant
    }

    /// The desktop's windows as they are by now.
    pub fn afresh(&self) -> Vec<Window> {
        self.manager.list(self.occupant.desktop(), &self.occupant.line).unwrap_or_default()
    }

    pub fn raise(&self, window: &Window) -> anyhow::Result<()> {
        self.manager.raise(self.occupant.desktop(), window).context("can't raise its window")
    }

    /// Whether the process has its window to itself: the program made its terminal, and only one for each window.
    pub fn has_no_tabs(&self) -> bool {
        let maker = self.occupant.maker().map(|at| self.occupant.line[at]);
        let Some(owner) = maker.filter(|_| cfg!(unix) && maker == self.owner()) else { return false };
        let mut terminals: BTreeSet<_> = process::children(owner).into_iter().filter_map(search::terminal).collect();
        search::terminal(owner).map(|own| terminals.remove(&own));
        terminals.len() == self.windows.len()
    }
}
