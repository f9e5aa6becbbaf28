//! The SQLite file that holds the log of turns. Only the daemon writes to it, and there is none until the first turn.

mod rows;

use super::{
    database,
    set_aside::{Kind, SetAside},
};
use crate::{
    base::time::Millis,
    host::paths::Paths,
    model::{
        names,
        settings::Settings,
        turns::{Entry, RETENTION, Record},
    },
};
use anyhow::Context;
use rows::Sessions;
use rusqlite::{Connection, Transaction, TransactionBehavior};
use std::{fs, ops::Range, path::PathBuf, time::Duration};

const MIGRATIONS: [&str; 1] = [include_str!("../../../../assets/turns/001.sql")];

/// Ten times what fifteen busy sessions make in the time that is kept. Past it, the oldest go early.
const MOST_TURNS: i64 = 300_000;

/// What may wait in memory for a lock or a full disk. Past it the oldest are dropped, and later ones stand in for them.
const MOST_UNWRITTEN: usize = 2048;

const EXPIRY_INTERVAL: Duration = Duration::from_mins(30);

pub fn path(paths: &Paths) -> PathBuf {
    paths.state_dir.join("turns.db")
}

/// The sessions with turns in `window`, as they would be after the entries that are `unwritten`. What the `settings`
/// hide is left out, even if it was logged before they did.
pub fn read(
    paths: &Paths,
    settings: &Settings,
    window: &Range<Millis>,
    unwritten: &[Entry],
) -> anyhow::Result<Vec<Record>> {
    let path = path(paths);
    let read = || {
        let stored = path.exists().then(|| database::read(&path, &MIGRATIONS)).transpose()?;
        let connection = stored.filter(|(_, format)| *format > 0).map_or_else(empty, |(stored, _)| Ok(stored))?;
        anyhow::Ok(Sessions::after(&connection, unwritten)?.within(window)?)
    };
    let mut records = read().map_err(|error| {
        let remedy = if database::is_corruption(&error) { "; move it away, and a new one is begun" } else { "" };
        anyhow::anyhow!("can't read the log {}: {error}{remedy}", path.display())
    })?;
    let is_ignored = |root: &str| settings.ignored.iter().any(|ignored| names::is_within(root, ignored));
    records.retain(|record| record.who.host.is_some() || !is_ignored(&record.who.root));
    records.iter_mut().filter(|_| settings.hider.is_some()).for_each(|record| record.who.title = None);
    Ok(records)
}

fn empty() -> rusqlite::Result<Connection> {
    let connection = Connection::open_in_memory()?;
    connection.execute_batch(&MIGRATIONS.concat())?;
    Ok(connection)
}

/// The writing end.
pub struct TurnLog {
    path: PathBuf,
    set_aside: SetAside,
    connection: Option<Connection>,
    unwritten: Vec<Entry>,
    expired_at: Option<Millis>,
    /// Titles are to be hidden, and some may still be stored.
    owes_erasure: bool,
}

impl TurnLog {
    pub fn of(paths: &Paths) -> Self {
        let (path, set_aside) = (path(paths), SetAside::of(paths));
        Self { path, set_aside, connection: None, unwritten: Vec::new(), expired_at: None, owes_erasure: false }
    }

    /// Queues an entry for the next [`Self::commit`].
    pub fn append(&mut self, entry: Entry) {
        self.unwritten.push(entry);
    }

    /// Has the next commit erase every title, or not.
    pub fn hide_titles(&mut self, hide: bool) {
        self.owes_erasure = hide;
        for entry in self.unwritten.iter_mut().filter(|_| hide) {
            if let Entry::Sighting(sighting) = entry {
                sighting.who.title = None;
            }
        }
    }

    /// Writes what was appended, which stays queued if that fails, and drops what is too old. A damaged file is set
    /// aside, and a new one begun. Says whether that was so.
    pub fn commit(&mut self, now: Millis) -> anyhow::Result<bool> {
        let (mut written, mut was_damaged) = (self.write(now), false);
        if written.as_ref().is_err_and(database::is_corruption) {
            was_damaged = true;
            written = self.set_file_aside(now).and_then(|()| self.write(now));
        }
        self.bound_queue();
        written.map(|()| was_damaged).with_context(|| format!("can't write the log {}", self.path.display()))
    }

    /// For when what was appended can't be written yet.
    pub fn bound_queue(&mut self) {
        self.unwritten.drain(..self.unwritten.len().saturating_sub(MOST_UNWRITTEN));
    }

    fn write(&mut self, now: Millis) -> anyhow::Result<()> {
        let owes_expiry = self.expired_at.is_none_or(|at| !(at..at + EXPIRY_INTERVAL).contains(&now));
        if self.unwritten.is_empty() && !owes_expiry && !self.owes_erasure {
            return Ok(());
        }
        if !self.path.exists() {
            self.connection = None;
            if !self.unwritten.iter().any(makes_turn) {
                (self.unwritten, self.expired_at, self.owes_erasure) = (Vec::new(), Some(now), false);
                return Ok(());
            }
            // What a deleted file left behind would be taken for part of the new one.
            ["db-shm", "db-wal"]
                .iter()
                .for_each(|extension| drop(fs::remove_file(self.path.with_extension(extension))));
        }
        let connection = match &self.connection {
            Some(connection) => connection,
            None => {
                let connection = database::open(&self.path, &MIGRATIONS)?;
                // A write touches few pages, and an idle daemon should hold no more.
                connection.execute_batch("PRAGMA cache_size = -48")?;
                self.connection.insert(connection)
            }
        };
        if self.owes_erasure {
            if connection.execute("UPDATE sessions SET title = NULL WHERE title NOTNULL", [])? > 0 {
                // Old text would stay in the unused parts of pages.
                connection.execute_batch("VACUUM")?;
            }
            database::empty_write_ahead_log(connection)?;
            self.owes_erasure = false;
        }
        let transaction = Transaction::new_unchecked(connection, TransactionBehavior::Immediate)?;
        Sessions::after(&transaction, &self.unwritten)?.save()?;
        let expired = if owes_expiry { expire(&transaction, now)? } else { 0 };
        transaction.commit()?;
        self.unwritten = Vec::new();
        self.expired_at = if owes_expiry { Some(now) } else { self.expired_at };
        if expired > 0 {
            connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")?;
        }
        Ok(())
    }

    fn set_file_aside(&mut self, now: Millis) -> anyhow::Result<()> {
        // Windows can't rename an open file.
        self.connection = None;
        for extension in ["db-shm", "db-wal", "db"] {
            let file = self.path.with_extension(extension);
            if file.exists() {
                self.set_aside.take(Kind::Turns, &file, &format!("{}.{extension}", now.0))?;
            }
        }
        Ok(())
    }
}

fn makes_turn(entry: &Entry) -> bool {
    let mut record = Record::default();
    record.take(entry);
    record.all_turns().next().is_some()
}

/// Returns how many rows went. A session goes with its last turn, unless it is known to be in another.
fn expire(connection: &Connection, now: Millis) -> rusqlite::Result<usize> {
    let oldest = (now - RETENTION).0;
    let old = connection.execute("DELETE FROM turns WHERE ended_at < ?", [oldest])?;
    let surplus = connection.execute("DELETE FROM turns WHERE id <= (SELECT max(id) FROM turns) - ?", [MOST_TURNS])?;
    let sessions = "DELETE FROM sessions WHERE known_until < ? AND (spans ISNULL OR spans -> '$[#-1][2]' != 'null')
        AND id NOT IN (SELECT session FROM turns)";
    Ok(old + surplus + connection.execute(sessions, [oldest])?)
}
