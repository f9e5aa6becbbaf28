//! The per-user service that starts the daemon at login and after a crash. It needs no administrator.

mod definition;
#[cfg_attr(target_os = "linux", path = "systemd.rs")]
#[cfg_attr(target_os = "macos", path = "launchd.rs")]
#[cfg_attr(windows, path = "task_scheduler.rs")]
mod system;

pub use definition::Definition;
pub use system::{KIND, WHERE_IT_COMPLAINS, is_available};

use super::{files, spawn};
use anyhow::{Context, Result};
use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

/// Stopping a service includes waiting for the daemon to exit.
const TIMEOUT: Duration = Duration::from_secs(30);

pub struct Service {
    pub file: PathBuf,
}

impl Service {
    pub fn locate(state_dir: &Path) -> Result<Self> {
        Ok(Self { file: system::file(state_dir)? })
    }

    pub fn is_installed(&self) -> bool {
        self.file.exists()
    }

    /// Whether it is installed just as [`install`](Self::install) would leave it.
    pub fn is_current(&self, definition: &Definition) -> Result<bool> {
        Ok(fs::read(&self.file).ok() == Some(system::content(definition)?))
    }

    /// Installs the service and starts it afresh. If that fails, none of it stays.
    pub fn install(&self, definition: &Definition) -> Result<()> {
        let content = system::content(definition)?;
        let written =
            self.file.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&self.file, content));
        written.with_context(|| format!("can't write {}", self.file.display()))?;
        system::start(&self.file).inspect_err(|_| {
            self.remove().ok();
        })
    }

    pub fn remove(&self) -> Result<()> {
        // It may not be loaded, or its manager may be out of reach. Without the file it won't start again.
        system::stop(&self.file).ok();
        files::remove_if_present(&self.file).with_context(|| format!("can't remove {}", self.file.display()))?;
        Ok(())
    }
}

fn run(program: &str, arguments: &[&str]) -> Result<()> {
    spawn::output_within(Command::new(program).args(arguments), TIMEOUT).map(drop)
}
