//! The service as a systemd user unit.

use super::Definition;
use crate::host::os::dirs;
use anyhow::Result;
use std::path::{Path, PathBuf};

pub const KIND: &str = "systemd user unit";
pub const WHERE_IT_COMPLAINS: &str = "`journalctl --user -u andon` says why.";
const UNIT: &str = "andon.service";

/// Containers, and WSL by default, have no user instance of systemd.
pub fn is_available() -> bool {
    systemctl(&["show-environment"]).is_ok()
}

pub fn file(_state_dir: &Path) -> Result<PathBuf> {
    Ok(dirs::xdg_config_home()?.join("systemd/user").join(UNIT))
}

pub fn content(definition: &Definition) -> Result<Vec<u8>> {
    Ok(definition.systemd_unit().into())
}

pub fn start(file: &Path) -> Result<()> {
    // Given the path, systemd finds the unit even if its own XDG_CONFIG_HOME differs from ours.
    systemctl(&["enable", &file.to_string_lossy()])?;
    systemctl(&["daemon-reload"])?;
    systemctl(&["restart", UNIT])
}

pub fn stop(_file: &Path) -> Result<()> {
    systemctl(&["disable", "--now", UNIT])
}

fn systemctl(arguments: &[&str]) -> Result<()> {
    super::run("systemctl", &[&["--user"], arguments].concat())
}
