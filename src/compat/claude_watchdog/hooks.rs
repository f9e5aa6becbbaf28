//! Imports claude-watchdog's user hooks into `config.toml`.

use crate::host::{config::remote_edit, os, setup::document::Document};
use anyhow::{Context, Result};
use std::path::PathBuf;

pub fn usual_file() -> Option<PathBuf> {
    Some(os::dirs::xdg_config_home().ok()?.join("claude-watchdog").join("config.toml"))
}

/// `target` with the entries of `text` that it lacks, and how many those are. `refusal` prefaces a fault in `text`.
pub fn merge(text: &str, target: &Document, refusal: &str) -> Result<(String, usize)> {
    let theirs: toml::Table = text.parse().with_context(|| refusal.to_owned())?;
    let ours: toml::Table = target.text().parse().with_context(|| target.untouched())?;
    let present = hook_entries(&ours).with_context(|| target.untouched())?;
    let offered = hook_entries(&theirs).with_context(|| refusal.to_owned())?;
    let new: Vec<toml::Value> = offered.iter().filter(|hook| !present.contains(hook)).cloned().collect();
    let added = new.len();
    if added == 0 {
        return Ok((target.text().into(), added));
    }

    let mut wanted = ours.clone();
    wanted.insert("hooks".into(), [present, &new].concat().into());
    let rewritten = toml::Table::from_iter([("hooks".into(), new.into())]).to_string();
    let gap = remote_edit::gap_after(target.text());
    // The source's own text is tried first, because it has the user's comments.
    let text = [text, &rewritten]
        .map(|entries| format!("{}{gap}{entries}", target.text()))
        .into_iter()
        .find(|text| text.parse().is_ok_and(|merged: toml::Table| merged == wanted))
        .context("its hooks are one inline array; write them as [[hooks]] tables and import again")
        .with_context(|| target.untouched())?;
    Ok((text, added))
}

fn hook_entries(config: &toml::Table) -> Result<&[toml::Value]> {
    let Some(hooks) = config.get("hooks") else { return Ok(&[]) };
    let tables = hooks.as_array().filter(|hooks| hooks.iter().all(toml::Value::is_table));
    Ok(tables.context("`hooks` should be a list of [[hooks]] tables")?)
}
