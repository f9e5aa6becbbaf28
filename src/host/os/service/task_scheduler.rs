//! The service as a logon task.

use super::{Definition, run};
use crate::host::os::windows::User;
use anyhow::Result;
use std::path::{Path, PathBuf};

pub const KIND: &str = "logon task";
pub const WHERE_IT_COMPLAINS: &str = "See its history in Task Scheduler; security software may have blocked it.";

pub fn is_available() -> bool {
    true
}

/// The scheduler keeps its own copy. Ours tells us what was installed.
pub fn file(state_dir: &Path) -> Result<PathBuf> {
    Ok(state_dir.join("andon-task.xml"))
}

pub fn content(definition: &Definition) -> Result<Vec<u8>> {
    Ok(definition.logon_task(User::current()?.as_str()))
}

pub fn start(file: &Path) -> Result<()> {
    // This fails, harmlessly, when there is no earlier task to replace.
    schtasks(&["/End"]).ok();
    schtasks(&["/Create", "/F", "/XML", &file.to_string_lossy()])?;
    schtasks(&["/Run"])
}

pub fn stop(_file: &Path) -> Result<()> {
    schtasks(&["/End"]).ok();
    schtasks(&["/Delete", "/F"])
}

fn schtasks(arguments: &[&str]) -> Result<()> {
    // All the users of a machine share one list of tasks.
    let name = format!("andon {}", User::current()?.as_str());
    run("schtasks.exe", &[arguments, &["/TN", &name]].concat())
}
