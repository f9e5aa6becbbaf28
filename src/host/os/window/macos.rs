//! macOS, where a whole application stands for its windows. Raising just one would take the Accessibility permission.

use super::{DesktopEnv, Manager, Window, run};
use crate::host::os::process::{self, search::Variables};
use anyhow::ensure;

const BUNDLE: &str = "__CFBundleIdentifier";

pub struct MacOs;

impl Manager for MacOs {
    fn is_present(&self, desktop: &DesktopEnv) -> bool {
        cfg!(target_os = "macos") || desktop.get(BUNDLE).is_some()
    }

    fn lists_all(&self) -> bool {
        false
    }

    fn tells_titles(&self) -> bool {
        false
    }

    /// The nearest application among `pids`, which are a process and its ancestors.
    fn list(&self, desktop: &DesktopEnv, pids: &[u32]) -> anyhow::Result<Vec<Window>> {
        // Apple's own programs hide their variables. Any other that lacks this one was started by no application.
        let is_hidden = pids.first().is_some_and(|&pid| Variables::of(pid, &[]).home().is_none());
        let mut ancestors = pids.iter().skip(1).filter(|_| is_hidden || desktop.get(BUNDLE).is_some());
        let by_ancestry = ancestors.find_map(|&pid| Some((pid, application(pid)?)));
        // iTerm2's shells outlive it, and then have no application above them.
        let by_name = || Some((*pids.first()?, desktop.get(BUNDLE)?.to_owned()));
        let Some((pid, id)) = by_ancestry.or_else(by_name) else { return Ok(Vec::new()) };
        let is_focused = in_front(desktop).is_ok_and(|about| about.contains(&format!("=\"{id}\"")));
        Ok(vec![Window { id, pid: Some(pid), is_focused, ..Window::default() }])
    }

    fn raise(&self, desktop: &DesktopEnv, window: &Window) -> anyhow::Result<()> {
        ensure!(!window.id.starts_with('-'), "`{}` names no application", window.id);
        run(desktop, "open", &[if window.id.starts_with('/') { "-a" } else { "-b" }, &window.id]).map(drop)
    }
}

/// The path of the bundle that a process runs from. Python's framework has one too, which shows no window.
fn application(pid: u32) -> Option<String> {
    let program = process::arguments(pid).into_iter().next()?;
    let (bundle, _) = program.split_once(".app/Contents/")?;
    (bundle.starts_with('/') && !bundle.contains(".framework/") && !program.contains("/Contents/Developer/"))
        .then(|| format!("{bundle}.app"))
}

/// The id and the path of the application in front, each as `"key"="value"`.
fn in_front(desktop: &DesktopEnv) -> anyhow::Result<String> {
    let front = run(desktop, "lsappinfo", &["front"])?;
    run(desktop, "lsappinfo", &["info", "-only", "bundleid", "-only", "bundlepath", front.trim()])
}
