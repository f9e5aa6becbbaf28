//! Reads token counts out of Claude Code's transcripts, which can run to gigabytes.
//!
//! A scan gives what a plain reading of the files now on disk would give. The index only makes it quick: no result
//! depends on what an earlier scan saw, except that a file that can no longer be read keeps its last known counts.

mod entry;
mod index;
mod projects;
mod responses;
mod roots;
mod tally;
mod transcript;
mod walk;

pub use tally::{Counted, Tally};

use crate::{
    agents::claude::prices::Prices,
    host::json_lines::{json, lines},
    model::usage::ScanReport,
};
use anyhow::Context;
use lines::Splitter;
use std::{
    cmp::Reverse,
    io,
    path::{Path, PathBuf},
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicU64, Ordering},
    },
    thread,
    time::Instant,
};
use transcript::Transcript;
use walk::{Listing, Stamp};

/// Beyond this many, threads wait for memory or the disk and only add their buffers.
const MAX_THREADS: usize = 8;

pub struct Scan {
    files: Vec<File>,
    pub report: ScanReport,
    /// Why the index could not be saved. The result is right all the same, and the next scan is slower.
    pub index_error: Option<anyhow::Error>,
}

struct File {
    path: PathBuf,
    account: usize,
    /// The name of the directory under `projects` that it is in, at any depth.
    folder: String,
    stamp: Stamp,
    transcript: Transcript,
    outcome: Option<io::Result<u64>>,
}

impl Scan {
    /// Scans the transcripts of `accounts`, which are Claude config directories. `progress` is called after each file
    /// with the bytes read and the bytes to read.
    pub fn run(accounts: &[PathBuf], index: &Path, progress: impl Fn(u64, u64) + Sync) -> Self {
        let started = Instant::now();
        let mut report = ScanReport::default();
        let (mut known, mut files) = thread::scope(|scope| {
            let listing = scope.spawn(|| list(accounts, &mut report));
            (index::load(index), listing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        for file in &mut files {
            file.transcript = known.remove(index::key(&file.path)).flatten().unwrap_or_default();
        }
        read_changes(&mut files, progress);

        // Rows of other accounts stay while their files do, since another command may scan those.
        let gone: Vec<_> = known.keys().filter(|path| !Path::new(&*String::from_utf8_lossy(path)).exists()).collect();
        let changed = files.iter().filter(|file| matches!(file.outcome, Some(Ok(_))));
        let mut changed = changed.map(|file| (file.path.as_path(), &file.transcript)).peekable();
        let saved = match changed.peek().is_some() || !gone.is_empty() {
            true => index::save(index, changed, gone.into_iter()),
            false => Ok(()),
        };
        let index_error = saved.with_context(|| format!("could not save {}", index.display())).err();

        files.retain(|file| !matches!(&file.outcome, Some(Err(error)) if error.kind() == io::ErrorKind::NotFound));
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
        Self { files, report, index_error }
    }

    pub fn tally(&self, prices: &Prices) -> Tally<'_> {
        Tally::new(&self.files, prices)
    }
}

fn list(accounts: &[PathBuf], report: &mut ScanReport) -> Vec<File> {
    let mut folders = Vec::new();
    for (account, directory) in accounts.iter().enumerate() {
        let (projects, mut top) = (directory.join("projects"), Listing::default());
        let inside = top.add_level(&projects);
        folders.push((account, projects, top, false));
        folders.extend(inside.into_iter().map(|folder| (account, folder, Listing::default(), true)));
    }
    let unlisted = folders.iter_mut().filter(|(.., unlisted)| *unlisted).collect();
    in_parallel(unlisted, || (), |(), (_, folder, listing, _)| listing.add_tree(folder.clone()));

    let mut files = Vec::new();
    for (account, folder, listing, _) in folders {
        let folder = folder.file_name().unwrap_or_default().to_string_lossy();
        report.skipped_files += listing.skipped;
        files.extend(listing.files.into_iter().map(|(path, stamp)| {
            let (folder, transcript) = (folder.to_string(), Transcript::default());
            File { path, account, folder, stamp, transcript, outcome: None }
        }));
    }
    files
}

fn read_changes(files: &mut [File], progress: impl Fn(u64, u64) + Sync) {
    let unread = |file: &File| file.transcript.unread_bytes(file.stamp);
    let mut changed: Vec<_> = files.iter_mut().filter(|file| file.transcript.stamp != file.stamp).collect();
    // The largest go first, so that no thread is left alone with one at the end.
    changed.sort_unstable_by_key(|file| Reverse(unread(file)));
    let (total, done) = (changed.iter().map(|file| unread(file)).sum(), AtomicU64::new(0));
    in_parallel(changed, Splitter::default, |splitter, file| {
        let bytes = unread(file);
        file.outcome = Some(file.transcript.update(&file.path, file.stamp, splitter));
        progress(done.fetch_add(bytes, Ordering::Relaxed) + bytes, total);
    });
}

/// Shares `items` out in order among threads, this one included, each with its own `state`.
fn in_parallel<T: Send, S>(items: Vec<T>, state: impl Fn() -> S + Sync, work: impl Fn(&mut S, T) + Sync) {
    let threads = thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS).min(items.len());
    let queue = Mutex::new(items.into_iter());
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    let drain = || {
        let mut state = state();
        while let Some(item) = next() {
            work(&mut state, item);
        }
    };
    thread::scope(|scope| {
        for _ in 1..threads {
            scope.spawn(drain);
        }
        drain();
    });
}
