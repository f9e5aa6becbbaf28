//! The log's tables, to and from the model's records. `assets/turns/` has the format.

use crate::{
    base::{text::Text, time::Millis},
    model::{
        state::State,
        turns::{Entry, Key, Outcome, Record, Span, Turn, Who},
    },
};
use rusqlite::{Connection, Error, OptionalExtension, Params, Result, Row, ffi, params};
use std::{
    borrow::Cow,
    collections::{BTreeMap, btree_map::Entry::Vacant},
    ops::Range,
};

/// A span's state in the file, where the commonest are shortest.
const STATES: [(State, &str); 6] = [
    (State::Running, "work"),
    (State::Compacting, "compacting"),
    (State::WaitingPermission, "permission"),
    (State::WaitingApproval, "plan"),
    (State::WaitingQuestion, "question"),
    (State::Paused, "paused"),
];

/// Some of the sessions in the file, in memory.
pub struct Sessions<'a> {
    connection: &'a Connection,
    by_key: BTreeMap<Key, Loaded>,
}

#[derive(Default)]
struct Loaded {
    /// Its row, and what that holds.
    stored: Option<(i64, Record)>,
    /// The row in `turns` of the one ended turn that came with it.
    last_turn: Option<i64>,
    record: Record,
}

impl<'a> Sessions<'a> {
    /// Those that `entries` concern, after them.
    pub fn after(connection: &'a Connection, entries: &[Entry]) -> Result<Self> {
        let mut sessions = Self { connection, by_key: BTreeMap::new() };
        for entry in entries {
            let Entry::Sighting(sighting) = entry else {
                let ahead_of = if let Entry::ClockSetBack { to, .. } = entry { to.0 } else { i64::MAX };
                sessions.load("NOT ended OR known_until > ?", [ahead_of])?;
                sessions.by_key.values_mut().for_each(|loaded| loaded.record.take(entry));
                continue;
            };
            let key = sighting.who.key();
            if !sessions.by_key.contains_key(&key) {
                sessions.load("host = ? AND session_id = ?", [key.0.as_deref().unwrap_or_default(), &key.1])?;
            }
            sessions.by_key.entry(key).or_default().record.take(entry);
        }
        Ok(sessions)
    }

    /// Writes what has changed. A session gets a row with its first turn.
    pub fn save(self) -> Result<()> {
        for Loaded { stored, last_turn, record } in self.by_key.into_values() {
            if stored.as_ref().map_or(record.all_turns().next().is_none(), |(_, stored)| *stored == record) {
                continue;
            }
            let Who { host, id, agent, label, project, title, root, account, job } = &record.who;
            let upsert =
                "INSERT INTO sessions VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15)
                ON CONFLICT (id) DO UPDATE SET (agent, label, project, title, root, account, job, ended, turns_ended,
                known_until, started_at, spans) = (?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15)";
            let row = stored.as_ref().map(|(row, _)| *row);
            self.connection.prepare_cached(upsert)?.execute(params![
                row,
                host.as_deref().unwrap_or_default(),
                id,
                agent.as_str(),
                label.as_str(),
                project.as_str(),
                title.as_deref(),
                root,
                account,
                job,
                record.ended,
                record.turns_ended.cast_signed(),
                record.known_until.0,
                record.open.as_ref().map(|turn| turn.started_at.0),
                record.open.as_ref().map(write_spans),
            ])?;
            let row = row.unwrap_or_else(|| self.connection.last_insert_rowid());
            let is_last_kept = stored.is_some_and(|(_, stored)| record.turns.starts_with(&stored.turns));
            if let Some(last_turn) = last_turn.filter(|_| !is_last_kept) {
                self.connection.execute("DELETE FROM turns WHERE id = ?", [last_turn])?;
            }
            let new = record.turns.iter().skip((last_turn.is_some() && is_last_kept).into());
            let mut insert = self.connection.prepare_cached("INSERT INTO turns VALUES (NULL, ?, ?, ?, ?, ?)")?;
            for (turn, (at, outcome)) in new.filter_map(|turn| Some((turn, turn.end?))) {
                insert.execute(params![row, turn.started_at.0, at.0, outcome.name(), write_spans(turn)])?;
            }
        }
        Ok(())
    }

