//! Keeps the log of turns written. It follows the journal, and no trouble with it holds anything else up.

use crate::{
    base::{text::Text, time::Millis},
    host::{clock, log, paths::Paths, store::turns::TurnLog},
    model::{
        settings::Settings,
        turns::{Absence, Entry},
    },
};

pub struct Turns {
    file: TurnLog,
    /// Set until the daemon has caught up, which its first commit follows.
    absence: Option<Absence>,
    /// Why the file can't be written just now.
    pub failure: Option<Text>,
}

impl Turns {
    /// The last daemon is known to have watched until `watched_until`.
    pub fn new(paths: &Paths, settings: &Settings, watched_until: Millis) -> Self {
        let absence = Some(Absence { from: watched_until, until: clock::now() });
        let mut turns = Self { file: TurnLog::of(paths), absence, failure: None };
        turns.configure(settings);
        turns
    }

    pub fn configure(&mut self, settings: &Settings) {
        self.file.hide_titles(settings.hider.is_some());
    }

    pub fn append(&mut self, mut entry: Entry) {
        self.absence.inspect(|absence| absence.account_for(&mut entry));
        self.file.append(entry);
    }

    /// Writes only what the journal has too, since what that lacks will be entered again after a crash. Says whether
    /// the problems have changed.
    pub fn commit(&mut self, is_journalled: bool) -> bool {
        self.absence = None;
        if !is_journalled {
            self.file.bound_queue();
            return false;
        }
        let written = self.file.commit(clock::now());
        let failure = written.as_ref().err().map(|error| Text::from(format!("{error:#}")));
        let is_news = failure.is_some() != self.failure.is_some();
        if is_news {
            log::line(failure.as_deref().unwrap_or("the log of turns is being written again"));
        }
        self.failure = failure;
        is_news || written.unwrap_or_default()
    }
}
