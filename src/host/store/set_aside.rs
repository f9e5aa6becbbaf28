//! Keeps stored data that can't be read, where the user or a later release can get at it.

use crate::{
    base::text::Text,
    host::{os, paths::Paths},
};
use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

/// What a file in the folder was. Its name begins with the word.
#[derive(Clone, Copy)]
pub enum Kind {
    Journal,
    Checkpoint,
    Events,
    Inbox,
    Turns,
}

impl Kind {
    const ALL: [Self; 5] = [Self::Journal, Self::Checkpoint, Self::Events, Self::Inbox, Self::Turns];

    /// The word in its file's name, and what people are told.
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Journal => ("journal", "an earlier corrupt journal"),
            Self::Checkpoint => ("checkpoint", "an unreadable checkpoint"),
            Self::Events => ("events", "unreadable events of the journal"),
            Self::Inbox => ("inbox", "unreadable events of the inbox"),
            Self::Turns => ("turns", "a damaged log of turns"),
        }
    }
}

pub struct SetAside(PathBuf);

impl SetAside {
    pub fn of(paths: &Paths) -> Self {
        Self(paths.state_dir.join("set-aside"))
    }

    /// Returns once `bytes` are on the disk. Keeping the same bytes again adds no file.
    pub fn keep(&self, kind: Kind, bytes: &[u8]) -> io::Result<()> {
        let path = self.place(kind, &format!("{:08x}.json", crc32fast::hash(bytes)))?;
        let mut file = fs::File::create(path)?;
        file.write_all(bytes)?;
        file.sync_all()
    }

    /// Moves `file` here, under a `name` that no other of its kind has.
    pub fn take(&self, kind: Kind, file: &Path, name: &str) -> io::Result<()> {
        fs::rename(file, self.place(kind, name)?)
    }

    /// Each file of one kind, with the name that it was given.
    pub fn files(&self, kind: Kind) -> impl Iterator<Item = (PathBuf, String)> {
        fs::read_dir(&self.0).into_iter().flatten().flatten().filter_map(move |entry| {
            let name = entry.file_name().to_str()?.strip_prefix(kind.words().0)?.strip_prefix('-')?.into();
            Some((entry.path(), name))
        })
    }

    pub fn all_files(&self) -> Vec<PathBuf> {
        Kind::ALL.into_iter().flat_map(|kind| self.files(kind)).map(|(path, _)| path).collect()
    }

    fn place(&self, kind: Kind, name: &str) -> io::Result<PathBuf> {
        os::files::create_private_dir(&self.0)?;
        Ok(self.0.join(format!("{}-{name}", kind.words().0)))
    }
}

/// Where the latest corrupt journal is kept.
pub fn corrupt_journal(paths: &Paths) -> PathBuf {
    paths.state_dir.join("journal.corrupt.db")
}

/// A sentence for each place that holds something.
pub fn notices(paths: &Paths) -> Vec<Text> {
    let (folder, journal) = (SetAside::of(paths), corrupt_journal(paths));
    let kinds = Kind::ALL.into_iter().filter(|kind| folder.0.exists() && folder.files(*kind).next().is_some());
    let kinds = kinds.map(|kind| kind.words().1).collect::<Vec<_>>().join(" and ");
    let in_folder = (!kinds.is_empty()).then(|| (format!("andon set aside {kinds}"), folder.0));
    let journal = journal.exists().then(|| ("a corrupt journal was set aside".into(), journal));
    let notice = |(what, place): (String, PathBuf)| format!("{what}; delete {} to clear this message", place.display());
    journal.into_iter().chain(in_folder).map(notice).map(Text::from).collect()
}
