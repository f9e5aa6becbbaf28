//! Reads conversations out of OpenCode's database. Only the `session`, `message` and `part` tables are ever queried: others
//! hold logins.

use crate::{
    agents::opencode::{
        conversation::{Conversation, NEXT_STEP_TIMEOUT, Turn},
        rows::{Message, Misshapen, Part, Step},
    },
    base::time::Millis,
    host::text_file,
    model::secrets::display,
};
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, Row, params, types::ValueRef};
use std::{
    env, fmt, fs,
    io::Read,
    path::{Path, PathBuf},
    time::Duration,
};

/// Names a database in place of the usual one, as a path from OpenCode's directory.
pub const VARIABLE: &str = "OPENCODE_DB";

/// How long a command waits for a lock. The daemon doesn't wait, but tries again.
const LOCK_TIMEOUT: Duration = Duration::from_secs(2);

/// More prompts than anyone queues behind a step.
const MOST_MESSAGES: u32 = 64;

/// More than one message has, and than one conversation has subagents at work.
const MOST_PARTS: u32 = 256;
const MOST_SUBAGENTS: u32 = 64;

/// How a conversation's title begins until the model has made one.
const UNTITLED: &str = "New session - ";

#[derive(Debug)]
pub enum Unreadable {
    /// OpenCode has yet to make it.
    Missing,
    Locked,
    /// It is not laid out as it used to be.
    Changed(String),
    Broken(String),
}

impl From<rusqlite::Error> for Unreadable {
    fn from(error: rusqlite::Error) -> Self {
        use ErrorCode::{DatabaseBusy, DatabaseLocked, FileLockingProtocolFailed, SchemaChanged, Unknown};
        match (error.sqlite_error_code(), error) {
            (Some(DatabaseBusy | DatabaseLocked | FileLockingProtocolFailed | SchemaChanged), _) => Self::Locked,
            (_, rusqlite::Error::SqlInputError { msg, .. }) => Self::Changed(msg),
            (None | Some(Unknown), error) => Self::Changed(error.to_string()),
            (_, error) => Self::Broken(error.to_string()),
        }
    }
}

impl From<Misshapen> for Unreadable {
    fn from(Misshapen(what): Misshapen) -> Self {
        Self::Changed(what.into())
    }
}

impl fmt::Display for Unreadable {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing => formatter.write_str("does not exist"),
            Self::Locked => formatter.write_str("is locked"),
            Self::Changed(how) => write!(formatter, "has a format that this version of andon doesn't know ({how})"),
            Self::Broken(why) => write!(formatter, "can't be read ({why})"),
        }
    }
}

/// The databases in OpenCode's directory. A release has the first; a build of another channel has one of its own.
pub fn all_in(directory: &Path) -> Vec<PathBuf> {
    let is_database = |name: &str| name == "opencode.db" || (name.starts_with("opencode-") && name.ends_with(".db"));
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    let mut found: Vec<_> =
        entries.filter(|entry| entry.file_name().to_str().is_some_and(is_database)).map(|entry| entry.path()).collect();
    found.sort_by(|one, other| other.cmp(one));
    found
}

/// [`all_in`], and the one that our own environment names.
pub fn all_with_named(directory: &Path) -> Vec<PathBuf> {
    let mut all = all_in(directory);
    all.extend(
        env::var_os(VARIABLE).map(|name| directory.join(name)).filter(|named| named.is_file() && !all.contains(named)),
    );
    all
}

/// SQLite's log of the writes to this database, which exists while any client has it open.
pub fn write_log(database: &Path) -> PathBuf {
    let mut name = database.as_os_str().to_owned();
    name.push("-wal");
    name.into()
}

/// Whether it is kept with a write log that no client has made yet. To open it now would make that, and another file.
pub fn awaits_write_log(database: &Path) -> bool {
    /// The byte of SQLite's header that is 2 in a database with a write log.
    const WRITE_VERSION: usize = 18;
    let mut header = [0; WRITE_VERSION + 1];
    !write_log(database).exists()
        && text_file::open_regular(database).and_then(|mut file| file.read_exact(&mut header)).is_ok()
        && header[WRITE_VERSION] == 2
}

