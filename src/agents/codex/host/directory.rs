//! Keeps up with one Codex directory: which threads are loaded, by which process, and what their rollouts say.
//!
//! A loaded thread has a lock file that its process holds open. andon never tries a lock, which could make Codex's own
//! attempt fail.

use super::{process, rollouts};
use crate::{
    agents::codex::{command::Role, pairing::Terminal, rollout::Rollout, survey::Loaded},
    base::time::Millis,
    host::{
        json_lines::Follower,
        os::{self, process::search},
    },
    model::{input::Input, json::Object, monitor::Known, process::Process, usage::Cache},
};
use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

/// While something is unexplained, the processes are listed this often at the most.
pub const SEARCH_INTERVAL: Duration = Duration::from_secs(1);

/// More threads than one user has loaded.
const MOST_LOCKS: usize = 1024;

/// The part of the index of names that is read, which is some 10,000 of them.
const INDEX_TAIL: u64 = 1 << 20;

pub struct Directory {
    pub path: PathBuf,
    pub terminals: Vec<Terminal>,
    /// The latest that any rollout has.
    pub limits: Option<Cache>,
    /// Each lock file's thread, and when it was made.
    locks: BTreeMap<String, Millis>,
    /// The locks that no process held when the processes were last listed.
    unheld: BTreeSet<String>,
    threads: BTreeMap<String, Followed>,
    names: Option<Follower>,
    /// When the processes were last listed. `None` before the first look.
    searched_at: Option<Millis>,
}

struct Followed {
    thread: Loaded,
    locked_at: Millis,
    /// `None` until it has a rollout.
    follower: Option<Follower>,
}

pub fn lock_folder(account: &Path) -> PathBuf {
    account.join("thread-writer-locks")
}

impl Directory {
    pub fn new(path: PathBuf) -> Self {
        let (terminals, locks, unheld, threads) = Default::default();
        Self { path, terminals, limits: None, locks, unheld, threads, names: None, searched_at: None }
    }

    pub fn threads(&self) -> impl Iterator<Item = &Loaded> {
        self.threads.values().map(|followed| &followed.thread)
    }

    /// The folders in which a change matters.
    pub fn folders(&self) -> impl Iterator<Item = PathBuf> {
        let of_rollouts = self.threads.values().flat_map(|Followed { thread, follower, .. }| match follower {
            Some(follower) => follower.path().parent().map(PathBuf::from).into_iter().collect(),
            None => rollouts::folders(&self.path, &thread.id, thread.loaded_at),
        });
        of_rollouts.chain([lock_folder(&self.path)])
    }

    /// Reads what has changed, and seeks terminals if it has not for `seek_after`. Returns the last words of the
    /// threads that have gone, and then the exits of their processes.
    pub fn update(&mut self, seek_after: Option<Duration>, known: Known, now: Millis) -> Vec<Input> {
        let locks = self.read_locks();
        let mut exited: Vec<_> = self.threads().map(|thread| thread.holder).collect();
        exited.sort();
        exited.dedup();
        exited.retain(|holder| !os::process::is_alive(*holder));
        // A thread that has just gone is read too, for its last limits and the end of its turn.
        self.read_rollouts();
        let has_gone =
            |id: &String, it: &mut Followed| locks.get(id) != Some(&it.locked_at) || exited.contains(&it.thread.holder);
        let last_words: Vec<_> =
            self.threads.extract_if(.., has_gone).filter_map(|(_, it)| it.thread.last_word(known)).collect();
        self.terminals.retain(|terminal| os::process::is_alive(terminal.process));

        let is_first = self.searched_at.is_none();
        let has_rested = |rest: Duration| self.searched_at.is_none_or(|at| !(at..at + rest).contains(&now));
        let seeks_holders = self.threads.len() < locks.len() && (!exited.is_empty() || has_rested(SEARCH_INTERVAL));
        let seeks_terminals = seek_after.is_some_and(|rest| has_rested(rest.max(SEARCH_INTERVAL)));
        let has_new = locks.iter().any(|(id, at)| self.locks.get(id) != Some(at));
        self.locks = locks;
        if is_first || has_new || seeks_holders || seeks_terminals {
            self.search(known);
            self.unheld = self.locks.keys().filter(|id| !self.threads.contains_key(*id)).cloned().collect();
            self.searched_at = Some(now);
            self.read_rollouts();
        }
        // A short job can come and go between two looks.
        if is_first || (has_new && self.threads.len() < self.locks.len()) {
            self.take_limits(rollouts::latest_limits(&self.path));
        }
        self.read_names();
        last_words.into_iter().chain(exited.into_iter().map(Input::Exit)).collect()
    }

