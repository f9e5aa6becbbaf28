//! Ghostty: through AppleScript on macOS, and over the session bus on Linux.

use super::{Found, Occupant, Shown, Terminal, Which, apple_script::Scripts};
use anyhow::Context;

const NAME: &str = "com.mitchellh.ghostty";
const SURFACE: &str = "GHOSTTY_SURFACE_ID";

const SCRIPTS: Scripts = Scripts {
    bundle: NAME,
    // Up to 1.3.1 a terminal does not tell its device, so its directory has to do.
    select: "\
        set found to {}
        try
            set found to every terminal whose tty is device
        end try
        if found is {} then set found to every terminal whose working directory is place
        if (count of found) is 1 then
            focus (item 1 of found)
            return true
        end if",
    is_selected: "return frontmost and tty of focused terminal of selected tab of front window is device",
};

pub struct Ghostty;

impl Terminal for Ghostty {
    fn title(&self) -> &'static str {
        "Ghostty"
    }

    fn programs(&self) -> &'static [&'static str] {
        &["ghostty"]
    }

    fn ids(&self) -> &'static [&'static str] {
        &["TERM_PROGRAM", SURFACE]
    }

    fn claims(&self, occupant: &Occupant) -> bool {
        occupant.get("TERM_PROGRAM") == Some("ghostty")
    }

    fn look(&self, occupant: &Occupant) -> anyhow::Result<Found> {
        if cfg!(target_os = "macos") {
            return Ok(SCRIPTS.look(occupant));
        }
        surface(occupant).map(|_| Found { is_selected: None, shown: Shown::InWindow(Which::Named) })
    }

    #[cfg(not(target_os = "linux"))]
    fn select(&self, occupant: &Occupant) -> anyhow::Result<Shown> {
        SCRIPTS.select(occupant)
    }

    #[cfg(target_os = "linux")]
    fn select(&self, occupant: &Occupant) -> anyhow::Result<Shown> {
        use zbus::Variant;
        let no_options = std::collections::HashMap::<String, Variant>::new();
        let action = ("present-surface", vec![Variant::from(surface(occupant)?)], no_options);
        let bus = crate::host::os::bus::Bus::of(occupant.desktop())?;
        bus.call::<()>(NAME, "/com/mitchellh/ghostty", "org.gtk.Actions.Activate", &action)?;
        Ok(Shown::InWindow(Which::Named))
    }
}

fn surface(occupant: &Occupant) -> anyhow::Result<u64> {
    let id = occupant.get(SURFACE).context("that takes a Ghostty later than 1.3.1")?;
    u64::from_str_radix(id.trim_start_matches("0x"), 16).with_context(|| format!("`{id}` is not a valid {SURFACE}"))
}
