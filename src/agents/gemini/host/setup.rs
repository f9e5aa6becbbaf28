//! Connects Gemini CLI to andon through an extension, which leaves the user's settings untouched.

use super::{
    dir, doctor,
    extension::{self, Hooks, MANIFEST},
};
use crate::{
    agents::gemini::HOOKS,
    host::{
        agent_setup::{Findings, Leftovers, Plan, Setup, Steps, Wanted},
        paths::Paths,
        setup::{
            backup::{Backup, Layout},
            document::Document,
            json::Json,
            sharing::{self, SYSTEM_SHELL},
        },
    },
    model::view::View,
};
use anyhow::{Context, Result};
use std::{
    fs,
    path::{Path, PathBuf},
};

pub struct Extension {
    pub folder: PathBuf,
    pub manifest: Document,
    file: Document,
    pub hooks: Hooks,
}

impl Extension {
    pub fn read(account: &Path) -> Result<Self> {
        let folder = account.join("extensions").join(extension::NAME);
        let manifest = Document::read(&folder.join("gemini-extension.json"))?;
        Json::parse(manifest.text()).with_context(|| manifest.untouched())?;
        let file = Document::read(&folder.join("hooks").join("hooks.json"))?;
        let hooks = Hooks::parse(file.text()).with_context(|| file.untouched())?;
        Ok(Self { folder, manifest, file, hooks })
    }

    pub fn has_our_hooks(&self) -> bool {
        self.hooks.missing().len() < HOOKS.len()
    }
}

impl Setup for super::Gemini {
    fn plan(&self, paths: &Paths, wanted: &Wanted) -> Result<Plan> {
        let (mut extension, backup) = (Extension::read(dir(paths))?, backup(paths));
        let is_first = !extension.has_our_hooks();
        let earlier = extension.hooks.program();
        let program = sharing::locate(wanted, SYSTEM_SHELL, &extension.file.path, earlier.as_slice(), &backup);
        extension.hooks.install(SYSTEM_SHELL, &program).with_context(|| extension.file.untouched())?;
        let change = move |dry_run: bool, report: &mut Steps| {
            let Extension { folder, manifest, file, hooks } = extension;
            let lacks_manifest = manifest.text().trim().is_empty();
            if !lacks_manifest && hooks.text() == file.text() {
                return Ok(());
            } else if dry_run {
                report.push(format!("Would install an extension of Gemini CLI in {}:", folder.display()));
                report.push(file.diff(hooks.text()));
                return Ok(());
            } else if is_first {
                backup.save(&file)?;
            }
            // The client warns of an extension with no manifest.
            if lacks_manifest {
                manifest.replace(MANIFEST)?;
            }
            file.replace(hooks.text())?;
            let folder = folder.display();
            report.push(format!("Installed an extension of Gemini CLI in {folder}. Sessions load it as they start."));
            Ok(())
        };
        Ok(Plan { change: Box::new(change), warnings: doctor::obstacle(dir(paths)).into_iter().collect() })
    }

    fn uninstall(&self, paths: &Paths, report: &mut Steps) -> Result<Leftovers> {
        let extension = Extension::read(dir(paths))?;
        let (had_hooks, backup) = (extension.has_our_hooks(), backup(paths));
        let Extension { folder, manifest, file, mut hooks } = extension;
        hooks.uninstall();
        let original = backup.load().filter(|original| original.content().is_some());
        if had_hooks && (!hooks.is_empty() || original.is_some()) {
            let is_unchanged = |original: &Document| same_entries(original.text(), hooks.text());
            file.replace(
                original.as_ref().filter(|original| is_unchanged(original)).map_or(hooks.text(), Document::text),
            )?;
            report.push(format!("Removed andon's entries from {}.", file.path.display()));
        } else if had_hooks {
            file.remove()?;
            report.push(format!("Removed Gemini CLI's extension: {}", folder.display()));
        }
        // The user's own entries need the manifest.
        if manifest.text() == MANIFEST && hooks.is_empty() {
            manifest.remove()?;
            // Only those that are empty go.
            folder.join("hooks").ancestors().take(3).for_each(|folder| drop(fs::remove_dir(folder)));
        }
        backup.remove_all_but(&self.other_dirs(paths))?;
        Ok(Leftovers { needs_program: None, warning: None })
    }

    fn other_dirs(&self, paths: &Paths) -> Vec<PathBuf> {
        let is_set_up = |dir: &PathBuf| Extension::read(dir).map_or(true, |extension| extension.has_our_hooks());
        backup(paths).other_dirs().into_iter().filter(is_set_up).collect()
    }

    fn examine(&self, paths: &Paths, view: &View, _has_remotes: bool) -> Findings {
        doctor::examine(paths, view)
    }
}

pub fn is_done(account: &Path) -> bool {
    Extension::read(account).is_ok_and(|extension| extension.has_our_hooks())
}

/// Whether the two differ only in their layout and in what is empty.
fn same_entries(one: &str, other: &str) -> bool {
    let entries = |text: &str| {
        let mut file: serde_json::Map<_, _> = serde_json::from_str(text).unwrap_or_default();
        let mut hooks = file.remove("hooks").and_then(|hooks| hooks.as_object().cloned()).unwrap_or_default();
        hooks.retain(|_, groups| groups.as_array().is_none_or(|groups| !groups.is_empty()));
        (file, hooks)
    };
    entries(one) == entries(other)
}

fn backup(paths: &Paths) -> Backup {
    Backup::of(paths, dir(paths), Layout { root: "setup-gemini", copy: "hooks.json", marker: "gemini-dir" })
}
