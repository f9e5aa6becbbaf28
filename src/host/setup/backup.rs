//! What a `settings.json` held before set-up, and which Claude directories are set up now.
//!
//! Each Claude directory has a folder in `<state>/setup`, with a copy of its settings if it had any. A file there
//! names the directory for as long as it is set up.

use super::document::Document;
use crate::{
    agents::claude::host::dir as claude_dir,
    host::{
        os::{self, dirs},
        paths::Paths,
    },
};
use anyhow::{Context, Result};
use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
    time::SystemTime,
};

const COPY: &str = "settings.json";
const MARKER: &str = "claude-dir";

pub struct Backup {
    folder: PathBuf,
    claude_dir: PathBuf,
}

impl Backup {
    pub fn of(paths: &Paths) -> Self {
        let folder = paths.shared_state_dir().join("setup").join(dirs::fingerprint(claude_dir(paths)));
        Self { folder, claude_dir: claude_dir(paths).into() }
    }

    pub fn file(&self) -> PathBuf {
        self.folder.join(COPY)
    }

    pub fn save(&self, settings: &Document) -> Result<()> {
        let save = || {
            os::files::create_private_dir(&self.folder)?;
            for (path, content) in [(self.file(), settings.content()), (self.marker(), self.claude_dir.to_str())] {
                os::files::remove_if_present(&path)?;
                if let Some(content) = content {
                    let mut file = os::files::create_private_file(&path)?;
                    file.write_all(content.as_bytes())?;
                    file.sync_all()?;
                }
            }
            std::io::Result::Ok(())
        };
        save().with_context(|| format!("can't keep a backup in {}", self.folder.display()))
    }

    /// The settings from before the present set-up.
    pub fn load(&self) -> Option<Document> {
        self.marker().exists().then(|| Document::read(&self.file()).ok())?
    }

    /// When the directory was set up.
    pub fn saved_at(&self) -> Option<SystemTime> {
        fs::metadata(self.marker()).and_then(|marker| marker.modified()).ok()
    }

    /// Removes the folder of every Claude directory but those in `kept`. A copy can hold the user's keys, and 0.1.1
    /// left its copies behind, in folders that name no directory. Says whether there was any copy.
    pub fn remove_all_but(&self, kept: &[PathBuf]) -> Result<bool> {
        let mut had_copy = false;
        for (folder, claude_dir) in self.all() {
            if folder == self.folder || claude_dir.is_none_or(|dir| !kept.contains(&dir)) {
                had_copy |= folder.join(COPY).exists();
                fs::remove_dir_all(&folder).with_context(|| format!("can't remove {}", folder.display()))?;
            }
        }
        Ok(had_copy)
    }

    /// The other Claude directories that were set up and not uninstalled.
    pub fn other_claude_dirs(&self) -> Vec<PathBuf> {
        self.all().filter_map(|(_, claude_dir)| claude_dir).filter(|dir| *dir != self.claude_dir).collect()
    }

    /// Each folder, and the Claude directory that it names.
    fn all(&self) -> impl Iterator<Item = (PathBuf, Option<PathBuf>)> {
        let entries = fs::read_dir(self.folder.parent().unwrap_or(Path::new(""))).into_iter().flatten().flatten();
        entries.map(|entry| entry.path()).filter(|path| path.is_dir()).map(|folder| {
            let claude_dir = fs::read_to_string(folder.join(MARKER)).ok().map(PathBuf::from);
            (folder, claude_dir)
        })
    }

    fn marker(&self) -> PathBuf {
        self.folder.join(MARKER)
    }
}
