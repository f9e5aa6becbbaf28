//! Konsole, over the session bus.

use super::{Found, Occupant, Shown, Terminal};
use crate::host::os::bus::Bus;
use anyhow::{Context, ensure};

const SESSION: &str = "KONSOLE_DBUS_SESSION";
const SERVICE: &str = "KONSOLE_DBUS_SERVICE";
const WINDOW: &str = "KONSOLE_DBUS_WINDOW";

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
        Ok(Found { is_selected: Tab::of(occupant)?.is_selected()?, shown: Shown::InWindow })
    }

    fn select(&self, occupant: &Occupant) -> anyhow::Result<Shown> {
        let tab = Tab::of(occupant)?;
        tab.bus.call::<()>(&tab.service, &tab.window, "org.kde.konsole.Window.setCurrentSession", &tab.number)?;
        // The tab counts as current only once its window has the focus, so that is no test.
        let tabs = tab.bus.call::<Vec<String>>(&tab.service, &tab.window, "org.kde.konsole.Window.sessionList", &());
        ensure!(tabs.ok().is_none_or(|tabs| tabs.contains(&tab.number.to_string())), "it has moved to another window");
        Ok(Shown::InWindow)
    }
}

struct Tab {
    bus: Bus,
    service: String,
    window: String,
    number: i32,
}

impl Tab {
    fn of(occupant: &Occupant) -> anyhow::Result<Self> {
        let number = occupant.get(SESSION).and_then(|path| path.strip_prefix("/Sessions/")?.parse().ok());
        let number = number.with_context(|| format!("its {SESSION} names no tab"))?;
        Ok(Self {
            number,
            service: occupant.id(SERVICE)?,
            window: occupant.id(WINDOW)?,
            bus: Bus::of(occupant.desktop())?,
        })
    }

    fn is_selected(&self) -> anyhow::Result<bool> {
        let current: i32 = self.bus.call(&self.service, &self.window, "org.kde.konsole.Window.currentSession", &())?;
        Ok(current == self.number)
    }
}
