//! Finds the windows of a process and raises them, with a file for each kind of desktop.

mod hyprland;
mod macos;
mod niri;
mod sway;
#[cfg(windows)]
mod win32;
#[cfg(target_os = "linux")]
mod x11;

use super::{desktop_env::DesktopEnv, spawn};
use std::{process::Command, time::Duration};

/// A desktop answers in milliseconds, unless it hangs.
const TIMEOUT: Duration = Duration::from_secs(2);

/// The first that is present is used. A Wayland compositor comes before X11, which it also offers.
const ALL: &[&dyn Manager] = &[
    #[cfg(windows)]
    &win32::Win32,
    &macos::MacOs,
    &hyprland::Hyprland,
    &niri::Niri,
    &sway::Sway,
    #[cfg(target_os = "linux")]
    &x11::X11,
];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Window {
    /// In the desktop's own words.
    pub id: String,
    /// What `WINDOWID` would say of it.
    pub x11_id: Option<u32>,
    /// Its owner, if the desktop knows.
    pub pid: Option<u32>,
    pub title: String,
    pub is_focused: bool,
}

pub trait Manager: Sync {
    fn is_present(&self, desktop: &DesktopEnv) -> bool;

    /// Whether [`Self::list`] gives every window, whichever pids it is asked about.
    fn lists_all(&self) -> bool {
        true
    }

    /// Whether [`Self::list`] gives their titles.
    fn tells_titles(&self) -> bool {
        true
    }

    /// The windows of a process and its ancestors, which have these pids.
    fn list(&self, desktop: &DesktopEnv, pids: &[u32]) -> anyhow::Result<Vec<Window>>;

    /// Gives it the focus, on whichever workspace it is.
    fn raise(&self, desktop: &DesktopEnv, window: &Window) -> anyhow::Result<()>;
}

/// `None` on a console, over SSH, and on a Wayland desktop that offers no way.
pub fn manager(desktop: &DesktopEnv) -> Option<&'static dyn Manager> {
    ALL.iter().copied().find(|manager| manager.is_present(desktop))
}

fn run(desktop: &DesktopEnv, program: &str, arguments: &[&str]) -> anyhow::Result<String> {
    spawn::output_within(desktop.apply(Command::new(program).args(arguments)), TIMEOUT)
}
