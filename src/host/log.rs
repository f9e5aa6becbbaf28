//! The daemon's log, and the opt-in log of whole payloads. A log that can't be written stops nothing.

use super::paths::Paths;
use crate::base::text::{Text, is_unprintable};
use jiff::ZonedDateTime;
use std::{
    fmt::Display,
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    sync::Mutex,
};

/// Past these sizes a log is renamed to `.1`, replacing the one before.
const LOG_BYTES: u64 = 5 << 20;
const PAYLOAD_LOG_BYTES: u64 = 20 << 20;

static LOG: Mutex<Option<Rotating>> = Mutex::new(None);

pub fn path(paths: &Paths) -> PathBuf {
    paths.state_dir.join("daemon.log")
}

pub fn payloads_path(paths: &Paths) -> PathBuf {
    paths.state_dir.join("hooks.jsonl")
}

/// Until this is called, as in every command but the daemon, lines go nowhere.
pub fn start(paths: &Paths) {
    if let Ok(mut log) = LOG.lock() {
        *log = Some(Rotating { path: path(paths), limit: LOG_BYTES, open: None });
    }
}

pub fn line(message: impl Display) {
    lines([message.to_string()]);
}

/// Several lines in one write.
pub fn lines(messages: impl IntoIterator<Item = String>) {
    let mut messages = messages.into_iter().peekable();
    if messages.peek().is_none() {
        return;
    }
    // A panic is logged too, so nothing that could cause one is done under the lock.
    let time = ZonedDateTime::now().strftime("%Y-%m-%d %H:%M:%S%.3f").to_string();
    let lines: String = messages.map(|message| format!("{time} {}\n", Text::from(message))).collect();
    if let Ok(Some(log)) = LOG.lock().as_deref_mut() {
        log.append(lines.as_bytes()).ok();
    }
}

/// Appends a whole, unmasked payload, which must be a JSON object, after a `received` key.
pub fn payload(paths: &Paths, payload: &str) {
    let Some((_, fields)) = payload.trim_end().split_once('{') else { return };
    // Outside strings these can only be layout. Inside them JSON allows some, which a terminal would obey.
    let fields = fields.replace(is_unprintable, " ");
    let line = format!("{{\"received\":\"{}\",{fields}\n", ZonedDateTime::now().strftime("%Y-%m-%dT%H:%M:%S%.3f%:z"));
    Rotating { path: payloads_path(paths), limit: PAYLOAD_LOG_BYTES, open: None }.append(line.as_bytes()).ok();
}

struct Rotating {
    path: PathBuf,
    limit: u64,
    /// The file and its size.
    open: Option<(File, u64)>,
}

impl Rotating {
    fn append(&mut self, line: &[u8]) -> io::Result<()> {
        let (mut file, mut size) = self.open.take().map_or_else(|| open(&self.path), Ok)?;
        if size >= self.limit {
            drop(file);
            fs::rename(&self.path, self.path.with_added_extension("1")).ok();
            (file, size) = open(&self.path)?;
        }
        file.write_all(line)?;
        self.open = Some((file, size + line.len() as u64));
        Ok(())
    }
}

fn open(path: &Path) -> io::Result<(File, u64)> {
    super::os::files::restrict_new_files();
    let file = File::options().create(true).append(true).open(path)?;
    let size = file.metadata()?.len();
    Ok((file, size))
}
