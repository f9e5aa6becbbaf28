//! Connects Codex to andon through its `hooks.json`. Whether to trust the hooks is left to the user.

use super::{
    Codex, dir, doctor,
    hooks_file::HooksFile,
    trust::{self, Trust},
};
use crate::{
    host::{
        agent_setup::{Findings, Leftovers, Plan, Setup, Steps, Wanted},
        paths::Paths,
        setup::{
            backup::{Backup, Layout},
            document::Document,
            sharing::{self, SYSTEM_SHELL},
        },
    },
    model::view::View,
};
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};

pub const FILE: &str = "hooks.json";

impl Setup for Codex {
    fn plan(&self, paths: &Paths, wanted: &Wanted) -> Result<Plan> {
        let ((file, before), backup) = (read(dir(paths))?, backup(paths));
        let earlier: Vec<_> = before.ours().into_iter().map(|(_, program)| program).collect();
        let (mut after, program) =
            (before.clone(), sharing::locate(wanted, SYSTEM_SHELL, &file.path, &earlier, &backup));
        after.install(SYSTEM_SHELL, &program).with_context(|| file.untouched())?;
        let warning = match trust::of(dir(paths), &after) {
            Trust::Given => before.ours().is_empty().then_some("Restart any Codex that is open, to load the hooks."),
            Trust::SwitchedOff => Some("Codex's config.toml switches andon's hooks off, so they won't run."),
            Trust::Awaited | Trust::Unknown => {
                Some("Codex will ask you to review the new hooks when it next starts. They run once you trust them.")
            }
        };
        let mut changes = vec![format!("hooks        {} events", after.ours().len())];
        changes.extend(sharing::describe(&program));
        let change = move |dry_run: bool, report: &mut Steps| {
            backup.change(&file, after.text(), before.ours().is_empty(), &changes, dry_run, report)
        };
        Ok(Plan { change: Box::new(change), warnings: warning.map(String::from).into_iter().collect() })
    }

    fn uninstall(&self, paths: &Paths, report: &mut Steps) -> Result<Leftovers> {
        let ((file, hooks), backup) = (read(dir(paths))?, backup(paths));
        if !hooks.ours().is_empty() {
            let mut left = hooks.clone();
            left.uninstall();
            report.push(backup.undo(&file, left.text(), |earlier| hooks.differs_only_by_ours(earlier))?);
        }
        if backup.remove_all_but(&self.other_dirs(paths))? {
            report.push(format!("Removed the backup of {FILE}."));
        }
        let moved = "Codex will ask again about the hooks that came after andon's, since it knows them by their place.";
        Ok(Leftovers { needs_program: None, warning: hooks.has_hooks_after_ours().then(|| moved.into()) })
    }

    /// A directory that can't be read just now may still be set up.
    fn other_dirs(&self, paths: &Paths) -> Vec<PathBuf> {
        backup(paths).other_dirs().into_iter().filter(|other| read(other).is_err() || is_done(other)).collect()
    }

    fn examine(&self, paths: &Paths, view: &View, _has_remotes: bool) -> Findings {
        doctor::examine(paths, view)
    }
}

pub fn is_done(account: &Path) -> bool {
    read(account).is_ok_and(|(_, hooks)| !hooks.ours().is_empty())
}

pub fn read(account: &Path) -> Result<(Document, HooksFile)> {
    let file = Document::read(&account.join(FILE))?;
    let hooks = HooksFile::parse(file.text()).with_context(|| file.untouched())?;
    Ok((file, hooks))
}

fn backup(paths: &Paths) -> Backup {
    Backup::of(paths, dir(paths), Layout { root: "setup-codex", copy: FILE, marker: "codex-dir" })
}
