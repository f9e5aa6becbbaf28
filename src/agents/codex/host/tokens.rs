//! Adds up the tokens in the rollouts that have been written since a period began.

use super::rollouts;
use crate::{
    base::time::Millis,
    host::{
        agent::{TokenCount, TokenQuery},
        json_lines::lines::{Line, Splitter},
        sources::project_sums::ProjectSums,
        text_file,
    },
    model::{
        json::Object,
        usage::{ScanReport, Tokens},
    },
};
use memchr::memmem::Finder;
use std::{fs, io, path::Path, time::Instant};

/// A line's type, and that of its payload, are within its first bytes. Most lines need be read no further.
const HEAD_BYTES: usize = 192;

/// `None` if Codex has never been used here.
pub fn count(wanted: &TokenQuery) -> Option<TokenCount> {
    wanted.accounts.iter().find(|account| account.join("sessions").is_dir())?;
    let (began, mut sums) = (Instant::now(), ProjectSums::new(wanted));
    let mut files = Vec::new();
    for (index, account) in wanted.accounts.iter().enumerate() {
        let folders = rollouts::days(account).into_iter().chain([account.join("archived_sessions")]);
        let recent =
            folders.flat_map(|it| rollouts::entries(&it)).filter(|it| rollouts::modified(it) >= Some(sums.since()));
        files.extend(recent.map(|path| (index, fs::metadata(&path).map_or(0, |file| file.len()), path)));
    }
    let total = files.iter().map(|(_, length, _)| length).sum();
    let (mut scan, mut splitter) = (ScanReport::default(), Splitter::default());
    for (account, length, path) in files {
        let add = |root: &str, at, tokens| sums.add(account, root, at, tokens);
        let is_read = rollouts::is_rollout(&path) && read(&path, &mut splitter, &mut scan, add).is_ok();
        *(if is_read { &mut scan.files } else { &mut scan.skipped_files }) += 1;
        scan.bytes_read += length;
        (wanted.progress)(scan.bytes_read, total);
    }
    scan.milliseconds = u64::try_from(began.elapsed().as_millis()).unwrap_or(u64::MAX);
    Some(TokenCount { projects: sums.finish(), scan, problem: None })
}

fn read(
    path: &Path,
    splitter: &mut Splitter,
    scan: &mut ScanReport,
    mut add: impl FnMut(&str, Millis, Tokens),
) -> io::Result<()> {
    let marks = ["token_", "session_meta"].map(Finder::new);
    let mut replies = Replies::default();
    splitter.split(text_file::open_regular(path)?, 0, |line| match line {
        Line::Last(rest) => scan.unfinished_lines += u64::from(!rest.is_empty()),
        Line::Whole(line, _) if marks.iter().any(|mark| mark.find(&line[..line.len().min(HEAD_BYTES)]).is_some()) => {
            match Object::parse(&String::from_utf8_lossy(line)).map(|line| replies.take(&line)) {
                Some(Some((at, tokens))) => add(&replies.root, at, tokens),
                Some(None) => {}
                None => scan.broken_lines += 1,
            }
        }
        Line::Whole(..) => {}
    })
}

/// Picks each reply out of one rollout, once.
#[derive(Default)]
struct Replies {
    thread: Option<String>,
    root: String,
    has_records: bool,
    running_total: Option<Tokens>,
}

impl Replies {
    fn take(&mut self, line: &Object) -> Option<(Millis, Tokens)> {
        let payload = line.object("payload");
        let usage = match line.string("type")?.as_str() {
            "session_meta" if self.thread.is_none() => {
                (self.thread, self.root) = (payload.string("id"), payload.string("cwd").unwrap_or_default());
                None
            }
            "token_usage_record" => {
                self.has_records = true;
                // A fork may hold a copy of the original's records.
                let is_own = payload.string("thread_id").is_none_or(|thread| Some(thread) == self.thread);
                is_own.then(|| payload.object("usage"))
            }
            // Older versions write only this, and repeat it when just the limits have changed.
            "event_msg" if !self.has_records => {
                let info = payload.object("info");
                let total = Some(tokens(&info.object("total_token_usage"))).filter(|total| total.total() > 0)?;
                (self.running_total.replace(total) != Some(total)).then(|| info.object("last_token_usage"))
            }
            _ => None,
        };
        Some((line.instant("timestamp")?, tokens(&usage?)))
    }
}

/// Codex's input includes what was read from the cache or written to it, and its output includes reasoning.
fn tokens(usage: &Object) -> Tokens {
    let count = |key: &str| usage.value::<u64>(key).unwrap_or(0);
    let (cache_read, cache_write_5m) = (count("cached_input_tokens"), count("cache_write_input_tokens"));
    let input = count("input_tokens").saturating_sub(cache_read).saturating_sub(cache_write_5m);
    Tokens { input, output: count("output_tokens"), cache_read, cache_write_5m, cache_write_1h: 0 }
}
