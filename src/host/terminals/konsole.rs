//! Konsole, over the session bus.

use super::{Found, Occupant, Shown, Terminal, Which, mark::Mark, windows::Candidates};
use crate::host::os::bus::Bus;
use anyhow::Context;

const SESSION: &str = "KONSOLE_DBUS_SESSION";
const SERVICE: &str = "KONSOLE_DBUS_SERVICE";
const WINDOW: &str = "KONSOLE_DBUS_WINDOW";

const WINDOWS: &str = "/Windows";

/// A tab's role as the title that is on show.
const SHOWN_TITLE: i32 = 1;

pub struct Konsole;

impl Terminal for Konsole {
    fn title(&self) -> &'static str {
        "Konsole"
    }

    fn programs(&self) -> &'static [&'static str] {
        &["konsole"]
    }

    fn ids(&self) -> &'static [&'static str] {
        &[SESSION, SERVICE, WINDOW]
    }

    fn look(&self, occupant: &Occupant) -> anyhow::Result<Found> {
        let tab = Tab::of(occupant)?;
        let which = if tab.has_moved { Which::Titled(tab.title()?) } else { Which::Named };
        Ok(Found { is_selected: Some(tab.is_selected()?), shown: Shown::InWindow(which) })
    }

    fn select(&self, occupant: &Occupant) -> anyhow::Result<Shown> {
        let tab = Tab::of(occupant)?;
        tab.bus.call::<()>(&tab.service, &tab.window, "org.kde.konsole.Window.setCurrentSession", &tab.number)?;
        let several = || Candidates::of(occupant).ok().flatten().filter(|candidates| candidates.windows.len() > 1);
        let Some(candidates) = tab.has_moved.then(several).flatten() else { return Ok(Shown::InWindow(Which::Named)) };
        tab.mark(&candidates).map(Shown::InWindow)
    }
}

struct Tab {
    bus: Bus,
    service: String,
    window: String,
    number: i32,
    /// It is not in the window that its variables name.
    has_moved: bool,
}

impl Tab {
    fn of(occupant: &Occupant) -> anyhow::Result<Self> {
        let number = occupant.get(SESSION).and_then(|path| path.strip_prefix("/Sessions/")?.parse().ok());
        let number = number.with_context(|| format!("its {SESSION} names no tab"))?;
        let (service, window) = (occupant.id(SERVICE)?, occupant.id(WINDOW)?);
        let mut tab = Self { number, service, window, has_moved: false, bus: Bus::of(occupant.desktop())? };
        // An older Konsole lists no tabs, and then none is found to have moved.
        if !tab.is_in(&tab.window)
            && let Some(window) = tab.bus.children(&tab.service, WINDOWS)?.into_iter().find(|window| tab.is_in(window))
        {
            (tab.window, tab.has_moved) = (window, true);
        }
        Ok(tab)
    }

    fn is_in(&self, window: &str) -> bool {
        let tabs = self.bus.call::<Vec<String>>(&self.service, window, "org.kde.konsole.Window.sessionList", &());
        tabs.is_ok_and(|tabs| tabs.contains(&self.number.to_string()))
    }

    fn ask(&self, method: &str, role: i32) -> anyhow::Result<String> {
        self.bus.call(&self.service, &self.path(), &format!("org.kde.konsole.Session.{method}"), &role)
    }

    fn set(&self, method: &str, role: i32, text: &str) -> anyhow::Result<()> {
        self.bus.call(&self.service, &self.path(), &format!("org.kde.konsole.Session.{method}"), &(role, text))
    }

    fn path(&self) -> String {
        format!("/Sessions/{}", self.number)
    }

    fn title(&self) -> anyhow::Result<String> {
        self.ask("title", SHOWN_TITLE)
    }

    /// Finds its window by a title of ours. A window shows its tab's title, and not the one that a program sets. To set
    /// that also replaces the patterns that it is made from, for local and for remote programs.
    fn mark(&self, candidates: &Candidates) -> anyhow::Result<Which> {
        let (mark, title) = (Mark::new_title(), self.title()?);
        let patterns = [self.ask("tabTitleFormat", 0)?, self.ask("tabTitleFormat", 1)?];
        self.set("setTitle", SHOWN_TITLE, &mark)?;
        let window = candidates.await_title(&mark, Mark::TIMEOUT);
        self.set("setTitle", SHOWN_TITLE, &title)?;
        (0..).zip(patterns).try_for_each(|(role, pattern)| self.set("setTabTitleFormat", role, &pattern))?;
        Ok(window.map_or(Which::Titled(mark), |window| Which::Listed(window.id)))
    }

    fn is_selected(&self) -> anyhow::Result<bool> {
        let current: i32 = self.bus.call(&self.service, &self.window, "org.kde.konsole.Window.currentSession", &())?;
        Ok(current == self.number)
    }
}
