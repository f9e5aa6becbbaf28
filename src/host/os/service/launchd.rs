//! The service as a LaunchAgent.

use super::{Definition, run};
use crate::host::os::dirs;
use anyhow::Result;
use std::{
    path::{Path, PathBuf},
    thread,
    time::{Duration, Instant},
};

pub const KIND: &str = "LaunchAgent";
pub const WHERE_IT_COMPLAINS: &str =
    "See ~/Library/Logs/andon.log, and allow andon in System Settings > General > Login Items.";
const LABEL: &str = "local.andon.daemon";

/// launchd may take five seconds to let go of an agent that has been booted out.
const UNLOADING: Duration = Duration::from_secs(15);
const RETRY_INTERVAL: Duration = Duration::from_millis(250);

/// An agent belongs to a desktop login, which a user who came over SSH may not have.
pub fn is_available() -> bool {
    run("launchctl", &["print", &domain()]).is_ok()
}

pub fn file(_state_dir: &Path) -> Result<PathBuf> {
    Ok(dirs::home()?.join(format!("Library/LaunchAgents/{LABEL}.plist")))
}

pub fn content(definition: &Definition) -> Result<Vec<u8>> {
    Ok(definition.launch_agent(&dirs::home()?.join("Library/Logs/andon.log").to_string_lossy()).into())
}

pub fn start(file: &Path) -> Result<()> {
    let is_replacing = run("launchctl", &["print", &format!("{}/{LABEL}", domain())]).is_ok();
    // This fails, harmlessly, when there is no earlier agent to replace.
    stop(file).ok();
    let began = Instant::now();
    loop {
        // `bootout` returns before the agent has gone, and until then this fails with an "Input/output error".
        match run("launchctl", &["bootstrap", &domain(), &file.to_string_lossy()]) {
            Err(_) if is_replacing && began.elapsed() < UNLOADING => thread::sleep(RETRY_INTERVAL),
            outcome => return outcome,
        }
    }
}

pub fn stop(file: &Path) -> Result<()> {
    run("launchctl", &["bootout", &domain(), &file.to_string_lossy()])
}

fn domain() -> String {
    format!("gui/{}", rustix::process::getuid().as_raw())
}
