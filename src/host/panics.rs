//! Keeps a record of the daemon's panics. It has no terminal, and a task that panics ends alone and unnoticed.

use super::{ipc::wire::Build, log, paths::Paths};
use crate::{base::text::Text, model::secrets::display};
use jiff::Timestamp;
use std::{fs, panic, path::PathBuf};

/// Holds the latest panic, until the user deletes it.
pub fn path(paths: &Paths) -> PathBuf {
    paths.state_dir.join("panic.txt")
}

/// From now on, a panic on any thread or in any task of this process is logged, and kept for `andon doctor`.
pub fn record(paths: &Paths) {
    let (path, print) = (path(paths), panic::take_hook());
    panic::set_hook(Box::new(move |panic| {
        let place = panic.location().map_or("an unknown place".into(), ToString::to_string);
        // A message can quote a session's text.
        let message = display(panic.payload_as_str().unwrap_or("no message"));
        let what = format!("andon {} panicked at {place}: {message}", Build::OWN);
        log::line(&what);
        fs::write(&path, format!("{:.0} {what}\n", Timestamp::now())).ok();
        print(panic);
    }));
}

/// When, where and why a daemon last panicked, if one has.
pub fn latest(paths: &Paths) -> Option<Text> {
    let record = fs::read_to_string(path(paths)).ok()?;
    // A full disk leaves the file empty.
    Some(Text::new(if record.is_empty() { "it has panicked" } else { record.trim() }))
}
