//! Windows. A console's window counts as its first shell's. In Windows Terminal that window is hidden, and is owned by
//! the one that has the shell in a tab.

use super::{DesktopEnv, Manager, Window};
use crate::host::os::{process, user32::User32};
use anyhow::{Context, ensure};
use std::collections::BTreeSet;

pub struct Win32;

impl Manager for Win32 {
    fn is_present(&self, _desktop: &DesktopEnv) -> bool {
        true
    }

    fn lists_all(&self) -> bool {
        false
    }

    fn list(&self, _desktop: &DesktopEnv, pids: &[u32]) -> anyhow::Result<Vec<Window>> {
        let user32 = User32::get().context("there is no desktop")?;
        // Explorer is above most programs, and its windows are the taskbar and the desktop.
        let is_wanted = |pid: &u32| pids.contains(pid) && process::name(*pid).is_some_and(|name| name != "explorer");
        let shown = |window| Some((user32.pid(window).filter(is_wanted)?, user32.shown_as(window)?));
        let windows: BTreeSet<_> = user32.all().into_iter().filter_map(shown).collect();
        let window = |(pid, handle): (u32, usize)| Window {
            id: handle.to_string(),
            pid: Some(pid),
            is_focused: handle == user32.in_front(),
            ..Window::default()
        };
        Ok(windows.into_iter().map(window).collect())
    }

    fn raise(&self, _desktop: &DesktopEnv, window: &Window) -> anyhow::Result<()> {
        let user32 = User32::get().context("there is no desktop")?;
        ensure!(user32.raise(window.id.parse()?), "Windows only let its taskbar button flash");
        Ok(())
    }
}
