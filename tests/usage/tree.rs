//! Transcripts on disk, for the tests to scan.

use andon::{
    agents::claude::{host::transcripts::Scan, prices::Prices},
    model::usage::Tokens,
};
use serde_json::{Value, json};
use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::Write,
    path::{Path, PathBuf},
};

pub const NOON: &str = "2026-11-03T12:00:00.000Z";

/// An `assistant` line in `/src/api` with ten input tokens.
pub fn response(id: &str, output: u64) -> Value {
    json!({
        "type": "assistant", "timestamp": NOON, "cwd": "/src/api", "requestId": "req_1",
        "message": {
            "id": id, "model": "claude-sonnet-5", "content": [{"type": "text", "text": "Done."}],
            "usage": {"input_tokens": 10, "output_tokens": output},
        },
    })
}

/// `line` with the value at each JSON pointer set.
pub fn with(mut line: Value, changes: &[(&str, Value)]) -> Value {
    for (pointer, value) in changes {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        line.pointer_mut(parent).unwrap()[key] = value.clone();
    }
    line
}

pub fn lines(lines: &[Value]) -> String {
    lines.iter().map(|line| format!("{line}\n")).collect()
}

/// Adds to a file under the `projects` directory of `account`.
pub fn append(account: &Path, file: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
    let path = account.join("projects").join(file);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    File::options().append(true).create(true).open(&path).unwrap().write_all(bytes.as_ref()).unwrap();
    path
}

pub struct Tree(pub tempfile::TempDir);

impl Tree {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn append(&self, file: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        append(self.0.path(), file, bytes)
    }

    pub fn index(&self) -> PathBuf {
        self.0.path().join("index")
    }

    pub fn scan(&self) -> Scan {
        Scan::run(&[self.0.path().into()], &self.index(), |_, _| {})
    }

    /// Input and output tokens.
    pub fn totals(&self) -> (u64, u64) {
        let tokens: Tokens = by_root(&self.scan()).into_values().sum();
        (tokens.input, tokens.output)
    }
}

pub fn by_root(scan: &Scan) -> BTreeMap<String, Tokens> {
    let (tally, mut roots) = (scan.tally(&Prices::default()), BTreeMap::<_, Tokens>::new());
    tally.for_each(&[], |work| *roots.entry(work.root.into()).or_default() += work.tokens);
    roots
}
