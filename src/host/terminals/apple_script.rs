//! Scripts a terminal on macOS. A script is a constant, and what it is about reaches it as arguments.

use super::{Found, Occupant, Shown, TIMEOUT};
use crate::host::os::{spawn, tty};
use anyhow::{Context, anyhow, ensure};
use std::{
    collections::BTreeSet,
    sync::{Mutex, PoisonError},
    time::Duration,
};

/// The first time, macOS holds a script until the user has answered its question.
const PERMISSION_TIMEOUT: Duration = Duration::from_secs(30);

/// The applications that a jump has been allowed to script. Merely looking must not make macOS ask.
static ALLOWED: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());

/// In each script, `device` is the process's terminal and `place` its directory. It returns true if it finds the tab.
pub struct Scripts {
    pub bundle: &'static str,
    pub select: &'static str,
    pub is_selected: &'static str,
}

impl Scripts {
    pub fn look(&self, occupant: &Occupant) -> Found {
        let is_allowed = ALLOWED.lock().unwrap_or_else(PoisonError::into_inner).contains(self.bundle);
        let is_selected = is_allowed.then(|| self.run(self.is_selected, occupant, TIMEOUT).ok()).flatten();
        Found { is_selected, shown: Shown::InOwnWindow }
    }

    pub fn select(&self, occupant: &Occupant) -> anyhow::Result<Shown> {
        let found = self.run(self.select, occupant, PERMISSION_TIMEOUT).map_err(|why| {
            let is_refused = why.to_string().contains("-1743");
            if is_refused { anyhow!("allow it in System Settings > Privacy & Security > Automation") } else { why }
        })?;
        ALLOWED.lock().unwrap_or_else(PoisonError::into_inner).insert(self.bundle);
        ensure!(found, "no single tab is known to have it");
        Ok(Shown::InOwnWindow)
    }

    fn run(&self, body: &str, occupant: &Occupant, timeout: Duration) -> anyhow::Result<bool> {
        let device = occupant.pid().and_then(tty::name).context("it has no terminal")?;
        let application = format!("application id \"{}\"", self.bundle);
        // To tell an application anything would start it.
        let script = format!(
            "on run argv\nset {{device, place}} to argv\nif {application} is running then\n\
             tell {application}\n{body}\nend tell\nend if\nreturn false\nend run"
        );
        let mut osascript = occupant.command("osascript", &[]);
        // The device begins with a slash, which ends the options.
        osascript.args(["-e", &script, &device, &occupant.folder().unwrap_or_default()]);
        Ok(spawn::output_within(&mut osascript, timeout)?.trim() == "true")
    }
}
