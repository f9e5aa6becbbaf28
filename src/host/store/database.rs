//! What andon's own SQLite files share: a versioned format, and a way to tell damage from other failures.

use anyhow::ensure;
use rusqlite::{Connection, ErrorCode, OpenFlags};
use std::{path::Path, time::Duration};

/// How long opening waits for another program's lock. Writing never waits.
const OPENING_TIMEOUT: Duration = Duration::from_millis(500);

/// Opens or creates a file. Each of the `migrations` runs once, in a transaction, and `PRAGMA user_version` counts
/// those that have. A newer file is refused untouched.
pub fn open(path: &Path, migrations: &[&str]) -> anyhow::Result<Connection> {
    let mut connection = Connection::open(path)?;
    connection.busy_timeout(OPENING_TIMEOUT)?;
    let done = migrations_done(&connection, migrations)?;
    // A power cut may drop the last commits but can't corrupt. Deleted text is overwritten.
    connection.execute_batch(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;
         PRAGMA cache_size = -256; PRAGMA journal_size_limit = 4194304;",
    )?;
    for (migration, version) in migrations.iter().zip(1..).skip(done) {
        let transaction = connection.transaction()?;
        transaction.execute_batch(migration)?;
        transaction.pragma_update(None, "user_version", version)?;
        transaction.commit()?;
    }
    connection.busy_timeout(Duration::ZERO)?;
    Ok(connection)
}

/// Opens a file for a command, which may run beside the daemon. Returns its format too.
pub fn read(path: &Path, migrations: &[&str]) -> anyhow::Result<(Connection, usize)> {
    // A connection is never shared between threads, so SQLite need not take a lock for each value that is read.
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags(path, flags)?;
    connection.busy_timeout(OPENING_TIMEOUT)?;
    // One transaction serves every query, whatever the daemon writes meanwhile.
    connection.execute_batch("BEGIN")?;
    let format = migrations_done(&connection, migrations)?;
    Ok((connection, format))
}

/// That holds earlier versions of pages, and so text that has been deleted.
pub fn empty_write_ahead_log(connection: &Connection) -> anyhow::Result<()> {
    let is_busy: bool = connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))?;
    ensure!(!is_busy, "another program is reading it");
    Ok(())
}

pub fn is_corruption(error: &anyhow::Error) -> bool {
    let code = error.downcast_ref::<rusqlite::Error>().and_then(rusqlite::Error::sqlite_error_code);
    matches!(code, Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
}

fn migrations_done(connection: &Connection, migrations: &[&str]) -> anyhow::Result<usize> {
    let done: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    ensure!(done as usize <= migrations.len(), "a newer andon wrote it (format {done}); upgrade andon");
    Ok(done as usize)
}
