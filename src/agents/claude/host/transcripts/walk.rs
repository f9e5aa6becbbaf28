//! Finds the transcripts under a `projects` directory, without reading any.

use crate::host::os;
use serde::{Deserialize, Serialize};
use std::{
    fs::{self, DirEntry},
    io,
    path::{Path, PathBuf},
};

/// Enough of a file's metadata to tell whether it changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    pub length: u64,
    identity: u64,
    changed: i64,
}

impl Stamp {
    fn of(entry: &DirEntry) -> io::Result<Self> {
        os::files::version(entry).map(|(length, identity, changed)| Self { length, identity, changed })
    }

    pub fn grew_from(self, earlier: Self) -> bool {
        self.identity == earlier.identity && self.length > earlier.length
    }
}

#[derive(Default)]
pub struct Listing {
    pub files: Vec<(PathBuf, Stamp)>,
    /// Links, pipes and what could not be listed.
    pub skipped: u64,
}

impl Listing {
    /// Lists the transcripts in `directory` itself, and returns the directories in it. Links are never followed, so
    /// there are no loops and nothing outside Claude's directory is read.
    pub fn add_level(&mut self, directory: &Path) -> Vec<PathBuf> {
        let mut directories = Vec::new();
        match fs::read_dir(directory) {
            Ok(entries) => {
                for entry in entries {
                    if let Err(error) = entry.and_then(|entry| self.add_entry(&entry, &mut directories)) {
                        self.skip(&error);
                    }
                }
            }
            Err(error) => self.skip(&error),
        }
        directories
    }

    pub fn add_tree(&mut self, top: PathBuf) {
        let mut pending = vec![top];
        while let Some(directory) = pending.pop() {
            pending.extend(self.add_level(&directory));
        }
    }

    fn add_entry(&mut self, entry: &DirEntry, directories: &mut Vec<PathBuf>) -> io::Result<()> {
        let (kind, path) = (entry.file_type()?, entry.path());
        let is_transcript = path.as_os_str().as_encoded_bytes().ends_with(b".jsonl");
        if kind.is_dir() {
            directories.push(path);
        } else if is_transcript && kind.is_file() {
            self.files.push((path, Stamp::of(entry)?));
        } else if is_transcript || path.is_dir() {
            self.skipped += 1;
        }
        Ok(())
    }

    /// What was deleted a moment ago was not skipped: it is gone.
    fn skip(&mut self, error: &io::Error) {
        self.skipped += u64::from(error.kind() != io::ErrorKind::NotFound);
    }
}
