//! Brings in claude-watchdog's user hooks and claude-monitor's project names. It only ever adds.

use super::{claude_monitor::project_names, claude_watchdog::hooks};
use crate::host::{config::LARGEST_FILE, paths::Paths, setup::document::Document, text_file};
use anyhow::{Context, Result, bail};
use std::path::{Path, PathBuf};

pub const HELP: &str = "Add claude-watchdog's user hooks and claude-monitor's project names to andon's config";

pub const NONE_FOUND: &str =
    "found neither claude-watchdog's config.toml nor claude-monitor's projects.json; name the file to import";

/// What importing one file would do.
pub struct Import {
    target: Document,
    /// The target with the new entries.
    text: String,
    added: usize,
    /// What an entry is called: "hook" or "project name".
    noun: &'static str,
}

/// The files of the other two programs that exist on this machine.
pub fn usual_sources() -> Vec<PathBuf> {
    hooks::usual_file().into_iter().chain(project_names::usual_file()).filter(|file| file.is_file()).collect()
}

/// A line for each of those files that has something to bring in, or can't be read.
pub fn hints(paths: &Paths) -> Vec<String> {
    let is_news = |source: &PathBuf| !Import::plan(paths, source).is_ok_and(|import| import.added == 0);
    let hint = |source: PathBuf| format!("To bring in {}, run `andon import`.", source.display());
    usual_sources().into_iter().filter(is_news).map(hint).collect()
}

impl Import {
    pub fn plan(paths: &Paths, source: &Path) -> Result<Self> {
        let refusal = format!("can't import {}", source.display());
        let text = text_file::read(source, LARGEST_FILE).with_context(|| refusal.clone())?;
        let (target, noun, merge): (_, _, fn(&str, &Document, &str) -> _) =
            match source.extension().and_then(|extension| extension.to_str()) {
                Some("toml") => (paths.config_file(), "hook", hooks::merge),
                Some("json") => (paths.projects_file(), "project name", project_names::merge),
                _ => bail!("{} is neither a config.toml nor a projects.json", source.display()),
            };
        let target = Document::read(&target)?;
        let (text, added) = merge(&text, &target, &refusal)?;
        Ok(Self { target, text, added, noun })
    }

    /// Says what it did.
    pub fn apply(&self, source: &Path) -> Result<String> {
        let (added, noun, source, target) = (self.added, self.noun, source.display(), self.target.path.display());
        if added == 0 {
            return Ok(format!("{source} has no {noun} that {target} lacks."));
        }
        self.target.replace(&self.text)?;
        Ok(format!("Added {added} {noun}{} from {source} to {target}.", if added == 1 { "" } else { "s" }))
    }
}
