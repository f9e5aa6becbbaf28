//! The SQLite file that holds what was observed, so that a restart forgets nothing. It knows
//! nothing of states. Only the daemon writes to it.

mod checkpoint;
pub mod erasure;

use super::{
    database::{self, is_corruption},
    inbox::Stamp,
    set_aside::{self, Kind, SetAside},
};
use crate::{
    base::time::Millis,
    host::{clock, paths::Paths},
    model::{
        input::Input,
        monitor::{Monitor, RETENTION},
        settings::Settings,
    },
};
use anyhow::Context;
use checkpoint::Reading;
use rusqlite::{Connection, OptionalExtension, params};
use std::{
    collections::{HashSet, VecDeque},
    fs,
    path::PathBuf,
};

const MIGRATIONS: [&str; 1] = [include_str!("../../../../assets/journal/001.sql")];

/// A restart replays at most this much, in some 20 ms; or, with very many sessions, as much as the checkpoint itself
/// holds, so that checkpoints are never most of what is written.
const CHECKPOINT_BYTES: i64 = 3 << 20;

/// Older events are dropped: about the latest 15,000 remain for `andon explain`.
const KEPT_BYTES: i64 = 16 << 20;

/// What may wait in memory for a full disk or a lock. Past it, a checkpoint will stand in for the events.
const MOST_UNWRITTEN: usize = 4096;

/// Of the events that a checkpoint stands in for, the stamps of so many are kept: far more than an inbox holds.
const MOST_SKIPPED: usize = 100_000;

pub fn path(paths: &Paths) -> PathBuf {
    paths.state_dir.join("journal.db")
}

pub struct Journal {
    connection: Connection,
    last_id: i64,
    checkpointed_id: i64,
    checkpoint_bytes: i64,
    unwritten: Vec<Row>,
    /// Events are missing from the table, so only a checkpoint can make it true again.
    has_gap: bool,
    /// The stamps of those events. Each is written on a tick, so that a copy in the inbox is known after a restart.
    skipped: VecDeque<Stamp>,
    /// What restoring could not read. It is set aside before anything is written over it.
    unreadable: Vec<(Kind, Vec<u8>)>,
    set_aside: SetAside,
}

struct Row {
    at: Millis,
    stamp: Option<Stamp>,
    session: Option<String>,
    input: String,
}

impl Row {
    fn new(at: Millis, stamp: Option<Stamp>, input: &Input) -> Self {
        let json = serde_json::to_string(input).expect("an input has only string keys");
        Self { at, stamp, session: input.session().map(String::from), input: json }
    }
}

impl Journal {
    /// Opens or creates the journal, and rebuilds the monitor from it. A corrupt one is set aside.
    pub fn open(paths: &Paths, settings: &Settings) -> anyhow::Result<(Self, Monitor)> {
        let open = || {
            let mut journal = Self::create(paths)?;
            let monitor = journal.restore(settings)?;
            anyhow::Ok((journal, monitor))
        };
        let opened = match open() {
            Err(error) if is_corruption(&error) => set_journal_aside(paths).and_then(|()| open()),
            opened => opened,
        };
        opened.with_context(|| format!("can't open the journal {}", path(paths).display()))
    }

    /// Opens the journal for a command, which may run beside the daemon.
    pub fn read(paths: &Paths) -> anyhow::Result<Self> {
        Ok(Self::on(database::read(&path(paths), &MIGRATIONS)?.0, paths))
    }

    fn on(connection: Connection, paths: &Paths) -> Self {
        Self {
            connection,
            last_id: 0,
            checkpointed_id: 0,
            checkpoint_bytes: 0,
            unwritten: Vec::new(),
            has_gap: false,
            skipped: VecDeque::new(),
            unreadable: Vec::new(),
            set_aside: SetAside::of(paths),
        }
    }

    fn create(paths: &Paths) -> anyhow::Result<Self> {
        Ok(Self::on(database::open(&path(paths), &MIGRATIONS)?, paths))
    }

    /// The monitor after every journalled event. Replaying fires no effect.
    pub fn restore(&mut self, settings: &Settings) -> anyhow::Result<Monitor> {
        self.replay(settings, None, |monitor, at, input| drop(monitor.handle(at, input)))
    }

