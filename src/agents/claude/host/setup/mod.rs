//! Connects Claude Code to andon through its `settings.json`.

mod doctor;
mod install;
mod overrides;
mod scripts;
pub mod settings;
mod shell;
mod uninstall;
mod versions;
mod windows;

use crate::{
    host::{
        agent_setup::{Findings, Leftovers, Plan, Setup, Steps, Wanted},
        paths::Paths,
        setup::{
            backup::{Backup, Layout},
            document::Document,
        },
    },
    model::view::View,
};
use anyhow::{Context, Result};
use settings::{Settings, StatusLine};
use std::path::{Path, PathBuf};

impl Setup for super::Claude {
    fn plan(&self, paths: &Paths, wanted: &Wanted) -> Result<Plan> {
        install::plan(paths, wanted)
    }

    fn uninstall(&self, paths: &Paths, report: &mut Steps) -> Result<Leftovers> {
        uninstall::uninstall(paths, report)
    }

    fn other_dirs(&self, paths: &Paths) -> Vec<PathBuf> {
        others_set_up(paths)
    }

    fn examine(&self, paths: &Paths, view: &View, has_remotes: bool) -> Findings {
        doctor::examine(paths, view, has_remotes)
    }
}

pub fn is_done(claude_dir: &Path) -> bool {
    read_settings(claude_dir).is_ok_and(|(_, settings)| settings.reports_to_us())
}

/// The user's own status line from before set-up.
pub fn original_status_line(paths: &Paths) -> Option<String> {
    let mut settings = Settings::parse(backup(paths).load()?.text()).ok()?;
    settings.uninstall();
    settings.status_command()
}

/// Whether the status line is a script or another program's wrapper that runs ours.
fn reaches_us_indirectly(settings: &Settings) -> bool {
    matches!(settings.status_line(), StatusLine::Foreign { command } if scripts::run_our_status_line(&command))
}

fn read_settings(claude_dir: &Path) -> Result<(Document, Settings)> {
    let file = Document::read(&claude_dir.join("settings.json"))?;
    let settings = Settings::parse(file.text()).with_context(|| file.untouched())?;
    Ok((file, settings))
}

/// The other Claude directories that still have our entries, or may have if they can't be read just now.
fn others_set_up(paths: &Paths) -> Vec<PathBuf> {
    let is_set_up = |dir: &PathBuf| read_settings(dir).map_or(true, |(_, settings)| settings.has_our_entries());
    backup(paths).other_dirs().into_iter().filter(is_set_up).collect()
}

fn backup(paths: &Paths) -> Backup {
    Backup::of(paths, super::dir(paths), Layout { root: "setup", copy: "settings.json", marker: "claude-dir" })
}