    /// Every session that may have a turn within `window`, with those turns.
    pub fn within(mut self, window: &Range<Millis>) -> Result<Vec<Record>> {
        let mut turns = BTreeMap::<i64, Vec<(i64, Turn)>>::new();
        let mut query = self.connection.prepare("SELECT * FROM turns WHERE ended_at >= ? AND started_at < ?")?;
        let mut rows = query.query([window.start.0, window.end.0])?;
        while let Some(row) = rows.next()? {
            turns.entry(row.get(1)?).or_default().push(read_ended_turn(row)?);
        }
        let ids = serde_json::to_string(&turns.keys().collect::<Vec<_>>()).expect("they are numbers");
        self.load("started_at NOTNULL OR id IN (SELECT value FROM json_each(?))", [ids])?;
        let whole = |Loaded { stored, last_turn, record }| {
            let mut earlier = stored.and_then(|(row, _)| turns.remove(&row)).unwrap_or_default();
            earlier.retain(|(id, _)| Some(*id) != last_turn);
            // Their times are out of order where the clock was set back.
            earlier.sort_by_key(|(id, _)| *id);
            Record { turns: earlier.into_iter().map(|(_, turn)| turn).chain(record.turns).collect(), ..record }
        };
        Ok(self.by_key.into_values().map(whole).collect())
    }

    /// Adds those that meet `condition`, unless they are here already.
    fn load(&mut self, condition: &str, values: impl Params) -> Result<()> {
        let mut query = self.connection.prepare_cached(&format!("SELECT * FROM sessions WHERE {condition}"))?;
        let last = "SELECT * FROM turns WHERE session = ? AND ended_at = ? ORDER BY id DESC LIMIT 1";
        let mut last = self.connection.prepare_cached(last)?;
        for found in query.query_map(values, |row| Ok((row.get(0)?, read_session(row)?)))? {
            let (row, mut record) = found?;
            if let Vacant(place) = self.by_key.entry(record.who.key()) {
                let (last_turn, turn) =
                    last.query_row([row, record.known_until.0], read_ended_turn).optional()?.unzip();
                record.turns.extend(turn);
                place.insert(Loaded { stored: Some((row, record.clone())), last_turn, record });
            }
        }
        Ok(())
    }
}

fn read_session(row: &Row) -> Result<Record> {
    let text = |column| Ok::<_, Error>(Text::new(&String::from_utf8_lossy(row.get_ref(column)?.as_bytes()?)));
    let who = Who {
        host: Some(text(1)?).filter(|host| !host.is_empty()),
        id: row.get(2)?,
        agent: text(3)?,
        label: text(4)?,
        project: text(5)?,
        title: row.get::<_, Option<String>>(6)?.map(Text::from),
        root: row.get(7)?,
        account: row.get(8)?,
        job: row.get(9)?,
    };
    let open = |at| read_turn(Millis(at), None, row.get_ref(14)?.as_bytes()?);
    Ok(Record {
        who,
        ended: row.get(10)?,
        turns_ended: row.get::<_, i64>(11)?.cast_unsigned(),
        known_until: Millis(row.get(12)?),
        open: row.get::<_, Option<i64>>(13)?.map(open).transpose()?,
        turns: Vec::new(),
    })
}

/// With its row's id.
fn read_ended_turn(row: &Row) -> Result<(i64, Turn)> {
    let name = row.get_ref(4)?.as_bytes()?;
    let outcome = Outcome::ALL.into_iter().find(|outcome| outcome.name().as_bytes() == name);
    let end = Some((Millis(row.get(3)?), outcome.ok_or_else(damage)?));
    Ok((row.get(0)?, read_turn(Millis(row.get(2)?), end, row.get_ref(5)?.as_bytes()?)?))
}

#[derive(serde::Deserialize)]
struct StoredSpan<'a>(&'a str, i64, Option<i64>, #[serde(borrow)] Cow<'a, str>);

fn read_turn(started_at: Millis, end: Option<(Millis, Outcome)>, spans: &[u8]) -> Result<Turn> {
    let span = |StoredSpan(word, start, length, tool)| {
        let (state, _) = STATES.into_iter().find(|(_, known)| *known == word)?;
        let from = started_at.0.saturating_add(start);
        let until = length.map(|length| Millis(from.saturating_add(length)));
        Some(Span { state, tool: tool.into_owned().into(), from: Millis(from), until })
    };
    let stored: Option<Vec<StoredSpan>> = str::from_utf8(spans).ok().and_then(|json| serde_json::from_str(json).ok());
    let spans = stored.and_then(|stored| stored.into_iter().map(span).collect());
    Ok(Turn { started_at, end, spans: spans.ok_or_else(damage)? })
}

fn write_spans(turn: &Turn) -> String {
    let spans = turn.spans.iter().filter_map(|Span { state, tool, from, until }| {
        let (_, word) = STATES.into_iter().find(|(known, _)| known == state)?;
        Some((word, from.0.saturating_sub(turn.started_at.0), until.map(|until| until.0.saturating_sub(from.0)), tool))
    });
    serde_json::to_string(&spans.collect::<Vec<_>>()).expect("they are strings and numbers")
}

/// For damage within a value, which SQLite can't see.
fn damage() -> Error {
    Error::SqliteFailure(ffi::Error::new(ffi::SQLITE_CORRUPT), Some("a turn in it is damaged".into()))
}