    /// Like [`Self::restore`], with each event handled by `step`. To trace one `session`, the hooks of all others are left
    /// out, and the events that the checkpoint stands in for come first, on a monitor of their own.
    pub fn replay(
        &mut self,
        settings: &Settings,
        session: Option<&str>,
        mut step: impl FnMut(&mut Monitor, Millis, &Input),
    ) -> anyhow::Result<Monitor> {
        let read = |row: &rusqlite::Row| {
            let json = row.get_ref(2)?.as_bytes().unwrap_or_default();
            Ok(match checkpoint::read(row.get(0)?, json) {
                Reading::Whole(monitor) => (row.get(1)?, monitor, None),
                Reading::Partial(monitor) => (row.get(1)?, monitor, Some(json.to_vec())),
                Reading::Nothing => (0, Monitor::default(), Some(json.to_vec())),
            })
        };
        let query = "SELECT version, last_event, monitor FROM checkpoint";
        let (after, mut monitor, damaged) = self.connection.query_row(query, [], read).optional()?.unwrap_or_default();
        let silent = Settings { triggers: Vec::new(), logs_turns: false, ..settings.clone() };
        if session.is_some() {
            let mut earlier = Monitor::new(silent.clone());
            self.each_event([0, after], session, |at, input| step(&mut earlier, at, &input))?;
        }
        monitor.configure(silent);
        let (last_id, skipped) =
            self.each_event([after, i64::MAX], session, |at, input| step(&mut monitor, at, &input))?;
        monitor.configure(settings.clone());
        (self.checkpointed_id, self.last_id) = (after, last_id);
        self.unreadable.extend(damaged.map(|json| (Kind::Checkpoint, json)));
        self.unreadable.extend((!skipped.is_empty()).then_some((Kind::Events, skipped)));
        // With a new checkpoint, the next start does not meet the same damage.
        self.has_gap = !self.unreadable.is_empty();
        Ok(monitor)
    }

    /// Visits the events after the id `after` and up to `until`, oldest first. Naming a `session` leaves out the hooks of all others.
    /// Returns the last id, and a line for each event that could not be read: its time, a space and its JSON.
    pub fn each_event(
        &self,
        [after, until]: [i64; 2],
        session: Option<&str>,
        mut visit: impl FnMut(Millis, Input),
    ) -> anyhow::Result<(i64, Vec<u8>)> {
        let mut query = self.connection.prepare(
            r#"SELECT id, at, input FROM events
               WHERE id > ?1 AND id <= ?3 AND (?2 ISNULL OR session = ?2 OR input NOT GLOB '{"hook":*') ORDER BY id"#,
        )?;
        let (mut rows, mut last_id, mut skipped) = (query.query(params![after, session, until])?, after, Vec::new());
        while let Some(row) = rows.next()? {
            last_id = row.get(0)?;
            let (at, json) = (row.get(1)?, row.get_ref(2)?.as_bytes()?);
            match serde_json::from_slice(json) {
                Ok(input) => visit(Millis(at), input),
                Err(_) => skipped.extend([format!("{at} ").as_bytes(), json, b"\n"].concat()),
            }
        }
        Ok((last_id, skipped))
    }

    /// The stamps of the events that could also be among so many `waiting` in the inbox, or be about to.
    pub fn latest_stamps(&self, waiting: usize) -> anyhow::Result<HashSet<Stamp>> {
        // Self-reports and hooks over HTTP have no stamp, and put rows of their own in between.
        let rows = i64::try_from(8 * waiting + 1024)?;
        let mut query = self.connection.prepare("SELECT stamp FROM events ORDER BY id DESC LIMIT ?")?;
        let stamps =
            query.query_map([rows], |row| row.get(0))?.filter_map(Result::transpose).map(|stamp| stamp.map(Stamp));
        Ok(stamps.collect::<Result<_, _>>()?)
    }

    /// Queues an event for the next [`Self::commit`].
    pub fn append(&mut self, at: Millis, stamp: Option<Stamp>, input: &Input) {
        if self.unwritten.len() >= MOST_UNWRITTEN {
            self.skipped.extend(self.unwritten.drain(..).filter_map(|row| row.stamp));
            self.skipped.drain(..self.skipped.len().saturating_sub(MOST_SKIPPED));
            self.has_gap = true;
        }
        self.unwritten.push(Row::new(at, stamp, input));
    }

    pub fn has_unwritten(&self) -> bool {
        !self.unwritten.is_empty() || self.has_gap
    }