pub struct Database(Connection);

impl Database {
    /// Opens it read-only, to wait at most `timeout` for a lock.
    pub fn open(path: &Path, timeout: Duration) -> Result<Self, Unreadable> {
        if !path.is_file() {
            return Err(Unreadable::Missing);
        }
        let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        Self::prepare(connection, timeout)
    }

    /// Like [`Self::open`], for one reading. Even to read, SQLite would leave two files beside a database that is not in use.
    pub fn open_briefly(path: &Path) -> Result<Self, Unreadable> {
        let Some(name) = path.to_str().filter(|_| path.is_file() && !write_log(path).exists()) else {
            return Self::open(path, LOCK_TIMEOUT);
        };
        let name = name.replace('%', "%25").replace('?', "%3f").replace('#', "%23");
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
        Self::prepare(Connection::open_with_flags(format!("file:{name}?immutable=1"), flags)?, LOCK_TIMEOUT)
    }

    fn prepare(connection: Connection, timeout: Duration) -> Result<Self, Unreadable> {
        connection.busy_timeout(timeout)?;
        // In KiB. Each of OpenCode's writes empties the cache anyway.
        connection.execute_batch("PRAGMA cache_size = -64")?;
        let has_tables = connection.prepare("SELECT 1 FROM sqlite_schema")?.exists([])?;
        if has_tables { Ok(Self(connection)) } else { Err(Unreadable::Missing) }
    }

