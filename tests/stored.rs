//! What a released andon stored opens, whole. Each file in `stored/` is a journal as its format wrote it, and
//! is never edited: a change that this test refuses needs a migration.

use crate::home::Home;
use andon::{
    host::journal::{self, Journal},
    model::settings::Settings,
};
use std::{fs, path::Path};

#[test]
fn every_released_journal_opens_whole() {
    let files: Vec<_> =
        fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored")).unwrap().flatten().collect();
    assert!(!files.is_empty());
    for file in files {
        let home = Home::new();
        home.paths.create_state_dir().unwrap();
        let stored = rusqlite::Connection::open(journal::path(&home.paths)).unwrap();
        stored.execute_batch(&fs::read_to_string(file.path()).unwrap()).unwrap();
        let (journal, monitor) = Journal::open(&home.paths, &Settings::default()).unwrap();

        let mut understood = 0;
        journal.each_event(0, None, |_, _| understood += 1).unwrap();
        assert_eq!(stored.query_row("SELECT count(*) FROM events", [], |row| row.get(0)), Ok(understood));
        // The first three, and the history, are known only from the checkpoint.
        let view = monitor.view();
        let sessions: Vec<_> = view
            .sessions
            .iter()
            .map(|session| format!("{} {} {}", session.label, session.state, session.detail))
            .collect();
        let expected = [
            "api waiting_permission Bash: cargo publish",
            "docs paused You've hit your limit",
            "web running Read: a.rs",
            "later running go",
        ];
        assert_eq!(sessions, expected);
        let usage = view.usage.current().unwrap();
        assert_eq!((usage.limits[0].percent, usage.chart.as_ref().unwrap().readings), (46.0, 3));
    }
}