    /// Writes what was appended, which stays queued if that fails. `monitor` must have handled all of it.
    pub fn commit(&mut self, monitor: &Monitor) -> anyhow::Result<()> {
        if !self.has_unwritten() {
            return Ok(());
        }
        let checkpoint =
            self.has_gap || self.last_id - self.checkpointed_id >= CHECKPOINT_BYTES.max(self.checkpoint_bytes);
        self.write(checkpoint.then_some(monitor))
    }

    /// Drops the sessions that ended over a day ago.
    pub fn expire(&mut self, monitor: &Monitor, now: Millis) -> anyhow::Result<()> {
        let live = serde_json::to_string(&monitor.session_ids().collect::<Vec<_>>())?;
        let expired = "FROM events WHERE at < ?1 AND ifnull(session, '') NOT IN (SELECT value FROM json_each(?2))";
        let bounds = params![(now - RETENTION).0, live];
        if self.connection.query_row(&format!("SELECT EXISTS (SELECT 1 {expired})"), bounds, |row| row.get(0))? {
            self.write(Some(monitor))?;
            self.connection.execute(&format!("DELETE {expired}"), bounds)?;
            self.connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")?;
        }
        Ok(())
    }

    /// Whether the file has been deleted, or could not be made again, so that writing would keep nothing.
    pub fn is_lost(&self, paths: &Paths) -> bool {
        self.connection.path().is_none_or(str::is_empty) || !path(paths).exists()
    }

    /// Sets a journal aside that has become corrupt or been lost, and starts a new one from `monitor`.
    pub fn replace(&mut self, paths: &Paths, monitor: &Monitor) -> anyhow::Result<()> {
        // Windows can't rename an open file.
        self.connection = Connection::open_in_memory()?;
        if path(paths).exists() {
            set_journal_aside(paths)?;
        }
        let new = Self::create(paths)?;
        *self =
            Self { unwritten: std::mem::take(&mut self.unwritten), skipped: std::mem::take(&mut self.skipped), ..new };
        self.write(Some(monitor))
    }

    fn write(&mut self, checkpoint: Option<&Monitor>) -> anyhow::Result<()> {
        for (kind, bytes) in &self.unreadable {
            self.set_aside.keep(*kind, bytes).context("can't set aside what is unreadable in it")?;
        }
        self.unreadable.clear();
        let transaction = self.connection.unchecked_transaction()?;
        let mut id = self.last_id;
        let mut insert = transaction.prepare_cached("INSERT INTO events VALUES (?, ?, ?, ?, ?)")?;
        let skipped: Vec<_> =
            self.skipped.iter().map(|stamp| Row::new(stamp.at(), Some(*stamp), &Input::Tick)).collect();
        for row in skipped.iter().chain(&self.unwritten) {
            // The allowance is for the other columns, and keeps tiny rows from being too many.
            id += i64::try_from(row.input.len())? + 100;
            insert.execute(params![id, row.at.0, row.stamp.map(|stamp| stamp.0), row.session, row.input])?;
        }
        drop(insert);
        if let Some(monitor) = checkpoint {
            let monitor = serde_json::to_string(monitor)?;
            self.checkpoint_bytes = i64::try_from(monitor.len())?;
            let values = params![checkpoint::VERSION, id, monitor];
            transaction.execute("REPLACE INTO checkpoint VALUES (1, ?, ?, ?)", values)?;
            transaction.execute("DELETE FROM events WHERE id <= ?", [id - KEPT_BYTES])?;
        }
        transaction.commit()?;
        self.last_id = id;
        self.unwritten.clear();
        self.skipped = VecDeque::new();
        if checkpoint.is_some() {
            (self.checkpointed_id, self.has_gap) = (id, false);
        }
        Ok(())
    }
}

fn set_journal_aside(paths: &Paths) -> anyhow::Result<()> {
    let now = clock::now().0;
    for extension in ["db-shm", "db-wal", "db"] {
        let [from, to] = [path(paths), set_aside::corrupt_journal(paths)].map(|path| path.with_extension(extension));
        let failed = || format!("can't set {} aside", from.display());
        if to.exists() {
            SetAside::of(paths).take(Kind::Journal, &to, &format!("{now}.{extension}")).with_context(failed)?;
        }
        if from.exists() {
            fs::rename(&from, &to).with_context(failed)?;
        }
    }
    Ok(())
}
