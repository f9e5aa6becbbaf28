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
                remove_replaced(self.target);
                let Some(aside) = places_aside(self.target).find(|place| !place.exists()) else {
                    return Err(failure.error);
                };
                fs::rename(self.target, aside)?;
                Ok(failure.path.persist(self.target)?)
            }
            outcome => Ok(outcome?),
        }
    }
}

/// Removes the programs that [`Draft::replace_program`] has moved aside, but for those that still run.
pub fn remove_replaced(program: &Path) {
    places_aside(program).for_each(|place| drop(fs::remove_file(place)));
}

/// A service's daemon stays, as the parent of the newer one that it has started, so each upgrade may need a new place.
fn places_aside(program: &Path) -> impl Iterator<Item = PathBuf> {
    const MOST_PLACES: usize = 32;
    let numbers = (1..MOST_PLACES).map(|number| number.to_string());
    [String::new()].into_iter().chain(numbers).map(|number| program.with_extension(format!("old{number}")))
}
