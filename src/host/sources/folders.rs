//! Says when some files, or the files in some folders, may have changed. Events are only hints: the caller reads them.
//!
//! What is watched is the path. It may be missing, and any folder or link on the way may be moved, deleted or replaced.
//! If the system has no watches to give, this polls.

use crate::host::os::{self, dirs, ways::Ways};
use notify::{EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, SystemTime},
};
use tokio::{sync::Notify, time::Instant};

/// Used only while watches are not to be had.
const POLL_INTERVAL: Duration = Duration::from_millis(400);

/// How often to see whether the paths still lead to the same places, where the system does not tell.
const CHECK_INTERVAL: Duration = Duration::from_secs(5);

/// Past this many paths at once, reading everything is as quick.
const MOST_PATHS: usize = 1024;

#[derive(Debug)]
pub enum Changed {
    Files(BTreeSet<PathBuf>),
    Everything,
}

#[derive(Default)]
pub struct Folders {
    watcher: Option<RecommendedWatcher>,
    watched: BTreeSet<PathBuf>,
    ways: Ways,
    /// When to check next, while some change would go untold.
    check_at: Option<Instant>,
    /// When to look next, while some folder could not be watched.
    poll_at: Option<Instant>,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    hints: Mutex<Hints>,
    wake: Notify,
}

#[derive(Default)]
struct Hints {
    targets: Vec<Target>,
    files: BTreeSet<PathBuf>,
    everything: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    File,
    Folder,
}

/// A path that is wanted, and where it leads at present.
#[derive(PartialEq)]
struct Target {
    path: PathBuf,
    kind: Kind,
    /// The path with its links resolved, which is how events name it.
    real: PathBuf,
    /// The folders and links that it leads through.
    way: Vec<PathBuf>,
    /// The folder to watch: its own, or while that is missing, the nearest one above.
    watched: Option<PathBuf>,
    /// Which folder is watched and when it was made. With none, which file or folder the path is and when it changed.
    version: Option<(os::files::Identity, Option<SystemTime>)>,
}

impl Target {
    fn find(path: &Path, kind: Kind) -> Self {
        let mut way = Vec::new();
        let real = os::bounded::follow_links(path, |step| {
            way.push(step.to_owned());
            Ok(())
        });
        let real = real.unwrap_or_else(|_| path.into());
        way.retain(|step| fs::symlink_metadata(step).is_ok_and(|found| found.is_dir() || found.is_symlink()));
        // A file is often saved by replacing it, so its folder is what is watched.
        let folder = real.parent().filter(|_| kind == Kind::File).unwrap_or(&real);
        let watched = folder.ancestors().find(|dir| dir.is_dir()).filter(|nearest| {
            let home = || dirs::home().and_then(fs::canonicalize).unwrap_or_default();
            !cfg!(target_os = "macos") || is_worth_a_deep_watch(nearest, real.exists(), &home())
        });
        let version = fs::metadata(watched.unwrap_or(&real)).ok().map(|found| {
            (os::files::identity(&found), if watched.is_some() { found.created() } else { found.modified() }.ok())
        });
        Self { path: path.into(), kind, watched: watched.map(PathBuf::from), real, way, version }
    }

    /// The caller's name for `changed`, if it is a file that is wanted.
    fn name_of(&self, changed: &Path) -> Option<PathBuf> {
        match self.kind {
            Kind::File => (changed == self.real).then(|| self.path.clone()),
            Kind::Folder => Some(self.path.join(changed.file_name().filter(|_| changed.parent() == Some(&self.real))?)),
        }
    }
}

/// Whether to watch `folder` for a path in it where, as on macOS, a watch takes in the whole tree. The home, or the
/// nearest folder to a path that is missing, would wake us for all that the user does. Those paths are checked at
/// intervals instead.
pub fn is_worth_a_deep_watch(folder: &Path, path_exists: bool, home: &Path) -> bool {
    path_exists && !home.starts_with(folder)
}

impl Folders {
    /// Replaces the folders, and says whether that is a change. Read them after this, so as to miss nothing.
    pub fn watch(&mut self, folders: Vec<PathBuf>) -> bool {
        self.want(folders, Kind::Folder)
    }

