//! Keeps its place in a file that grows, so that each line is read once.

use super::lines::{Line, Splitter};
use crate::host::{
    os::files::{self, Identity},
    text_file,
};
use std::{
    fs,
    io::{self, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
};

pub struct Follower {
    path: PathBuf,
    /// Where the first line begins that has not been handed out.
    offset: u64,
    /// Which file was last read, and how long it was.
    seen: Option<(Identity, u64)>,
}

impl Follower {
    pub fn new(path: PathBuf) -> Self {
        Self::from_offset(path, 0)
    }

    /// If `offset` is inside a line, the rest of that line is the first one handed out.
    pub fn from_offset(path: PathBuf, offset: u64) -> Self {
        Self { path, offset, seen: None }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether the file has been replaced or cut short, so that what was read of it no longer holds.
    pub fn is_outdated(&self) -> bool {
        fs::metadata(&self.path).is_ok_and(|file| self.has_lost(&file))
    }

    fn has_lost(&self, file: &fs::Metadata) -> bool {
        self.seen.as_ref().is_some_and(|(identity, length)| *identity != files::identity(file) || file.len() < *length)
    }

    /// Calls `each` with every whole line added since the last call. An outdated file is read from its start.
    pub fn read(&mut self, mut each: impl FnMut(&str)) -> io::Result<()> {
        let found = fs::metadata(&self.path)?;
        let seen = Some((files::identity(&found), found.len()));
        if seen == self.seen {
            return Ok(());
        } else if self.has_lost(&found) {
            self.offset = 0;
        }
        let mut file = text_file::open_regular(&self.path)?;
        file.seek(SeekFrom::Start(self.offset))?;
        // A writer that never stops can't keep us here.
        Splitter::default().split(file.take(found.len().saturating_sub(self.offset)), self.offset, |line| {
            if let Line::Whole(line, next) = line {
                self.offset = next;
                each(&String::from_utf8_lossy(line));
            }
        })?;
        self.seen = seen;
        Ok(())
    }
}
