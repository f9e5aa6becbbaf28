//! Running clients take a moment to notice an uninstall. This mark keeps their last hooks and status lines from bringing
//! the daemon back.

use crate::host::{os, paths::Paths};
use std::{fs, io, path::PathBuf, time::Duration};

/// Many times what a client needs to read its settings again.
const LASTS: Duration = Duration::from_secs(30);

pub fn mark(paths: &Paths) -> io::Result<()> {
    clear(paths)?;
    os::files::create_private_file(&file(paths)).map(drop)
}

pub fn clear(paths: &Paths) -> io::Result<()> {
    os::files::remove_if_present(&file(paths)).map(drop)
}

pub fn just_now(paths: &Paths) -> bool {
    let marked_at = fs::metadata(file(paths)).and_then(|mark| mark.modified());
    marked_at.is_ok_and(|at| at.elapsed().is_ok_and(|age| age < LASTS))
}

fn file(paths: &Paths) -> PathBuf {
    paths.state_dir.join("uninstalled")
}