    fn read_locks(&self) -> BTreeMap<String, Millis> {
        let lock = |path: PathBuf| {
            let id = path
                .file_name()?
                .to_str()?
                .strip_suffix(".lock")
                .filter(|id| !id.is_empty() && !id.starts_with('.'))?;
            Some((id.to_owned(), rollouts::modified(&path)?))
        };
        rollouts::entries(&lock_folder(&self.path)).filter_map(lock).take(MOST_LOCKS).collect()
    }

    /// Finds the holder of each lock that has none yet, and the terminals.
    fn search(&mut self, known: Known) {
        let Some(folder) = lock_folder(&self.path).canonicalize().ok().filter(|_| !self.locks.is_empty()) else {
            return;
        };
        let all = process::all();
        for (id, &locked_at) in self.locks.iter().filter(|(id, _)| !self.threads.contains_key(*id)).collect::<Vec<_>>()
        {
            let lock = folder.join(format!("{id}.lock"));
            let Some(&(holder, role)) = all.iter().find(|(it, _)| search::has_open(it.pid, &lock)) else { continue };
            // A lock file that was left by a crash keeps its time. It was taken again after its new holder started, and
            // after it was last seen with none, which only the thread's report recalls once the daemon has restarted.
            let started_at = os::process::start_time(holder);
            let loaded_at = if started_at.since(locked_at) > SEARCH_INTERVAL { started_at } else { locked_at };
            let unheld_at = self.searched_at.filter(|_| self.unheld.contains(id));
            let report = known.hosted().map(|(_, it)| it).find(|it| it.session == *id && it.pid == holder.pid);
            let loaded_at =
                unheld_at.into_iter().chain(report.and_then(|it| it.started_at)).fold(loaded_at, Millis::max);
            let (directory, rollout) = (process::folder(holder), Rollout::default());
            let thread = Loaded { id: id.clone(), holder, role, directory, loaded_at, name: None, rollout };
            self.threads.insert(id.clone(), Followed { thread, locked_at, follower: None });
            self.names = None;
        }
        let is_ours = |it: &Process| {
            self.threads().any(|thread| thread.holder == *it)
                || (search::terminal(it.pid).is_some() && process::uses(*it, &self.path))
        };
        let terminals = all.iter().filter(|(_, role)| *role == Role::Terminal).map(|(it, _)| *it).filter(is_ours);
        let known = |it: Process| self.terminals.iter().find(|known| known.process == it).cloned();
        self.terminals = terminals.map(|it| known(it).unwrap_or_else(|| process::terminal(it))).collect();
    }

    fn read_rollouts(&mut self) {
        for Followed { thread, follower, .. } in self.threads.values_mut() {
            if let Some(follower) = follower.as_mut().filter(|follower| !follower.is_outdated())
                && follower.read(|line| thread.rollout.take(line)).is_ok()
            {
                continue;
            }
            let path = rollouts::find(&rollouts::folders(&self.path, &thread.id, thread.loaded_at), &thread.id);
            // One that can't be opened just now keeps what it last said.
            if let Some((rollout, opened)) = path.and_then(|path| rollouts::open(&path).ok()?) {
                (thread.rollout, *follower) = (rollout, Some(opened));
            }
        }
        let latest = self.threads().filter_map(|thread| thread.rollout.limits.as_ref()).max_by_key(|it| it.fetched_at);
        self.take_limits(latest.cloned());
    }

    fn take_limits(&mut self, limits: Option<Cache>) {
        self.limits = self.limits.take().into_iter().chain(limits).max_by_key(|limits| limits.fetched_at);
    }

    fn read_names(&mut self) {
        if self.threads.is_empty() {
            return;
        }
        let names = self.names.get_or_insert_with(|| {
            let path = self.path.join("session_index.jsonl");
            let length = fs::metadata(&path).map_or(0, |index| index.len());
            Follower::from_offset(path, length.saturating_sub(INDEX_TAIL))
        });
        // There is no index before the first name.
        let _ = names.read(|line| {
            let Some(line) = Object::parse(line) else { return };
            if let Some(followed) = line.string("id").and_then(|id| self.threads.get_mut(&id)) {
                followed.thread.name = line.string("thread_name");
            }
        });
    }
}
