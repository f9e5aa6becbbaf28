//! Reads token counts out of an agent's transcripts, which can run to gigabytes. The agent gives only a [`Reader`].
//!
//! A scan gives what a plain reading of the files now on disk would give. The index only makes it quick: no result
//! depends on what an earlier scan saw, except that a file that can no longer be read keeps its last known counts.

mod index;
mod parallel;
mod responses;
pub mod tally;
mod transcript;
mod walk;

pub use index::key;
pub use responses::Response;
pub use transcript::{RECENT_RESPONSES, Reader, Transcript, hash};
pub use walk::{Alias, Listed};

use super::{agent::TokenCount, json_lines::lines::Splitter, paths::Paths};
use crate::model::usage::{ProjectUse, ScanReport};
use anyhow::Context;
use parallel::in_parallel;
use std::{
    cmp::Reverse,
    io,
    path::{Path, PathBuf},
    sync::atomic::{AtomicU64, Ordering},
    thread,
    time::Instant,
};
use walk::Listing;

pub struct Scan<R> {
    pub files: Vec<File<R>>,
    pub aliases: Vec<Alias>,
    pub report: ScanReport,
    /// Why the index could not be saved. The result is right all the same, and the next scan is slower.
    pub index_error: Option<anyhow::Error>,
}

pub struct File<R> {
    pub listed: Listed,
    pub transcript: Transcript<R>,
    outcome: Option<io::Result<u64>>,
}

/// Where the index is. If its directory can't be made, saving it fails too, and says why.
pub fn index_file(paths: &Paths) -> PathBuf {
    paths.create_state_dir().ok();
    paths.state_dir.join("transcripts.db")
}

impl<R: Reader> Scan<R> {
    /// Scans the transcripts of `accounts`, which are config directories. A file that would have to be read is left out
    /// unless it `is_wanted`. `progress` is called after each file with the bytes read and the bytes to read.
    pub fn of_those(
        is_wanted: impl Fn(&Path) -> bool,
        accounts: &[PathBuf],
        index: &Path,
        progress: impl Fn(u64, u64) + Sync,
    ) -> Self {
        let started = Instant::now();
        let (mut known, Listing { files, aliases, skipped, .. }) = thread::scope(|scope| {
            let listing = scope.spawn(|| Listing::of(accounts, R::FOLDERS, R::IGNORED_FOLDERS));
            (index::load::<R>(index), listing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        let file = |listed: Listed| {
            let transcript = known.remove(index::key(&listed.path)).flatten().unwrap_or_default();
            let is_needed = transcript.stamp == listed.stamp || is_wanted(&listed.path);
            is_needed.then_some(File { listed, transcript, outcome: None })
        };
        let mut files: Vec<_> = files.into_iter().filter_map(file).collect();
        read_changes(&mut files, progress);

        // Rows of other accounts stay while their files do, since another command may scan those.
        let gone: Vec<_> = known.keys().filter(|path| !Path::new(&*String::from_utf8_lossy(path)).exists()).collect();
        let changed = files.iter().filter(|file| matches!(file.outcome, Some(Ok(_))));
        let mut changed = changed.map(|file| (file.listed.path.as_path(), &file.transcript)).peekable();
        let saved = match changed.peek().is_some() || !gone.is_empty() {
            true => index::save(index, changed, gone.into_iter()),
            false => Ok(()),
        };
        let index_error = saved.with_context(|| format!("could not save {}", index.display())).err();

        files.retain(|file| !matches!(&file.outcome, Some(Err(error)) if error.kind() == io::ErrorKind::NotFound));
        let mut report = ScanReport { skipped_files: skipped, ..ScanReport::default() };
        for file in &files {
            report.files += 1;
            report.broken_lines += file.transcript.broken_lines;
            report.unfinished_lines += u64::from(file.transcript.unfinished);
            match file.outcome {
                Some(Ok(bytes)) => report.bytes_read += bytes,
                Some(Err(_)) => report.skipped_files += 1,
                None => {}
            }
        }
        report.milliseconds = started.elapsed().as_millis() as u64;
        Self { files, aliases, report, index_error }
    }

    /// The same for every file.
    pub fn run(accounts: &[PathBuf], index: &Path, progress: impl Fn(u64, u64) + Sync) -> Self {
        Self::of_those(|_| true, accounts, index, progress)
    }

    pub fn into_count(self, projects: Vec<Vec<ProjectUse>>) -> TokenCount {
        let problem = self.index_error.map(|error| format!("{error:#}").into());
        // The process is about to end, which frees thousands of pieces at once.
        std::mem::forget(self.files);
        TokenCount { projects, scan: self.report, problem }
    }
}

fn read_changes<R: Reader>(files: &mut [File<R>], progress: impl Fn(u64, u64) + Sync) {
    let unread = |file: &File<R>| file.transcript.unread_bytes(file.listed.stamp);
    let mut changed: Vec<_> = files.iter_mut().filter(|file| file.transcript.stamp != file.listed.stamp).collect();
    // The largest go first, so that no thread is left alone with one at the end.
    changed.sort_unstable_by_key(|file| Reverse(unread(file)));
    let (total, done) = (changed.iter().map(|file| unread(file)).sum(), AtomicU64::new(0));
    in_parallel(changed, Splitter::default, |splitter, file| {
        let bytes = unread(file);
        file.outcome = Some(file.transcript.update(&file.listed.path, file.listed.stamp, splitter));
        progress(done.fetch_add(bytes, Ordering::Relaxed) + bytes, total);
    });
}
