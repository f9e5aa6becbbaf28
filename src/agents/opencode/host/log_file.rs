//! Follows the log that all OpenCode's processes append to. It is never rotated, so only its end is read.

use crate::{
    agents::opencode::log::{Line, Runs},
    host::{json_lines::Follower, text_file},
};
use std::{
    io::{self, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
};

pub const NAME: &str = "opencode.log";

/// Some thousands of steps. The first reading passes over whatever is further back.
const MOST_BYTES: u64 = 4 << 20;

/// An error can quote a whole request. After a longer line, a process is known by its next one.
const LONGEST_LINE: u64 = 64 << 10;

pub fn folder(home: &Path) -> PathBuf {
    home.join("log")
}

#[derive(Default)]
pub struct LogFile {
    pub runs: Runs,
    /// `None` until the first reading.
    follower: Option<Follower>,
}

impl LogFile {
    /// Takes the new lines, and says whether a new process wrote any. See [`Runs::take`] for `is_live`.
    pub fn read(&mut self, path: &Path, is_live: impl Fn(&str) -> bool) -> io::Result<bool> {
        let start = || path.metadata().map_or(0, |file| file.len().saturating_sub(MOST_BYTES));
        let follower = self.follower.get_or_insert_with(|| Follower::from_offset(path.into(), start()));
        let mut has_newcomer = false;
        follower.read(|line| has_newcomer |= self.runs.take(line, &is_live))?;
        Ok(has_newcomer)
    }
}

/// The run of the line that ends at `position`.
pub fn run_before(path: &Path, position: u64) -> Option<String> {
    let (mut file, mut bytes, start) =
        (text_file::open_regular(path).ok()?, Vec::new(), position.saturating_sub(LONGEST_LINE));
    file.seek(SeekFrom::Start(start)).ok()?;
    file.take(position - start).read_to_end(&mut bytes).ok()?;
    let line = bytes.strip_suffix(b"\n")?.rsplit(|&byte| byte == b'\n').next()?;
    Line(&String::from_utf8_lossy(line)).get("run").map(String::from)
}
