//! Finds rollouts, which are `sessions/YYYY/MM/DD/rollout-<time>-<thread>.jsonl`, and opens them near their end.

use crate::{
    agents::codex::rollout::Rollout,
    base::time::Millis,
    host::{clock, json_lines::Follower, text_file},
    model::usage::{Cache, timestamp},
};
use jiff::tz::TimeZone;
use std::{
    cmp::Reverse,
    fs,
    io::{self, BufRead, BufReader, Read},
    path::{Path, PathBuf},
    time::Duration,
};

/// The first line holds the model's instructions, which are some 20 kB.
const LONGEST_FIRST_LINE: u64 = 1 << 20;

/// How far from the end to look for the start of the latest turn, at each attempt.
const TAILS: [u64; 3] = [256 << 10, 2 << 20, 16 << 20];

/// The latest limits are looked for in this many days' folders, and this many of their files.
const MOST_DAYS: usize = 8;
const MOST_FILES: usize = 3;

const DAY: Duration = Duration::from_hours(24);

/// Where the rollout of a thread that was loaded at this time is, or will be.
pub fn folders(account: &Path, thread: &str, loaded_at: Millis) -> Vec<PathBuf> {
    // An id is a UUID of version 7, which begins with the time. The folders go by Codex's time zone, whatever that is.
    let digits: String = thread.split('-').take(2).collect();
    let made_at = i64::from_str_radix(&digits, 16).ok().map(Millis).filter(|at| *at <= loaded_at + DAY);
    let times = made_at.into_iter().chain([loaded_at]).flat_map(|at| [at - DAY, at, at + DAY]);
    let folder = |at| {
        let day = TimeZone::UTC.to_datetime(timestamp(at));
        account
            .join("sessions")
            .join(day.year().to_string())
            .join(format!("{:02}", day.month()))
            .join(format!("{:02}", day.day()))
    };
    let mut folders: Vec<_> = times.map(folder).collect();
    folders.sort();
    folders.dedup();
    folders
}

pub fn find(folders: &[PathBuf], thread: &str) -> Option<PathBuf> {
    let is_its = |path: &PathBuf| path.file_name().is_some_and(|name| name.to_string_lossy().contains(thread));
    folders.iter().flat_map(|folder| entries(folder)).filter(|path| is_rollout(path)).filter(is_its).max()
}

pub fn is_rollout(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "jsonl")
}

pub fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// The folder of each day, oldest first.
pub fn days(account: &Path) -> Vec<PathBuf> {
    let years = entries(&account.join("sessions"));
    let mut days: Vec<_> = years.flat_map(|year| entries(&year)).flat_map(|month| entries(&month)).collect();
    days.sort();
    days
}

/// Reads the first line and the latest turn. `None` while the first line is being written.
pub fn open(path: &Path) -> io::Result<Option<(Rollout, Follower)>> {
    let (file, mut first) = (text_file::open_regular(path)?, Vec::new());
    let length = file.metadata()?.len();
    BufReader::new(file.take(LONGEST_FIRST_LINE)).read_until(b'\n', &mut first)?;
    if !first.ends_with(b"\n") && (first.len() as u64) < LONGEST_FIRST_LINE {
        return Ok(None);
    }
    let mut head = Rollout::default();
    head.take(&String::from_utf8_lossy(&first));
    head.is_strange |= head.meta.as_ref().is_none_or(|meta| meta.cwd.is_none());
    let mut opened = None;
    for tail in TAILS {
        let start = length.saturating_sub(tail);
        let (mut rollout, mut follower) = (head.clone(), Follower::from_offset(path.into(), start));
        // Lines that come before any turn's start or end are those of a turn that began earlier.
        let unseen_start = (start > 0).then(|| modified(path).unwrap_or_else(clock::now) - Duration::from_millis(1));
        unseen_start.into_iter().for_each(|at| rollout.begin_turn(at));
        follower.read(|line| rollout.take(line))?;
        let has_start = unseen_start.is_none() || rollout.turn.as_ref().map(|turn| turn.began_at) != unseen_start;
        opened = Some((rollout, follower));
        if has_start {
            break;
        }
    }
    Ok(opened)
}

pub fn modified(path: &Path) -> Option<Millis> {
    let at = jiff::Timestamp::try_from(fs::metadata(path).ok()?.modified().ok()?).ok()?;
    Some(Millis(at.as_millisecond()))
}

/// The few rollouts that were written last.
pub fn latest(account: &Path) -> impl Iterator<Item = (PathBuf, Rollout)> {
    let files = days(account).into_iter().rev().take(MOST_DAYS).flat_map(|day| entries(&day));
    let mut files: Vec<_> = files.filter(|path| is_rollout(path)).collect();
    files.sort_by_cached_key(|path| Reverse(modified(path)));
    files.into_iter().take(MOST_FILES).filter_map(|path| open(&path).ok()?.map(|(rollout, _)| (path, rollout)))
}

pub fn latest_limits(account: &Path) -> Option<Cache> {
    latest(account).filter_map(|(_, rollout)| rollout.limits).max_by_key(|limits| limits.fetched_at)
}
