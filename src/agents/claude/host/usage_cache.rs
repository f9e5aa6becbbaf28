//! Reads plan usage from `.claude.json`, where Claude Code leaves it after `/usage`.

use crate::{
    agents::claude::cache::CacheFile,
    host::{
        clock,
        os::{dirs, place},
        text_file,
    },
    model::usage::Cache,
};
use std::{
    env,
    io::{BufRead, BufReader, Read},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

const NAME: &str = ".claude.json";

/// Old clients kept every prompt in this file, and it grew to tens of megabytes.
const LARGEST_FILE: u64 = 256 << 20;

/// The client's saves come in bursts, with less than this between them.
const QUIET: Duration = Duration::from_secs(1);

/// A file that is never quiet is read after this all the same.
const LONGEST_WAIT: Duration = Duration::from_secs(30);

/// Where an account's file may be: in its directory, or beside `~/.claude` when `CLAUDE_CONFIG_DIR` is not set.
pub fn places(account: &Path) -> Vec<PathBuf> {
    let home = dirs::home().ok().filter(|home| place::is_same(&home.join(".claude"), account));
    [account.join(NAME)].into_iter().chain(home.map(|home| home.join(NAME))).collect()
}

/// The file that the client last wrote.
pub fn find(account: &Path) -> Option<PathBuf> {
    let dated = places(account).into_iter().filter_map(|path| Some((path.metadata().ok()?.modified().ok()?, path)));
    dated.max().map(|(_, path)| path)
}

/// How much longer to leave a file alone that was saved `age` ago. The client saves by renaming, which on Windows fails
/// while anyone has the file open.
pub fn wait_before_reading(system: &str, age: Duration, waited: Duration) -> Option<Duration> {
    QUIET.checked_sub(age).filter(|wait| system == "windows" && !wait.is_zero() && waited < LONGEST_WAIT)
}

/// Like [`read`], for a file that may have changed just now.
pub fn read_once_quiet(account: &Path) -> Option<Cache> {
    let (began, age) = (Instant::now(), || Some(clock::now().since(clock::written_at(&find(account)?)?)));
    while let Some(wait) = wait_before_reading(env::consts::OS, age()?, began.elapsed()) {
        std::thread::sleep(wait);
    }
    read(account)
}

/// `None` if the file is missing or half written. It is streamed, so that nothing else in it is ever held.
pub fn read(account: &Path) -> Option<Cache> {
    let mut file = BufReader::new(text_file::open_regular(&find(account)?).ok()?.take(LARGEST_FILE));
    if file.fill_buf().ok()?.starts_with(text_file::BYTE_ORDER_MARK) {
        file.consume(text_file::BYTE_ORDER_MARK.len());
    }
    serde_json::from_reader::<_, CacheFile>(file).ok().map(Cache::from)
}
