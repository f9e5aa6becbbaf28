//! `andon setup`, `andon uninstall` and `andon import`.

use super::{choice::Choice, print};
use crate::{
    agents,
    base::text::Text,
    compat::import,
    host::{agent_setup::Steps, paths::Paths, setup},
};
use anyhow::{Result, ensure};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct InstallArgs {
    #[command(flatten)]
    options: setup::Options,
    #[command(flatten)]
    choice: Choice,
}

#[derive(clap::Args)]
pub struct ImportArgs {
    /// A config.toml or projects.json [default: those of both programs, where they keep them]
    files: Vec<PathBuf>,
}

pub fn install(paths: &Paths, args: &InstallArgs) -> Result<()> {
    let chosen = args.choice.or_present(paths);
    let mut hints = import::hints(paths);
    if !agents::AGENTS.config(paths).notify {
        let file = paths.config_file().display().to_string();
        hints.push(format!("For desktop notifications, put `notify = true` in {file}. `andon notify` sends a test."));
    }
    with_report(|report| setup::install(paths, agents::ALL, &chosen, args.options, hints, report))
}

pub fn uninstall(paths: &Paths, choice: &Choice) -> Result<()> {
    with_report(|report| setup::uninstall(paths, agents::ALL, &choice.or_all(), report))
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
