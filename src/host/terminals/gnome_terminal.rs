//! GNOME Terminal, over the session bus. It goes to a tab by its id only for GNOME Shell's search, which can be off.

use super::{Found, Occupant, Shown, Terminal, mark::Mark, windows::Candidates};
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
        let has_search = Server::of(occupant)?.describe(SEARCH).is_ok_and(|about| about.contains("ActivateResult"));
        ensure!(has_search || matches!(Candidates::of(occupant), Ok(Some(_))), ADVICE);
        Ok(Found { is_selected: false, shown: Shown::InWindow })
    }

    fn select(&self, occupant: &Occupant) -> anyhow::Result<Shown> {
        let (server, screen) = (Server::of(occupant)?, occupant.id::<String>(SCREEN)?);
        let result = (screen.rsplit('/').next().unwrap_or_default().replace('_', "-"), Vec::<String>::new(), 0_u32);
        let activate = "org.gnome.Shell.SearchProvider2.ActivateResult";
        if server.bus.call::<()>(&server.name, SEARCH, activate, &result).is_err() {
            server.leaf_through(occupant).context(ADVICE)?;
        }
        Ok(Shown::InWindow)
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

    fn describe(&self, path: &str) -> anyhow::Result<String> {
        self.bus.call(&self.name, path, "org.freedesktop.DBus.Introspectable.Introspect", &())
    }

    /// Selects each tab in turn until one shows our mark, and leaves the other windows as they were.
    fn leaf_through(&self, occupant: &Occupant) -> Option<()> {
        let candidates = Candidates::of(occupant).ok()??;
        if candidates.has_no_tabs() {
            return Some(());
        }
        let (mut mark, about) = (Mark::set(&candidates).ok()?, self.describe(WINDOWS).ok()?);
        let numbers = about.split("<node name=\"").skip(1).filter_map(|rest| rest.split('"').next());
        let windows: Vec<_> = numbers.map(|number| format!("{WINDOWS}/{number}")).collect();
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
