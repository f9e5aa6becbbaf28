//! `andon setup`, `andon uninstall` and `andon import`.

use super::print;
use crate::{
    agents,
    base::text::Text,
    compat::import,
    host::{agent_setup::Steps, paths::Paths, setup},
};
use anyhow::{Result, ensure};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct ImportArgs {
    /// A config.toml or projects.json [default: those of both programs, where they keep them]
    files: Vec<PathBuf>,
}

pub fn install(paths: &Paths, options: setup::Options) -> Result<()> {
    with_report(|report| setup::install(paths, agents::ALL, options, import::hints(paths), report))
}

pub fn uninstall(paths: &Paths) -> Result<()> {
    with_report(|report| setup::uninstall(paths, agents::ALL, report))
}

pub fn import(paths: &Paths, args: ImportArgs) -> Result<()> {
    let sources = if args.files.is_empty() { import::usual_sources() } else { args.files };
    ensure!(!sources.is_empty(), import::NONE_FOUND);
    with_report(|report| {
        for source in &sources {
            report.push(import::Import::plan(paths, source)?.apply(source)?);
        }
        report.extend(agents::AGENTS.config(paths).problems.iter().map(ToString::to_string));
        Ok(())
    })
}

/// Prints only once the work is over, so that a reader who leaves early can't stop it halfway.
fn with_report(work: impl FnOnce(&mut Steps) -> Result<()>) -> Result<()> {
    let mut report = Steps::new();
    let outcome = work(&mut report);
    let lines = report.iter().flat_map(|entry| entry.split('\n'));
    let printed = print::out(&lines.map(|line| format!("{}\n", Text::new(line))).collect::<String>());
    outcome.and(printed.map_err(Into::into))
}
