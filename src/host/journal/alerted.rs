//! The alerts that fired while the journal could not be written. A daemon that starts after a crash meets their causes
//! as new, from the inbox, a session file or a status line, and would fire them again.
//!
//! Each is an empty file's name and modification time, which need no data block on a full disk.

use crate::{
    host::{clock, os, paths::Paths},
    model::{monitor::RETENTION, session_file::LAG, time::Millis},
};
use std::{
    collections::{HashMap, HashSet},
    fs::{self, DirEntry, File},
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash},
    path::PathBuf,
    time::{SystemTime, UNIX_EPOCH},
};

/// An alert, apart from how it came to be known.
pub struct Occasion {
    name: u64,
    /// When its cause arose.
    at: Millis,
    /// If the same was announced after this time, nothing new has happened since.
    news_at: Millis,
}

impl Occasion {
    pub fn new(what: impl Hash, at: Millis, news_at: Millis) -> Self {
        Self { name: BuildHasherDefault::<DefaultHasher>::default().hash_one(what), at, news_at }
    }
}

pub struct Alerted {
    folder: PathBuf,
    /// What the daemons before this one marked.
    marks: HashMap<u64, Millis>,
    /// What this one has marked.
    own: HashSet<PathBuf>,
}

impl Alerted {
    pub fn open(paths: &Paths) -> Self {
        let folder = paths.state_dir.join("alerts");
        // A full disk would refuse it later.
        os::files::create_private_dir(&folder).ok();
        let (now, mut marks) = (clock::now(), HashMap::new());
        for entry in fs::read_dir(&folder).into_iter().flatten().flatten() {
            // A mark in the future was made by a clock that has since been set back.
            match read(&entry).filter(|(_, at)| (now - RETENTION..=now).contains(at)) {
                Some((name, at)) => drop(marks.insert(name, at)),
                None => drop(fs::remove_file(entry.path())),
            }
        }
        Self { folder, marks, own: HashSet::new() }
    }

    /// Whether the alert is to fire. If so it is marked, unless the journal has its cause.
    pub fn admit(&mut self, occasion: &Occasion, journalled: bool) -> bool {
        let is_first = !self.covers(occasion);
        if is_first && !journalled {
            self.mark(occasion);
        }
        is_first
    }

    /// Whether an earlier daemon had got past this, or announced the same with no news since.
    fn covers(&self, occasion: &Occasion) -> bool {
        let same = self.marks.get(&occasion.name).is_some_and(|at| occasion.news_at <= *at + LAG);
        self.marks.values().max().is_some_and(|&latest| latest <= clock::now() && (occasion.at <= latest || same))
    }

    fn mark(&mut self, occasion: &Occasion) {
        let path = self.folder.join(occasion.name.to_string());
        // The file system's own clock can be some milliseconds behind.
        File::create(&path).and_then(|file| file.set_modified(SystemTime::now())).ok();
        self.own.insert(path);
    }

    /// The journal now has the cause of every alert that this daemon marked.
    pub fn unmark(&mut self) {
        self.own.drain().for_each(|path| drop(fs::remove_file(path)));
    }
}

fn read(entry: &DirEntry) -> Option<(u64, Millis)> {
    let at = entry.metadata().ok()?.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
    Some((entry.file_name().to_str()?.parse().ok()?, Millis(0) + at))
}