    /// The conversations in `directory` that have changed since then, latest first, without those of subagents.
    pub fn changed_in(&self, directory: &str, since: Millis) -> Result<Vec<String>, Unreadable> {
        let mut query = self.0.prepare_cached(
            "SELECT id FROM session WHERE directory = ? AND time_updated >= ? AND parent_id IS NULL
             ORDER BY time_updated DESC LIMIT ?",
        )?;
        Ok(query.query_map(params![directory, since.0, MOST_MESSAGES], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    /// A conversation, without whatever is older than `since`. `None` if it has been deleted, or is a subagent's.
    pub fn conversation(&self, id: &str, since: Millis, now: Millis) -> Result<Option<Conversation>, Unreadable> {
        // All that follows is read as it stood at one moment.
        let _moment = self.0.unchecked_transaction()?;
        let mut query =
            self.0.prepare_cached("SELECT directory, title FROM session WHERE id = ? AND parent_id IS NULL")?;
        let about = query.query_row([id], |row| Ok((row.get(0)?, text(row, 1)?))).optional()?;
        let Some((directory, title)) = about else { return Ok(None) };
        let title = Some(display(&title)).filter(|title| !title.is_empty() && !title.starts_with(UNTITLED));

        let mut subagents = Vec::new();
        for id in self.subagents(id, since)? {
            let may_go_on = |step: &Step| step.completed_at.is_none_or(|at| now.since(at) < NEXT_STEP_TIMEOUT);
            if let Some(turn) = self.turn(&id, |step| step.created_at >= since && may_go_on(step))? {
                subagents.push(Conversation { id, turn: Some(turn), ..Conversation::default() });
            }
        }
        let turn = self.turn(id, |step| step.created_at >= since)?;
        Ok(Some(Conversation { id: id.into(), directory, title, turn, subagents }))
    }

    /// The conversations of its subagents, and of theirs, that have changed since then.
    pub fn subagents(&self, conversation: &str, since: Millis) -> Result<Vec<String>, Unreadable> {
        let mut query = self.0.prepare_cached(
            "WITH RECURSIVE below(id, time_updated) AS (
                 SELECT id, time_updated FROM session WHERE parent_id = ?
                 UNION SELECT session.id, session.time_updated FROM session JOIN below ON session.parent_id = below.id
             ) SELECT id FROM below WHERE time_updated >= ? ORDER BY time_updated DESC LIMIT ?",
        )?;
        Ok(query
            .query_map(params![conversation, since.0, MOST_SUBAGENTS], |row| row.get(0))?
            .collect::<Result<_, _>>()?)
    }

    /// The latest turn, if its newest step is `wanted`.
    fn turn(&self, conversation: &str, wanted: impl Fn(&Step) -> bool) -> Result<Option<Turn>, Unreadable> {
        let mut query = self.0.prepare_cached(
            "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created DESC, id DESC LIMIT ?",
        )?;
        let (mut rows, mut next_prompt_at) = (query.query(params![conversation, MOST_MESSAGES])?, None);
        while let Some(row) = rows.next()? {
            match Message::decode(&text(row, 1)?)? {
                Some(Message::Prompt { created_at }) => next_prompt_at = next_prompt_at.or(Some(created_at)),
                Some(Message::Step(step)) if wanted(&step) => {
                    let mut query = self.0.prepare_cached("SELECT time_created FROM message WHERE id = ?")?;
                    let prompted_at = query.query_row([&step.prompt], |row| row.get(0)).optional()?;
                    let prompted_at = prompted_at.map_or(step.created_at, Millis);
                    let (prompt, parts) = (self.parts(&step.prompt)?, self.parts(&text(row, 0)?)?);
                    return Ok(Some(Turn { prompt, prompted_at, step, parts, next_prompt_at }));
                }
                Some(Message::Step(_)) => break,
                None => {}
            }
        }
        Ok(None)
    }

    fn parts(&self, message: &str) -> Result<Vec<Part>, Unreadable> {
        let mut query = self.0.prepare_cached("SELECT id, data FROM part WHERE message_id = ? ORDER BY id LIMIT ?")?;
        let (mut rows, mut parts) = (query.query(params![message, MOST_PARTS])?, Vec::new());
        while let Some(row) = rows.next()? {
            parts.extend(Part::decode(&text(row, 0)?, &text(row, 1)?)?);
        }
        Ok(parts)
    }

    pub fn has_messages(&self, conversation: &str, since: Millis) -> Result<bool, Unreadable> {
        let mut query = self.0.prepare_cached("SELECT 1 FROM message WHERE session_id = ? AND time_created >= ?")?;
        Ok(query.exists(params![conversation, since.0])?)
    }

    /// Reads the latest conversation as a lookout would, to see whether that can be done.
    pub fn check(&self, now: Millis) -> Result<(), Unreadable> {
        let query = "SELECT id FROM session WHERE parent_id IS NULL ORDER BY time_updated DESC LIMIT 1";
        let latest: Option<String> = self.0.query_row(query, [], |row| row.get(0)).optional()?;
        let conversation = self.conversation(&latest.unwrap_or_default(), Millis(0), now)?.unwrap_or_default();
        if conversation.has_unknown_call() {
            return Err(Unreadable::Changed("a tool call has no known status".into()));
        }
        Ok(())
    }

    /// Calls `each` with the directory of every step since then, oldest conversation first. Returns the number of messages
    /// that could not be decoded.
    pub fn steps(&self, since: Millis, mut each: impl FnMut(&str, Step)) -> Result<u64, Unreadable> {
        // The join's order lets the index of messages pass over all the older ones.
        let mut query = self.0.prepare(
            "SELECT directory, data FROM session CROSS JOIN message ON message.session_id = session.id
             WHERE message.time_created >= ? ORDER BY session.rowid",
        )?;
        let (mut rows, mut broken) = (query.query([since.0])?, 0);
        while let Some(row) = rows.next()? {
            match Message::decode(&text(row, 1)?) {
                Ok(Some(Message::Step(step))) => each(&text(row, 0)?, step),
                Ok(_) => {}
                Err(_) => broken += 1,
            }
        }
        Ok(broken)
    }
}

/// A column's text, with whatever is not UTF-8 replaced. Any other value is empty.
fn text(row: &Row, column: usize) -> rusqlite::Result<String> {
    Ok(match row.get_ref(column)? {
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => String::from_utf8_lossy(bytes).into_owned(),
        _ => String::new(),
    })
}
