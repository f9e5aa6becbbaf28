//! The engine's dealings with the disk: it collects the inbox, and keeps the journal written through any failure.

use super::Engine;
use crate::{
    base::text::Text,
    host::{
        log,
        store::{
            database,
            inbox::{Inbox, Stamp},
            journal,
            set_aside::{self, SetAside},
        },
    },
    model::{input::Input, monitor::Effect, problem::Problem},
};
use std::time::Duration;
use tokio::time::Instant;

/// How soon a write is tried again after a lock or a full disk.
const RETRY_INTERVAL: Duration = Duration::from_millis(500);

const EXPIRY_INTERVAL: Duration = Duration::from_mins(30);

impl Engine {
    /// What hooks have left since this was last called, oldest first.
    pub fn collect_inbox(&mut self) -> Vec<(Stamp, Input)> {
        let waiting = self.inbox.waiting();
        if let Some(newest) = waiting.last().filter(|_| Inbox::may_have_overflowed(waiting.len())) {
            self.doubles.inbox_overflowed(*newest.min(&Stamp::now()));
        }
        let mut events = Vec::new();
        for stamp in waiting.into_iter().filter(|stamp| !self.collected.contains(stamp)) {
            if let Some(input) = self.inbox.read(stamp) {
                events.push((stamp, input));
            } else if self.inbox.set_aside(stamp, &SetAside::of(&self.paths)) {
                log::line(format_args!("set aside the inbox's unreadable event {}", stamp.0));
                self.generation += 1;
            }
        }
        self.collected.extend(events.iter().map(|(stamp, _)| stamp));
        events
    }

    /// Writes the journal, and says whether it now holds everything. Returns the alerts, which
    /// waited for this so that a restart can't fire them again.
    pub fn commit(&mut self) -> (bool, Vec<Effect>) {
        if self.note_at <= Instant::now() {
            self.note_watching();
        }
        log::lines(self.unlogged.drain(..));
        self.doubles.end_turn();
        // A deleted journal is made again only if there is something to write: the user may be deleting the directory.
        let has_news = self.journal.has_unwritten() || self.failure.is_some();
        let mut written = self.journal.commit(&self.monitor);
        if written.is_ok() && self.expire_at <= Instant::now() {
            self.expire_at = Instant::now() + EXPIRY_INTERVAL;
            let now = self.now();
            self.enter_at(now, None, &Input::Tick);
            written = self.journal.commit(&self.monitor).and_then(|()| self.journal.expire(&self.monitor, now));
        }
        if let Some(hider) = self.monitor.hider().filter(|_| self.owes_erasure && written.is_ok()) {
            written = self.journal.erase_text(&self.paths, &self.monitor, hider);
            self.owes_erasure = written.is_err();
            self.generation += u64::from(written.is_ok());
        }
        if written.as_ref().is_err_and(database::is_corruption) || (has_news && self.journal.is_lost(&self.paths)) {
            written = self.journal.replace(&self.paths, &self.monitor);
            self.problems().for_each(log::line);
        }
        let failure = written
            .err()
            .map(|error| Text::from(format!("can't write {}: {error}", journal::path(&self.paths).display())));
        if failure.is_some() != self.failure.is_some() {
            log::line(failure.as_deref().unwrap_or("the journal is being written again"));
            self.generation += 1;
        }
        self.failure = failure.map(|failure| (failure, Instant::now() + RETRY_INTERVAL));
        if self.failure.is_none() {
            std::mem::take(&mut self.collected).into_iter().for_each(|stamp| self.inbox.remove(stamp));
        }
        self.generation += u64::from(self.turns.commit(self.failure.is_none()));
        (self.failure.is_none(), std::mem::take(&mut self.alerts))
    }

    /// When [`Self::commit`] is due even if nothing comes in.
    pub fn next_commit(&self) -> Instant {
        self.failure.as_ref().map_or(self.expire_at, |(_, retry_at)| *retry_at)
    }

    pub fn problems(&self) -> impl Iterator<Item = Problem> {
        let failures = [self.failure.as_ref().map(|(failure, _)| failure.clone()), self.turns.failure.clone()];
        set_aside::notices(&self.paths)
            .into_iter()
            .map(Problem::SetAside)
            .chain(failures.into_iter().flatten().map(Problem::Other))
    }
}
