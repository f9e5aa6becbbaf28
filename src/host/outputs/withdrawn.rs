//! The notifications that a daemon took down as it left, though their sessions still needed the user. The next daemon
//! shows them again.

use super::click;
use crate::{
    base::time::Millis,
    host::{clock, os::draft::Draft, paths::Paths},
    model::{
        alert::{Alert, Cause, Due},
        view::View,
    },
};
use std::{collections::BTreeMap, fs, path::PathBuf, time::Duration};

/// How long a new daemon waits to hear of such a session, which may be on another machine.
const PATIENCE: Duration = Duration::from_mins(1);

pub struct Withdrawn {
    file: PathBuf,
    /// When each was taken down, by its tag.
    tags: BTreeMap<String, Millis>,
    read_at: Millis,
}

impl Withdrawn {
    /// Takes over what the last daemon left.
    pub fn read(paths: &Paths) -> Self {
        let file = paths.state_dir.join("withdrawn.json");
        let json = fs::read(&file).ok().filter(|_| fs::remove_file(&file).is_ok());
        let tags = json.and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default();
        Self { file, tags, read_at: clock::now() }
    }

    /// An alert, once, for each session that is still in the same wait. `view` is asked for only if there may be any.
    pub fn take_due<'a>(&mut self, view: impl FnOnce() -> &'a View) -> Vec<Alert> {
        if self.tags.is_empty() || clock::now().since(self.read_at) > PATIENCE {
            self.tags.clear();
            return Vec::new();
        }
        let due = view().iter().filter(|session| !session.lost).filter_map(|session| {
            let at = self.tags.remove(&click::tag(&session.key))?;
            let due = Due { trigger: 0, at, state: Some(session.state), previous: None, cause: Cause::default() };
            (session.state.needs_you() && session.state_since <= at).then(|| *due.about(session.clone()))
        });
        due.collect()
    }

    /// Leaves these tags to the next daemon, with any that are still due.
    pub fn record(mut self, tags: impl Iterator<Item = String>) {
        self.tags.extend(tags.map(|tag| (tag, clock::now())));
        if !self.tags.is_empty() {
            let json = serde_json::to_vec(&self.tags).unwrap_or_default();
            Draft::of(&self.file, json).and_then(Draft::replace).ok();
        }
    }
}
