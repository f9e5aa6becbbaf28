//! What earlier scans read, kept so that the next reads only what was appended.
//!
//! It is only a cache. Each row describes one file as it was at some moment and carries a checksum, so scans that run
//! at once may overwrite each other's rows, and a row that is damaged or from another version is just read again.

use super::transcript::{Reader, Transcript, hash};
use crate::host::os;
use anyhow::Result;
use foldhash::HashMap;
use rusqlite::{Connection, ErrorCode, TransactionBehavior, params};
use std::{fs, path::Path, time::Duration};

/// Raise this when [`Transcript`] or the rules for reading a line change. It is part of each checksum.
const VERSION: u64 = 4;

/// Another scan holds the lock for a few milliseconds. Past this, going without the index is quicker.
const BUSY_TIMEOUT: Duration = Duration::from_millis(500);

/// Nothing is synced: the checksums catch what a power cut damages. Each page is read once, so few are cached.
const OPTIONS: &str = "PRAGMA synchronous = OFF; PRAGMA cache_size = 32;";

/// This writes even when it changes nothing, so only a file that lacks a table gets it.
const LAYOUT: &str = "PRAGMA page_size = 16384; PRAGMA auto_vacuum = FULL;";
const COLUMNS: &str = "path BLOB PRIMARY KEY, checksum INTEGER, contents BLOB";

/// Transcripts by the bytes of their paths. `None` is a row that could not be used.
pub type Known<R> = HashMap<Vec<u8>, Option<Transcript<R>>>;

pub fn key(path: &Path) -> &[u8] {
    path.as_os_str().as_encoded_bytes()
}

/// An index that can't be read is as good as an empty one.
pub fn load<R: Reader>(index: &Path) -> Known<R> {
    let mut known = Known::default();
    let outcome = with_table(index, R::TABLE, |database| {
        let mut statement = database.prepare(&format!("SELECT path, checksum, contents FROM {}", R::TABLE))?;
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            let (path, contents) = (row.get_ref(0)?.as_blob()?, row.get_ref(2)?.as_blob()?);
            let sound = row.get::<_, i64>(1)? == checksum(path, contents);
            known.insert(path.to_vec(), sound.then(|| postcard::from_bytes(contents).ok()).flatten());
        }
        Ok(())
    });
    if outcome.is_ok() { known } else { Known::default() }
}

pub fn save<'a, R: Reader>(
    index: &Path,
    changed: impl Iterator<Item = (&'a Path, &'a Transcript<R>)>,
    gone: impl Iterator<Item = &'a Vec<u8>>,
) -> Result<()> {
    with_table(index, R::TABLE, |database| {
        let transaction = database.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let delete = format!("DELETE FROM {} WHERE path = ?", R::TABLE);
        let replace = format!("REPLACE INTO {} VALUES (?, ?, ?)", R::TABLE);
        for path in gone {
            transaction.prepare_cached(&delete)?.execute([path])?;
        }
        for (path, transcript) in changed {
            let contents = postcard::to_allocvec(transcript)?;
            let row = params![key(path), checksum(key(path), &contents), contents];
            transaction.prepare_cached(&replace)?.execute(row)?;
        }
        Ok(transaction.commit()?)
    })
}

/// Removes the file if `work` fails for any reason but another scan's lock, so that the next attempt starts afresh.
fn with_table(index: &Path, table: &str, work: impl FnOnce(&mut Connection) -> Result<()>) -> Result<()> {
    let attempt = || {
        // SQLite would create it with a wider mode. If this fails for any reason that matters, so does the opening.
        let _ = os::files::create_private_file(index);
        let mut database = Connection::open(index)?;
        database.busy_timeout(BUSY_TIMEOUT)?;
        database.execute_batch(OPTIONS)?;
        if !database.table_exists(None, table)? {
            database.execute_batch(&format!("{LAYOUT} CREATE TABLE IF NOT EXISTS {table} ({COLUMNS});"))?;
        }
        work(&mut database)
    };
    attempt().inspect_err(|error| {
        if error.downcast_ref().and_then(rusqlite::Error::sqlite_error_code) != Some(ErrorCode::DatabaseBusy) {
            let _ = fs::remove_file(index);
        }
    })
}

fn checksum(path: &[u8], contents: &[u8]) -> i64 {
    let both = u64::from(crc32fast::hash(path)) << 32 | u64::from(crc32fast::hash(contents));
    (both ^ hash((VERSION, "version"))).cast_signed()
}
