//! Reads `<config>/sessions/<pid>.json`, believing only the files of this machine's live processes.

use crate::{
    agents::claude::{self, host::process::wrote_session_file, session_file::PidDomain},
    host::{
        agent::ReportFiles,
        os::{self, process::namespace},
        terminals, text_file,
    },
    model::{input::Input, monitor::Known, process::Process, self_report::SelfReport},
};
use std::{
    collections::HashSet,
    env, fs,
    path::{Path, PathBuf},
    sync::LazyLock,
    time::Duration,
};

/// A real one is under a kilobyte.
const LARGEST_FILE: u64 = 256 << 10;

/// A file that has been unreadable for this long is broken, rather than being written.
const LONGEST_WRITE: Duration = Duration::from_secs(1);

pub fn folder(account: &Path) -> PathBuf {
    account.join("sessions")
}

/// The self-report in each file of these accounts. Where two clients have one session open, the later word comes later.
pub fn read_all(accounts: &[PathBuf]) -> Vec<Input> {
    let entries = accounts.iter().flat_map(|account| fs::read_dir(folder(account)).into_iter().flatten().flatten());
    let mut inputs: Vec<_> = entries.filter_map(|entry| read(&entry.path())).collect();
    inputs.sort_by_key(|input| if let Input::SelfReport(_, file) = input { file.status_at } else { None });
    inputs
}

pub struct SessionFiles;

impl ReportFiles for SessionFiles {
    fn folder(&self, account: &Path) -> PathBuf {
        folder(account)
    }

    fn scan(&self, accounts: &[PathBuf], known: Known) -> Vec<Input> {
        let mut inputs = read_all(accounts);
        let read: HashSet<_> = inputs
            .iter()
            .filter_map(|input| if let Input::SelfReport(process, _) = input { Some(*process) } else { None })
            .collect();
        for (process, file) in known.reports().filter(|(process, _)| !read.contains(process)) {
            if !path_of(file).exists() {
                inputs.push(gone(*process));
            } else if !os::process::is_alive(*process) {
                inputs.push(Input::Exit(*process));
            } else if !accounts.iter().any(|account| account == &file.account) {
                inputs.extend(self::read(&path_of(file)));
            } else if known.has_events(&file.session) && inputs.iter().any(|input| overwrites(input, file)) {
                inputs.push(Input::SelfReportGone(*process));
            }
        }
        inputs
    }

    /// A half-written file amounts to nothing, as its next write will be seen.
    ///
    /// Clients in different boxes can have one pid, and so one file. One whose file is overwritten is left to its hooks. If
    /// it has none, its last word stands until it writes again.
    fn changed(&self, path: &Path, known: Known) -> Vec<Input> {
        let name = path.file_stem().and_then(|stem| stem.to_str()?.parse().ok());
        let writers = known.reports().filter(|(_, file)| Some(file.pid) == name && path_of(file) == path);
        if !path.exists() {
            let last = writers.max_by_key(|(_, file)| file.status_at);
            return last.map(|(process, _)| gone(*process)).into_iter().collect();
        }
        let Some(Input::SelfReport(writer, file)) = read(path) else { return Vec::new() };
        let displaced = writers.filter(|(process, theirs)| *process != writer && known.has_events(&theirs.session));
        displaced.map(|(process, _)| Input::SelfReportGone(*process)).chain([Input::SelfReport(writer, file)]).collect()
    }

    fn broken(&self, process: Process, known: Known) -> Option<Input> {
        let path = path_of(known.report(process)?);
        let settled = || {
            fs::metadata(&path)
                .and_then(|file| file.modified())
                .is_ok_and(|at| at.elapsed().is_ok_and(|age| age > LONGEST_WRITE))
        };
        (settled() && read(&path).is_none()).then_some(Input::SelfReportGone(process))
    }
}

fn overwrites(input: &Input, file: &SelfReport) -> bool {
    matches!(input, Input::SelfReport(_, new) if (new.pid, &new.account) == (file.pid, &file.account))
}

/// Of a client that is out of our sight, the loss of its file is the only sign that it has ended.
fn gone(process: Process) -> Input {
    if process.local_pid().is_some() { Input::SelfReportGone(process) } else { Input::Exit(process) }
}

fn path_of(file: &SelfReport) -> PathBuf {
    folder(file.account.as_ref()).join(format!("{}.json", file.pid))
}

fn read(path: &Path) -> Option<Input> {
    // The folder also holds `*.key` files, which are secrets.
    let pid: u32 = path.file_name()?.to_str()?.strip_suffix(".json")?.parse().ok()?;
    let account = path.parent()?.parent()?.to_str()?;
    let text = text_file::read(path, LARGEST_FILE).ok()?;
    let mut file = claude::session_file::decode(&text, pid, account)?;
    let writer = writer(&text, &file)?;
    file.pane.take_if(|pane| terminals::is_inherited(pane, writer.pid));
    Some(Input::SelfReport(writer, file))
}

fn writer(text: &str, file: &SelfReport) -> Option<Process> {
    static MACHINE_ID: LazyLock<String> = LazyLock::new(os::machine::id);
    let wrote = |process: &Process| wrote_session_file(*process, file.proc_start.as_deref(), file.started_at);
    match PidDomain::of(text, env::consts::OS, &MACHINE_ID, namespace::own()) {
        PidDomain::Ours => os::process::identify(file.pid).filter(wrote),
        PidDomain::Boxed { namespace, has_our_id } => {
            let (pid, start) =
                (namespace.qualify(file.pid), file.proc_start.as_ref().and_then(|start| start.parse().ok()));
            namespace::find(pid, start).filter(wrote).or_else(|| {
                let unseen = Process { pid, start: start.unwrap_or(0) };
                let is_of_this_boot = wrote_session_file(unseen, None, file.started_at);
                (has_our_id && is_of_this_boot && namespace::is_out_of_sight(pid)).then_some(unseen)
            })
        }
        PidDomain::Foreign => None,
    }
}
