//! Erases the text that was stored before the config's `hide_text` was turned on.

use super::Journal;
use crate::{
    host::{
        log,
        paths::Paths,
        store::{
            database,
            set_aside::{self, SetAside},
        },
    },
    model::{hiding::Hider, monitor::Monitor},
};
use rusqlite::params;
use std::{fs, io, path::PathBuf};

/// An empty file that is there while nothing stored holds text, so that erasing is done only once.
fn done_path(paths: &Paths) -> PathBuf {
    paths.state_dir.join("text-erased")
}

/// Whether [`Journal::erase_text`] is due. With text no longer hidden, it will be due again the next time.
pub fn is_due(paths: &Paths, hider: Option<Hider>) -> bool {
    if hider.is_none() {
        fs::remove_file(done_path(paths)).ok();
    }
    hider.is_some() && !done_path(paths).exists()
}

impl Journal {
    /// `monitor` must already hide its text. The events keep all else, so `andon explain` still has them.
    pub fn erase_text(&mut self, paths: &Paths, monitor: &Monitor, hider: Hider) -> anyhow::Result<()> {
        self.write(Some(monitor))?;
        self.rewrite_events(hider)?;
        // Old text would stay in the unused parts of pages.
        self.connection.execute_batch("VACUUM")?;
        database::empty_write_ahead_log(&self.connection)?;

        let (payloads, corrupt) = (log::payloads_path(paths), set_aside::corrupt_journal(paths));
        let journals = ["db", "db-wal", "db-shm"].map(|extension| corrupt.with_extension(extension));
        let files = journals.into_iter().chain([payloads.with_added_extension("1"), payloads]);
        for file in files.chain(SetAside::of(paths).all_files()) {
            fs::remove_file(file)
                .or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })?;
        }
        Ok(fs::write(done_path(paths), "")?)
    }

    fn rewrite_events(&self, hider: Hider) -> anyhow::Result<()> {
        let transaction = self.connection.unchecked_transaction()?;
        let ids = transaction
            .prepare("SELECT id FROM events")?
            .query_map([], |row| row.get(0))?
            .collect::<Result<Vec<i64>, _>>()?;
        for id in ids {
            let read = |row: &rusqlite::Row| Ok(serde_json::from_slice(row.get_ref(0)?.as_bytes()?).ok());
            let input = transaction.prepare_cached("SELECT input FROM events WHERE id = ?")?.query_row([id], read)?;
            match input.map(|input| serde_json::to_string(&*Hider::input(Some(hider), &input))).transpose()? {
                Some(json) => transaction
                    .prepare_cached("UPDATE events SET input = ? WHERE id = ?")?
                    .execute(params![json, id])?,
                // What can't be read may hold text.
                None => transaction.execute("DELETE FROM events WHERE id = ?", [id])?,
            };
        }
        Ok(transaction.commit()?)
    }
}
