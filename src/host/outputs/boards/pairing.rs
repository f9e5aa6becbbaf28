//! The list of paired boards, which `andon board add` keeps. Every Espressif board shares our USB id, so the daemon
//! opens no port that is not on it or named by the user.

use super::address::Address;
use crate::host::{os::draft::Draft, paths::Paths, text_file};
use anyhow::Context;
use std::{io, path::PathBuf};

/// Room for a thousand boards.
const LARGEST_FILE: u64 = 64 << 10;

fn path(paths: &Paths) -> PathBuf {
    paths.state_dir.join("boards.json")
}

pub fn read(paths: &Paths) -> anyhow::Result<Vec<Address>> {
    let paired = match text_file::read(&path(paths), LARGEST_FILE) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        text => text.and_then(|text| Ok(serde_json::from_str(&text)?)),
    };
    paired.with_context(|| format!("can't read {}; delete it, and pair the boards again", path(paths).display()))
}

pub fn write(paths: &Paths, paired: &[Address]) -> anyhow::Result<()> {
    let replace = || -> io::Result<()> {
        paths.create_state_dir()?;
        Draft::of(&path(paths), serde_json::to_vec_pretty(paired)?)?.synced()?.replace()
    };
    replace().with_context(|| format!("can't write {}", path(paths).display()))
}
