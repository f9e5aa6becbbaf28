//! Imports claude-monitor's project names into `projects.json`.

use crate::{
    host::setup::{
        document::Document,
        json::{Json, quote},
    },
    model::names::comparable,
};
use anyhow::{Context, Result};
use std::{
    env,
    path::{Path, PathBuf},
};

pub fn usual_file() -> Option<PathBuf> {
    Some(Path::new(&env::var_os("LOCALAPPDATA")?).join("claude-monitor").join("projects.json"))
}

/// `target` with the entries of `text` that it lacks, and how many those are. `refusal` prefaces a fault in `text`.
pub fn merge(text: &str, target: &Document, refusal: &str) -> Result<(String, usize)> {
    let theirs = Json::parse(text).with_context(|| refusal.to_owned())?;
    let mut ours = Json::parse(target.text()).with_context(|| target.untouched())?;
    let mut named: Vec<String> = roots(&ours).map(|root| comparable(&root)).collect();
    let mut added = 0;
    for root in roots(&theirs) {
        let name: String = (theirs.get(&theirs.root(), &root))
            .with_context(|| format!("the name of {root:?} should be a string"))
            .with_context(|| refusal.to_owned())?;
        if !named.contains(&comparable(&root)) {
            ours.append(&ours.root(), &format!("{}: {}", quote(&root), quote(&name)));
            named.push(comparable(&root));
            added += 1;
        }
    }
    Ok((ours.text().into(), added))
}

fn roots(names: &Json) -> impl Iterator<Item = String> {
    names.items(&names.root()).into_iter().filter_map(|member| member.key)
}
