//! What an agent's settings held before set-up, and which of its directories are set up now.
//!
//! Each directory has a folder in the state directory, with a copy of its settings if it had any. A marker there names
//! the directory for as long as it is set up.

use super::document::Document;
use crate::{
    base::time::Millis,
    host::{
        os::{self, dirs, draft::Draft},
        paths::Paths,
    },
};
use anyhow::{Context, Result};
use std::{
    fs,
    path::{Path, PathBuf},
};

/// The names under which one agent's backups are stored.
pub struct Layout {
    /// The folder that holds them all, and no other agent's.
    pub root: &'static str,
    pub copy: &'static str,
    pub marker: &'static str,
}

pub struct Backup {
    folder: PathBuf,
    agent_dir: PathBuf,
    layout: Layout,
}

impl Backup {
    pub fn of(paths: &Paths, agent_dir: &Path, layout: Layout) -> Self {
        let folder = paths.shared_state_dir().join(layout.root).join(dirs::fingerprint(agent_dir));
        Self { folder, agent_dir: agent_dir.into(), layout }
    }

    pub fn file(&self) -> PathBuf {
        self.folder.join(self.layout.copy)
    }

    /// Gives `file` the new `text` and lists the `changes`, or in a dry run only shows them. `is_first` says that the
    /// file has none of our entries yet.
    pub fn change(
        &self,
        file: &Document,
        text: &str,
        is_first: bool,
        changes: &[String],
        dry_run: bool,
        report: &mut Vec<String>,
    ) -> Result<()> {
        // Even if nothing changes, as with settings copied from another account, the directory now relies on andon.
        if !dry_run && (is_first || self.load().is_none()) {
            self.save(file)?;
        }
        if text == file.text() {
            return Ok(());
        }
        if dry_run {
            report.push(file.diff(text));
        } else {
            file.replace(text)?;
        }
        report.push(format!("{} {}:", if dry_run { "Would change" } else { "Changed" }, file.path.display()));
        report.extend(changes.iter().map(|change| format!("  {change}")));
        if !dry_run && self.file().exists() {
            report.push(format!("  backup       {}", self.file().display()));
        }
        Ok(())
    }

    /// Puts back the copy if the file has changed `only_by_us` since then, and otherwise writes the `cleaned` text.
    /// Says which it did.
    pub fn undo(&self, file: &Document, cleaned: &str, only_by_us: impl Fn(&str) -> bool) -> Result<String> {
        let path = file.path.display();
        match self.load().filter(|copy| only_by_us(copy.text())) {
            // A link leads to a file that the user keeps elsewhere, which is theirs even if set-up wrote all of it.
            Some(copy) if copy.content().is_none() && !file.path.is_symlink() => {
                file.remove().map(|()| format!("Removed {path}, which held only andon's entries."))
            }
            Some(copy) if copy.content().is_some() => {
                file.replace(copy.text()).map(|()| format!("Restored {path} to what it was before set-up."))
            }
            _ => file.replace(cleaned).map(|()| format!("Removed andon's entries from {path}.")),
        }
    }

    pub fn save(&self, settings: &Document) -> Result<()> {
        let save = || {
            os::files::create_private_dir(&self.folder)?;
            for (path, content) in [(self.file(), settings.content()), (self.marker(), self.agent_dir.to_str())] {
                match content {
                    Some(content) => Draft::of(&path, content)?.synced()?.replace()?,
                    None => drop(os::files::remove_if_present(&path)?),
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
    pub fn saved_at(&self) -> Option<Millis> {
        os::clock::written_at(&self.marker())
    }

    /// Removes the folder of every agent directory but those in `kept`. A copy can hold the user's keys, and 0.1.1
    /// left its copies behind, in folders that name no directory. Says whether there was any copy.
    pub fn remove_all_but(&self, kept: &[PathBuf]) -> Result<bool> {
        let mut had_copy = false;
        for (folder, agent_dir) in self.all() {
            if folder == self.folder || agent_dir.is_none_or(|dir| !kept.contains(&dir)) {
                had_copy |= folder.join(self.layout.copy).exists();
                fs::remove_dir_all(&folder).with_context(|| format!("can't remove {}", folder.display()))?;
            }
        }
        Ok(had_copy)
    }

    /// The other agent directories that were set up and not uninstalled.
    pub fn other_dirs(&self) -> Vec<PathBuf> {
        self.all().filter_map(|(_, agent_dir)| agent_dir).filter(|dir| *dir != self.agent_dir).collect()
    }

    /// Each folder, and the agent directory that it names.
    fn all(&self) -> impl Iterator<Item = (PathBuf, Option<PathBuf>)> {
        let entries = fs::read_dir(self.folder.parent().unwrap_or(Path::new(""))).into_iter().flatten().flatten();
        entries.map(|entry| entry.path()).filter(|path| path.is_dir()).map(|folder| {
            let agent_dir = fs::read_to_string(folder.join(self.layout.marker)).ok().map(PathBuf::from);
            (folder, agent_dir)
        })
    }

    fn marker(&self) -> PathBuf {
        self.folder.join(self.layout.marker)
    }
}
