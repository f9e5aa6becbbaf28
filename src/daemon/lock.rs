//! The file whose lock makes a process the daemon, and the ways of losing that place.

use crate::host::{
    os::{self, dirs},
    paths::Paths,
    sources::folders::Folders,
};
use anyhow::Context;
use std::{
    fs::{self, File, TryLockError},
    io::ErrorKind,
    path::PathBuf,
    time::SystemTime,
};

pub struct Lock {
    file: File,
    identity: os::files::Identity,
    pub path: PathBuf,
}

impl Lock {
    pub fn open(paths: &Paths) -> anyhow::Result<Self> {
        let path = dirs::lock_file(&paths.state_dir);
        // Its parents are not made again. If this fails for any reason that matters, so does the opening.
        path.parent().map(fs::create_dir);
        let file = File::options().create(true).truncate(false).write(true).open(&path);
        let file = file.with_context(|| format!("can't create {}", path.display()))?;
        Ok(Self { identity: os::files::identity(&file.metadata()?), file, path })
    }

    /// False while another daemon has it.
    pub fn try_take(&self) -> anyhow::Result<bool> {
        anyhow::ensure!(!self.is_gone(), "{} has been deleted", self.path.display());
        match self.file.try_lock() {
            Ok(()) => Ok(true),
            Err(TryLockError::WouldBlock) => Ok(false),
            Err(TryLockError::Error(error)) => {
                Err(error).with_context(|| format!("can't lock {}", self.path.display()))
            }
        }
    }

    /// Whether the state directory has been deleted or moved. One that has its name now is another daemon's.
    pub fn is_gone(&self) -> bool {
        match fs::metadata(&self.path) {
            Ok(file) => os::files::identity(&file) != self.identity,
            Err(error) => error.kind() == ErrorKind::NotFound,
        }
    }

    /// Has the holder look whether it can still be reached.
    pub fn knock(&self) {
        self.file.set_modified(SystemTime::now()).ok();
    }

    /// Returns once no command could reach the holder.
    pub async fn orphaned(&self, paths: &Paths) {
        let mut folders = Folders::default();
        folders.watch(self.path.parent().into_iter().map(PathBuf::from).collect());
        while !self.is_gone() && !os::channel::is_deleted(&paths.state_dir) {
            folders.changed().await;
        }
    }
}
