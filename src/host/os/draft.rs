//! Writes a file whole or not at all: beside its place first, and then by a rename.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};
use tempfile::NamedTempFile;

/// A private file that is yet to take its place. Dropping it removes it.
pub struct Draft<'a> {
    file: NamedTempFile,
    target: &'a Path,
}

impl<'a> Draft<'a> {
    pub fn of(target: &'a Path, content: impl AsRef<[u8]>) -> io::Result<Self> {
        let mut file = NamedTempFile::with_prefix_in(".andon-", target.parent().unwrap_or(target))?;
        file.write_all(content.as_ref())?;
        Ok(Self { file, target })
    }

    pub fn file(&self) -> &File {
        self.file.as_file()
    }

    /// Waits for the disk, so that not even a power cut leaves the file half written.
    pub fn synced(self) -> io::Result<Self> {
        self.file().sync_all().map(|()| self)
    }

    pub fn replace(self) -> io::Result<()> {
        Ok(self.file.persist(self.target).map(drop)?)
    }

    /// Fails if the target exists.
    pub fn create(self) -> io::Result<()> {
        Ok(self.file.persist_noclobber(self.target).map(drop)?)
    }

    /// Replaces a program that may be running. Windows won't let one be overwritten, but does let it be moved.
    pub fn replace_program(self) -> io::Result<()> {
        // A file that is open for writing can't be run, so it is closed first.
        match self.file.into_temp_path().persist(self.target) {
            Err(failure) if cfg!(windows) => {
                fs::rename(self.target, replaced_program(self.target))?;
                Ok(failure.path.persist(self.target)?)
            }
            outcome => Ok(outcome?),
        }
    }
}

/// Where [`Draft::replace_program`] may leave the program that was running.
pub fn replaced_program(program: &Path) -> PathBuf {
    program.with_extension("old")
}