    /// Like [`Self::watch`], for these files and nothing beside them.
    pub fn watch_files(&mut self, files: Vec<PathBuf>) -> bool {
        self.want(files, Kind::File)
    }

    fn want(&mut self, paths: Vec<PathBuf>, kind: Kind) -> bool {
        let changed = !self.shared.hints().targets.iter().map(|target| &target.path).eq(&paths);
        if changed {
            self.arm(paths.iter().map(|path| Target::find(path, kind)).collect());
        }
        changed
    }

    /// Sees whether the paths still lead to the same places. If not, the next change is everything.
    pub fn check(&mut self) {
        let targets = self.find_again();
        let mut hints = self.shared.hints();
        hints.everything |= hints.targets != targets;
    }

    fn find_again(&self) -> Vec<Target> {
        let wanted: Vec<_> = self.shared.hints().targets.iter().map(|old| (old.path.clone(), old.kind)).collect();
        wanted.iter().map(|(path, kind)| Target::find(path, *kind)).collect()
    }

    /// Safe to cancel.
    pub async fn changed(&mut self) -> Changed {
        loop {
            let is_due = |at: Option<Instant>| at.is_some_and(|at| at <= Instant::now());
            if is_due(self.check_at) {
                self.check_at = Some(Instant::now() + CHECK_INTERVAL);
                self.check();
            }
            let (files, everything) = {
                let mut hints = self.shared.hints();
                (std::mem::take(&mut hints.files), std::mem::take(&mut hints.everything))
            };
            if everything || is_due(self.poll_at) {
                self.arm(self.find_again());
                return Changed::Everything;
            }
            if !files.is_empty() {
                // A file may have been replaced by a link.
                if self.shared.hints().targets.iter().any(|target| target.kind == Kind::File) {
                    self.check();
                }
                return Changed::Files(files);
            }
            let alarm = self.poll_at.or(self.check_at);
            tokio::select! {
                () = self.shared.wake.notified() => {}
                () = self.ways.changed() => self.shared.hints().everything = true,
                () = tokio::time::sleep_until(alarm.unwrap_or_else(Instant::now)), if alarm.is_some() => {}
            }
        }
    }

    fn arm(&mut self, targets: Vec<Target>) {
        let folders = targets.iter().filter_map(|target| target.watched.clone()).collect();
        let is_told = self.ways.watch(targets.iter().flat_map(|target| &target.way).collect())
            && targets.iter().all(|target| target.watched.is_some());
        self.check_at = (!is_told).then(|| Instant::now() + CHECK_INTERVAL);
        self.shared.hints().targets = targets;
        if self.watcher.is_none() {
            let shared = self.shared.clone();
            let config = notify::Config::default().with_event_kinds(EventKindMask::CORE);
            self.watcher = RecommendedWatcher::new(move |event| shared.take(event), config).ok();
        }
        let mut complete = false;
        if let Some(watcher) = &mut self.watcher {
            // A folder that was made again needs a new watch under its old name.
            for folder in std::mem::replace(&mut self.watched, folders) {
                watcher.unwatch(&folder).ok();
            }
            let failures =
                self.watched.iter().filter(|folder| watcher.watch(folder, RecursiveMode::NonRecursive).is_err());
            complete = failures.count() == 0;
        }
        self.poll_at = (!complete).then(|| Instant::now() + POLL_INTERVAL);
        // Something may have moved before its watch was in place.
        self.check();
    }
}

impl Shared {
    fn hints(&self) -> MutexGuard<'_, Hints> {
        self.hints.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn take(&self, event: notify::Result<notify::Event>) {
        let mut hints = self.hints();
        hints.everything |= event.as_ref().map_or(true, notify::Event::need_rescan);
        for path in event.map(|event| event.paths).unwrap_or_default() {
            let is_on_the_way = |target: &Target| target.real.starts_with(&path) && target.name_of(&path).is_none();
            if hints.targets.iter().any(is_on_the_way) || hints.files.len() >= MOST_PATHS {
                hints.everything = true;
            } else {
                let Hints { targets, files, .. } = &mut *hints;
                files.extend(targets.iter().filter_map(|target| target.name_of(&path)));
            }
        }
        if hints.everything || !hints.files.is_empty() {
            self.wake.notify_one();
        }
    }
}
