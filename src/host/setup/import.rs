//! Brings in claude-watchdog's user hooks and claude-monitor's project names. It only ever adds.

use super::{
    document::Document,
    json::{Json, quote},
};
use crate::{
    host::{config::LARGEST_FILE, os, paths::Paths, text_file},
    model::names::comparable,
};
use anyhow::{Context, Result, bail};
use std::{
    env,
    path::{Path, PathBuf},
};

/// What importing one file would do.
pub struct Import {
    target: Document,
    /// The target with the new entries.
    text: String,
    pub added: usize,
    /// What an entry is called: "hook" or "project name".
    noun: &'static str,
}

/// The files of the other two programs that exist on this machine.
pub fn usual_sources() -> Vec<PathBuf> {
    let hooks = os::files::XDG_CONFIG_HOME.find().map(|dir| dir.join("claude-watchdog").join("config.toml"));
    let names = env::var_os("LOCALAPPDATA").map(|dir| Path::new(&dir).join("claude-monitor").join("projects.json"));
    hooks.into_iter().chain(names).filter(|file| file.is_file()).collect()
}

impl Import {
    pub fn plan(paths: &Paths, source: &Path) -> Result<Self> {
        let text = text_file::read(source, LARGEST_FILE).with_context(|| cannot_import(source))?;
        match source.extension().and_then(|extension| extension.to_str()) {
            Some("toml") => hooks(source, &text, Document::read(&paths.config_file())?),
            Some("json") => project_names(source, &text, Document::read(&paths.projects_file())?),
            _ => bail!("{} is neither a config.toml nor a projects.json", source.display()),
        }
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

fn hooks(source: &Path, text: &str, target: Document) -> Result<Import> {
    let theirs: toml::Table = text.parse().with_context(|| cannot_import(source))?;
    let ours: toml::Table = target.text().parse().with_context(|| target.untouched())?;
    let present = hook_entries(&ours).with_context(|| target.untouched())?;
    let offered = hook_entries(&theirs).with_context(|| cannot_import(source))?;
    let new: Vec<toml::Value> = offered.iter().filter(|hook| !present.contains(hook)).cloned().collect();
    let added = new.len();
    if added == 0 {
        return Ok(Import { text: target.text().into(), target, added, noun: "hook" });
    }

    let mut wanted = ours.clone();
    wanted.insert("hooks".into(), [present, &new].concat().into());
    let rewritten = toml::Table::from_iter([("hooks".into(), new.into())]).to_string();
    let gap = if target.text().is_empty() {
        ""
    } else if target.text().ends_with('\n') {
        "\n"
    } else {
        "\n\n"
    };
    // The source's own text is tried first, because it has the user's comments.
    let text = [text, &rewritten]
        .map(|entries| format!("{}{gap}{entries}", target.text()))
        .into_iter()
        .find(|text| text.parse().is_ok_and(|merged: toml::Table| merged == wanted))
        .context("its hooks are one inline array; write them as [[hooks]] tables and import again")
        .with_context(|| target.untouched())?;
    Ok(Import { target, text, added, noun: "hook" })
}

fn hook_entries(config: &toml::Table) -> Result<&[toml::Value]> {
    let Some(hooks) = config.get("hooks") else { return Ok(&[]) };
    let tables = hooks.as_array().filter(|hooks| hooks.iter().all(toml::Value::is_table));
    Ok(tables.context("`hooks` should be a list of [[hooks]] tables")?)
}

fn project_names(source: &Path, text: &str, target: Document) -> Result<Import> {
    let theirs = Json::parse(text).with_context(|| cannot_import(source))?;
    let mut ours = Json::parse(target.text()).with_context(|| target.untouched())?;
    let mut named: Vec<String> = roots(&ours).map(|root| comparable(&root)).collect();
    let mut added = 0;
    for root in roots(&theirs) {
        let name: String = (theirs.get(&theirs.root(), &root))
            .with_context(|| format!("the name of {root:?} should be a string"))
            .with_context(|| cannot_import(source))?;
        if !named.contains(&comparable(&root)) {
            ours.append(&ours.root(), &format!("{}: {}", quote(&root), quote(&name)));
            named.push(comparable(&root));
            added += 1;
        }
    }
    Ok(Import { text: ours.text().into(), target, added, noun: "project name" })
}

fn roots(names: &Json) -> impl Iterator<Item = String> {
    names.items(&names.root()).into_iter().filter_map(|member| member.key)
}

fn cannot_import(source: &Path) -> String {
    format!("can't import {}", source.display())
}
