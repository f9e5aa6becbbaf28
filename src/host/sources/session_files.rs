//! Reads `<config>/sessions/<pid>.json`, believing only the files of live processes.

use crate::{
    host::{os, text_file},
    model::{input::Input, monitor::Monitor, process::Process, session_file::SessionFile},
};
use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

/// A real one is under a kilobyte.
const LARGEST_FILE: u64 = 256 << 10;

/// A file that has been unreadable for this long is broken, rather than being written.
const LONGEST_WRITE: Duration = Duration::from_secs(1);

pub fn folder(account: &Path) -> PathBuf {
    account.join("sessions")
}

/// Everything in these accounts' folders, and the loss of every file that has gone or outlived its client.
pub fn scan(accounts: &[PathBuf], monitor: &Monitor) -> Vec<Input> {
    let entries = accounts.iter().flat_map(|account| fs::read_dir(folder(account)).into_iter().flatten().flatten());
    let mut inputs: Vec<_> = entries.filter_map(|entry| read(&entry.path())).collect();
    // Where two clients have one session open, the later word is the better.
    inputs.sort_by_key(|input| if let Input::File(_, file) = input { file.status_at } else { None });
    let read: HashSet<_> = inputs
        .iter()
        .filter_map(|input| if let Input::File(process, _) = input { Some(*process) } else { None })
        .collect();
    for (process, file) in monitor.files().filter(|(process, _)| !read.contains(process)) {
        if !path_of(file).exists() {
            inputs.push(Input::FileGone(*process));
        } else if !os::process::is_alive(*process) {
            inputs.push(Input::Exit(*process));
        } else if !accounts.iter().any(|account| account == &file.account) {
            inputs.extend(self::read(&path_of(file)));
        }
    }
    inputs
}

/// What a change to one path amounts to. A half-written file amounts to nothing, as its next write will be seen.
pub fn changed(path: &Path, monitor: &Monitor) -> Option<Input> {
    if path.exists() {
        return read(path);
    }
    let pid: u32 = path.file_stem()?.to_str()?.parse().ok()?;
    let (process, _) = monitor.files().find(|(process, file)| process.pid == pid && path_of(file) == path)?;
    Some(Input::FileGone(*process))
}

/// The loss of this process's file, if it has become garbage, so that hooks decide alone.
pub fn broken(process: Process, monitor: &Monitor) -> Option<Input> {
    let path = path_of(monitor.file(process)?);
    let settled = || {
        fs::metadata(&path)
            .and_then(|file| file.modified())
            .is_ok_and(|at| at.elapsed().is_ok_and(|age| age > LONGEST_WRITE))
    };
    (settled() && read(&path).is_none()).then_some(Input::FileGone(process))
}

fn path_of(file: &SessionFile) -> PathBuf {
    folder(file.account.as_ref()).join(format!("{}.json", file.pid))
}

fn read(path: &Path) -> Option<Input> {
    // The folder also holds `*.key` files, which are secrets.
    let pid: u32 = path.file_name()?.to_str()?.strip_suffix(".json")?.parse().ok()?;
    let process = os::process::identify(pid)?;
    let account = path.parent()?.parent()?.to_str()?;
    let file = SessionFile::decode(&text_file::read(path, LARGEST_FILE).ok()?, pid, account)?;
    os::process::wrote_session_file(process, file.proc_start.as_deref(), file.started_at)
        .then_some(Input::File(process, file))
}
