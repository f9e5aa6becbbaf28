//! GNOME Terminal, over the session bus. It goes to a tab by its id only for GNOME Shell's search, which can be off.

use super::{Found, Occupant, Shown, Terminal, Which, mark::Mark, windows::Candidates};
use crate::host::os::bus::Bus;
use anyhow::{Context, ensure};
use std::{collections::HashMap, time::Duration};
use zbus::{OwnedVariant, Signature, Variant};

const SCREEN: &str = "GNOME_TERMINAL_SCREEN";
const SERVICE: &str = "GNOME_TERMINAL_SERVICE";
const SEARCH: &str = "/org/gnome/Terminal/SearchProvider";
const WINDOWS: &str = "/org/gnome/Terminal/window";

/// How long a window may take to show the title of a tab that has just been selected.
const TAB_TIMEOUT: Duration = Duration::from_millis(60);

const MOST_TABS: i32 = 64;

const ADVICE: &str =
    "run `gsettings set org.gnome.Terminal.Legacy.Settings shell-integration-enabled true` and restart it";

pub struct GnomeTerminal;

impl Terminal for GnomeTerminal {
    fn title(&self) -> &'static str {
        "GNOME Terminal"
    }

    fn programs(&self) -> &'static [&'static str] {
        &["gnome-terminal"]
    }

    fn ids(&self) -> &'static [&'static str] {
        &[SCREEN, SERVICE]
    }

    fn look(&self, occupant: &Occupant) -> anyhow::Result<Found> {
        let server = Server::of(occupant)?;
        if !server.bus.describe(&server.name, SEARCH).is_ok_and(|about| about.contains("ActivateResult")) {
            let can_leaf_through = |candidates: Candidates| candidates.has_no_tabs() || Mark::check(occupant).is_ok();
            ensure!(Candidates::of(occupant).ok().flatten().is_some_and(can_leaf_through), ADVICE);
        }
        Ok(Found { is_selected: None, shown: Shown::InWindow(Which::Named) })
    }

    fn select(&self, occupant: &Occupant) -> anyhow::Result<Shown> {
        let (server, screen) = (Server::of(occupant)?, occupant.id::<String>(SCREEN)?);
        let result = (screen.rsplit('/').next().unwrap_or_default().replace('_', "-"), Vec::<String>::new(), 0_u32);
        let activate = "org.gnome.Shell.SearchProvider2.ActivateResult";
        if server.bus.call::<()>(&server.name, SEARCH, activate, &result).is_err() {
            server.leaf_through(occupant).context(ADVICE)?;
        }
        Ok(Shown::InWindow(Which::Named))
    }
}

struct Server {
    bus: Bus,
    name: String,
}

impl Server {
    fn of(occupant: &Occupant) -> anyhow::Result<Self> {
        Ok(Self { name: occupant.id(SERVICE)?, bus: Bus::of(occupant.desktop())? })
    }

    /// Selects each tab in turn until one shows our mark, and leaves the other windows as they were.
    fn leaf_through(&self, occupant: &Occupant) -> Option<()> {
        let candidates = Candidates::of(occupant).ok()??;
        if candidates.has_no_tabs() {
            return Some(());
        }
        let (mut mark, windows) = (Mark::set(&candidates).ok()?, self.bus.children(&self.name, WINDOWS).ok()?);
        // A busy terminal gets a second, slower round.
        for timeout in [TAB_TIMEOUT, TAB_TIMEOUT * 5] {
            if mark.find(timeout).is_some() {
                return Some(());
            }
            for window in &windows {
                let Some(former) = self.active_tab(window) else { continue };
                let mut others = (0..MOST_TABS).filter(|&tab| tab != former).take_while(|&tab| self.show(window, tab));
                if others.any(|_| mark.find(timeout).is_some()) {
                    return Some(());
                }
                self.show(window, former);
            }
        }
        None
    }

    fn active_tab(&self, window: &str) -> Option<i32> {
        type Described = ((bool, Signature, Vec<OwnedVariant>),);
        let ((_, _, state),): Described =
            self.bus.call(&self.name, window, "org.gtk.Actions.Describe", &"active-tab").ok()?;
        state.first()?.downcast_ref().ok()
    }

    /// Whether the window has such a tab.
    fn show(&self, window: &str, tab: i32) -> bool {
        let action = ("active-tab", vec![Variant::from(tab)], HashMap::<String, Variant>::new());
        self.bus.call::<()>(&self.name, window, "org.gtk.Actions.Activate", &action).is_ok()
            && self.active_tab(window) == Some(tab)
    }
}
