//! The mark that `uninstall` leaves, so that no status bar, terminal view or late hook brings the daemon back.

use crate::host::{os, paths::Paths};
use std::{io, path::PathBuf};

pub fn mark(paths: &Paths) -> io::Result<()> {
    clear(paths)?;
    os::files::create_private_file(&file(paths)).map(drop)
}

pub fn clear(paths: &Paths) -> io::Result<()> {
    os::files::remove_if_present(&file(paths)).map(drop)
}

/// Hooks that come back without `setup`, from a plugin or with the user's dotfiles, override the mark.
pub fn is_marked(paths: &Paths) -> bool {
    file(paths).exists() && !paths.is_set_up()
}

fn file(paths: &Paths) -> PathBuf {
    paths.state_dir.join("uninstalled")
}
