//! The variables by which a program finds the user's desktop.
//!
//! A service starts before the desktop does, so its own environment has none of them, or those of an earlier login.

use super::{process::search::Variables, spawn};
use std::{collections::BTreeMap, env, process::Command, time::Duration};

const BUS: &str = "DBUS_SESSION_BUS_ADDRESS";

const NAMES: [&str; 11] = [
    "DISPLAY",
    "XAUTHORITY",
    "WAYLAND_DISPLAY",
    "XDG_RUNTIME_DIR",
    "XDG_CURRENT_DESKTOP",
    BUS,
    "SWAYSOCK",
    "I3SOCK",
    "NIRI_SOCKET",
    "HYPRLAND_INSTANCE_SIGNATURE",
    // On macOS, the application that a process descends from.
    "__CFBundleIdentifier",
];

const MANAGER_TIMEOUT: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct DesktopEnv(BTreeMap<&'static str, String>);

impl DesktopEnv {
    /// The desktop that the user has now. This may ask systemd, and so block for a moment.
    pub fn current() -> Self {
        let own = Self::from(|name| env::var(name).ok());
        let may_be_service = !own.has_display() || env::var_os("INVOCATION_ID").is_some();
        let managers = may_be_service.then(Self::of_user_manager).flatten();
        managers.filter(Self::has_display).unwrap_or(own)
    }

    /// The desktop that a process was started on. If it names none, and is no remote login, the current one.
    pub fn of(pid: u32) -> Self {
        let variables = Variables::of(pid, &[&NAMES[..], &["SSH_CONNECTION"]].concat());
        let own = Self::from(|name| variables.get(name).map(String::from));
        let is_settled = !cfg!(target_os = "linux") || own.has_display() || variables.get("SSH_CONNECTION").is_some();
        if is_settled {
            return own;
        }
        Self(Self::current().0.into_iter().chain(own.0).collect())
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    /// Whether it names an X11 or a Wayland display.
    pub fn has_display(&self) -> bool {
        self.get("DISPLAY").or(self.get("WAYLAND_DISPLAY")).is_some()
    }

    /// The address of the session bus.
    pub fn bus_address(&self) -> Option<String> {
        let usual = || Some(format!("unix:path={}/bus", self.get("XDG_RUNTIME_DIR")?));
        self.get(BUS).map(String::from).or_else(usual)
    }

    /// Has `command` run on this desktop, and on nothing of another.
    pub fn apply<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        for name in NAMES.iter().filter(|name| self.has_display() && self.get(name).is_none()) {
            command.env_remove(name);
        }
        command.envs(&self.0)
    }

    fn from(look_up: impl Fn(&str) -> Option<String>) -> Self {
        Self(NAMES.iter().filter_map(|&name| Some((name, look_up(name).filter(|value| !value.is_empty())?))).collect())
    }

    /// A desktop hands its variables to systemd at each login.
    fn of_user_manager() -> Option<Self> {
        env::var_os("XDG_RUNTIME_DIR").filter(|_| cfg!(target_os = "linux"))?;
        let mut systemctl = Command::new("systemctl");
        let listed = spawn::output_within(systemctl.args(["--user", "show-environment"]), MANAGER_TIMEOUT).ok()?;
        Some(Self::from(|name| {
            let value = listed.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix('='))?;
            // One with a space or the like comes as `$'…'`.
            Some(value.strip_prefix("$'").and_then(|quoted| quoted.strip_suffix('\'')).unwrap_or(value).into())
        }))
    }
}
