//! Settings that outrank the user's `settings.json`, and switch our hooks or our status line off.
//!
//! From the highest: an organisation's policy, a project's `settings.local.json`, and its `settings.json`.

use super::{
    scripts,
    settings::{Settings, StatusLine},
};
use crate::{
    agents::claude::host::dir as claude_dir,
    host::{
        os::{bounded, dirs},
        paths::Paths,
        setup::document::Document,
    },
};
use serde_json::Value;
use std::{
    collections::BTreeSet,
    env, fmt, fs,
    path::{Path, PathBuf},
};

/// Where an administrator puts Claude Code's `managed-settings.json`.
const MANAGED_SETTINGS_DIR: &str = if cfg!(windows) {
    r"C:\Program Files\ClaudeCode"
} else if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode"
} else {
    "/etc/claude-code"
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Loss {
    Hooks,
    StatusLine,
    Both,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Override {
    pub file: PathBuf,
    pub key: &'static str,
    pub loss: Loss,
    /// `None` for a policy, which holds everywhere.
    pub project: Option<PathBuf>,
}

impl fmt::Display for Override {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let effect = match self.loss {
            Loss::Hooks => "switches andon's hooks off",
            Loss::StatusLine => "replaces andon's status line",
            Loss::Both => "switches andon's hooks and status line off",
        };
        let scope = if self.project.is_some() { " in that project" } else { "" };
        write!(formatter, "`{}` in {} {effect}{scope}", self.key, self.file.display())
    }
}

/// One settings file.
struct Layer {
    file: PathBuf,
    settings: Settings,
    project: Option<PathBuf>,
}

impl Layer {
    /// `None` if it is missing or invalid, and so has no effect.
    fn read(file: &Path, project: Option<&Path>) -> Option<Self> {
        let settings = Settings::parse(Document::read(file).ok()?.content()?.trim_start_matches('\u{feff}')).ok()?;
        Some(Self { file: file.into(), settings, project: project.map(Into::into) })
    }

    fn overrides(&self, key: &'static str, loss: Loss) -> Override {
        Override { file: self.file.clone(), key, loss, project: self.project.clone() }
    }
}

/// What overrides `users` everywhere, in the working directory's project, or in one of `projects`.
pub fn find(paths: &Paths, users: &Settings, projects: impl IntoIterator<Item = PathBuf>) -> BTreeSet<Override> {
    let policy = policy_layers(paths);
    let mut found: BTreeSet<_> = by_precedence(&policy, &[]).chain(by_policy_alone(&policy, users)).collect();
    for layers in project_layers(paths, projects) {
        found.extend(by_precedence(&policy, &layers));
    }
    found
}

/// The highest layer that has `key`, with its value.
fn deciding<'a>(layers: impl IntoIterator<Item = &'a Layer>, key: &str) -> Option<(&'a Layer, Value)> {
    layers.into_iter().find_map(|layer| Some((layer, layer.settings.get(key)?)))
}

fn by_precedence(policy: &[Layer], project: &[Layer]) -> impl Iterator<Item = Override> + use<> {
    let layers = || policy.iter().chain(project);
    let disabled = deciding(layers(), "disableAllHooks").filter(|(_, value)| *value == true);
    let replaced = layers()
        .find(|layer| layer.settings.status_line() != StatusLine::Missing)
        .filter(|layer| layer.settings.status_command().is_none_or(|command| !scripts::run_our_status_line(&command)));
    let disabled = disabled.map(|(layer, _)| layer.overrides("disableAllHooks", Loss::Both));
    disabled.into_iter().chain(replaced.map(|layer| layer.overrides("statusLine", Loss::StatusLine)))
}

/// The keys that only an organisation can set. It may itself provide our hooks, which these let through.
fn by_policy_alone(policy: &[Layer], users: &Settings) -> Option<Override> {
    if policy.iter().any(|layer| !layer.settings.hooks().is_empty() || layer.settings.enables_plugin()) {
        return None;
    }
    let switched_on = |key: &'static str, loss| {
        let (layer, value) = deciding(policy, key)?;
        let lists_hooks = value.as_array().is_some_and(|kinds| kinds.iter().any(|kind| kind == "hooks"));
        (value == true || lists_hooks).then(|| layer.overrides(key, loss))
    };
    switched_on("allowManagedHooksOnly", Loss::Both)
        .or_else(|| switched_on("strictPluginOnlyCustomization", Loss::Hooks).filter(|_| !users.enables_plugin()))
}

/// The client's copy of what the organisation's server sent, then the files that its administrator installed.
fn policy_layers(paths: &Paths) -> Vec<Layer> {
    let named = dirs::named_dir("ANDON_MANAGED_SETTINGS_DIR").ok().flatten();
    let managed = named.unwrap_or_else(|| MANAGED_SETTINGS_DIR.into());
    let entries = fs::read_dir(managed.join("managed-settings.d")).into_iter().flatten().flatten();
    let is_read = |name: &str| name.ends_with(".json") && !name.starts_with('.');
    let drop_ins: BTreeSet<_> =
        entries.filter(|entry| entry.file_name().to_str().is_some_and(is_read)).map(|entry| entry.path()).collect();
    let files = [claude_dir(paths).join("remote-settings.json")].into_iter().chain(drop_ins.into_iter().rev());
    files.chain([managed.join("managed-settings.json")]).filter_map(|file| Layer::read(&file, None)).collect()
}

/// Each project's layers, highest first. A project whose file system doesn't answer is left out.
fn project_layers(paths: &Paths, projects: impl IntoIterator<Item = PathBuf>) -> Vec<Vec<Layer>> {
    let projects: BTreeSet<_> = projects.into_iter().chain(working_project()).collect();
    let works = projects.into_iter().map(|project| {
        let users_file = claude_dir(paths).join("settings.json");
        move |files: &bounded::Files| {
            let names = ["settings.local.json", "settings.json"].map(|name| project.join(".claude").join(name));
            let read = |file: &PathBuf| files.touch(file, |file| Layer::read(file, Some(&project))).ok()?;
            names.iter().filter(|file| **file != users_file).filter_map(read).collect()
        }
    });
    bounded::each(bounded::TIMEOUT, works, drop)
}

/// The working directory, or the nearest folder above it with settings. The home's count only for the home itself.
fn working_project() -> Option<PathBuf> {
    let (here, home) = (env::current_dir().ok()?, dirs::home().ok());
    let nearest = move |here: &Path| {
        let mut folders = here.ancestors().take_while(|folder| Some(*folder) != home.as_deref());
        folders.find(|folder| folder.join(".claude").is_dir()).unwrap_or(here).to_owned()
    };
    bounded::within(bounded::TIMEOUT, &here, nearest).ok()
}
