//! Claude Code's keys in `config.toml`.

use crate::{
    agents::claude::prices::Prices,
    host::{config::Config, os::dirs, paths::Paths},
};
use serde::Deserialize;
use std::path::PathBuf;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Keys {
    claude_dirs: Vec<String>,
    pub refresh_usage: bool,
    pub prices: Prices,
}

pub fn of(config: &Config) -> Keys {
    config.section()
}

/// Claude's config directories: our environment's, those in `claude_dirs`, and those that hooks came from.
pub fn accounts(config: &Config, paths: &Paths, heard_from: &[String]) -> Vec<PathBuf> {
    let listed = listed(config).into_iter().filter(|dir| dir.is_absolute());
    [super::dir(paths).to_owned()].into_iter().chain(listed).chain(heard_from.iter().map(PathBuf::from)).collect()
}

pub fn listed(config: &Config) -> Vec<PathBuf> {
    of(config).claude_dirs.iter().map(|dir| dirs::expand_home(dir.trim().as_ref())).collect()
}
